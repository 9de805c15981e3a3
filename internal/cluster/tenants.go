package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/object"
)

// CachedTenant returns a UserConfig from the cache, or nil. It must not be changed.
func (c *Cluster) CachedTenant(name string) *v1alpha1.UserConfig {
	tenant, _ := c.tenants.get("", name).(*v1alpha1.UserConfig)
	return tenant
}

// CachedTenants returns every UserConfig in the cache. They must not be changed.
func (c *Cluster) CachedTenants() []*v1alpha1.UserConfig {
	tenants, _ := listIfChanged[v1alpha1.UserConfig](&c.tenants, new(""))
	return tenants
}

// ReadTenant returns a UserConfig from the API server, or nil if there is none.
func (c *Cluster) ReadTenant(ctx context.Context, name string) (*v1alpha1.UserConfig, error) {
	tenant := &v1alpha1.UserConfig{}
	if err := c.API.Get(ctx, client.ObjectKey{Name: name}, tenant); meta.IsNoMatchError(err) {
		return nil, nil // The CRD is gone.
	} else if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	slim(tenant)
	return tenant, nil
}

// ShareReadOfTenant is ReadTenant for the passes over a team's namespaces, which ask at once. What it returns must not be changed.
func (c *Cluster) ShareReadOfTenant(ctx context.Context, name string) (*v1alpha1.UserConfig, error) {
	shared, _ := c.tenantReads.LoadOrStore(name, &sharedRead[*v1alpha1.UserConfig]{})
	return shared.(*sharedRead[*v1alpha1.UserConfig]).after(ctx, func(ctx context.Context) (*v1alpha1.UserConfig, error) {
		defer c.tenantReads.CompareAndDelete(name, shared)
		return c.ReadTenant(ctx, name)
	})
}

// TenantExists goes by the cache, unless the watch has yet to show that version of the UserConfig.
func (c *Cluster) TenantExists(ctx context.Context, tenant *v1alpha1.UserConfig) (_ bool, err error) {
	var present *v1alpha1.UserConfig
	if c.tenants.hasSeen(tenant) {
		present = c.CachedTenant(tenant.Name)
	} else {
		present, err = c.ShareReadOfTenant(ctx, tenant.Name)
	}
	return present != nil && present.UID == tenant.UID, err
}

// ReadNamespace returns a namespace from the API server, or nil if there is none.
func (c *Cluster) ReadNamespace(ctx context.Context, name string) (*corev1.Namespace, error) {
	obj, err := c.Read(ctx, object.Namespace, "", name)
	namespace, _ := obj.(*corev1.Namespace)
	return namespace, err
}

// SetFinalizer adds or removes ours. It patches, since an update would rewrite the spec.
//
// Removing ours also ends a foreground deletion. Nothing of ours is left for that to wait for,
// and any member could hold it for good with a blocking owner reference.
func (c *Cluster) SetFinalizer(ctx context.Context, tenant *v1alpha1.UserConfig, present bool) (*v1alpha1.UserConfig, error) {
	before := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: tenant.ResourceVersion, Finalizers: tenant.Finalizers}}
	changed := before.DeepCopy()
	if present {
		controllerutil.AddFinalizer(changed, v1alpha1.Finalizer)
	} else {
		controllerutil.RemoveFinalizer(changed, v1alpha1.Finalizer)
		if tenant.DeletionTimestamp != nil {
			controllerutil.RemoveFinalizer(changed, metav1.FinalizerDeleteDependents)
		}
	}
	patch, err := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}).Data(changed)
	if err != nil {
		return nil, err
	}
	return c.wroteTenant(c.wire.Patch(ctx, userConfigs.Resource, tenant.Name, patch))
}

// WriteStatus replaces a tenant's status, unless the tenant has changed meanwhile.
func (c *Cluster) WriteStatus(ctx context.Context, tenant *v1alpha1.UserConfig, status *v1alpha1.UserConfigStatus) (*v1alpha1.UserConfig, error) {
	changed := *tenant
	changed.Status = *status
	return c.wroteTenant(c.wire.Update(ctx, userConfigs.Resource, tenant.Name, &changed, "status"))
}

func (c *Cluster) wroteTenant(answer wire.Object, err error) (*v1alpha1.UserConfig, error) {
	if err != nil {
		return nil, asStale(err)
	}
	tenant := &v1alpha1.UserConfig{}
	if err := lenient.Decode(answer.Data, tenant); err != nil {
		return nil, err
	}
	slim(tenant)
	c.tenants.remember(write{object: tenant})
	return tenant, nil
}

// slim drops what no pass reads.
func slim(tenant *v1alpha1.UserConfig) {
	tenant.ManagedFields = nil
	delete(tenant.Annotations, corev1.LastAppliedConfigAnnotation)
}

// RestoreQuarantine writes spec.quarantine as the command does, unless the tenant has changed meanwhile.
func (c *Cluster) RestoreQuarantine(ctx context.Context, tenant *v1alpha1.UserConfig, quarantine *v1alpha1.Quarantine) (*v1alpha1.UserConfig, error) {
	changed := tenant.DeepCopy()
	changed.Spec.Quarantine = quarantine
	patch, err := client.MergeFromWithOptions(tenant, client.MergeFromWithOptimisticLock{}).Data(changed)
	if err != nil {
		return nil, err
	}
	return c.wroteTenant(c.wire.Patch(ctx, userConfigs.Resource, tenant.Name, patch))
}

// DeletionWatched reports whether the watch has shown the tenant's deletion, and so every UserConfig that was made before it.
func (c *Cluster) DeletionWatched(tenant *v1alpha1.UserConfig) bool {
	watched := c.tenants.cached(tenant.Name)
	return watched != nil && watched.GetUID() == tenant.UID && watched.GetDeletionTimestamp() != nil
}

// CRDMetadata returns an empty object for watching CRDs without their schemas.
func CRDMetadata() *metav1.PartialObjectMetadata {
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"})
	return crd
}

// CRDGoing asks the API server whether the UserConfig CRD is deleted or on its way out.
func (c *Cluster) CRDGoing(ctx context.Context) (bool, error) {
	crd := CRDMetadata()
	err := c.API.Get(ctx, client.ObjectKey{Name: v1alpha1.UserConfigCRD}, crd)
	return err != nil || crd.DeletionTimestamp != nil, client.IgnoreNotFound(err)
}
