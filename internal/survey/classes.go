package survey

import (
	"cmp"
	"context"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

// ReadPriorities reads the cluster's PriorityClasses.
func ReadPriorities(ctx context.Context, api client.Reader) (admissionpolicy.Priorities, error) {
	var classes schedulingv1.PriorityClassList
	err := api.List(ctx, &classes)
	return admissionpolicy.PrioritiesOf(classes.Items), err
}

// ReadDefaultClasses finds the cluster's default StorageClass and IngressClass, where it has them.
func ReadDefaultClasses(ctx context.Context, api client.Reader) (found []admissionpolicy.DefaultClass, _ error) {
	var storage storagev1.StorageClassList
	var ingress networkingv1.IngressClassList
	if err := cmp.Or(api.List(ctx, &storage), api.List(ctx, &ingress)); err != nil {
		return nil, err
	}
	if name := defaultAmong(storage.Items, "storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"); name != "" {
		found = append(found, admissionpolicy.DefaultClass{Field: "storageClasses", Of: "a claim", Name: name})
	}
	if name := defaultAmong(ingress.Items, networkingv1.AnnotationIsDefaultIngressClass); name != "" {
		found = append(found, admissionpolicy.DefaultClass{Field: "ingressClasses", Of: "an Ingress", Name: name})
	}
	return found, nil
}

// defaultAmong takes the newest of several, and then the first by name, as Kubernetes does.
func defaultAmong[T any, P interface {
	*T
	metav1.Object
}](classes []T, annotations ...string) string {
	var defaults []P
	for i := range classes {
		if class := P(&classes[i]); slices.ContainsFunc(annotations, func(key string) bool { return class.GetAnnotations()[key] == "true" }) {
			defaults = append(defaults, class)
		}
	}
	if defaults == nil {
		return ""
	}
	return slices.MinFunc(defaults, func(a, b P) int {
		return cmp.Or(b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
	}).GetName()
}
