package survey

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/parallel"
)

// TokenSecrets is the field selector of the only Secrets that a survey needs.
const TokenSecrets = "type=" + string(corev1.SecretTypeServiceAccountToken)

// Read surveys namespaces for the CLI. The manager has a reader of its own, which weighs each object first.
func Read(ctx context.Context, api client.Reader, namespaces []string) (map[string]admissionpolicy.Survey, error) {
	if len(namespaces) == 0 {
		return nil, nil
	}
	priorities, err := ReadPriorities(ctx, api)
	if err != nil {
		return nil, err
	}
	surveyors := map[string]*Surveyor{}
	for _, name := range namespaces {
		surveyors[name] = &Surveyor{Evicting: priorities.Evicting}
	}
	// Each namespace is read in order of the kinds, so that what is named first does not depend on timing.
	scopes := paging.Scopes(slices.Collect(maps.Keys(surveyors)))
	err = parallel.Each(len(scopes), len(scopes), func(i int) error {
		for _, kind := range admissionpolicy.StoredKinds {
			err := each(ctx, api, kind, scopes[i], func(object client.Object) {
				if surveyor := surveyors[object.GetNamespace()]; surveyor != nil {
					surveyor.Add(kind, object)
				}
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	surveys := make(map[string]admissionpolicy.Survey, len(surveyors))
	for name, surveyor := range surveyors {
		surveys[name] = surveyor.Survey
	}
	return surveys, nil
}

// each takes the newest version that is served, and passes over a kind that is not.
func each(ctx context.Context, api client.Reader, kind admissionpolicy.Kind, scope string, visit func(client.Object)) (err error) {
	for _, version := range kind.Versions() {
		var list client.ObjectList = &unstructured.UnstructuredList{}
		options := &client.ListOptions{}
		if version.Kind += "List"; kind == admissionpolicy.Secret {
			list, options.FieldSelector = &metav1.PartialObjectMetadataList{}, fields.ParseSelectorOrDie(TokenSecrets)
		} else if typed, unknown := scheme.Scheme.New(version); unknown == nil {
			list = typed.(client.ObjectList)
		}
		list.GetObjectKind().SetGroupVersionKind(version)
		if err = paging.EachObject(ctx, api, list, visit, options, client.InNamespace(scope)); !meta.IsNoMatchError(err) {
			return err
		}
	}
	return nil
}
