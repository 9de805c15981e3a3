package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=tenantprofiles;tenantaddons,verbs=get;list;watch

// Addon returns a TenantAddon, or nil if there is none. Tenants share it, so it must not be changed.
func (p *Pass) Addon(ctx context.Context, name string) (*v1alpha1.TenantAddon, error) {
	return readShared[v1alpha1.TenantAddon](ctx, p, &p.cluster.addons, "TenantAddon", name)
}

// readShared asks the API server on a miss, which may only mean that the cache is behind.
func readShared[T any, P interface {
	*T
	client.Object
}](ctx context.Context, p *Pass, from *store, kind, name string) (P, error) {
	object, found := from.get("", name).(P)
	if !found || p.Uncached {
		object = P(new(T))
		if err := p.cluster.API.Get(ctx, client.ObjectKey{Name: name}, object); meta.IsNoMatchError(err) {
			return nil, nil
		} else if err != nil {
			return nil, client.IgnoreNotFound(err)
		}
	}
	seen := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: object.GetResourceVersion()}}
	seen.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	p.shared = append(p.shared, seen)
	return object, nil
}

// ConfirmShared returns ErrStale if an add-on has changed since the pass read it.
func (p *Pass) ConfirmShared(ctx context.Context) error {
	for _, seen := range p.shared {
		current := seen.DeepCopy()
		if err := p.cluster.API.Get(ctx, client.ObjectKeyFromObject(seen), current); err != nil {
			return asStale(err)
		}
		if current.ResourceVersion != seen.ResourceVersion {
			return ErrStale
		}
	}
	return nil
}

func (c *Cluster) watchShared(ctx context.Context, informers cache.Informers) error {
	for into, object := range map[*store]client.Object{&c.profiles: &v1alpha1.TenantProfile{}, &c.addons: &v1alpha1.TenantAddon{}} {
		informer, err := informerFor(ctx, informers, object)
		if err != nil {
			return err
		}
		into.attach(informer.GetIndexer())
	}
	return nil
}
