// Package olm is what the manager does when the Operator Lifecycle Manager runs
// it: it carries out the uninstall policy when its ClusterServiceVersion (CSV)
// is deleted, and tells OLM when an upgrade would be unsafe.
//
// A finalizer on the CSV is not enough for that. OLM takes a deleted CSV's
// rights away at once, and a foreground deletion, which is what the OpenShift
// console asks for, takes its Deployment and ServiceAccount too. So the bundle
// ships a ClusterRole that OLM leaves alone, the anchor. The manager binds it to
// itself, makes it a second owner of all that it needs to keep running, and
// deletes it as its last act.
package olm

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/controllers"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/uninstall"
)

const (
	progressInterval = time.Second
	// repairInterval bounds how long a binding or an owner that someone removed stays missing.
	repairInterval = 5 * time.Minute
)

// hook reads everything from the API server: nothing is uninstalled on a cache's word.
type hook struct {
	installation
	cluster *cluster.Cluster
	policy  uninstall.Policy
	ownCSV  string
	// settings are those that the manager started with. outdated asks for a restart.
	settings Settings
	outdated chan struct{}
	removed  atomic.Bool
	// awaited is one step that the uninstall was last seen to have left.
	awaited *uninstall.Step
}

// Reconcile tells an upgrade from an uninstall: in an upgrade, another CSV stays.
func (h *hook) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if h.removed.Load() {
		return reconcile.Result{}, nil
	}
	if err := h.checkSettings(ctx); err != nil {
		return reconcile.Result{}, err
	}
	staying, leaving, err := h.versions(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	requested, err := h.requestedUninstall(ctx, staying)
	if err != nil {
		return reconcile.Result{}, err
	}
	switch {
	case len(staying) > 0:
		return reconcile.Result{RequeueAfter: repairInterval}, h.stay(ctx, staying, leaving, requested)
	case len(leaving) > 0 || requested != "":
		return h.uninstall(ctx, leaving)
	default:
		// A backup that is being restored may start the pod before its CSV exists.
		return reconcile.Result{}, nil
	}
}

// checkSettings is needed since OLM sees no reason to replace a pod that it never gave the old settings.
func (h *hook) checkSettings(ctx context.Context) error {
	settings, err := h.missingSettings(ctx)
	if err != nil || maps.Equal(settings, h.settings) {
		return err
	}
	select {
	case h.outdated <- struct{}{}:
	default:
	}
	return errSettingsChanged
}

func (h *hook) stay(ctx context.Context, staying, leaving []*csv, requested uninstall.Policy) error {
	err := h.setFinalizers(ctx, leaving, false)
	if slices.ContainsFunc(staying, func(version *csv) bool { return version.Name == h.ownCSV }) {
		err = errors.Join(err, h.reportUpgradeable(ctx, requested))
	}
	if requested != "" {
		return err // The CLI is at work, and removes the hook.
	}
	// A finalizer without the anchor would hold the CSV for ever.
	if anchorErr := h.anchor(ctx); apierrors.IsNotFound(anchorErr) {
		return errors.Join(err, anchorErr, h.setFinalizers(ctx, staying, false))
	} else if anchorErr != nil {
		return errors.Join(err, anchorErr)
	}
	return errors.Join(err, h.setFinalizers(ctx, staying, true))
}

// uninstall leaves the tenants to their own reconciler, and waits for it.
func (h *hook) uninstall(ctx context.Context, leaving []*csv) (reconcile.Result, error) {
	logger := log.FromContext(ctx)
	policy, err := h.beginUninstall(ctx, leaving)
	if err != nil {
		return reconcile.Result{}, err
	}
	// A foreground deletion has taken the OperatorCondition already, or the right to it.
	if err := h.reportUpgradeable(ctx, policy); err != nil {
		logger.V(1).Info("Could not report the uninstall to OLM", "cause", err)
	}
	uninstaller := controllers.NewUninstaller(h.cluster, h.namespace, policy)
	if h.awaited != nil {
		if pending, err := uninstaller.Pending(ctx, *h.awaited); pending || err != nil {
			return reconcile.Result{RequeueAfter: progressInterval}, err
		}
	}
	remaining, err := uninstaller.Remaining(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	if len(remaining) > 0 {
		logger.Info("Waiting for tenants' namespaces to be released", "count", len(remaining), "first", remaining[0].Tenant)
		// On average half of the others are done before one picked at random, so there are few lists in all.
		h.awaited = &remaining[rand.N(len(remaining))]
		return reconcile.Result{RequeueAfter: progressInterval}, nil
	}
	// Each refusal of theirs names its way out, so they hold up no uninstall.
	if err := uninstaller.RemovePolicies(ctx); err != nil {
		logger.Error(err, "Could not remove the admission policies")
	}
	logger.Info("Every tenant is released, so the manager gives up its rights")
	err = h.removeHook(ctx)
	h.removed.Store(err == nil)
	return reconcile.Result{}, err
}
