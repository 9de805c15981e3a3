package controllers

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
)

const graceWorkers = 8

// GraceReconciler deletes a namespace when its grace period ends. The deadline
// is on the namespace, so it holds across restarts, with no UserConfig left. It
// also sees to it that nothing left behind is still tied to its former UserConfig.
type GraceReconciler struct {
	installation
	// vanished has the UIDs of UserConfigs that went in spite of our finalizer. The API server overlooks one that is added during a deletion.
	vanished sync.Map
}

func (r *GraceReconciler) ownerVanished(namespace client.Object) bool {
	_, found := r.vanished.Load(types.UID(namespace.GetAnnotations()[v1alpha1.AnnotationOwnerUID]))
	return found
}

func (r *GraceReconciler) setup(mgr manager.Manager) error {
	pending := func(names ...string) (requests []reconcile.Request) {
		for _, name := range names {
			namespace := r.cluster.Cached(object.Namespace, "", name)
			if namespace == nil {
				continue
			}
			if record := namespace.GetAnnotations(); record[v1alpha1.AnnotationDeleteAfter]+record[v1alpha1.AnnotationOrphaned] != "" || r.ownerVanished(namespace) {
				requests = append(requests, requestFor(name))
			}
		}
		return requests
	}
	ofTenant := func(tenant client.Object) []reconcile.Request {
		config := tenant.(*v1alpha1.UserConfig)
		return pending(append(r.cluster.FurtherNamespaces(config), config.NamespaceName())...)
	}
	onVanishing := handler.Funcs{DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requestQueue) {
		// After a broken watch, the last known version says nothing of how it ended.
		if config := e.Object.(*v1alpha1.UserConfig); !e.DeleteStateUnknown && hasFinalizer(config) && config.DeletionTimestamp == nil {
			r.vanished.Store(config.UID, true)
			for _, request := range ofTenant(config) {
				queue.Add(request)
			}
		}
	}}
	onUninstall := r.onUninstall(func() []reconcile.Request { return pending(r.cluster.CachedNames(object.Namespace)...) })
	return builder.ControllerManagedBy(mgr).Named("grace-period").
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, namespace client.Object) []reconcile.Request {
			return pending(namespace.GetName())
		})).
		Watches(&v1alpha1.UserConfig{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, tenant client.Object) []reconcile.Request {
			return ofTenant(tenant)
		})).
		Watches(&v1alpha1.UserConfig{}, onVanishing).
		Watches(cluster.CRDMetadata(), onUninstall).
		Watches(&corev1.ServiceAccount{}, onUninstall).
		WithOptions(controller.Options{MaxConcurrentReconciles: graceWorkers}).
		Complete(r)
}

// Reconcile decides by the API server's word: nothing is deleted on a cache's.
func (r *GraceReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	namespace, err := r.cluster.ReadNamespace(ctx, request.Name)
	if err != nil || namespace == nil || tenancy.Reserved(namespace.Name, r.options.Namespace) {
		return reconcile.Result{}, err
	}
	ns, err := r.resolve(ctx, namespace)
	if err != nil {
		return reconcile.Result{}, err
	}
	if ns.NeedsSurvey() && !r.fromOutside {
		ns = ns.WithSurvey(r.cluster.Survey(ctx, ns.Name, nil))
	}
	r.uptime.notice(ns)
	pass := r.cluster.NewPass(ns.Name, nil)
	// A namespace that only waits for its deadline, or stays for good, keeps its record as it is.
	waits := ns.Mode.Verdict(object.Record) == resolve.Tighten
	pass.Uncached = !waits
	observed := pass.Observe(ctx, ns, render.Desired{})
	results, finished := pass.Run(ctx, diff.Steps(ns, render.Desired{}, observed), observed)
	finished = finished && ns.SurveyErr == nil
	if finished && ns.Mode.Deletes() && !r.fromOutside {
		log.FromContext(ctx).Info("Deleted a namespace that was in its grace period", "tenant", ns.Record.Owner)
		r.events.Eventf(namespace, nil, corev1.EventTypeNormal, v1alpha1.EventNamespaceDeleted, "Delete", "Deleted the namespace that the tenant %s left behind", ns.Record.Owner)
	}
	wait := time.Until(ns.Record.DeleteAfter)
	switch pending := waits && ns.Record.DeleteAfter.After(ns.Now); {
	// With an error, controller-runtime would back off past the deadline.
	case pending && !finished:
		logFailure(ctx, errors.Join(ns.SurveyErr, failuresIn(results)))
		return reconcile.Result{RequeueAfter: max(min(wait, longestRetry), time.Millisecond)}, nil
	case pending:
		return reconcile.Result{RequeueAfter: max(wait, time.Millisecond)}, nil
	case !finished:
		return reconcile.Result{}, errors.Join(ns.SurveyErr, failuresIn(results))
	// It is wanted, maybe by a UserConfig that does not name it, and so would not bring it to this queue.
	case waits && !ns.Record.DeleteAfter.IsZero():
		return reconcile.Result{RequeueAfter: longestRetry}, nil
	default:
		return reconcile.Result{}, nil
	}
}

// resolve leaves a namespace to its own UserConfig's pass for as long as that is still leaving it.
func (r *GraceReconciler) resolve(ctx context.Context, namespace *corev1.Namespace) (resolve.Namespace, error) {
	named, err := r.namedBy(ctx, namespace)
	leaving := func(config *v1alpha1.UserConfig) bool {
		return config.UID == tenancy.Read(namespace).OwnerUID && hasFinalizer(config)
	}
	if err != nil || slices.ContainsFunc(named, leaving) {
		return resolve.Namespace{Name: namespace.Name}, err
	}
	wanted := slices.ContainsFunc(named, func(config *v1alpha1.UserConfig) bool { return wants(config, namespace) })
	if r.ownerVanished(namespace) && !wanted && namespace.DeletionTimestamp == nil {
		return resolve.Abandoned(namespace, time.Now()), nil
	}
	var policy uninstall.Policy
	if inGracePeriod(namespace, r.options.Namespace) {
		policy, err = r.uninstallUnderWay(ctx)
	}
	// In an uninstall, the other tenants are going too.
	if policy == "" {
		wanted = wanted || slices.ContainsFunc(named, isLive) || tenancy.Offered(namespace, tenancy.Read(namespace).Owner) || len(r.cluster.Declarers(namespace.Name)) > 0
	}
	return resolve.Leftover(namespace, wanted, policy.ForNamespaces(), r.uptime.known(), time.Now()), err
}

// isLive is false for a UserConfig that only others' finalizers hold.
func isLive(config *v1alpha1.UserConfig) bool {
	return config.DeletionTimestamp == nil || hasFinalizer(config)
}

func inGracePeriod(namespace *corev1.Namespace, operatorNamespace string) bool {
	record := tenancy.Read(namespace)
	return record.Owner != "" && !record.DeleteAfter.IsZero() && namespace.DeletionTimestamp == nil && !tenancy.Reserved(namespace.Name, operatorNamespace)
}

// wants reports whether a UserConfig has the namespace still, or waits for it. That includes one of the same
// name in conflict, whose username may only be mistyped.
func wants(config *v1alpha1.UserConfig, namespace *corev1.Namespace) bool {
	named := config.Name == namespace.Annotations[v1alpha1.AnnotationOwner] || config.Name == namespace.Annotations[v1alpha1.AnnotationAdopt]
	return named && (tenancy.Declares(config, namespace.Name) || tenancy.Retains(config, tenancy.Read(namespace))) && isLive(config)
}

// namedBy returns the UserConfigs that the namespace's annotations name as its owner or its adopter.
func (r *GraceReconciler) namedBy(ctx context.Context, namespace *corev1.Namespace) (found []*v1alpha1.UserConfig, err error) {
	for _, name := range []string{tenancy.Read(namespace).Owner, namespace.Annotations[v1alpha1.AnnotationAdopt]} {
		if name == "" {
			continue
		}
		config, err := r.cluster.ReadTenant(ctx, name)
		if err != nil {
			return nil, err
		}
		if config != nil {
			found = append(found, config)
		}
	}
	return found, nil
}
