package controllers

import (
	"maps"
	"slices"
	"sync"
)

// dependents knows which tenants have members that are service accounts of which other namespaces.
type dependents struct {
	mu          sync.Mutex
	byTenant    map[string][]string
	byNamespace map[string]map[string]bool
}

func (d *dependents) set(tenant string, namespaces []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.Equal(d.byTenant[tenant], namespaces) {
		return
	}
	if d.byTenant == nil {
		d.byTenant, d.byNamespace = map[string][]string{}, map[string]map[string]bool{}
	}
	for _, namespace := range d.byTenant[tenant] {
		if delete(d.byNamespace[namespace], tenant); len(d.byNamespace[namespace]) == 0 {
			delete(d.byNamespace, namespace)
		}
	}
	if d.byTenant[tenant] = namespaces; len(namespaces) == 0 {
		delete(d.byTenant, tenant)
	}
	for _, namespace := range namespaces {
		if d.byNamespace[namespace] == nil {
			d.byNamespace[namespace] = map[string]bool{}
		}
		d.byNamespace[namespace][tenant] = true
	}
}

func (d *dependents) on(namespace string) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.byNamespace[namespace]))
}
