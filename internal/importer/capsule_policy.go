package importer

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// takePolicy enforces only the lists that it can take whole. Part of a list would refuse the pods that run now, so that part only warns.
func (d *draft) takePolicy(spec tenantSpec) {
	var enforced, warned v1alpha1.Policy
	policy := map[bool]*v1alpha1.Policy{true: &enforced, false: &warned}
	if list := spec.Registries; list != nil {
		hosts, whole := d.takeList("spec.containerRegistries", *list, registryOf)
		policy[whole].Registries = d.onlyHosts(hosts)
		if _, exact := entriesOf(list.Regex, exactName); whole && !exact {
			d.differs("spec.containerRegistries.allowedRegex", "also matched longer hosts, such as one with a port. Now only the very host is allowed")
		}
	}
	if list := spec.Ingresses.Hostnames; list != nil {
		hosts, whole := d.takeList("spec.ingressOptions.allowedHostnames", *list, hostnameOf)
		if policy[whole].Hostnames = hosts; whole {
			d.differs("spec.ingressOptions.allowedHostnames", "now also binds Gateway API routes and OpenShift Routes, and refuses a default backend and any rule with no host")
		}
		if i := slices.IndexFunc(list.Allowed, func(host string) bool { return strings.HasPrefix(host, "*") }); i >= 0 {
			d.differs("spec.ingressOptions.allowedHostnames", "%q allowed only that very host, and now allows every name below it", list.Allowed[i])
		}
	}
	if list := spec.StorageClasses; list != nil {
		classes, whole := d.takeClasses("spec.storageClasses", *list)
		policy[whole].StorageClasses = classes
	}
	if list := spec.Ingresses.Classes; list != nil {
		classes, whole := d.takeClasses("spec.ingressOptions.allowedClasses", *list)
		policy[whole].IngressClasses = classes
	}
	if list := spec.PriorityClasses; list != nil {
		classes, whole := d.takeClasses("spec.priorityClasses", *list)
		policy[whole].PriorityClasses = classes
	}
	enforced.ServiceTypes = serviceTypesOf(spec.Services)
	if !reflect.ValueOf(enforced).IsZero() {
		d.spec.Policy = &enforced
	}
	if addresses := spec.Services.ExternalIPs; addresses != nil && len(addresses.Allowed) > 0 {
		d.differs("spec.serviceOptions.externalIPs", "has no equal: the baseline refuses every external IP, and the exception ExternalIPs allows every one")
	}
	if !reflect.ValueOf(warned).IsZero() {
		d.spec.PolicyWarn = &warned
	}
}

// takeList returns nil if nothing of the list can be said.
func (d *draft) takeList(where string, list allowList, entryOf func(pattern) string) (entries []string, whole bool) {
	more, plain := entriesOf(list.Regex, entryOf)
	entries = slices.Compact(slices.Sorted(slices.Values(slices.Concat(list.Allowed, more))))
	switch {
	case !plain:
		d.differs(where+".allowedRegex", "%.80q is no plain name or prefix with its anchors, such as ^name$. %s", list.Regex, notEnforced)
	case len(entries) == 0:
		d.differs(where, "lists nothing. %s", notEnforced)
	}
	return entries, plain && len(entries) > 0
}

const notEnforced = "The list is not enforced until you write it in policy. Any part that could be taken is in policyWarn"

// onlyHosts leaves out what Capsule never matched, since it compares only an image's host.
func (d *draft) onlyHosts(entries []string) []string {
	return slices.DeleteFunc(entries, func(entry string) bool {
		if !strings.Contains(entry, "/") {
			return false
		}
		d.differs("spec.containerRegistries", "%q allowed nothing, since Capsule compares only an image's host. It is left out", entry)
		return true
	})
}

func (d *draft) takeClasses(where string, list classList) (classes []v1alpha1.ClassName, whole bool) {
	if list.Default != "" {
		list.Allowed = append(slices.Clone(list.Allowed), list.Default)
		d.differs(where+".default", "has no equal. What names no class now gets the cluster's default, which the list must allow")
	}
	names, whole := list.Allowed, false
	if len(list.MatchLabels)+len(list.MatchExpressions) == 0 {
		names, whole = d.takeList(where, list.allowList, exactName)
	} else {
		d.differs(where, "selects classes by their labels, which has no equal. %s", notEnforced)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		classes = append(classes, v1alpha1.ClassName(name))
	}
	return classes, whole
}

// serviceTypesOf returns nil if all are allowed.
func serviceTypesOf(options serviceOptions) []string {
	types := []string{string(corev1.ServiceTypeClusterIP)}
	for name, allowed := range map[corev1.ServiceType]*bool{
		corev1.ServiceTypeNodePort: options.Allowed.NodePort, corev1.ServiceTypeLoadBalancer: options.Allowed.LoadBalancer, corev1.ServiceTypeExternalName: options.Allowed.ExternalName,
	} {
		if ptr.Deref(allowed, true) {
			types = append(types, string(name))
		}
	}
	if slices.Sort(types); len(types) == 4 {
		return nil
	}
	return types
}
