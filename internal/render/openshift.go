package render

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/internal/object"
)

// SharedIn is Shared for one namespace, which may be nil. It adds the service accounts that OpenShift makes.
func SharedIn(namespace *corev1.Namespace, ref object.Ref) bool {
	onOpenShift := namespace != nil && namespace.Annotations["openshift.io/sa.scc.uid-range"] != ""
	return Shared(ref) || onOpenShift && ref.Kind == object.ServiceAccount && (ref.Name == "builder" || ref.Name == "deployer")
}
