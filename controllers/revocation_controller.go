package controllers

import (
	"cmp"
	"context"
	"slices"
	"strings"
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
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/status"
)

const (
	revocationWorkers = 32
	// A pass goes into overtime after revocationTurn, if fewer than mostRevocationsInOvertime have.
	revocationTurn, mostRevocationsInOvertime = 200 * time.Millisecond, 128
	// longestRevocation ends it. The full pass waits for a webhook that is slower still.
	longestRevocation      = 10 * time.Second
	longestRevocationRetry = 5 * time.Second
	// creationLag lets one pass check all the objects that a full pass makes in a row.
	creationLag = 500 * time.Millisecond
)

// revocationReconciler takes access away. It has a queue and workers of its own, and
// runs the same resolve and diff as the full pass, on the Roles and bindings alone, and in a quarantine on the NetworkPolicy.
// A key names a tenant and one further namespace. A key with none stands for home, and brings the others' keys.
type revocationReconciler struct {
	installation
	retries  workqueue.TypedRateLimiter[reconcile.Request]
	own      lateQueue
	full     *lateQueue
	overtime overtime
	taking   inFlight
}

func newRevocationReconciler(shared installation, full *lateQueue) *revocationReconciler {
	return &revocationReconciler{
		installation: shared, full: full, overtime: overtime{revocationTurn, make(chan struct{}, mostRevocationsInOvertime)},
		retries: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRevocationRetry),
	}
}

// Reconcile waits for the pass only so long. Two passes for one tenant are safe, since each write names the version that it judged.
func (r *revocationReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	r.spread(request)
	r.overtime.run(ctx, func() {
		ctx, cancel := context.WithTimeout(ctx, longestRevocation)
		defer cancel()
		next, err := withFreshFacts(fromCache, func(from source) (followUp, error) {
			if namespace, templated := strings.CutSuffix(request.Namespace, templatedKey); templated {
				return r.revokeTemplated(ctx, request.Name, namespace, from)
			}
			return r.revoke(ctx, request, from)
		})
		logFailure(ctx, err)
		r.schedule(request, next, err)
	})
	return reconcile.Result{}, nil
}

func (r *revocationReconciler) exists(namespace string) bool {
	return r.cluster.Cached(object.Namespace, "", namespace) != nil
}

func (r *revocationReconciler) spread(key reconcile.Request) {
	tenant := r.cluster.CachedTenant(key.Name)
	if key.Namespace != "" || tenant == nil {
		return
	}
	priority := priorityNormal
	if tenant.Generation > max(tenant.Status.ObservedGeneration, 1) {
		priority = priorityEdit
	}
	for _, namespace := range r.cluster.FurtherNamespaces(tenant) {
		if r.exists(namespace) {
			r.own.addKey(keyFor(key.Name, namespace), priority, 0)
		}
	}
}

func (r *revocationReconciler) revoke(ctx context.Context, key reconcile.Request, from source) (followUp, error) {
	in, err := r.load(ctx, key.Name, from, func(b snapshot.Builder, config *v1alpha1.UserConfig) (resolve.Input, error) {
		return b.One(config, cmp.Or(key.Namespace, config.NamespaceName()))
	})
	if in.Config == nil || err != nil {
		return followUp{}, err
	}
	ns, ofTenant := resolve.One(in.Input, cmp.Or(key.Namespace, in.Config.NamespaceName()))
	if r.queueTemplated(in, ns); !ofTenant {
		return followUp{}, nil
	}
	work := r.passOver(in, ns)
	observed := work.ObserveAccess(ctx, ns)
	next := followUp{retry: in.trouble != nil, expiry: ns.NextExpiry(render.GrantsIn(observed.Access()...))}
	if steps := diff.Revocations(ns, observed); len(steps) > 0 {
		spec := summarize(in, ns)
		end, anyNew := r.taking.begin(ns.Name+" "+spec, steps, observed)
		defer end()
		if !anyNew {
			next.retry = true // The other pass may have judged by inputs that the summary leaves out.
			return next, nil
		}
		// The inputs are confirmed only now: a grant that was observed may rest on newer ones.
		(&freshness{tenant: &tenantFreshness{installation: r.installation, in: in}, pass: work, ns: ns, revokesOnly: true}).guard(ctx)
		last := r.remembered.lastPass(in.Config, ns.Name)
		results, _ := work.Run(ctx, steps, observed)
		pass := status.Pass{Home: ns, Observed: observed, Results: results, Unchanged: last.spec == spec, AccessWasInPlace: last.accessInPlace}
		audit := &trail{installation: r.installation}
		audit.record(pass)
		audit.end()
		if r.announce(in.Config, pass.Writes()); anyStale(results) {
			return next, cluster.ErrStale
		}
		next.retry = next.retry || failuresIn(results) != nil
	}
	// A team's full pass keeps its lead, as it would race the passes in the other namespaces.
	before := &in.Config.Status
	if before.ObservedGeneration > 0 && before.ObservedGeneration != in.Config.Generation && len(before.Namespaces) <= 1 && r.retries.NumRequeues(key) == 0 {
		r.full.add(key.Name, priorityEdit, 0)
	}
	return next, nil
}

func (r *revocationReconciler) schedule(key reconcile.Request, next followUp, err error) {
	if err != nil || next.retry {
		r.own.addKey(key, priorityNormal, r.retries.When(key))
	} else {
		r.retries.Forget(key)
	}
	if !next.expiry.IsZero() {
		r.own.addKey(key, priorityMembers, max(time.Until(next.expiry), time.Millisecond))
	}
}

func (r *revocationReconciler) setup(mgr manager.Manager) error {
	claimants := func(namespace string, queue requestQueue, wait time.Duration) {
		for _, name := range r.cluster.Claimants(namespace) {
			key := keyFor(name, namespace)
			// What appears in a team's home says nothing of its other namespaces, which have events of their own.
			if tenant := r.cluster.CachedTenant(name); tenant == nil || tenant.NamespaceName() == namespace && (wait == 0 || len(tenant.Spec.Namespaces) == 0) {
				key = requestFor(name)
			}
			enqueueKey(queue, key, priorityNormal, wait)
		}
	}
	access := onEveryChange(func(obj client.Object, queue requestQueue, wait time.Duration) {
		claimants(obj.GetNamespace(), queue, wait)
	})
	return builder.ControllerManagedBy(mgr).Named("revocation").
		WatchesRawSource(ctrlsource.Func(r.own.start)).
		Watches(&v1alpha1.UserConfig{}, r.configHandler()).
		Watches(&v1alpha1.TenantProfile{}, r.fanOut(usesProfile), builder.WithPredicates(membersChanged)).
		Watches(&rbacv1.ClusterRole{}, r.clusterRoleHandler(priorityMembers, 0)).
		Watches(&rbacv1.RoleBinding{}, access).
		Watches(&rbacv1.Role{}, access).
		Watches(&corev1.Namespace{}, onEveryChange(func(namespace client.Object, queue requestQueue, wait time.Duration) {
			claimants(namespace.GetName(), queue, wait)
			r.neighbourChanged(namespace.GetName(), queue)
		})).
		WithOptions(controller.Options{MaxConcurrentReconciles: revocationWorkers, UsePriorityQueue: new(true)}).
		Complete(r)
}

// configHandler puts edits first, also those that were made while no manager ran.
func (r *revocationReconciler) configHandler() handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, queue requestQueue) {
			switch config := e.Object.(*v1alpha1.UserConfig); {
			case config.Generation > max(config.Status.ObservedGeneration, 1):
				enqueue(queue, config.Name, priorityEdit)
			// A tenant with no namespace has nothing to revoke, and gets a pass when that appears.
			case e.IsInInitialList || slices.ContainsFunc(append(r.cluster.FurtherNamespaces(config), config.NamespaceName()), r.exists):
				enqueue(queue, config.Name, priorityNormal)
			}
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requestQueue) {
			before, after := e.ObjectOld.(*v1alpha1.UserConfig), e.ObjectNew.(*v1alpha1.UserConfig)
			if !sameInputs(after, before) {
				enqueue(queue, after.Name, priorityEdit)
			}
			if before.Generation != after.Generation && after.DeletionTimestamp != nil || before.Quarantined() != after.Quarantined() {
				for _, namespace := range append(r.cluster.FurtherNamespaces(after), after.NamespaceName()) {
					r.neighbourChanged(namespace, queue)
				}
			}
		},
	}
}

// neighbourChanged also asks for full passes, which give access back and keep the warnings true.
func (r *revocationReconciler) neighbourChanged(namespace string, queue requestQueue) {
	for _, name := range r.dependents.on(namespace) {
		enqueue(queue, name, priorityMembers)
		r.remembered.outdate(name)
		r.full.add(name, priorityBackground, revocationLead)
	}
}

// onEveryChange passes over the first list, since every tenant gets a pass at the start.
func onEveryChange(changed func(obj client.Object, queue requestQueue, wait time.Duration)) handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, queue requestQueue) {
			if !e.IsInInitialList {
				changed(e.Object, queue, creationLag)
			}
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requestQueue) { changed(e.ObjectNew, queue, 0) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requestQueue) { changed(e.Object, queue, 0) },
	}
}
