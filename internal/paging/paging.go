// Package paging lists a kind page by page, so that neither the API server nor the caller holds all of it at once.
package paging

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Size is the number of objects in a page.
const Size = 2000

// Each visits every object. The list is an empty one of the kind, and T the type of its items.
func Each[T any](ctx context.Context, api client.Reader, list client.ObjectList, visit func(*T), options ...client.ListOption) error {
	for next := ""; ; {
		page := list.DeepCopyObject().(client.ObjectList)
		if err := api.List(ctx, page, append([]client.ListOption{client.Limit(Size), client.Continue(next)}, options...)...); err != nil {
			return err
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			visit(any(item).(*T))
			return nil
		})
		if next = page.GetContinue(); err != nil || next == "" {
			return err
		}
	}
}
