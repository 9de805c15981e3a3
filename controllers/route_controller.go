package controllers

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/zoperator/zoperator/internal/cluster"
)

// These bound what one tenant's routes can cost, however often they change.
const (
	routeWorkers = 4
	// After a read, its next one waits restFactor times as long as that took, between leastRest and longestRetry.
	restFactor, leastRest = 10, 500 * time.Millisecond
	// It can have the admission policy written hostsBurst times in a row, and then once in each hostsPeriod.
	hostsBurst, hostsPeriod = 10, 15 * time.Second
)

// routeReconciler reads the host names that namespaces serve. Its key is a tenant, so one tenant takes one worker at most.
type routeReconciler struct {
	cluster *cluster.Cluster
	paces   sync.Map
}

type routePace struct {
	restsUntil time.Time
	writes     *rate.Limiter
}

// Reconcile reads nothing while the tenant is beyond its pace, since any write of the policy would pass that on.
// It comes back until the pace is that of a tenant which has been quiet, and then forgets it.
func (r *routeReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	known, _ := r.paces.LoadOrStore(request, &routePace{writes: rate.NewLimiter(rate.Every(hostsPeriod), hostsBurst)})
	pace, began := known.(*routePace), time.Now()
	if rest := max(pace.restsUntil.Sub(began), time.Duration((1-pace.writes.Tokens())*float64(hostsPeriod))); rest > 0 {
		return reconcile.Result{RequeueAfter: rest}, nil
	}
	read, news, err := r.cluster.ReadRoutes(ctx, request.Name)
	if read {
		pace.restsUntil = time.Now().Add(min(max(leastRest, restFactor*time.Since(began)), longestRetry))
	}
	if news {
		pace.writes.Reserve()
		r.cluster.HostsChanged()
	}
	switch {
	case err != nil:
		return reconcile.Result{}, err
	case read, pace.writes.Tokens() < hostsBurst:
		return reconcile.Result{RequeueAfter: hostsPeriod}, nil
	default:
		r.paces.Delete(request)
		return reconcile.Result{}, nil
	}
}

func (r *routeReconciler) setup(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("route").
		WatchesRawSource(ctrlsource.Func(func(ctx context.Context, queue requestQueue) error {
			r.cluster.WatchRoutes(ctx, func(owner string, urgent bool) {
				enqueue(queue, owner, map[bool]int{true: priorityNormal, false: priorityBackground}[urgent])
			})
			return nil
		})).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: routeWorkers, UsePriorityQueue: new(true),
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRetry),
		}).
		Complete(r)
}
