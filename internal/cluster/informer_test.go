package cluster

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

func withInventory(t *testing.T, inventory string) *Cluster {
	namespaces, listed := toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, nil), make(chan struct{})
	close(listed)
	require.NoError(t, namespaces.Add(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "ns", Annotations: map[string]string{v1alpha1.AnnotationInventory: inventory}}}))
	cluster := &Cluster{namespacesListed: listed}
	cluster.store(object.Namespace).attach(namespaces)
	return cluster
}

func marked(kind *object.Kind, name string) object.Object {
	obj := kind.New()
	obj.SetNamespace("ns")
	obj.SetName(name)
	obj.SetAnnotations(map[string]string{v1alpha1.AnnotationObject: kind.Mark(obj)})
	return obj
}

func encode(t *testing.T, kind *object.Kind, obj object.Object) wire.Object {
	encoded, err := wire.Encode(obj, kind.GroupVersionKind)
	require.NoError(t, err)
	return encoded
}

// held is all that an entry holds, as text.
func held(t *testing.T, entry *packed) string {
	text, err := json.Marshal(entry.object)
	require.NoError(t, err)
	return string(entry.data) + string(text)
}

func TestTheCacheKeepsNoSecretDataButOurOwn(t *testing.T) {
	cluster := withInventory(t, "Secret/ours,Secret/replaced,SealedSecret/delivered")
	for name, mark := range map[string]string{"ours": "ours", "replaced": "", "copy": "ours", "forged": "forged", "delivered": "delivered"} {
		secret := &corev1.Secret{Data: map[string][]byte{"a": []byte("hunter2")}, ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, Annotations: map[string]string{
			v1alpha1.AnnotationObject: "Secret/ns/" + mark, v1alpha1.AnnotationDelivered: "ns/" + name, corev1.LastAppliedConfigAnnotation: "hunter2",
		}}}
		entry, kept, err := cluster.filter(object.Secret, encode(t, object.Secret, secret))
		require.NoError(t, err)
		require.Equal(t, name == "ours" || name == "delivered", kept, name)
		require.Equal(t, name == "ours", strings.Contains(held(t, entry), "hunter2"), name)
		require.Equal(t, kept, strings.Contains(held(t, entry), v1alpha1.AnnotationDelivered), name)
	}
}

func TestTheCacheKeepsNothingForgedAndLittleOfWhatIsPadded(t *testing.T) {
	long := strings.Repeat("x", 100<<10)
	paddings := map[string]func(object.Object){
		"finalizers":     func(o object.Object) { o.SetFinalizers(strings.Split(long, "")) },
		"many owners":    func(o object.Object) { o.SetOwnerReferences(make([]metav1.OwnerReference, 5000)) },
		"one long owner": func(o object.Object) { o.SetOwnerReferences([]metav1.OwnerReference{{Name: long}}) },
		"a manager":      func(o object.Object) { o.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: long}}) },
		"our annotations": func(o object.Object) {
			annotations := o.GetAnnotations()
			annotations[v1alpha1.AnnotationAddon], annotations[v1alpha1.AnnotationAnnotations], annotations[object.ArgoTrackingID] = long, long, long
			o.SetAnnotations(annotations)
		},
	}
	for _, kind := range object.All[1:] {
		cluster := withInventory(t, kind.Name()+"/ours")
		_, kept, err := cluster.filter(kind, encode(t, kind, marked(kind, "forged")))
		require.NoError(t, err)
		require.False(t, kept, kind.Name())
		for name, pad := range paddings {
			obj := marked(kind, "ours")
			pad(obj)
			entry, kept, err := cluster.filter(kind, encode(t, kind, obj))
			require.NoError(t, err)
			require.True(t, kept && kind.Marked(entry.object), "%s with %s", kind.Name(), name)
			require.Less(t, len(held(t, entry)), 4<<10, "%s with %s", kind.Name(), name)
		}
	}
}

func TestAMalformedObjectStallsNoCacheAndFailsOnlyItself(t *testing.T) {
	ref := object.Ref{Kind: object.SealedSecret, Name: "db"}
	item := wire.Object{JSON: true, Data: fmt.Appendf(nil,
		`{"metadata": {"namespace": "ns", "name": "db", "annotations": {%q: "SealedSecret/ns/db"}}, "spec": {"template": {"metadata": {"labels": 7}}}}`, v1alpha1.AnnotationObject)}
	_, kept, err := withInventory(t, ref.String()).filter(ref.Kind, item)
	require.NoError(t, err)
	require.True(t, kept)
	obj, _, err := new(newMemoryLimit()).decode(ref, item)
	require.NoError(t, err)
	require.Contains(t, ref.Kind.Health(obj).Message, "is malformed")
}

func TestTheBudgetIsSharedAndGrowsOnlyWithWhatIsDeclared(t *testing.T) {
	account := func(name string) object.Ref { return object.Ref{Kind: object.ServiceAccount, Name: name} }
	b := newMemoryLimit()
	require.Contains(t, b.spend(account("a"), mostCached+mostAdded+1).Message, "at most 4 MiB; remove the labels, annotations or list entries that were added to it, or delete")
	require.Nil(t, b.spend(account("a"), mostCached+mostAdded))
	require.Nil(t, b.spend(account("a"), mostCached+mostAdded), "a later version takes the place of the earlier")
	require.Contains(t, b.spend(account("b"), mostCached+1).Message, "or to the others")
	require.Nil(t, b.spend(account("b"), mostCached))
	require.Nil(t, b.spend(object.Ref{Kind: object.RoleBinding, Name: "a"}, 2*mostAdded), "revocation needs it")
	require.NotContains(t, b.spend(object.Ref{Kind: object.PersistentVolumeClaim, Name: "a"}, 2*mostAdded).Message, "delete")

	large := object.Ref{Kind: object.ConfigMap, Name: "large"}
	b.declared[large] = &corev1.ConfigMap{Data: map[string]string{"a": strings.Repeat("x", 1<<20)}}
	require.Nil(t, b.spend(large, 3<<20))
	require.NotNil(t, b.spend(large, 4<<20))
}
