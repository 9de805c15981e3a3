package render

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
)

func namespace(in input) Object {
	identity := in.Config.Spec.Identity
	settings := ptr.Deref(in.Config.Spec.Namespace, v1alpha1.Namespace{})
	labels := map[string]string{}
	for _, group := range identity.Groups {
		labels[v1alpha1.LabelPrefixGroup+string(group)] = "true"
	}
	for _, label := range identity.Labels {
		labels[v1alpha1.LabelPrefixLabel+label] = "true"
	}
	if settings.PodSecurity != "" {
		labels[kinds.PodSecurityEnforce] = settings.PodSecurity
	} else if in.Claim.Origin != v1alpha1.OriginAdopted {
		labels[kinds.PodSecurityEnforce] = "baseline"
	}
	return newObject(kinds.Namespace, in.Name, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Labels:      overlay(settings.Labels, labels),
		Annotations: overlay(settings.Annotations, map[string]string{v1alpha1.AnnotationContact: identity.Contact}),
	}})
}
