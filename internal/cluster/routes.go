package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/hosts"
)

// Members can make any number of routes, so none is cached. A watch tells in which namespace
// one has changed, and that namespace's routes are then read again, for a bounded number of names.

// mostForeignNames bounds what is kept of a namespace that is no tenant's. It is more than the admission policy has room for.
const mostForeignNames = 30_000

type routes struct {
	mu sync.Mutex
	// listed has each kind that has had its first list, or is not served.
	listed sets.Set[admissionpolicy.Kind]
	// failures counts, for each kind, the attempts in a row to follow it that have failed.
	failures    map[string]int
	byNamespace map[string]*namespaceRoutes
	// stale has the namespaces to read again, by their owner.
	stale map[string]sets.Set[string]
	// notify is told of each owner that comes into stale.
	notify func(owner string, urgent bool)
}

type namespaceRoutes struct {
	hosts.Routes
	// kinds are those that it has had, and read is how many of them Routes covers.
	kinds []admissionpolicy.Kind
	read  int
}

func (r *routes) anyIn(namespace string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byNamespace[namespace] != nil
}

func (r *routes) snapshot() (served map[string]hosts.Routes, unread func(namespace string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	served, pending, listed := make(map[string]hosts.Routes, len(r.byNamespace)), sets.Set[string]{}, len(r.listed) == len(admissionpolicy.RouteKinds)
	for name, known := range r.byNamespace {
		if served[name] = known.Routes; known.read < len(known.kinds) {
			pending.Insert(name)
		}
	}
	return served, func(namespace string) bool { return !listed || pending.Has(namespace) }
}

// routesChanged has the namespace read again, for those kinds too.
func (c *Cluster) routesChanged(namespace string, urgent bool, kinds ...admissionpolicy.Kind) {
	owner, all := cmp.Or(tenantOf(c.CachedNamespace(namespace)), "/"+namespace), &c.routes
	all.mu.Lock()
	defer all.mu.Unlock()
	known := cmp.Or(all.byNamespace[namespace], &namespaceRoutes{})
	for _, kind := range kinds {
		if !slices.Contains(known.kinds, kind) {
			known.kinds = append(known.kinds, kind)
		}
	}
	if all.byNamespace[namespace] = known; all.stale[owner] == nil {
		all.stale[owner] = sets.Set[string]{}
	}
	all.stale[owner].Insert(namespace)
	all.notify(owner, urgent)
}

func (c *Cluster) rereadRoutes(matches func(*namespaceRoutes) bool) {
	var namespaces []string
	c.routes.mu.Lock()
	for name, known := range c.routes.byNamespace {
		if matches(known) {
			namespaces = append(namespaces, name)
		}
	}
	c.routes.mu.Unlock()
	for _, name := range namespaces {
		c.routesChanged(name, false)
	}
}

// ReadRoutes reads an owner's namespaces in which routes have changed, and reports whether there were any, and whether KeepHosts has something new to go by.
func (c *Cluster) ReadRoutes(ctx context.Context, owner string) (read, news bool, failures error) {
	all := &c.routes
	all.mu.Lock()
	namespaces := all.stale[owner]
	delete(all.stale, owner)
	all.mu.Unlock()
	for name := range namespaces {
		all.mu.Lock()
		known := cmp.Or(all.byNamespace[name], &namespaceRoutes{})
		kinds := slices.Clone(known.kinds)
		all.mu.Unlock()
		found, err := c.readRoutesIn(ctx, name, kinds)
		all.mu.Lock()
		if err != nil {
			all.stale[owner], failures = all.stale[owner].Union(sets.New(name)), errors.Join(failures, err)
		} else {
			news = news || known.read < len(kinds) || known.Partial != found.Partial || known.CutShort != found.CutShort || !slices.Equal(known.Names, found.Names)
			if known.Routes, known.read = found, len(kinds); len(found.Names) == 0 && !found.Partial && !all.stale[owner].Has(name) {
				delete(all.byNamespace, name)
			}
		}
		all.mu.Unlock()
	}
	return len(namespaces) > 0, news, failures
}

// readRoutesIn keeps every name that is held already, by anyone, and the first of the others.
func (c *Cluster) readRoutesIn(ctx context.Context, namespace string, kinds []admissionpolicy.Kind) (found hosts.Routes, _ error) {
	held, names, room := c.held(ctx).table, sets.Set[string]{}, hosts.MostPerTenant
	if tenantOf(c.CachedNamespace(namespace)) == "" {
		room = mostForeignNames
	}
	for _, kind := range kinds {
		err := c.scanKind(ctx, kind, wire.Resource{Namespace: namespace, JSON: true}, metav1.ListOptions{}, func(item wire.Object) bool {
			for _, name := range hosts.NamesIn(item.Data) {
				switch {
				case names.Has(name), held[name] != nil:
				case room == 0:
					found.Partial = true
					continue
				default:
					room--
				}
				names.Insert(name)
			}
			return false
		})
		if errors.Is(err, errListTooLong) {
			found.Partial, found.CutShort = true, true
		} else if err != nil {
			return found, err
		}
	}
	found.Names = sets.List(names)
	return found, nil
}
