package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

// discoveryTTL is how long a kind that the API server did not list is taken to be absent.
const discoveryTTL = 5 * time.Second

// discovered is where the API server serves the kinds that the table lacks.
type discovered struct {
	client discovery.DiscoveryInterface

	mu       sync.Mutex
	listedAt time.Time
	lists    []*metav1.APIResourceList
	err      error
	// watched has the kinds that have been found. Each stays until its watch finds it gone.
	watched sync.Map
}

// discover returns nil for a kind that is not served. It watches a namespaced one from then on.
func (c *Cluster) discover(kind *object.Kind) (*wire.Resource, error) {
	d := &c.discovered
	if known, found := d.watched.Load(kind); found {
		return known.(*wire.Resource), nil
	}
	resource, namespaced, err := d.find(kind)
	if resource == nil || !namespaced || c.objectWatches.ctx == nil {
		return resource, err
	}
	if _, found := d.watched.LoadOrStore(kind, resource); !found {
		go func() {
			ctx, gone := context.WithCancel(c.objectWatches.ctx)
			c.watchContent(ctx, kind, *resource, gone)
			<-ctx.Done()
			c.store(kind).attach(nil)
			d.watched.Delete(kind)
			c.listener.EverythingChanged()
		}()
	}
	return resource, nil
}

// find fails if the kind's group could not be listed, so that its objects are not taken for gone.
func (d *discovered) find(kind *object.Kind) (_ *wire.Resource, namespaced bool, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.listedAt) > discoveryTTL {
		d.lists, d.err = d.client.ServerPreferredResources()
		d.listedAt = time.Now()
	}
	for _, list := range d.lists {
		version, _ := schema.ParseGroupVersion(list.GroupVersion)
		if i := slices.IndexFunc(list.APIResources, func(served metav1.APIResource) bool { return served.Kind == kind.Kind }); i >= 0 && version.Group == kind.Group {
			return &wire.Resource{GroupVersionKind: version.WithKind(kind.Kind), Plural: list.APIResources[i].Name, JSON: true}, list.APIResources[i].Namespaced, nil
		}
	}
	partial, only := errors.AsType[*discovery.ErrGroupDiscoveryFailed](d.err)
	if !only {
		return nil, false, d.err
	}
	for version, err := range partial.Groups {
		if version.Group == kind.Group {
			return nil, false, err
		}
	}
	return nil, false, nil
}
