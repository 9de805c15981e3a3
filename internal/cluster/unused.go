package cluster

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

// +kubebuilder:rbac:groups="",resources=replicationcontrollers,verbs=list

var replicationControllers = wire.Resource{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("ReplicationController"), Plural: "replicationcontrollers"}

// Unused reports whether a namespace holds no claim, pod or workload, and no Secret or ConfigMap but
// those of the inventory and those that every namespace gets. What cannot be read counts as used.
func (c *Cluster) Unused(ctx context.Context, namespace string, inventory []object.Ref) bool {
	// holds stops at the first object that does not pass, so members do not size the work.
	holds := func(resource wire.Resource, options metav1.ListOptions, passes func(metav1.Object) bool) (found bool) {
		resource.Namespace, resource.MetadataOnly = namespace, true
		err := c.scan(ctx, resource, options, func(item wire.Object) bool {
			obj, err := item.Metadata()
			found = err != nil || passes == nil || !passes(obj)
			return found
		})
		return found || err != nil
	}
	resources := []wire.Resource{resourceOf(object.PersistentVolumeClaim, ""), replicationControllers}
	for _, kind := range starters {
		resources = append(resources, kind.resource)
	}
	if slices.ContainsFunc(resources, func(resource wire.Resource) bool { return holds(resource, metav1.ListOptions{Limit: 1}, nil) }) {
		return false
	}
	return !slices.ContainsFunc([]*object.Kind{object.Secret, object.ConfigMap}, func(kind *object.Kind) bool {
		return holds(resourceOf(kind, ""), metav1.ListOptions{}, func(obj metav1.Object) bool {
			return isDeclared(kind, obj, inventory) || isEverywhere(kind, obj)
		})
	})
}

func isDeclared(kind *object.Kind, obj metav1.Object, inventory []object.Ref) bool {
	listed := func(kind *object.Kind) bool {
		return slices.Contains(inventory, object.Ref{Kind: kind, Name: obj.GetName()})
	}
	delivered := kind == object.Secret && obj.GetAnnotations()[v1alpha1.AnnotationDelivered] == obj.GetNamespace()+"/"+obj.GetName()
	applied := object.AppliedKind(kind.GroupKind())
	return listed(kind) && kind.Marked(obj) || listed(applied) && applied.Marked(obj) && obj.GetLabels()[v1alpha1.LabelApplied] == "true" ||
		delivered && (listed(object.SealedSecret) || listed(object.ExternalSecret))
}

// isEverywhere knows the CA bundles of Kubernetes and OpenShift, and the pull secret that OpenShift gives each service account.
func isEverywhere(kind *object.Kind, obj metav1.Object) bool {
	if kind == object.ConfigMap {
		return obj.GetName() == "kube-root-ca.crt" || obj.GetName() == "openshift-service-ca.crt"
	}
	annotations := obj.GetAnnotations()
	return strings.Contains(obj.GetName(), "-dockercfg-") &&
		annotations["openshift.io/internal-registry-auth-token.service-account"]+annotations[corev1.ServiceAccountNameKey] != ""
}
