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
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/resolve"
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
	retries, rechecks workqueue.TypedRateLimiter[string]
	renderings        addon.Cache
	// queue is its own, and slow has a place for each namespace that has outlasted its turn.
	queue *lateQueue
	slow  chan struct{}
	// newTeams has a place for each team that is being made.
	newTeams chan struct{}
}

func newUserConfigReconciler(shared installation) *UserConfigReconciler {
	backoff := func() workqueue.TypedRateLimiter[string] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, longestRetry)
	}
	return &UserConfigReconciler{
		installation: shared, retries: backoff(), rechecks: backoff(), queue: &lateQueue{},
		slow: make(chan struct{}, mostSlow), newTeams: make(chan struct{}, newTeamsAtOnce),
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
	// failures are the requests that failed.
	failures error
	// expiry is when a pass is next due with no event: a grant ends, a namespace's deadline comes, or a status was put off.
	expiry time.Time
	// upToDate lists the namespaces that need no second pass.
	upToDate []string
}

func (f *followUp) add(other followUp) {
	f.retry, f.recheck, f.soon = f.retry || other.retry, f.recheck || other.recheck, f.soon || other.soon
	if f.failures = errors.Join(f.failures, other.failures); f.expiry.IsZero() || !other.expiry.IsZero() && other.expiry.Before(f.expiry) {
		f.expiry = other.expiry
	}
}

// Reconcile makes a full pass. It backs off by itself, and keeps tenants that go on failing behind all others.
func (r *UserConfigReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	r.cluster.AwaitContent()
	defer r.paceIfNewTeam(request.Name)()
	next, err := withFreshFacts(func(from source) (followUp, error) {
		in, err := r.load(ctx, request.Name, from)
		if err != nil {
			return followUp{}, err
		}
		if in.Config == nil {
			r.forget(request.Name)
			return followUp{}, nil
		}
		return r.reconcile(ctx, in)
	})
	logFailure(ctx, err)
	result := r.backOff(request.Name, next, err)
	if wait := max(time.Until(next.expiry), time.Millisecond); !next.expiry.IsZero() && (result.RequeueAfter == 0 || wait < result.RequeueAfter) {
		result = reconcile.Result{RequeueAfter: wait, Priority: new(priorityNormal)}
	}
	return result, nil
}

func (r *UserConfigReconciler) backOff(name string, next followUp, err error) (result reconcile.Result) {
	backoff := r.retries
	if err == nil && !next.retry {
		r.retries.Forget(name)
		if backoff = r.rechecks; !next.recheck {
			r.rechecks.Forget(name)
			return result
		}
	}
	if result.RequeueAfter = backoff.When(name); next.soon {
		result.RequeueAfter = min(result.RequeueAfter, time.Second)
	}
	if backoff.NumRequeues(name) > retriesBeforeError {
		result.Priority = new(priorityBackground)
	}
	return result
}

func logFailure(ctx context.Context, err error) {
	if err != nil && !errors.Is(err, cluster.ErrStale) && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Could not finish a pass, and will try again")
	}
}

func (r *UserConfigReconciler) reconcile(ctx context.Context, in inputs) (followUp, error) {
	in.reads.WillRetry = r.retries.NumRequeues(in.Config.Name) < retriesBeforeError
	tenant := resolve.Config(in.Input)
	var err error
	if !hasFinalizer(in.Config) && tenant.DeletionAction == resolve.Keep {
		if in, err = r.addFinalizer(ctx, in); err != nil {
			return followUp{}, err
		}
		tenant = resolve.Config(in.Input)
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
			return followUp{upToDate: namesOf(&tenant)}, err
		}
		tenant = resolve.Config(in.Input)
	}
	if tenant.NeedsConfirmation {
		return followUp{upToDate: namesOf(&tenant)}, cluster.ErrStale
	}
	if candidates := tenant.WorthALook(); len(candidates) > 0 {
		in.Unused = r.unusedAmong(ctx, candidates)
		tenant = resolve.Config(in.Input)
	}
	if in.Surveys = r.survey(ctx, &tenant); len(in.Surveys) > 0 {
		tenant = resolve.Config(in.Input)
	}
	next, err := r.report(ctx, in, tenant, r.reconcileNamespaces(ctx, in, &tenant))
	if err == nil {
		next.add(r.afterSurveys(&tenant))
	}
	return next, err
}

func namesOf(tenant *resolve.Tenant) (names []string) {
	for _, ns := range tenant.Namespaces() {
		names = append(names, ns.Name)
	}
	return names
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

func (r *UserConfigReconciler) forget(name string) {
	r.dependents.set(name, nil)
	r.keepOnly(name, nil)
}

// keepOnly forgets the tenant's other namespaces.
func (r *UserConfigReconciler) keepOnly(tenant string, namespaces []string) {
	for _, namespace := range r.remembered.forget(tenant, func(name string) bool { return slices.Contains(namespaces, name) }) {
		r.cluster.Await(awaiter(tenant, namespace), nil)
	}
}
