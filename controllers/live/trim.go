package live

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
)

// trim decides what is kept of each object that enters a cache.
func (c *Cluster) trim(item any) (any, error) {
	switch object := item.(type) {
	case *v1alpha1.UserConfig:
		c.noticeTenant(object)
	case *metav1.PartialObjectMetadata:
		object.ManagedFields, object.Annotations = nil, nil
	case kinds.Object:
		object.SetManagedFields(nil)
		if kind := builtIn[reflect.TypeOf(object)]; kind != nil {
			cached, err := pack(kind, reduce(kind, object, c.inventoryOf))
			cached.trackedClaim = isTrackedClaim(kind, object)
			return cached, err
		}
	}
	return item, nil
}

// reduce keeps of an object that is not provably ours little more than its name.
// Tenants can put our labels and marks on anything, and must not fill the
// manager's memory with it. What is reduced by mistake is read live instead.
func reduce(kind *kinds.Kind, object kinds.Object, inventoryOf func(namespace string) []string) kinds.Object {
	if kind.Stage != kinds.Content {
		return object
	}
	inventory := inventoryOf(object.GetNamespace())
	listed := func(kind *kinds.Kind) bool { return slices.Contains(inventory, kind.Name()+"/"+object.GetName()) }
	if listed(kind) && kind.Marked(object) {
		return object
	}
	stub := kind.New()
	stub.SetNamespace(object.GetNamespace())
	stub.SetName(object.GetName())
	stub.SetUID(object.GetUID())
	stub.SetResourceVersion(object.GetResourceVersion())
	keep := v1alpha1.AnnotationUninstall
	if kind == kinds.Secret && (listed(kinds.SealedSecret) || listed(kinds.ExternalSecret)) {
		keep = v1alpha1.AnnotationDelivered
		stub.SetOwnerReferences(object.GetOwnerReferences())
	}
	if value := object.GetAnnotations()[keep]; value != "" {
		stub.SetAnnotations(map[string]string{keep: value[:min(len(value), 128)]})
	}
	return stub
}

// inventoryOf waits for the first list of namespaces, which all caches begin at once.
func (c *Cluster) inventoryOf(name string) []string {
	<-c.namespacesListed
	namespace, found := c.Cached(kinds.Namespace, "", name).(*corev1.Namespace)
	if !found {
		return nil
	}
	return strings.Split(namespace.Annotations[v1alpha1.AnnotationInventory], ",")
}
