package importer

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	helmRelease    = "meta.helm.sh/release-name"
	rancherProject = "field.cattle.io/projectId"
)

// appliers are the tools that mark what they apply, with a label or an annotation.
var appliers = []struct{ name, mark string }{
	{"Argo CD", "argocd.argoproj.io/tracking-id"},
	{"Argo CD or Helm", "app.kubernetes.io/instance"},
	{"Argo CD", "argocd.argoproj.io/instance"},
	{"Flux", "kustomize.toolkit.fluxcd.io/name"},
	{"Helm", helmRelease},
}

// AppliedBy names the tool that applies an object, if any does.
func AppliedBy(obj metav1.Object) string {
	for _, tool := range appliers {
		if obj.GetLabels()[tool.mark] != "" || obj.GetAnnotations()[tool.mark] != "" {
			return tool.name
		}
	}
	return ""
}

// IsAppliersKey reports whether a label or an annotation ties an object to such a tool.
func IsAppliersKey(key string) bool {
	return slices.ContainsFunc(appliers, func(tool struct{ name, mark string }) bool { return tool.mark == key })
}

// nameOwners tells of the objects whose deletion takes the namespace along.
func (d *draft) nameOwners(ns *corev1.Namespace) {
	where := "Namespace/" + ns.Name
	for _, owner := range ns.OwnerReferences {
		d.differs(where, "is deleted with its owner, %s/%s, until the tenant has adopted it. The operator then removes its metadata.ownerReferences", owner.Kind, owner.Name)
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
			d.notes("Namespace/"+ns.Name, "has %s, so %s can delete it, or fail to sync, when its manifest goes. Keep that manifest, or exempt it from pruning first", tool.mark, tool.name)
		}
	}
}
