package render

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
)

func namespace(in input) Object {
	identity := in.Spec.Identity
	settings := ptr.Deref(in.Spec.Namespace, v1alpha1.Namespace{})
	labels := teamLabels(in.Namespace)
	if in.IsHome() {
		for _, group := range identity.Groups {
			labels[v1alpha1.LabelPrefixGroup+string(group)] = "true"
		}
		for _, label := range identity.Labels {
			labels[v1alpha1.LabelPrefixLabel+label] = "true"
		}
	}
	if level := PodSecurity(in.Namespace); level != "" {
		labels[object.PodSecurityEnforce] = level
	}
	if settings.PodSecurityWarn != "" {
		labels[object.PodSecurityWarn] = settings.PodSecurityWarn
	}
	if settings.Labels[object.OpenShiftLabelSync] == "true" && object.SetsPodSecurity(labels) {
		labels[object.OpenShiftLabelSync] = "false"
	}
	metadata := metav1.ObjectMeta{
		Labels:      overlay(settings.Labels, labels),
		Annotations: overlay(settings.Annotations, map[string]string{v1alpha1.AnnotationContact: identity.Contact}),
	}
	for _, level := range admissionpolicy.Levels {
		level.Stamp(&metadata, in.Spec, in.Config.Name, in.Short)
	}
	admissionpolicy.StampExceptions(&metadata, in.Spec.Exceptions)
	addGuard(&metadata, in.Namespace)
	if !in.IsHome() {
		metadata.Annotations[v1alpha1.AnnotationHome] = in.Home
	} else if further := in.Config.DeclaredNamespaces()[1:]; len(further) > 0 {
		metadata.Annotations[v1alpha1.AnnotationNamespaces] = strings.Join(slices.Sorted(slices.Values(further)), ",")
	}
	return newObject(object.Namespace, in.Name, &corev1.Namespace{ObjectMeta: metadata})
}

// addGuard keeps a lock that is there. To lift it is a grant, which has a step of its own.
func addGuard(metadata *metav1.ObjectMeta, ns resolve.Namespace) {
	if ns.Locked() || ns.Live != nil && ns.Live.Labels[v1alpha1.LabelLocked] == "true" {
		metadata.Labels[v1alpha1.LabelLocked] = "true"
	}
	if !ns.Record.Guarded {
		return
	}
	if metadata.Labels[v1alpha1.LabelGuard] = "true"; RestrictsEgress(ns.Spec.NetworkPolicy) {
		metadata.Annotations[v1alpha1.AnnotationEgress] = admissionpolicy.EgressRestricted
	}
}

func teamLabels(ns resolve.Namespace) map[string]string {
	// An upgrade must not make a paused tenant wait for labels that it never had.
	if ns.IsHome() && ns.Mode.Defers() && ns.Live != nil && ns.Live.Labels[v1alpha1.LabelTenant] == "" {
		return map[string]string{}
	}
	labels := map[string]string{v1alpha1.LabelTenant: ns.Config.Name, v1alpha1.LabelNamespace: ns.Short}
	if ns.Record.Request != nil {
		labels[v1alpha1.LabelRequested] = "true"
	}
	return labels
}

// PodSecurity returns the level that the manager sets, if any.
func PodSecurity(ns resolve.Namespace) string {
	switch level := ns.DeclaredPodSecurity(); {
	case level != "", lacksDefault(ns, v1alpha1.ExceptionPodSecurity):
		return level
	case ns.Claim.Origin == v1alpha1.OriginAdopted && ns.Live.Labels[object.PodSecurityEnforce] == "restricted":
		return "restricted"
	default:
		return "baseline"
	}
}

// lacksDefault also holds for an adopted namespace that has yet to be surveyed.
func lacksDefault(ns resolve.Namespace, exception v1alpha1.Exception) bool {
	return ns.Excepts(exception) || ns.Claim.Origin == v1alpha1.OriginAdopted && !ns.Record.Baseline
}
