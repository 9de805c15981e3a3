package plan

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/apply"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/paging"
)

// ReadStored adds the objects that the input will be applied onto, so that Admit merges as kubectl would.
func (w *World) ReadStored(ctx context.Context, api client.Reader, input manifests.Input, how apply.Options) error {
	w.applying, w.stored = how, map[string]apply.Stored{}
	wanted := map[string]bool{}
	for _, manifest := range input.Manifests {
		wanted[manifest.Kind], wanted[manifest.Kind+"/"+manifest.Name] = true, true
	}
	var failure error
	for _, kind := range []schema.GroupVersionKind{
		v1alpha1.GroupVersion.WithKind("UserConfig"), v1alpha1.GroupVersion.WithKind("TenantProfile"), v1alpha1.GroupVersion.WithKind("TenantAddon"),
		v1alpha1.GroupVersion.WithKind("TenantTemplate"), rbacv1.SchemeGroupVersion.WithKind(manifests.ClusterRole),
	} {
		if !wanted[kind.Kind] {
			continue
		}
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err := paging.Each(ctx, api, list, func(object *unstructured.Unstructured) {
			if key := kind.Kind + "/" + object.GetName(); wanted[key] {
				var err error
				w.stored[key], err = apply.Store(object)
				failure = errors.Join(failure, err)
			}
		})
		if err != nil && !meta.IsNoMatchError(err) && (kind.Kind != manifests.ClusterRole || !apierrors.IsForbidden(err)) {
			return err
		}
	}
	return failure
}

// keptOf returns what the merged object has beyond its manifest, as far as the manager goes by it.
func keptOf(kind string, manifest, merged []byte) []Change {
	changes := compareValues("", meaningOf(kind, manifest), meaningOf(kind, merged))
	return slices.DeleteFunc(changes, func(change Change) bool {
		return change.To == "" || change.To == "{}" || change.Path == "spec.clusterRoles" && change.To == `["viewer"]` || // The schemas' defaults.
			change.Path == "spec.scope" && change.To == `"Namespace"`
	})
}

func meaningOf(kind string, encoded []byte) map[string]any {
	var object struct {
		Metadata struct{ Labels, Annotations map[string]any }
		Spec     map[string]any
	}
	_ = json.Unmarshal(encoded, &object) // It has been admitted.
	meaning := map[string]any{"spec": object.Spec, "metadata.annotations." + v1alpha1.AnnotationPaused: object.Metadata.Annotations[v1alpha1.AnnotationPaused]}
	for key, value := range object.Metadata.Labels {
		if kind == manifests.ClusterRole && strings.HasPrefix(key, v1alpha1.LabelPrefixAggregateTo) {
			meaning["metadata.labels."+key] = value
		}
	}
	hideSecrets(object.Spec)
	return meaning
}

func hideSecrets(value any) {
	switch value := value.(type) {
	case []any:
		for _, entry := range value {
			hideSecrets(entry)
		}
	case map[string]any:
		for key, field := range value {
			if values, isMap := field.(map[string]any); isMap && (key == "encryptedData" || key == "credentials") {
				for name := range values {
					values[name] = hidden
				}
			}
			hideSecrets(field)
		}
	}
}
