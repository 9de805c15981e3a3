package cluster

import (
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	tenantsByNamespace = "tenantNamespace"
	tenantsByOutside   = "outsideNamespace"
	namespacesByOwner  = "owner"
)

func indexByOwner(item any) ([]string, error) {
	if entry, ok := item.(*packed); ok && entry.owner != "" {
		return []string{entry.owner}, nil
	}
	return nil, nil
}

func indexByKnownNamespace(item any) ([]string, error) {
	return item.(*v1alpha1.UserConfig).KnownNamespaces(), nil
}

// indexByOutsideNamespace gives the namespaces beside home in which a tenant's templates have objects.
func indexByOutsideNamespace(item any) (namespaces []string, _ error) {
	for _, resource := range item.(*v1alpha1.UserConfig).Status.Resources {
		if namespace, _, outside := strings.Cut(resource.Name, "/"); outside && resource.Applied {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces, nil
}

// Claimants names the cached tenants that want a namespace, have it, or may have a request for it.
func (c *Cluster) Claimants(namespace string) []string {
	var names []string
	for _, tenant := range c.tenants.byIndex(tenantsByNamespace, namespace) {
		names = append(names, tenant.GetName())
	}
	add := func(tenant *v1alpha1.UserConfig) {
		if tenant != nil && !slices.Contains(names, tenant.Name) {
			names = append(names, tenant.Name)
		}
	}
	switch cached := c.store(object.Namespace).latest("", namespace).(type) {
	case nil:
	case *packed:
		add(c.CachedTenant(cached.owner))
	default:
		add(c.CachedTenant(tenancy.FurtherOwner(cached)))
	}
	if i := strings.LastIndex(namespace, "--"); i > 0 {
		if tenant := c.CachedTenant(namespace[:i]); tenant != nil && tenant.Spec.SelfService != nil {
			add(tenant)
		}
	}
	return names
}

// Declarers names the cached tenants that declare a namespace, and are not being deleted.
func (c *Cluster) Declarers(namespace string) (names []string) {
	for _, tenant := range c.tenants.byIndex(tenantsByNamespace, namespace) {
		if tenant.GetDeletionTimestamp() == nil && tenancy.Declares(tenant.(*v1alpha1.UserConfig), namespace) {
			names = append(names, tenant.GetName())
		}
	}
	return names
}

// FurtherNamespaces names those beside home that a tenant declares, that its status lists, or whose cached record names it.
func (c *Cluster) FurtherNamespaces(tenant *v1alpha1.UserConfig) []string {
	namespaces, names := c.store(object.Namespace), tenant.KnownNamespaces()
	for _, namespace := range namespaces.byIndex(namespacesByOwner, tenant.Name) {
		names = append(names, namespace.GetName())
	}
	// The status lists what an ended pass has made, so only a team can have one that the index has yet to show.
	if len(names) > 1 || tenant.Spec.SelfService != nil {
		names = append(names, namespaces.written(func(namespace object.Object) bool { return tenancy.FurtherOwner(namespace) == tenant.Name })...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == tenant.NamespaceName() })
}
