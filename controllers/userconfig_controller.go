// Package controllers holds the reconcilers. They only wire the stages together:
// load, resolve, render, observe, diff, apply, report.
package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=userconfigs,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=userconfigs/status,verbs=get;update;patch
// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=userconfigs/finalizers,verbs=update

const (
	firstRetry   = 100 * time.Millisecond
	longestRetry = 30 * time.Second
	// retriesBeforeError is how often a request may fail before the tenant is in Error for it.
	retriesBeforeError = 4
)

// UserConfigReconciler keeps tenants as their UserConfigs declare.
type UserConfigReconciler struct {
	installation
	// retries counts failures, and rechecks the passes that went by something unwatched.
	retries, rechecks workqueue.TypedRateLimiter[reconcile.Request]
	renderings        addon.Cache
	// queue is its own.
	queue    *lateQueue
	overtime overtime
}

func newUserConfigReconciler(shared installation) *UserConfigReconciler {
	backoff := func() workqueue.TypedRateLimiter[reconcile.Request] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRetry)
	}
	return &UserConfigReconciler{
		installation: shared, retries: backoff(), rechecks: backoff(), queue: &lateQueue{},
		overtime: overtime{namespaceTurn, make(chan struct{}, mostNamespacesInOvertime)},
	}
}

// followUp is what a pass leaves for later.
type followUp struct {
	// retry requeues the tenant because something failed.
	retry bool
	// recheck requeues the tenant because the pass read something that we do not watch.
	recheck bool
	// soon says that what failed will pass in a moment, however long the tenant has been failing.
	soon bool
	// unreported says that the pass has left its status to a later one, and so knows nothing of failures.
	unreported bool
	// failures are the requests that failed.
	failures error
	// expiry is when a pass is next due with no event: a grant ends, a namespace's deadline comes, or a status was put off.
	expiry time.Time
}

func (f *followUp) add(other followUp) {
	f.retry, f.recheck, f.soon = f.retry || other.retry, f.recheck || other.recheck, f.soon || other.soon
	f.failures, f.expiry = errors.Join(f.failures, other.failures), resolve.Earlier(f.expiry, other.expiry)
}

// Reconcile makes a pass over a tenant, or over the one namespace of a team that the key names.
func (r *UserConfigReconciler) Reconcile(ctx context.Context, key reconcile.Request) (reconcile.Result, error) {
	if r.cluster.AwaitContent(); key.Namespace != "" {
		r.runTask(ctx, key)
		return reconcile.Result{}, nil
	}
	var atWork bool
	var from source
	if r.remembered.withTenant(key.Name, func(t *tenantMemory) { atWork, from.server = t.atWork(), t.stale }); atWork {
		return reconcile.Result{RequeueAfter: namespaceTurn}, nil
	}
	next, err := withFreshFacts(from, func(from source) (followUp, error) {
		in, err := r.loadTenant(ctx, key.Name, from)
		if err != nil {
			return followUp{}, err
		}
		if in.Config == nil {
			r.dependents.set(key.Name, nil)
			r.keepOnly(key.Name, nil)
			return followUp{}, nil
		}
		return r.reconcileTenant(ctx, in)
	})
	logFailure(ctx, err)
	r.requeue(key, next, err)
	return reconcile.Result{}, nil
}

// requeue backs off, and keeps what goes on failing behind all else.
func (r *UserConfigReconciler) requeue(key reconcile.Request, next followUp, err error) {
	if !next.expiry.IsZero() {
		r.queue.addKey(key, priorityNormal, max(time.Until(next.expiry), time.Millisecond))
	}
	backoff := r.retries
	if err == nil && next.unreported {
		return
	}
	if err == nil && !next.retry {
		r.retries.Forget(key)
		if backoff = r.rechecks; !next.recheck {
			r.rechecks.Forget(key)
			return
		}
	}
	wait, priority := backoff.When(key), priorityNormal
	if next.soon {
		wait = min(wait, time.Second)
	}
	if backoff.NumRequeues(key) > retriesBeforeError {
		priority = priorityBackground
	}
	r.queue.addKey(key, priority, wait)
}

func logFailure(ctx context.Context, err error) {
	if err != nil && !errors.Is(err, cluster.ErrStale) && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Could not finish a pass, and will try again")
	}
}

// reconcileTenant does what spans a tenant's namespaces: the finalizer, the requests, the budget and the status.
func (r *UserConfigReconciler) reconcileTenant(ctx context.Context, in inputs) (followUp, error) {
	in.reads.WillRetry = r.retries.NumRequeues(requestFor(in.Config.Name)) < retriesBeforeError
	if err := r.settleNames(ctx, in.Config); err != nil {
		return followUp{}, err
	}
	tenant := resolve.Outline(in.Input)
	var err error
	if !hasFinalizer(in.Config) && tenant.DeletionAction == resolve.Keep {
		if in, err = r.addFinalizer(ctx, in); err != nil {
			return followUp{}, err
		}
		tenant = resolve.Outline(in.Input)
	}
	// Before anything is served, or a prune and a revert would lift it.
	if quarantine := tenant.LostQuarantine(); quarantine != nil {
		if _, err := r.cluster.RestoreQuarantine(ctx, in.Config, quarantine); err != nil {
			return followUp{}, fmt.Errorf("putting back the quarantine of the former UserConfig: %w", err)
		}
		return followUp{}, cluster.ErrStale
	}
	if unlisted := unlisted(in.Config, tenant.Reservations); len(unlisted) > 0 {
		if in, err = r.reserve(ctx, in, unlisted); err != nil {
			return followUp{}, errUnconfirmed
		}
		tenant = resolve.Outline(in.Input)
	}
	if tenant.NeedsConfirmation {
		return followUp{}, errUnconfirmed
	}
	if candidates := tenant.WorthALook(); len(candidates) > 0 {
		in.Unused = r.unusedAmong(ctx, candidates)
		tenant = resolve.Outline(in.Input)
	}
	if in.Surveys = r.survey(ctx, in, &tenant); len(in.Surveys) > 0 {
		tenant = resolve.Outline(in.Input)
	}
	in = r.share(in)
	r.keepOnly(in.Config.Name, tenant.Namespaces())
	// Only what this very pass has seen can release a tenant, and one namespace needs no key of its own.
	if !tenant.Home.Staying() || len(tenant.Further) == 0 && len(in.Team.Busy) == 0 {
		return r.reconcileAtOnce(ctx, in, tenant)
	}
	reports, outdated := r.teamReports(in, &tenant)
	next := followUp{unreported: true}
	if reports != nil {
		if next, err = r.report(ctx, in, tenant, reports); errors.Is(err, cluster.ErrStale) {
			return next, err
		}
	}
	r.assign(in, outdated, reports != nil)
	return next, err
}

// settleNames returns ErrStale once it has written status.takenOver, from which all else gets the names of the tenant's namespaces.
func (r *UserConfigReconciler) settleNames(ctx context.Context, config *v1alpha1.UserConfig) error {
	if r.fromOutside {
		return nil
	}
	settled := tenancy.WithTakeovers(config, r.cluster.Records)
	if settled.SameTakeovers(&config.Status) {
		return nil
	}
	if _, err := r.cluster.WriteStatus(ctx, config, &settled); err != nil {
		return fmt.Errorf("listing the namespaces to take over in the status: %w", err)
	}
	return cluster.ErrStale
}

// reconcileAtOnce makes the namespaces' passes within the tenant's.
func (r *UserConfigReconciler) reconcileAtOnce(ctx context.Context, in inputs, tenant resolve.Tenant) (followUp, error) {
	r.assign(in, nil, true)
	last, wait, overdue := r.remembered.takeBack(in.Config.Name, tenant.Home.Name)
	if !wait.IsZero() {
		return followUp{unreported: true, expiry: wait}, nil
	}
	namespaces := tenant.Namespaces()
	results := make([]namespaceResult, len(namespaces))
	err := parallel.Each(len(namespaces), namespacesAtOnce, func(i int) (err error) {
		if slices.Contains(overdue, namespaces[i].Name) {
			results[i].Report = status.Unfinished(namespaces[i].InFull(in.Input), true)
		} else {
			results[i], err = r.reconcileNamespace(ctx, requestFor(in.Config.Name), &task{assignment: &assignment{in, namespaces[i]}, result: last}, fromCache)
		}
		return err
	})
	if in.audit.end(); err != nil {
		return followUp{}, err
	}
	return r.report(ctx, in, tenant, results)
}

func unlisted(config *v1alpha1.UserConfig, reservations []v1alpha1.NamespaceStatus) []v1alpha1.NamespaceStatus {
	return slices.DeleteFunc(slices.Clone(reservations), func(reserved v1alpha1.NamespaceStatus) bool {
		return slices.ContainsFunc(config.Status.Namespaces, func(listed v1alpha1.NamespaceStatus) bool { return listed.Namespace == reserved.Namespace })
	})
}

// reserve lists accepted requests in the status. The write holds only for the version that they were counted
// against, so two managers cannot both take the last place. It returns an error only for stale inputs.
func (r *UserConfigReconciler) reserve(ctx context.Context, in inputs, accepted []v1alpha1.NamespaceStatus) (inputs, error) {
	reserving := in.Config.Status
	reserving.Namespaces = slices.Concat(reserving.Namespaces, accepted)
	config, err := r.cluster.WriteStatus(ctx, in.Config, &reserving)
	switch {
	case errors.Is(err, cluster.ErrStale):
		return in, err
	case err != nil:
		in.Team.Requests, in.trouble = nil, fmt.Errorf("listing a request in the status: %w", err)
	default:
		in.Config = config
	}
	return in, nil
}

// addFinalizer returns an error only for stale inputs. Without the finalizer, resolve claims no namespace.
func (r *UserConfigReconciler) addFinalizer(ctx context.Context, in inputs) (inputs, error) {
	config, err := r.cluster.SetFinalizer(ctx, in.Config, true)
	if errors.Is(err, cluster.ErrStale) {
		return in, err
	}
	if err != nil {
		in.Unprotected, in.trouble = true, fmt.Errorf("adding the finalizer: %w", err)
		return in, nil
	}
	// The patch proved the UserConfig current, and creating a namespace will prove it absent.
	if in.Namespace == nil && len(in.Team.Namespaces) == 0 {
		in.confirmed = time.Now()
	}
	in.Config = config
	return in, nil
}

// keepOnly forgets the tenant's other namespaces.
func (r *UserConfigReconciler) keepOnly(tenant string, namespaces []*resolve.Namespace) {
	kept := make(map[string]bool, len(namespaces))
	for _, ns := range namespaces {
		kept[ns.Name] = true
	}
	for _, namespace := range r.remembered.forget(tenant, kept) {
		r.cluster.Await(awaiter(tenant, namespace), nil)
		r.requeue(keyFor(tenant, namespace), followUp{}, nil)
	}
}
