package cluster

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/survey"
)

// Survey looks through a namespace for the objects that need those exceptions, or any if there are none.
func (c *Cluster) Survey(ctx context.Context, namespace string, only []v1alpha1.Exception) admissionpolicy.Survey {
	declared, err := c.policies.lastDeclared(ctx)
	if err != nil {
		return admissionpolicy.Survey{Err: err}
	}
	surveyor := survey.Surveyor{Survey: admissionpolicy.Survey{Only: only}, Evicting: declared.priorities.Evicting}
	for _, kind := range survey.Kinds(only) {
		resource, options := wire.Resource{Namespace: namespace, JSON: kind.Optional}, metav1.ListOptions{}
		if kind == admissionpolicy.Secret {
			resource.MetadataOnly, options.FieldSelector = true, survey.TokenSecrets
		}
		whole := true
		err := c.scanKind(ctx, kind, resource, options, func(item wire.Object) bool {
			if obj := blankOf(kind); decodeListed(item, obj) {
				surveyor.Add(kind, obj)
			} else {
				whole = false
			}
			return false
		})
		if err != nil && !errors.Is(err, errListTooLong) {
			return admissionpolicy.Survey{Err: err}
		} else if err != nil || !whole {
			surveyor.AddUnread(kind)
		}
	}
	return surveyor.Survey
}

func blankOf(kind admissionpolicy.Kind) object.Object {
	if kind == admissionpolicy.Secret {
		return &metav1.PartialObjectMetadata{}
	}
	if typed, err := Scheme.New(kind.Versions()[0]); err == nil {
		return typed.(object.Object)
	}
	return &unstructured.Unstructured{}
}
