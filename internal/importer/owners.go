package importer

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	subnamespaceOf = "hnc.x-k8s.io/subnamespace-of"
	// treeLabel follows the name of a namespace. HNC puts it on that namespace, and on all below it.
	treeLabel      = ".tree.hnc.x-k8s.io/depth"
	helmRelease    = "meta.helm.sh/release-name"
	rancherProject = "field.cattle.io/projectId"
)

// appliers are the tools that mark what they apply, with a label or an annotation.
var appliers = []struct{ name, mark string }{
	{"Argo CD", "argocd.argoproj.io/tracking-id"},
	{"Argo CD or Helm", "app.kubernetes.io/instance"},
	{"Flux", "kustomize.toolkit.fluxcd.io/name"},
	{"Helm", helmRelease},
}

// nameOwners tells of the objects whose deletion takes the namespace along.
func (d *draft) nameOwners(ns *corev1.Namespace) {
	where := "Namespace/" + ns.Name
	for _, owner := range ns.OwnerReferences {
		d.differs(where, "is deleted with its owner, %s/%s, until the tenant has adopted it. The operator then removes its metadata.ownerReferences", owner.Kind, owner.Name)
	}
	if parent := ns.Annotations[subnamespaceOf]; parent != "" {
		d.differs(where, "HNC deletes it with its SubnamespaceAnchor in %q. Remove its annotation %s", parent, subnamespaceOf)
	}
	if project := ns.Annotations[rancherProject]; project != "" {
		d.differs(where, "Rancher keeps its bindings and quotas, and can delete it with the project %q. Move it out of that project once the tenant is ready", project)
	}
}

func (d *draft) nameAppliers(ns *corev1.Namespace) {
	if tool := ns.Labels[v1alpha1.LabelManagedBy]; tool != "" && tool != v1alpha1.ManagedBy {
		d.differs("Namespace/"+ns.Name, "adoption replaces %q in its label %s", tool, v1alpha1.LabelManagedBy)
	}
	for _, tool := range appliers {
		if ns.Labels[tool.mark] != "" || ns.Annotations[tool.mark] != "" {
			d.differs("Namespace/"+ns.Name, "has %s, so %s can delete it with all its data when its manifest goes. Keep that manifest, or exempt it from pruning first", tool.mark, tool.name)
		}
	}
}

// nameHierarchy tells of the bindings that HNC copies from a namespace into all below it.
func (d *draft) nameHierarchy(ns *corev1.Namespace, s *Source) {
	var below []string
	for _, name := range slices.Sorted(maps.Keys(s.namespaces)) {
		if name != ns.Name && s.namespaces[name].Labels[ns.Name+treeLabel] != "" {
			below = append(below, name)
		}
	}
	if below != nil {
		d.differs("Namespace/"+ns.Name, "HNC copies its bindings, and would copy the tenant's, into %s. Those lose the access of each binding that you delete here", strings.Join(below, ", "))
	}
	for _, key := range slices.Sorted(maps.Keys(ns.Labels)) {
		if above, found := strings.CutSuffix(key, treeLabel); found && above != ns.Name {
			d.differs("Namespace/"+ns.Name, "HNC goes on copying the bindings of %s into it. Take it out of that hierarchy once the tenant is ready", above)
		}
	}
}
