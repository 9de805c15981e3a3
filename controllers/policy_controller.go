package controllers

import (
	"context"
	"slices"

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

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
)

// policyReconciler keeps the admission policies, all in one pass. An OLM bundle cannot hold them.
type policyReconciler struct {
	installation
	tenants *tenantQueue
}

var allPolicies = requestFor("admission-policies")

// Reconcile leaves them as they are during an uninstall, which may remove them.
func (r *policyReconciler) Reconcile(ctx context.Context, _ reconcile.Request) (result reconcile.Result, _ error) {
	err := r.cluster.KeepPolicies(ctx, func() (bool, error) {
		uninstall, err := r.uninstallUnderWay(ctx)
		if uninstall != "" {
			result.RequeueAfter = longestRetry // It may be called off.
		}
		return uninstall == "" && err == nil, err
	})
	if err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// changed also gives each tenant that may rely on the object a pass, to keep its status true.
func (r *policyReconciler) changed(context.Context, client.Object) []reconcile.Request {
	for _, tenant := range r.cluster.CachedTenants() {
		if r.hasPolicy(tenant) || r.hasGuard(tenant) {
			r.tenants.add(tenant.Name, priorityBackground, 0)
		}
	}
	return []reconcile.Request{allPolicies}
}

func (r *policyReconciler) hasPolicy(tenant *v1alpha1.UserConfig) bool {
	return r.anyLayerOrProfile(tenant, func(layer v1alpha1.Layer) bool { return layer.Policy != nil || layer.PolicyWarn != nil })
}

// hasGuard goes by the Namespaces, since the status does not call one guarded while the guard is not seen to be in force.
func (r *policyReconciler) hasGuard(tenant *v1alpha1.UserConfig) bool {
	return slices.ContainsFunc(append(r.cluster.FurtherNamespaces(tenant), tenant.NamespaceName()), func(name string) bool {
		namespace := r.cluster.Cached(kinds.Namespace, "", name)
		return namespace != nil && namespace.GetLabels()[v1alpha1.LabelGuard] == "true"
	})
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
	build := builder.ControllerManagedBy(mgr).Named("policy").
		WatchesRawSource(ctrlsource.Func(r.start)).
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
