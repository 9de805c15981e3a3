// Package controllers holds the reconcilers. They only wire the stages together:
// load, resolve, render, observe, diff, apply, report.
package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/live"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/render/addon"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/status"
)

// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=userconfigs,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=userconfigs/status,verbs=get;update;patch
// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=userconfigs/finalizers,verbs=update

const (
	firstRetry   = 100 * time.Millisecond
	longestRetry = 30 * time.Second
	// patientRetries is how often a request may fail before the tenant is in Error for it.
	patientRetries = 4
)

// UserConfigReconciler keeps tenants as their UserConfigs declare.
type UserConfigReconciler struct {
	installation
	// retries counts failures, and rechecks the passes that went by something unwatched.
	retries, rechecks workqueue.TypedRateLimiter[string]
	renderings        addon.Cache
}

func newUserConfigReconciler(shared installation) *UserConfigReconciler {
	backoff := func() workqueue.TypedRateLimiter[string] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, longestRetry)
	}
	return &UserConfigReconciler{installation: shared, retries: backoff(), rechecks: backoff()}
}

// followUp is what a pass leaves for later.
type followUp struct {
	// retry asks for a pass that no watch will ask for.
	retry bool
	// recheck does so too, though nothing has failed.
	recheck bool
	// soon says that what failed will pass in a moment, however long the tenant has been failing.
	soon bool
	// obstacles are the requests that failed.
	obstacles error
	// expiry is when the next grant ends, if any does.
	expiry time.Time
}

// Reconcile makes a full pass. It backs off by itself, and keeps tenants that go on failing behind all others.
func (r *UserConfigReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	r.cluster.AwaitContent()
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
	backoff := r.retries
	if err == nil && !next.retry {
		r.retries.Forget(request.Name)
		if backoff = r.rechecks; !next.recheck {
			r.rechecks.Forget(request.Name)
			return reconcile.Result{}, nil
		}
	}
	result := reconcile.Result{RequeueAfter: backoff.When(request.Name)}
	if next.soon {
		result.RequeueAfter = min(result.RequeueAfter, time.Second)
	}
	if backoff.NumRequeues(request.Name) > patientRetries {
		result.Priority = new(priorityBackground)
	}
	return result, nil
}

func logFailure(ctx context.Context, err error) {
	if err != nil && !errors.Is(err, live.ErrStale) && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Could not finish a pass, and will try again")
	}
}

func (r *UserConfigReconciler) reconcile(ctx context.Context, in inputs) (followUp, error) {
	in.pass.Patient = r.retries.NumRequeues(in.Config.Name) < patientRetries
	in, err := r.addFinalizer(ctx, in)
	if err != nil {
		return followUp{}, err
	}
	tenant := resolve.Config(in.Input)
	home := tenant.Home
	sources, unread := r.sources(ctx, in.pass, home)
	desired := render.Namespace(home, sources)
	observed := in.pass.Observe(ctx, home, desired)
	steps := diff.Steps(home, desired, observed)
	(&freshness{installation: r.installation, in: in, home: home, confirmed: in.confirmed}).guard(ctx)
	results, finished := in.pass.Run(ctx, steps, observed)
	return r.report(ctx, in, tenant.Fate, finished, status.Pass{
		Home: home, Desired: desired, Observed: observed, Results: results, Trouble: errors.Join(in.trouble, unread), Patient: in.pass.Patient,
	})
}

// addFinalizer returns an error only for stale inputs. Without the finalizer, resolve claims no namespace.
func (r *UserConfigReconciler) addFinalizer(ctx context.Context, in inputs) (inputs, error) {
	if hasFinalizer(in.Config) || resolve.Config(in.Input).Fate != resolve.Serve {
		return in, nil
	}
	config, err := r.cluster.SetFinalizer(ctx, in.Config, true)
	if errors.Is(err, live.ErrStale) {
		return in, err
	}
	if err != nil {
		in.Unprotected, in.trouble = true, fmt.Errorf("adding the finalizer: %w", err)
		return in, nil
	}
	// The patch proved the UserConfig current, and creating the namespace will prove it absent.
	if in.Config = config; in.Namespace == nil {
		in.confirmed = time.Now()
	}
	return in, nil
}

// sources reads the add-ons. One that cannot be read counts as missing.
func (r *UserConfigReconciler) sources(ctx context.Context, pass *live.Pass, ns resolve.Namespace) (sources render.Sources, unread error) {
	sources = render.Sources{Addons: map[string]*v1alpha1.TenantAddon{}, Renderings: &r.renderings, ExternalSecretHosts: r.options.ExternalSecretHosts}
	if !ns.Mode.Compared() {
		return sources, nil
	}
	for _, entry := range ns.Config.Spec.Addons {
		source, err := pass.Addon(ctx, string(entry.Name))
		if sources.Addons[string(entry.Name)] = source; err != nil {
			unread = fmt.Errorf("reading the TenantAddon %s: %w", entry.Name, err)
		}
	}
	return sources, unread
}

func (r *UserConfigReconciler) forget(name string) {
	r.lastPasses.Delete(name)
	r.dependents.set(name, nil)
	r.cluster.Await(name, nil)
}
