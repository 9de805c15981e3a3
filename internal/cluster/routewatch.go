package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
)

// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses,verbs=list;watch
// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=httproutes;grpcroutes;tlsroutes,verbs=list;watch
// +kubebuilder:rbac:groups=route.openshift.io,resources=routes,verbs=list;watch

// WatchRoutes follows every kind of route that the cluster serves, now or later. It names each owner that is due for ReadRoutes:
// a tenant, or a slash and a namespace that has none. What a list shows is not urgent.
func (c *Cluster) WatchRoutes(ctx context.Context, notify func(owner string, urgent bool)) {
	c.routes.mu.Lock()
	defer c.routes.mu.Unlock()
	c.routes.listed, c.routes.failures, c.routes.notify = sets.Set[admissionpolicy.Kind]{}, map[string]int{}, notify
	c.routes.byNamespace, c.routes.stale = map[string]*namespaceRoutes{}, map[string]sets.Set[string]{}
	for _, kind := range admissionpolicy.RouteKinds {
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := c.followRoutes(ctx, kind); err != nil && ctx.Err() == nil {
				c.countFailure(kind, true)
				log.FromContext(ctx).Error(err, "Could not watch a kind of route, so its new host names are not held, and no name is freed", "kind", kind.Name)
				select {
				case <-time.After(5 * time.Second):
				case <-ctx.Done():
				}
			}
		}, time.Second)
	}
}

// lastingFailures is how often in a row a list must fail before tenants are warned.
const lastingFailures = 3

// countFailure starts the count again after a success.
func (c *Cluster) countFailure(kind admissionpolicy.Kind, failed bool) {
	before := c.routes.unwatched()
	c.routes.mu.Lock()
	if c.routes.failures[kind.Resource]++; !failed {
		delete(c.routes.failures, kind.Resource)
	}
	c.routes.mu.Unlock()
	if !slices.Equal(before, c.routes.unwatched()) {
		c.listener.EverythingChanged()
	}
}

func (r *routes) unwatched() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.failures)), func(resource string) bool { return r.failures[resource] < lastingFailures })
}

// followRoutes returns when the kind must be listed again.
func (c *Cluster) followRoutes(ctx context.Context, kind admissionpolicy.Kind) error {
	if c.lacks(kind) {
		return nil
	}
	var listed metav1.ListMeta
	var resource wire.Resource
	served, err := inServedVersion(kind, wire.Resource{MetadataOnly: true}, func(version wire.Resource) (err error) {
		resource = version
		listed, err = c.wire.List(ctx, version, metav1.ListOptions{}, func(item wire.Object) error {
			route, err := item.Metadata()
			c.routesChanged(route.Namespace, false, kind)
			return err
		})
		return err
	})
	if err != nil {
		return err
	}
	c.countFailure(kind, false)
	c.absent.Store(kind, !served)
	c.rereadRoutes(func(known *namespaceRoutes) bool { return slices.Contains(known.kinds, kind) }) // Some may have gone unseen.
	c.routes.mu.Lock()
	if !c.routes.listed.Has(kind) {
		c.routes.listed.Insert(kind)
		c.HostsChanged()
	}
	c.routes.mu.Unlock()
	if served {
		c.eachChange(ctx, resource, metav1.ListOptions{ResourceVersion: listed.ResourceVersion}, func(_ watch.EventType, route metav1.Object, _ wire.Object) {
			c.routesChanged(route.GetNamespace(), true, kind)
		})
	}
	return nil
}

// lacks reports that the kind was not served when it was last asked for, and that no CRD has come for it.
func (c *Cluster) lacks(kind admissionpolicy.Kind) bool {
	absent, _ := c.absent.Load(kind)
	return absent == true && c.crds.get("", schema.GroupResource{Group: kind.Group, Resource: kind.Resource}.String()) == nil
}

// inServedVersion makes a request for each version of the kind in turn, until one is served.
func inServedVersion(kind admissionpolicy.Kind, resource wire.Resource, request func(wire.Resource) error) (served bool, _ error) {
	for _, version := range kind.Versions() {
		resource.GroupVersionKind, resource.Plural = version, kind.Resource
		if err := request(resource); !apierrors.IsNotFound(err) {
			return true, err
		}
	}
	return false, nil
}

// scanKind is scan for a kind that the cluster may lack.
func (c *Cluster) scanKind(ctx context.Context, kind admissionpolicy.Kind, resource wire.Resource, options metav1.ListOptions, visit func(wire.Object) (enough bool)) error {
	if c.lacks(kind) {
		return nil
	}
	_, err := inServedVersion(kind, resource, func(version wire.Resource) error { return c.scan(ctx, version, options, visit) })
	return err
}
