package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/controllers/live"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"
)

// policyReconciler keeps the admission policies, all in one pass. An OLM bundle cannot hold them.
type policyReconciler struct {
	installation
	tenants *tenantQueue
	failing bool
}

var allPolicies = requestFor("admission-policies")

// Reconcile writes none during an uninstall, which may remove them, and takes away those that must not outlast it.
func (r *policyReconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	switch uninstall, err := r.uninstallUnderWay(ctx); {
	case err != nil:
		return reconcile.Result{}, err
	case uninstall != "":
		return reconcile.Result{}, r.cluster.RemoveSafeguards(ctx)
	}
	err := r.cluster.KeepPolicies(ctx)
	// A write that fails causes no event.
	if failing := err != nil; failing != r.failing {
		r.failing = failing
		r.tenants.EverythingChanged()
	}
	return reconcile.Result{}, err
}

// changed also gives each tenant a pass, to keep its status true.
func (r *policyReconciler) changed(context.Context, client.Object) []reconcile.Request {
	r.tenants.EverythingChanged()
	return []reconcile.Request{allPolicies}
}

// start asks for a first pass, and for one whenever a tenant misses an admission policy.
func (r *policyReconciler) start(ctx context.Context, queue requestQueue) error {
	go func() {
		for ctx.Err() == nil {
			queue.Add(allPolicies)
			select {
			case <-r.cluster.PoliciesMissed():
			case <-ctx.Done():
			}
		}
	}()
	return nil
}

func (r *policyReconciler) setup(mgr manager.Manager) error {
	onUninstall := r.onUninstall(func() []reconcile.Request { return []reconcile.Request{allPolicies} })
	build := builder.ControllerManagedBy(mgr).Named("policy").
		WatchesRawSource(ctrlsource.Func(r.start)).
		Watches(live.CRDMetadata(), onUninstall).
		Watches(&corev1.ServiceAccount{}, onUninstall).
		WithOptions(controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRevocationRetry)})
	watched := sets.Set[schema.GroupVersionKind]{}
	for _, object := range r.cluster.AdmissionPolicies() {
		watched.Insert(object.GroupVersionKind())
	}
	for kind := range watched {
		example := &unstructured.Unstructured{}
		example.SetGroupVersionKind(kind)
		build = build.Watches(example, handler.EnqueueRequestsFromMapFunc(r.changed))
	}
	return build.Complete(r)
}
