package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

const (
	subnamespaceOf = "hnc.x-k8s.io/subnamespace-of"
	// treeLabel follows the name of a namespace. HNC puts it on that namespace, and on all below it.
	treeLabel = ".tree.hnc.x-k8s.io/depth"
	// inheritedFrom is on each object that HNC has copied from above, and deletes when the namespace leaves.
	inheritedFrom = "hnc.x-k8s.io/inherited-from"
	// hierarchicalQuota is the ResourceQuota by which HNC enforces one that is pooled over a subtree.
	hierarchicalQuota = "hrq.hnc.x-k8s.io"
)

// leaveHierarchy has a namespace leave its parent before it is adopted, since HNC refuses or overwrites a binding that has the same
// name in both, as ours do. Stand-ins for the inherited bindings keep their subjects' access meanwhile.
func (d *draft) leaveHierarchy(ns *corev1.Namespace, s *Source, imported []string) {
	where := "Namespace/" + ns.Name
	var below []string
	for _, name := range slices.Sorted(maps.Keys(s.namespaces)) {
		if name != ns.Name && s.namespaces[name].Labels[ns.Name+treeLabel] != "" && !slices.Contains(imported, name) {
			below = append(below, name)
		}
	}
	if below != nil {
		d.differs(where, "HNC copies its bindings, and would copy the tenant's, into %s. Import those too, or take them out of the hierarchy first", listed(below))
	}
	hasParent := ns.Annotations[subnamespaceOf] != "" || slices.ContainsFunc(slices.Collect(maps.Keys(ns.Labels)), func(key string) bool {
		return strings.HasSuffix(key, treeLabel) && key != ns.Name+treeLabel
	})
	if !hasParent {
		return
	}
	d.differs(where, "must leave its HNC hierarchy before it is adopted, as the commands in the file have it. HNC then deletes all that it has copied there. "+
		"Its bindings to ClusterRoles are kept, but first replace its Roles with their bindings, and its Secrets, ConfigMaps and NetworkPolicies")
	for _, binding := range s.bindings[ns.Name] {
		if binding.Labels[inheritedFrom] != "" && binding.RoleRef.Kind == "ClusterRole" && isPrintable(fmt.Sprint(binding.Name, binding.RoleRef.Name, binding.Subjects)) {
			d.result.Before = append(d.result.Before, standInFor(&binding))
		}
	}
	if parent := ns.Annotations[subnamespaceOf]; parent != "" {
		d.differs(where, "HNC deletes it with its anchor in %.63q, until those commands have removed its annotation %s", parent, subnamespaceOf)
		d.result.Before = append(d.result.Before, fmt.Sprintf("kubectl annotate namespace %s %s-", ns.Name, subnamespaceOf))
	}
	d.result.Before = append(d.result.Before, fmt.Sprintf(`kubectl patch hierarchyconfiguration hierarchy --namespace %s --type=merge -p '{"spec": {"parent": null}}'`, ns.Name))
}

// standInName is the name of a binding once its namespace has left the hierarchy. It has the namespace, since HNC copies it to those below.
func standInName(binding *rbacv1.RoleBinding) string {
	if binding.Labels[inheritedFrom] != "" {
		return "was-inherited-in-" + binding.Namespace + "-" + binding.Name
	}
	return binding.Name
}

func standInFor(binding *rbacv1.RoleBinding) string {
	words := []string{"kubectl create rolebinding", shellWord(standInName(binding)), "--namespace", binding.Namespace, "--clusterrole", shellWord(binding.RoleRef.Name)}
	for _, subject := range binding.Subjects {
		if subject.Kind == rbacv1.ServiceAccountKind {
			subject.Name = cmp.Or(subject.Namespace, binding.Namespace) + ":" + subject.Name
		}
		words = append(words, shellWord("--"+strings.ToLower(subject.Kind)+"="+subject.Name))
	}
	return strings.Join(words, " ")
}
