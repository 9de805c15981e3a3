package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch

const (
	// discoveryTTL is how long a kind that the API server did not list is taken to be absent.
	discoveryTTL = 5 * time.Second
	// discoveryLag is how long the API server takes, as a rule, to list a CRD that has changed.
	discoveryLag = 300 * time.Millisecond
)

// discovered is where the API server serves the kinds that a cluster may lack.
type discovered struct {
	client discovery.DiscoveryInterface

	mu       sync.Mutex
	listedAt time.Time
	// lists has each group's preferred version first.
	lists []*metav1.APIResourceList
	err   error
	// watched has the kinds that have been found. Each stays until its watch finds it gone.
	watched sync.Map
}

type servedKind struct {
	wire.Resource
	namespaced bool
}

// discover returns nil for a kind that is not served. It watches any other from then on.
func (c *Cluster) discover(kind *object.Kind) (*servedKind, error) {
	d := &c.discovered
	if known, found := d.watched.Load(kind); found {
		return known.(*servedKind), nil
	}
	resource, err := d.find(kind, kind.Version)
	if resource == nil {
		c.store(kind).miss() // So every tenant gets a pass once it is watched.
	}
	if resource == nil || c.objectWatches.ctx == nil {
		return resource, err
	}
	if _, found := d.watched.LoadOrStore(kind, resource); !found {
		go func() {
			ctx, gone := context.WithCancel(c.objectWatches.ctx)
			// A kind that is listed and yet not served must not give every tenant a pass again and again.
			soonest := time.After(discoveryTTL)
			c.watchContent(ctx, kind, resource.Resource, gone)
			<-ctx.Done()
			c.store(kind).attach(nil)
			<-soonest
			d.expire()
			d.watched.Delete(kind)
			c.listener.EverythingChanged()
		}()
	}
	return resource, nil
}

// discoverCRD watches a kind of the table, or one that a pass has looked for, as soon as it is served.
func (c *Cluster) discoverCRD(name string) {
	_, group, _ := strings.Cut(name, ".")
	kinds := slices.DeleteFunc(slices.Clone(object.All), func(kind *object.Kind) bool { return name != kind.Resource+"."+kind.Group })
	for known := range c.stores.Range {
		if kind := known.(*object.Kind); kind.Applied() && kind.Group == group {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return
	}
	time.AfterFunc(discoveryLag, func() {
		c.discovered.expire()
		for _, kind := range kinds {
			if _, known := c.discovered.watched.Load(kind); !known {
				_, _ = c.discover(kind) // A pass meets the same failure, and reports it.
			} else if kind.Applied() {
				c.listener.EverythingChanged() // The versions that it serves may have changed.
			}
		}
	})
}

func (d *discovered) expire() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.listedAt = time.Time{}
}

// find fails if the kind's group could not be listed, so that its objects are not taken for gone. With no version, it takes the preferred one.
func (d *discovered) find(kind *object.Kind, version string) (*servedKind, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.listedAt) > discoveryTTL {
		_, d.lists, d.err = d.client.ServerGroupsAndResources()
		d.listedAt = time.Now()
	}
	for _, list := range d.lists {
		for _, served := range list.APIResources {
			found := schema.FromAPIVersionAndKind(list.GroupVersion, served.Kind)
			if found.GroupKind() == kind.GroupKind() && (version == "" || found.Version == version) && !strings.Contains(served.Name, "/") {
				return &servedKind{wire.Resource{GroupVersionKind: found, Plural: served.Name, JSON: true}, served.Namespaced}, nil
			}
		}
	}
	if partial, only := errors.AsType[*discovery.ErrGroupDiscoveryFailed](d.err); only &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(partial.Groups)), func(failed schema.GroupVersion) bool { return failed.Group == kind.Group }) {
		return nil, nil
	}
	return nil, d.err
}
