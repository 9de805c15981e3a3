package importer

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// takePolicy enforces only the lists that it can take whole. Part of a list would refuse the pods that run now, so that part only warns.
func (d *draft) takePolicy(t tenant) {
	spec := t.Spec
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
	for _, one := range []struct {
		field, kind string
		list        *classList
		in          func(*v1alpha1.Policy) *[]v1alpha1.ClassName
	}{
		{"storageClasses", "storage", spec.StorageClasses, func(p *v1alpha1.Policy) *[]v1alpha1.ClassName { return &p.StorageClasses }},
		{"ingressOptions.allowedClasses", "ingress", spec.Ingresses.Classes, func(p *v1alpha1.Policy) *[]v1alpha1.ClassName { return &p.IngressClasses }},
		{"priorityClasses", "priority", spec.PriorityClasses, func(p *v1alpha1.Policy) *[]v1alpha1.ClassName { return &p.PriorityClasses }},
		{"runtimeClasses", "runtime", spec.RuntimeClasses, func(p *v1alpha1.Policy) *[]v1alpha1.ClassName { return &p.RuntimeClasses }},
		{"deviceClasses", "device", spec.DeviceClasses, func(p *v1alpha1.Policy) *[]v1alpha1.ClassName { return &p.DeviceClasses }},
	} {
		if one.list == nil {
			continue
		}
		classes, whole := d.takeClasses("spec."+one.field, *one.list, t.status.Classes[one.kind])
		// Capsule admits a pod with no runtime class, unless it gives it its default.
		if one.kind == "runtime" && one.list.Default == "" && classes != nil {
			classes = append(classes, "")
		}
		*one.in(policy[whole]) = classes
	}
	enforced.ServiceTypes = serviceTypesOf(spec.Services)
	if addresses := spec.Services.ExternalIPs; addresses != nil && len(addresses.Allowed) > 0 {
		d.differs("spec.serviceOptions.externalIPs", "%s has no equal: the baseline refuses every external IP, and the exception ExternalIPs allows every one", listed(addresses.Allowed))
	}
	for _, ns := range d.namespaces {
		ns.policy, ns.policyWarn = enforced, warned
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

// takeClasses is given the names that Capsule has found for the list, if its status has any.
func (d *draft) takeClasses(where string, list classList, resolved []string) (classes []v1alpha1.ClassName, whole bool) {
	if list.Default != "" {
		list.Allowed = append(slices.Clone(list.Allowed), list.Default)
		d.differs(where+".default", "%q has no equal. What names no class now gets the cluster's default, or none, which the list must allow", list.Default)
	}
	names, selector := list.Allowed, metav1.FormatLabelSelector(&list.LabelSelector)
	switch {
	case selectsAll(&list.LabelSelector):
		names, whole = d.takeList(where, list.allowList, exactName)
	case resolved == nil:
		d.differs(where, "selects classes by the labels %.100s, which has no equal. %s", selector, notEnforced)
	default:
		names, whole = slices.Concat(names, resolved), true
		d.differs(where, "selects classes by the labels %.100s. Only %s match today, and no later one is allowed", selector, listed(resolved))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		classes = append(classes, v1alpha1.ClassName(name))
	}
	return classes, whole
}

var allServiceTypes = []string{"ClusterIP", "ExternalName", "LoadBalancer", "NodePort"}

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
	if slices.Sort(types); len(types) == len(allServiceTypes) {
		return nil
	}
	return types
}
