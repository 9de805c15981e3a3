package tenancy

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Were it not stable, a garbled record would be rewritten on every pass.
func FuzzARecordIsStableOnceWritten(f *testing.F) {
	f.Add("Role/a,Role/a,Namespace/b,Unknown/c,", `{"coredns": {"version": "1"}}`, "2030-01-01T02:00:00.5+02:00")
	f.Add("/", "[", "soon")
	f.Fuzz(func(t *testing.T, inventory, addons, deadline string) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "a", Annotations: map[string]string{
			v1alpha1.AnnotationObject: "Namespace//a", v1alpha1.AnnotationInventory: inventory, v1alpha1.AnnotationAddons: addons, v1alpha1.AnnotationDeleteAfter: deadline,
		}}}
		Read(namespace).WriteTo(namespace)
		Read(namespace).WriteTo(namespace)
		again := namespace.DeepCopy()
		Read(again).WriteTo(again)
		require.Equal(t, namespace, again)
	})
}
