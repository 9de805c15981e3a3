package cluster

import (
	"context"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// sources follows the Secrets and ConfigMaps that copies name, each by one watch of its own.
// Nothing is watched by the shareable label, since members can put that on anything.
type sources struct {
	mu       sync.Mutex
	followed map[render.Source]*followed
	// byUser has those that each namespace's latest pass went by.
	byUser map[string][]render.Source
	// changes counts those of all sources.
	changes atomic.Int64
	// looking bounds how many are fetched at once.
	looking chan struct{}
}

type followed struct {
	seenSource
	// users has the namespace of each.
	users map[string]string
	stop  context.CancelFunc
	// lost says that the watch fails, so that each pass must ask for itself.
	lost bool
}

type seenSource struct {
	render.Shareable
	// version is empty for a source that is absent.
	version string
}

// Source returns what may be copied of a source. It must not be changed.
func (p *Pass) Source(ctx context.Context, source render.Source) (render.Shareable, error) {
	seen, known, lost := p.cluster.sources.latest(source)
	if p.recheck = p.recheck || lost; !known || lost {
		p.readSource = true
		switch encoded, err := p.cluster.wire.Get(ctx, resourceOf(source.Kind, source.Namespace), source.Name); {
		case err == nil:
			seen = seeSource(source, encoded)
		case client.IgnoreNotFound(err) == nil:
			seen = seenSource{Shareable: render.ShareableOf(nil)}
		default:
			return render.Shareable{Refusal: "could not be read"}, err
		}
	}
	if p.sources == nil {
		p.sources = map[render.Source]seenSource{}
	}
	p.sources[source] = seen
	return seen.Shareable, nil
}

// seeSource weighs the object first, since a source may be in a tenant's namespace.
func seeSource(source render.Source, encoded wire.Object) seenSource {
	limits := newMemoryLimit()
	obj, _, err := limits.decode(source.Ref, encoded)
	if err != nil {
		return seenSource{Shareable: render.Shareable{Refusal: "is malformed; make it anew"}}
	}
	return seenSource{render.ShareableOf(obj), obj.GetResourceVersion()}
}

func (s *sources) latest(source render.Source) (_ seenSource, known, lost bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if one := s.followed[source]; one != nil {
		return one.seenSource, true, one.lost
	}
	return seenSource{}, false, false
}

// followSources replaces the sources that a namespace's copies follow with those that its latest pass, if any, went by.
func (c *Cluster) followSources(ctx context.Context, user string, pass *Pass) {
	var wanted map[render.Source]seenSource
	if pass != nil {
		wanted = pass.sources
	}
	s := &c.sources
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, source := range s.byUser[user] {
		if _, still := wanted[source]; !still {
			if delete(s.followed[source].users, user); len(s.followed[source].users) == 0 {
				s.followed[source].stop()
				delete(s.followed, source)
			}
		}
	}
	delete(s.byUser, user)
	for source, seen := range wanted {
		s.byUser[user] = append(s.byUser[user], source)
		one := s.followed[source]
		if one == nil {
			following, stop := context.WithCancel(ctx)
			one = &followed{seenSource: seen, users: map[string]string{}, stop: stop}
			s.followed[source] = one
			s.changes.Add(1)
			go c.followSource(following, source, one)
		}
		// It may have changed while the pass ran.
		if one.users[user] = pass.namespace; one.version != seen.version && !one.lost {
			c.listener.ObjectChanged(pass.namespace)
		}
	}
}

func (c *Cluster) followSource(ctx context.Context, source render.Source, one *followed) {
	update := func(change func() (news bool)) {
		c.sources.mu.Lock()
		defer c.sources.mu.Unlock()
		if change() {
			c.sources.changes.Add(1)
			for _, namespace := range one.users {
				c.listener.ObjectChanged(namespace)
			}
		}
	}
	see := func(encoded *wire.Object) {
		seen := seenSource{Shareable: render.ShareableOf(nil)}
		if encoded != nil {
			seen = seeSource(source, *encoded)
		}
		update(func() bool {
			news := one.lost || !object.Equal(seen.Shareable, one.Shareable)
			// Passes tell a change by the content's address.
			if one.version, one.lost = seen.version, false; news {
				one.Shareable = seen.Shareable
			}
			return news
		})
	}
	c.followNamed(ctx, c.sources.looking, resourceOf(source.Kind, source.Namespace), source.Name, see, func() {
		update(func() (news bool) {
			news, one.lost = !one.lost, true
			return news
		})
	})
}
