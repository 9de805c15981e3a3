// Package paging lists a kind page by page, so that neither the API server nor the caller holds all of it at once.
package paging

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Size is the number of objects in a page.
const Size = 2000

// Scopes returns where to list to see those namespaces: each of a few, or else the whole cluster at once.
func Scopes(namespaces []string) []string {
	const few = 8
	if len(namespaces) > few {
		return []string{metav1.NamespaceAll}
	}
	return namespaces
}

// Each visits every object. The list is an empty one of the kind, and T the type of its items.
func Each[T any](ctx context.Context, api client.Reader, list client.ObjectList, visit func(*T), options ...client.ListOption) error {
	return EachObject(ctx, api, list, func(object client.Object) { visit(any(object).(*T)) }, options...)
}

// All returns every object.
func All[T any](ctx context.Context, api client.Reader, list client.ObjectList, options ...client.ListOption) (all []*T, _ error) {
	err := Each(ctx, api, list, func(item *T) { all = append(all, item) }, options...)
	return all, err
}

// EachObject is Each for a list of any kind.
func EachObject(ctx context.Context, api client.Reader, list client.ObjectList, visit func(client.Object), options ...client.ListOption) error {
	for next := ""; ; {
		page := list.DeepCopyObject().(client.ObjectList)
		if err := api.List(ctx, page, append([]client.ListOption{client.Limit(Size), client.Continue(next)}, options...)...); err != nil {
			return err
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			visit(item.(client.Object))
			return nil
		})
		if next = page.GetContinue(); err != nil || next == "" {
			return err
		}
	}
}
