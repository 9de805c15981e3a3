package controllers

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
)

// end deletes or releases a UserConfig.
func (r *UserConfigReconciler) end(ctx context.Context, config *v1alpha1.UserConfig, action resolve.DeletionAction, team status.Team, departures []status.Event) error {
	if action == resolve.Delete {
		return client.IgnoreNotFound(r.cluster.API.Delete(ctx, config.DeepCopy(), client.Preconditions{UID: &config.UID, ResourceVersion: &config.ResourceVersion}))
	}
	deleted := config.DeletionTimestamp != nil
	switch {
	case hasFinalizer(config), deleted && slices.Contains(config.Finalizers, metav1.FinalizerDeleteDependents):
	case deleted:
		_, err := r.writeStatus(ctx, config, team.Released()) // Others' finalizers hold it.
		return err
	default:
		return nil
	}
	// After an uninstall no pass follows the finalizer's removal, so the status goes first, once a dry run has shown that it will be true.
	if !deleted {
		released := config.DeepCopy()
		controllerutil.RemoveFinalizer(released, v1alpha1.Finalizer)
		if err := r.cluster.API.Patch(ctx, released, client.MergeFrom(config), client.DryRunAll); err != nil {
			return fmt.Errorf("removing the finalizer: %w", err)
		}
		if written, err := r.writeStatus(ctx, config, team.Released()); err == nil {
			config = written
		} else if !diff.Refused(err) {
			return err
		}
	}
	released, err := r.cluster.SetFinalizer(ctx, config, false)
	if err != nil {
		return fmt.Errorf("removing the finalizer: %w", err)
	}
	r.announce(config, departures)
	if deleted && slices.ContainsFunc(config.Finalizers, othersFinalizer) {
		_, err = r.writeStatus(ctx, released, team.Released())
	}
	return err
}

func othersFinalizer(finalizer string) bool {
	return !slices.Contains([]string{v1alpha1.Finalizer, metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents}, finalizer)
}
