package live

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live/internal/wire"
)

// +kubebuilder:rbac:groups="",resources=replicationcontrollers,verbs=list

var replicationControllers = wire.Resource{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("ReplicationController"), Plural: "replicationcontrollers"}

// Unused reports whether a namespace holds no claim, pod or workload, and no Secret or ConfigMap but
// those of the inventory and those that every namespace gets. What cannot be read counts as used.
func (c *Cluster) Unused(ctx context.Context, namespace string, inventory []kinds.Ref) bool {
	// holds stops at the first object that does not pass, so members do not size the work.
	holds := func(resource wire.Resource, options metav1.ListOptions, passes func(metav1.Object) bool) (found bool) {
		resource.Namespace, resource.MetadataOnly = namespace, true
		err := c.scan(ctx, resource, options, func(item wire.Object) bool {
			object, err := item.Metadata()
			found = err != nil || passes == nil || !passes(object)
			return found
		})
		return found || err != nil
	}
	resources := []wire.Resource{resourceOf(kinds.PersistentVolumeClaim, ""), replicationControllers}
	for _, kind := range starters {
		resources = append(resources, kind.resource)
	}
	if slices.ContainsFunc(resources, func(resource wire.Resource) bool { return holds(resource, metav1.ListOptions{Limit: 1}, nil) }) {
		return false
	}
	return !slices.ContainsFunc([]*kinds.Kind{kinds.Secret, kinds.ConfigMap}, func(kind *kinds.Kind) bool {
		return holds(resourceOf(kind, ""), metav1.ListOptions{}, func(object metav1.Object) bool {
			return isDeclared(kind, object, inventory) || isEverywhere(kind, object)
		})
	})
}

func isDeclared(kind *kinds.Kind, object metav1.Object, inventory []kinds.Ref) bool {
	listed := func(kind *kinds.Kind) bool {
		return slices.Contains(inventory, kinds.Ref{Kind: kind, Name: object.GetName()})
	}
	delivered := kind == kinds.Secret && object.GetAnnotations()[v1alpha1.AnnotationDelivered] == object.GetNamespace()+"/"+object.GetName()
	return listed(kind) && kind.Marked(object) || delivered && (listed(kinds.SealedSecret) || listed(kinds.ExternalSecret))
}

// isEverywhere knows the CA bundles of Kubernetes and OpenShift, and the pull secret that OpenShift gives each service account.
func isEverywhere(kind *kinds.Kind, object metav1.Object) bool {
	if kind == kinds.ConfigMap {
		return object.GetName() == "kube-root-ca.crt" || object.GetName() == "openshift-service-ca.crt"
	}
	annotations := object.GetAnnotations()
	return strings.Contains(object.GetName(), "-dockercfg-") &&
		annotations["openshift.io/internal-registry-auth-token.service-account"]+annotations[corev1.ServiceAccountNameKey] != ""
}
