package controllers

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/zoperator/zoperator/internal/cluster"
)

// poolWorkers bounds what all pooled tenants' workloads can cost. After a read, a tenant's next one waits poolRest times as long as that took.
const poolWorkers, poolRest = 4, 3

// poolReconciler learns what the namespaces of a pooled budget were refused, and nudges their controllers.
// It moves no limit: it wakes the tenant's pass when there is news. Its key is a tenant, so one tenant takes one worker at most.
type poolReconciler struct {
	cluster    *cluster.Cluster
	tenants    *lateQueue
	restsUntil sync.Map
}

func (r *poolReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	began := time.Now()
	if until, rests := r.restsUntil.Load(request); rests && until.(time.Time).After(began) {
		return reconcile.Result{RequeueAfter: until.(time.Time).Sub(began)}, nil
	}
	r.restsUntil.Delete(request)
	tenant := r.cluster.CachedTenant(request.Name)
	if tenant == nil || !tenant.Spec.Pooled() {
		return reconcile.Result{}, nil
	}
	news, next, err := r.cluster.TendPool(ctx, tenant)
	if news {
		r.tenants.add(tenant.Name, priorityBegun, 0)
	}
	r.restsUntil.Store(request, time.Now().Add(min(poolRest*time.Since(began), longestRetry)))
	if err != nil || next.IsZero() {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: max(time.Until(next), time.Millisecond)}, nil
}

func (r *poolReconciler) setup(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("pool").
		WatchesRawSource(ctrlsource.Func(func(ctx context.Context, queue requestQueue) error {
			r.cluster.WatchPools(ctx, func(tenant string) { enqueue(queue, tenant, priorityNormal) })
			return nil
		})).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: poolWorkers, UsePriorityQueue: new(true),
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRetry),
		}).
		Complete(r)
}
