package migrate

import (
	"context"
	"maps"
	"strings"

	"github.com/zoperator/zoperator/internal/diff"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/apply"
)

// edit patches an object as it is now, unless change leaves it as it is or it is gone. It reports whether it tried to write.
func edit[T client.Object](ctx context.Context, api client.Client, obj T, change func(T)) (wrote bool, _ error) {
	empty := obj.DeepCopyObject()
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		next := empty.DeepCopyObject().(T)
		if err := api.Get(ctx, client.ObjectKeyFromObject(obj), next); err != nil {
			return client.IgnoreNotFound(err)
		}
		before := next.DeepCopyObject().(T)
		if change(next); equality.Semantic.DeepEqual(before, next) {
			return nil
		}
		wrote = true
		return api.Patch(ctx, next, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	return wrote, err
}

func (m *move) editNamespace(ctx context.Context, api client.Client, name string, change func(*corev1.Namespace)) (wrote bool, _ error) {
	namespace := &corev1.Namespace{}
	namespace.Name = name
	return edit(ctx, api, namespace, change)
}

// clientSideApply is kubectl's field manager. Argo CD, Flux and kubectl all take over its fields, so what Git later drops is removed.
const clientSideApply = client.FieldOwner("kubectl-client-side-apply")

// applyManifest does as kubectl apply does. It reports whether it wrote.
func applyManifest(ctx context.Context, api client.Client, manifest []byte) (next *unstructured.Unstructured, wrote bool, _ error) {
	next = &unstructured.Unstructured{}
	if err := next.UnmarshalJSON(manifest); err != nil {
		return nil, false, err
	}
	live, err := found(ctx, api, blank(next.GroupVersionKind(), "", next.GetName()))
	if err != nil {
		return nil, false, err
	} else if live == nil {
		setAnnotation(next, corev1.LastAppliedConfigAnnotation, string(manifest))
		return next, true, api.Create(ctx, next, clientSideApply)
	}
	version := live.GetResourceVersion()
	stored, err := apply.Store(live)
	if err != nil {
		return nil, false, err
	}
	merged, err := apply.Options{}.Onto(stored, manifest)
	if err == nil {
		err = next.UnmarshalJSON(merged)
	}
	// What differs only in its metadata may be a GitOps tool's by now.
	if err != nil || equality.Semantic.DeepEqual(contentOf(live), contentOf(next)) {
		return next, false, err
	}
	next.SetResourceVersion(version)
	setAnnotation(next, corev1.LastAppliedConfigAnnotation, string(manifest))
	return next, true, api.Update(ctx, next, clientSideApply)
}

func contentOf(obj *unstructured.Unstructured) map[string]any {
	content := maps.Clone(obj.Object)
	delete(content, "metadata")
	return content
}

func setLabel(obj client.Object, key, value string) {
	obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set{key: value}))
}

func setAnnotation(obj client.Object, key, value string) {
	obj.SetAnnotations(labels.Merge(obj.GetAnnotations(), labels.Set{key: value}))
}

func dropKeys(obj client.Object, goes func(key, value string) bool) {
	labels, annotations := obj.GetLabels(), obj.GetAnnotations()
	maps.DeleteFunc(labels, goes)
	maps.DeleteFunc(annotations, goes)
	obj.SetLabels(labels)
	obj.SetAnnotations(annotations)
}

func dropOurKeys(obj client.Object) {
	dropKeys(obj, func(key, value string) bool {
		return strings.Contains(key, v1alpha1.Domain+"/") || key == v1alpha1.LabelManagedBy && value == v1alpha1.ManagedBy
	})
}

// isRefusalOfCapsule holds for what its webhooks say, which may come from a cache that is behind.
func isRefusalOfCapsule(err error) bool {
	return diff.DeniedByWebhook(err) && strings.Contains(err.Error(), "capsule")
}
