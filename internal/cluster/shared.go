package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=tenantprofiles;tenantaddons,verbs=get;list;watch

// Addon returns a TenantAddon, or nil if there is none. Tenants share it, so it must not be changed.
func (p *Pass) Addon(ctx context.Context, name string) (*v1alpha1.TenantAddon, error) {
	addon, found := p.cluster.addons.get("", name).(*v1alpha1.TenantAddon)
	// A miss may only mean that the cache is behind.
	if !found || p.Uncached {
		addon = &v1alpha1.TenantAddon{}
		if err := p.cluster.API.Get(ctx, client.ObjectKey{Name: name}, addon); meta.IsNoMatchError(err) {
			return nil, nil
		} else if err != nil {
			return nil, client.IgnoreNotFound(err)
		}
	}
	seen := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: addon.ResourceVersion}}
	seen.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("TenantAddon"))
	p.shared = append(p.shared, seen)
	return addon, nil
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
