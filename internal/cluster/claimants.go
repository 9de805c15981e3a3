package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	tenantsByNamespace = "tenantNamespace"
	tenantsByOutside   = "outsideNamespace"
	tenantsByFormer    = "takesOverFrom"
	namespacesByOwner  = "owner"
	namespacesByFormer = "takenFrom"
)

func indexByOwner(item any) ([]string, error) {
	if entry, ok := item.(*packed); ok && entry.owner != "" {
		return []string{entry.owner}, nil
	}
	return nil, nil
}

func indexByTakenFrom(item any) (tenants []string, _ error) {
	if entry, ok := item.(*packed); ok && entry.takenOver {
		if namespace := unpack(entry); namespace != nil {
			for _, former := range tenancy.TakenFrom(namespace) {
				tenants = append(tenants, former.Tenant)
			}
		}
	}
	return tenants, nil
}

func indexByKnownNamespace(item any) ([]string, error) {
	return item.(*v1alpha1.UserConfig).KnownNamespaces(), nil
}

func indexByFormer(item any) ([]string, error) {
	return item.(*v1alpha1.UserConfig).FormerTenants(), nil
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
		if cached.further {
			add(c.CachedTenant(cached.owner))
		}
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

// Declarers names the cached tenants that declare a namespace or are about to take it over, and are not being deleted.
func (c *Cluster) Declarers(namespace string) (names []string) {
	for _, tenant := range c.tenants.byIndex(tenantsByNamespace, namespace) {
		if tenant.GetDeletionTimestamp() == nil && tenancy.Declares(tenant.(*v1alpha1.UserConfig), namespace) {
			names = append(names, tenant.GetName())
		}
	}
	owner := c.RecordedOwner(namespace)
	for _, obj := range c.tenants.byIndex(tenantsByFormer, owner) {
		if tenant := obj.(*v1alpha1.UserConfig); tenant.DeletionTimestamp == nil && !slices.Contains(names, tenant.Name) && c.willTake(tenant, namespace, owner) {
			names = append(names, tenant.Name)
		}
	}
	return names
}

// willTake does not wait for the tenant's first pass, which the former tenant's last one may overtake.
func (c *Cluster) willTake(tenant *v1alpha1.UserConfig, namespace, owner string) bool {
	if tenant.Status.ObservedGeneration != tenant.Generation {
		tenant = new(*tenant)
		tenant.Status = tenancy.WithTakeovers(tenant, c.Records)
	}
	// While its own tenant stays, a requested namespace ends as usual.
	former := c.CachedTenant(owner)
	return tenancy.Declares(tenant, namespace) || (former == nil || former.DeletionTimestamp != nil) && tenancy.FollowsHome(tenant, c.CachedNamespace(namespace))
}

// RecordedOwner names the tenant in a cached Namespace's record, if there is one.
func (c *Cluster) RecordedOwner(namespace string) string {
	return OwnerIn(c.store(object.Namespace).latest("", namespace))
}

// OwnerIn does so for a Namespace as a watch delivers it.
func OwnerIn(namespace object.Object) string {
	switch cached := namespace.(type) {
	case nil:
		return ""
	case *packed:
		return cached.owner
	default:
		return cached.GetAnnotations()[v1alpha1.AnnotationOwner]
	}
}

// namesRecordedTo names, sorted, the cached Namespaces whose records name the tenant, home too.
func (c *Cluster) namesRecordedTo(tenant string) []string {
	namespaces := c.store(object.Namespace)
	names := namespaces.written(func(namespace object.Object) bool {
		return namespace.GetAnnotations()[v1alpha1.AnnotationOwner] == tenant
	})
	for _, namespace := range namespaces.byIndex(namespacesByOwner, tenant) {
		names = append(names, namespace.GetName())
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return c.RecordedOwner(name) != tenant })
}

// Records implements tenancy.Records.
func (c *Cluster) Records(tenant string) (found []*corev1.Namespace) {
	for _, name := range c.namesRecordedTo(tenant) {
		if namespace := c.CachedNamespace(name); namespace != nil {
			found = append(found, namespace)
		}
	}
	return append(found, c.takenFrom(tenant)...)
}

func (c *Cluster) takenFrom(tenant string) (found []*corev1.Namespace) {
	namespaces := c.store(object.Namespace)
	had := func(namespace object.Object) bool {
		return slices.ContainsFunc(tenancy.TakenFrom(namespace), func(former tenancy.Former) bool { return former.Tenant == tenant })
	}
	names := namespaces.written(had)
	for _, indexed := range namespaces.byIndex(namespacesByFormer, tenant) {
		names = append(names, indexed.GetName())
	}
	for _, name := range names {
		if namespace := c.CachedNamespace(name); namespace != nil && had(namespace) && OwnerIn(namespace) != tenant {
			found = append(found, namespace)
		}
	}
	return found
}

// Successors names the tenants that take over from a namespace's owner.
func (c *Cluster) Successors(namespace string) (names []string) {
	for _, tenant := range c.tenants.byIndex(tenantsByFormer, c.RecordedOwner(namespace)) {
		names = append(names, tenant.GetName())
	}
	return names
}

// LeftBehind names the namespaces that the tenant's former tenants have let go of, and that no tenant wants.
func (c *Cluster) LeftBehind(tenant *v1alpha1.UserConfig) []string {
	return tenancy.LeftBehind(tenant, c.Records, func(namespace *corev1.Namespace) bool {
		record := tenancy.Read(namespace)
		dropped := record.Entry.Dropped && record.Request == nil
		gone := c.CachedTenant(record.Owner) == nil
		return (dropped || gone) && len(c.Declarers(namespace.Name)) == 0
	})
}

// FurtherNamespaces names those beside home that a tenant declares, that its status lists, whose cached record names it, or that follow its home.
func (c *Cluster) FurtherNamespaces(tenant *v1alpha1.UserConfig) []string {
	namespaces, names := c.store(object.Namespace), tenant.KnownNamespaces()
	for _, namespace := range namespaces.byIndex(namespacesByOwner, tenant.Name) {
		if namespace.(*packed).further {
			names = append(names, namespace.GetName())
		}
	}
	for _, former := range tenant.FormerTenants() {
		for _, namespace := range c.Records(former) {
			if OwnerIn(namespace) == former && tenancy.FollowsHome(tenant, namespace) {
				names = append(names, namespace.Name)
			}
		}
	}
	// The status lists what an ended pass has made, so only a team can have one that the index has yet to show.
	if len(names) > 1 || tenant.Spec.SelfService != nil {
		names = append(names, namespaces.written(func(namespace object.Object) bool { return tenancy.FurtherOwner(namespace) == tenant.Name })...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == tenant.NamespaceName() })
}
