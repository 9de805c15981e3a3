package controllers

import (
	toolscache "k8s.io/client-go/tools/cache"
)

// dependents knows which tenants have members that are service accounts of which other namespaces.
type dependents struct{ byTenant toolscache.ThreadSafeStore }

const byNamespace = "namespace"

func newDependents() dependents {
	return dependents{toolscache.NewThreadSafeStore(toolscache.Indexers{byNamespace: func(item any) ([]string, error) { return item.([]string), nil }}, toolscache.Indices{})}
}

func (d dependents) set(tenant string, namespaces []string) {
	if len(namespaces) == 0 {
		d.byTenant.Delete(tenant)
	} else {
		d.byTenant.Update(tenant, namespaces)
	}
}

func (d dependents) on(namespace string) []string {
	tenants, _ := d.byTenant.IndexKeys(byNamespace, namespace) // The index exists.
	return tenants
}
