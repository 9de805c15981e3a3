package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/cluster"
)

// hostsInterval is the least time between two writes of the host names. An API server loads policies once a second.
const hostsInterval = time.Second

// flowSchemaRetry is long, since a cluster may refuse it for good.
const flowSchemaRetry = 10 * time.Minute

// policyReconciler keeps the admission policies. An OLM bundle cannot hold them. It has one worker, so no write races an uninstall.
type policyReconciler struct {
	installation
	tenants   *tenantQueue
	failing   map[reconcile.Request]bool
	hostsKept time.Time
}

// The host names have a pass of their own, since members' routes change them.
var allPolicies, heldHosts = requestFor("admission-policies"), requestFor("host-names")

// Reconcile writes none during an uninstall, which may remove them, and takes away those that must not outlast it.
func (r *policyReconciler) Reconcile(ctx context.Context, request reconcile.Request) (result reconcile.Result, err error) {
	if wait := time.Until(r.hostsKept.Add(hostsInterval)); request == heldHosts && wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	switch uninstall, err := r.uninstallUnderWay(ctx); {
	case err != nil:
		return result, err
	case uninstall != "":
		return result, r.cluster.RemoveSafeguards(ctx)
	}
	var next time.Time
	if request == heldHosts {
		r.hostsKept = time.Now()
		next, err = r.cluster.KeepHosts(ctx)
	} else {
		err = r.cluster.KeepPolicies(ctx)
		// It only saves time, so a cluster that refuses it is served all the same.
		if refusal := r.cluster.KeepFlowSchema(ctx, r.options.Namespace); refusal != nil {
			log.FromContext(ctx).Error(refusal, "Could not keep the FlowSchema of revocations, so one may wait behind requests that hang")
			next = time.Now().Add(flowSchemaRetry)
		}
	}
	// A write that fails causes no event.
	if failing := err != nil; failing != r.failing[request] {
		r.failing[request] = failing
		r.tenants.EverythingChanged()
	}
	if err == nil && !next.IsZero() {
		result.RequeueAfter = max(time.Until(next), time.Millisecond)
	}
	return result, err
}

// changed also gives each tenant a pass, to keep its status true, unless only the host names have changed.
func (r *policyReconciler) changed(_ context.Context, object client.Object) []reconcile.Request {
	if object.GetName() == admissionpolicy.HostsName {
		return []reconcile.Request{heldHosts}
	}
	r.tenants.EverythingChanged()
	return []reconcile.Request{allPolicies}
}

// start asks for the first passes, and for one whenever a tenant misses an admission policy or host names change.
func (r *policyReconciler) start(ctx context.Context, queue requestQueue) error {
	queue.Add(heldHosts)
	queue.Add(allPolicies)
	go func() {
		for {
			select {
			case <-r.cluster.PoliciesMissed():
				queue.Add(allPolicies)
			case <-r.cluster.HostsDue():
				queue.Add(heldHosts)
			case <-ctx.Done():
				return
			}
		}
	}()
	return nil
}

func (r *policyReconciler) setup(mgr manager.Manager) error {
	r.failing = map[reconcile.Request]bool{}
	onUninstall := r.onUninstall(func() []reconcile.Request { return []reconcile.Request{allPolicies, heldHosts} })
	onClass := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{allPolicies} })
	build := builder.ControllerManagedBy(mgr).Named("policy").
		WatchesRawSource(ctrlsource.Func(r.start)).
		Watches(cluster.CRDMetadata(), onUninstall).
		Watches(&corev1.ServiceAccount{}, onUninstall).
		Watches(&schedulingv1.PriorityClass{}, onClass).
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
