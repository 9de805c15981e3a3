package importer

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// othersKeys are in the keys that other controllers keep on a Namespace. Declaring one would start a fight over it.
var othersKeys = []string{
	"cattle.io", "hnc.x-k8s.io", "capsule.clastix.io", "projectcapsule.dev", "argocd.argoproj.io", "toolkit.fluxcd.io",
	"olm.operatorgroup", "app.kubernetes.io/instance",
}

// addLabel reports whether a UserConfig can have the label.
func addLabel(settings *v1alpha1.NamespaceSettings, key, value string) bool {
	switch {
	case key == object.PodSecurityEnforce:
		settings.PodSecurity = value
	case key == object.PodSecurityWarn:
		settings.PodSecurityWarn = value
	case key == corev1.LabelMetadataName, key == v1alpha1.LabelManagedBy, strings.HasPrefix(key, "pod-security.kubernetes.io/"), strings.Contains(key, v1alpha1.Domain),
		slices.ContainsFunc(othersKeys, func(part string) bool { return strings.Contains(key, part) }):
		return false
	case settings.Labels == nil:
		settings.Labels = map[string]v1alpha1.LabelValue{key: v1alpha1.LabelValue(value)}
	default:
		settings.Labels[key] = v1alpha1.LabelValue(value)
	}
	return true
}

// addAnnotation reports whether a UserConfig can have the annotation.
func addAnnotation(settings *v1alpha1.NamespaceSettings, key, value string) bool {
	if strings.Contains(key, v1alpha1.Domain) {
		return false
	}
	if settings.Annotations == nil {
		settings.Annotations = map[string]v1alpha1.AnnotationValue{}
	}
	settings.Annotations[key] = v1alpha1.AnnotationValue(value)
	return true
}
