package controllers

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/directory"
	"github.com/zoperator/zoperator/internal/resolve"
)

const (
	directoryWorkers = 4
	// directoryLag lets one pass follow a change to many bindings.
	directoryLag = 100 * time.Millisecond
)

// directoryReconciler keeps each tenant's entry in the directory in step with its bindings, also once its UserConfig is gone.
type directoryReconciler struct {
	installation
	tenants *lateQueue
}

// Reconcile leaves a new tenant's entry to the pass that writes its first status, by which time one write will do.
func (r *directoryReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	config := r.cluster.CachedTenant(request.Name)
	if config != nil && config.Status.ObservedGeneration < 1 && !r.cluster.InDirectory(request.Name) {
		return reconcile.Result{}, nil
	}
	failed := r.directoryErr(request.Name) != nil
	err := r.keepInDirectory(ctx, request.Name, config)
	if failed != (r.directoryErr(request.Name) != nil) {
		r.tenants.add(request.Name, priorityBackground, 0)
	}
	if errors.Is(err, cluster.ErrStale) {
		return reconcile.Result{RequeueAfter: directoryLag}, nil
	}
	return reconcile.Result{}, err
}

// keepInDirectory takes nil for a UserConfig that is gone. It makes no entry for a tenant that is going, which an uninstall would leave behind.
func (i installation) keepInDirectory(ctx context.Context, tenant string, config *v1alpha1.UserConfig) error {
	entry, err := i.cluster.AccessIn(ctx, tenant, cmp.Or(config, &v1alpha1.UserConfig{}).UID)
	switch staying := config != nil && !i.mayBeGoing(config); {
	case err != nil:
	case staying && entry.Needed(resolve.UserOf(config, i.options.UsernamePrefix)):
		err = i.cluster.KeepInDirectory(ctx, entry)
	case !i.cluster.InDirectory(tenant):
	case staying, i.directoryIsGoing():
		err = i.cluster.KeepInDirectory(ctx, directory.Entry{Tenant: tenant})
	default:
		err = i.cluster.KeepInDirectory(ctx, entry)
	}
	if err == nil {
		i.directoryErrs.Delete(tenant)
	} else if !errors.Is(err, cluster.ErrStale) {
		i.directoryErrs.Store(tenant, err)
	}
	return err
}

func (i installation) directoryIsGoing() bool {
	namespace := i.cluster.CachedNamespace(v1alpha1.DirectoryNamespace)
	return namespace == nil || namespace.DeletionTimestamp != nil
}

func (i installation) directoryErr(tenant string) error {
	stored, _ := i.directoryErrs.Load(tenant)
	err, _ := stored.(error)
	return err
}

func (r *directoryReconciler) setup(mgr manager.Manager) error {
	ofObject := func(obj client.Object, queue requestQueue, wait time.Duration) {
		tenant := obj.GetName()
		if obj.GetNamespace() != v1alpha1.DirectoryNamespace {
			tenant = r.cluster.RecordedOwner(obj.GetNamespace())
		}
		if tenant != "" {
			enqueueAfter(queue, tenant, priorityNormal, max(wait, directoryLag))
		}
	}
	// The first list counts, for the entries of tenants that went while no manager ran.
	access := handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, queue requestQueue) {
			ofObject(e.Object, queue, creationLag)
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requestQueue) { ofObject(e.ObjectNew, queue, 0) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requestQueue) { ofObject(e.Object, queue, 0) },
	}
	// A namespace that changes hands concerns both tenants.
	owners := handler.Funcs{
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requestQueue) {
			if before, after := cluster.OwnerIn(e.ObjectOld), cluster.OwnerIn(e.ObjectNew); before != after {
				enqueueNamed(queue, before, after)
			}
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requestQueue) {
			enqueueNamed(queue, cluster.OwnerIn(e.Object))
		},
	}
	return builder.ControllerManagedBy(mgr).Named("directory").
		WatchesRawSource(ctrlsource.Func(r.directoryQueue.start)).
		Watches(&rbacv1.RoleBinding{}, access).
		Watches(&rbacv1.Role{}, access).
		Watches(&corev1.Namespace{}, owners).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: directoryWorkers, UsePriorityQueue: new(true),
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRetry),
		}).
		Complete(r)
}

func enqueueNamed(queue requestQueue, tenants ...string) {
	for _, tenant := range tenants {
		if tenant != "" {
			enqueue(queue, tenant, priorityNormal)
		}
	}
}
