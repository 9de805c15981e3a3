package admissionpolicy

import (
	"maps"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Hostnames returns the host names that a Namespace's policy allows.
func Hostnames(namespace metav1.Object) []string { return Deny.ListOn(namespace, "hostnames") }

// HostIndex finds the namespaces whose host names overlap, without comparing all with all. The zero HostIndex is empty.
type HostIndex struct {
	mu    sync.Mutex
	hosts map[string][]string
	// tenants has the tenant of each namespace in hosts.
	tenants map[string]string
	// holders has the namespaces that list each name, and under ".example.com" those that list any name below that.
	holders map[string]sets.Set[string]
}

// domainsAbove gives .b.c and .c for a.b.c, and for *.b.c.
func domainsAbove(host string) (domains []string) {
	for i := range len(host) {
		if host[i] == '.' {
			domains = append(domains, host[i:])
		}
	}
	return domains
}

// Set replaces a namespace's host names, and returns those that came, went or changed hands. The tenant is empty for none.
func (x *HostIndex) Set(namespace, tenant string, hosts []string) (changed []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	former := x.hosts[namespace]
	sameTenant := x.tenants[namespace] == tenant
	if slices.Equal(former, hosts) && (sameTenant || len(hosts) == 0) {
		return nil
	}
	if x.hosts == nil {
		x.hosts, x.tenants, x.holders = map[string][]string{}, map[string]string{}, map[string]sets.Set[string]{}
	}
	for _, host := range former {
		for _, key := range append(domainsAbove(host), host) {
			if x.holders[key].Delete(namespace).Len() == 0 {
				delete(x.holders, key)
			}
		}
	}
	for _, host := range hosts {
		for _, key := range append(domainsAbove(host), host) {
			if x.holders[key] == nil {
				x.holders[key] = sets.Set[string]{}
			}
			x.holders[key].Insert(namespace)
		}
	}
	if x.hosts[namespace], x.tenants[namespace] = hosts, tenant; hosts == nil {
		delete(x.hosts, namespace)
		delete(x.tenants, namespace)
	}
	if !sameTenant {
		return slices.Concat(former, hosts)
	}
	return sets.New(former...).SymmetricDifference(sets.New(hosts...)).UnsortedList()
}

// Sharing returns every namespace that overlaps with any of the host names.
func (x *HostIndex) Sharing(hosts []string) []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	others := sets.Set[string]{}
	for _, host := range hosts {
		for _, key := range rivalKeys(host) {
			maps.Copy(others, x.holders[key])
		}
	}
	return others.UnsortedList()
}

func rivalKeys(host string) []string {
	keys := []string{strings.TrimPrefix(host, "*")}
	for _, domain := range domainsAbove(host) {
		keys = append(keys, "*"+domain)
	}
	return keys
}

// Overlap is one of a namespace's host names that another namespace may use too, in whole or in part.
type Overlap struct{ Host, Namespace string }

// Overlaps names, for each of the hosts that has any, the first namespace by name that is another tenant's. So one more rarely changes a status.
func (x *HostIndex) Overlaps(namespace, tenant string, hosts []string) (overlaps []Overlap) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, host := range hosts {
		var first string
		for _, key := range rivalKeys(host) {
			for other := range x.holders[key] {
				if other != namespace && x.tenants[other] != "" && x.tenants[other] != tenant && (first == "" || other < first) {
					first = other
				}
			}
		}
		if first != "" {
			overlaps = append(overlaps, Overlap{host, first})
		}
	}
	return overlaps
}

// Namespaces returns those that list any name.
func (x *HostIndex) Namespaces() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.hosts))
}
