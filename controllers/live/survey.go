package live

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live/internal/wire"
	"github.com/zoperator/zoperator/internal/policy"
	"github.com/zoperator/zoperator/internal/survey"
)

// Survey looks through a namespace for the objects that need those exceptions, or any if there are none.
func (c *Cluster) Survey(ctx context.Context, namespace string, only []v1alpha1.Exception) policy.Survey {
	declared, err := c.policies.lastDeclared(ctx)
	if err != nil {
		return policy.Survey{Err: err}
	}
	surveyor := survey.Surveyor{Survey: policy.Survey{Only: only}, Evicting: declared.evicting}
	for _, kind := range survey.Kinds(only) {
		resource, options := wire.Resource{Namespace: namespace, JSON: kind.Optional}, metav1.ListOptions{}
		if kind == policy.Secret {
			resource.MetadataOnly, options.FieldSelector = true, survey.TokenSecrets
		}
		whole := true
		err := c.scanKind(ctx, kind, resource, options, func(item wire.Object) bool {
			if object := blankOf(kind); decodeListed(item, object) {
				surveyor.Add(kind, object)
			} else {
				whole = false
			}
			return false
		})
		if err != nil && !errors.Is(err, errListTooLong) {
			return policy.Survey{Err: err}
		} else if err != nil || !whole {
			surveyor.AddUnread(kind)
		}
	}
	return surveyor.Survey
}

func blankOf(kind policy.Kind) kinds.Object {
	if kind == policy.Secret {
		return &metav1.PartialObjectMetadata{}
	}
	if typed, err := Scheme.New(kind.Versions()[0]); err == nil {
		return typed.(kinds.Object)
	}
	return &unstructured.Unstructured{}
}
