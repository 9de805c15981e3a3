package controllers

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/status"
)

// templateReconciler says in a TenantTemplate's status whether it compiles, so that a mistake shows before any tenant has it.
type templateReconciler struct{ installation }

func (r *templateReconciler) setup(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("template").For(&v1alpha1.TenantTemplate{}).Complete(r)
}

func (r *templateReconciler) Reconcile(ctx context.Context, request reconcile.Request) (result reconcile.Result, _ error) {
	source := r.cluster.CachedTemplate(request.Name)
	compiled := r.templates.Get(request.Name, source)
	if source == nil {
		return result, nil
	}
	if next := status.OfTemplate(compiled, source); !object.Equal(source.Status, next) {
		// A change that the cache has yet to show brings another pass.
		if err := r.cluster.WriteTemplateStatus(ctx, source, next); !errors.Is(err, cluster.ErrStale) {
			return result, err
		}
	}
	return result, nil
}
