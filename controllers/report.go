package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/live"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/status"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// report ends a pass with its Events, and with the one write to the UserConfig: its status, its release or its deletion.
func (r *UserConfigReconciler) report(ctx context.Context, in inputs, fate resolve.Fate, finished bool, pass status.Pass) (followUp, error) {
	seen := lastPass{spec: summarize(in, pass.Home), renderings: renderingsOf(pass.Desired)}
	pass.Unchanged = r.lastPasses.of(in.Config).equal(seen)
	r.announce(in.Config, pass.Writes())
	if !in.pass.Uncached && anyStale(pass.Results) {
		return followUp{}, live.ErrStale
	}
	r.lastPasses.Store(in.Config.Name, seen)
	r.cluster.Await(in.Config.Name, in.pass)

	// What could not be read may hold a revocation, or something that must be put back.
	if pass.Trouble == nil && (fate == resolve.Delete || fate == resolve.Release && finished) {
		err := r.end(ctx, in.Config, fate, pass)
		if err == nil || errors.Is(err, live.ErrStale) {
			return followUp{}, err
		}
		pass.Trouble = err
	}
	next := followUp{obstacles: errors.Join(pass.Trouble, obstaclesIn(pass.Results)), recheck: in.pass.Recheck(), soon: slices.ContainsFunc(pass.Results, awaitsPolicy)}
	next.retry = next.obstacles != nil || fate == resolve.Release || len(pass.Observed.Pods) > 0 || slices.ContainsFunc(pass.Results, mayHealUnseen)
	written, err := r.writeStatus(ctx, in.Config, pass.Status())
	if err == nil {
		r.announceStatus(ctx, in.Config, &written.Status)
	}
	return next, err
}

func anyStale(results []diff.Result) bool {
	return slices.ContainsFunc(results, func(result diff.Result) bool { return errors.Is(result.Err, live.ErrStale) })
}

func obstaclesIn(results []diff.Result) (obstacles error) {
	for _, result := range results {
		if result.Err != nil {
			obstacles = errors.Join(obstacles, fmt.Errorf("%s: %s", result.Ref, result.Message))
		}
	}
	return obstacles
}

func awaitsPolicy(result diff.Result) bool {
	unproven, failed := errors.AsType[*diff.Unproven](result.Err)
	return failed && unproven.Loading
}

func mayHealUnseen(result diff.Result) bool {
	return result.ControllerGaveUp || result.Reason == v1alpha1.ReasonResourceConflict
}

// writeStatus writes the fullest form of the status that fits, unless that is there already. It returns the UserConfig as stored.
func (i installation) writeStatus(ctx context.Context, config *v1alpha1.UserConfig, whole *v1alpha1.UserConfigStatus) (written *v1alpha1.UserConfig, err error) {
	for form := range status.Forms(whole) {
		if equality.Semantic.DeepEqual(&config.Status, form) {
			return config, nil
		}
		if !status.Truncated(&config.Status) {
			break
		}
	}
	whole.LastUpdated = new(metav1.Now())
	for form := range status.Forms(whole) {
		if written, err = i.cluster.WriteStatus(ctx, config, form); !diff.TooLarge(err) {
			break
		}
	}
	return written, err
}

func (i installation) announceStatus(ctx context.Context, config *v1alpha1.UserConfig, after *v1alpha1.UserConfigStatus) {
	if i.fromOutside {
		return
	}
	if config.Status.FirstReady == nil && after.FirstReady != nil {
		i.metrics.FirstReady(time.Since(config.CreationTimestamp.Time))
	}
	events := status.Transitions(&config.Status, after)
	for _, event := range events {
		if event.Type == corev1.EventTypeWarning {
			log.FromContext(ctx).Info("The tenant has failed", "reason", event.Reason, "message", event.Note)
		} else {
			log.FromContext(ctx).V(1).Info("The tenant's status has changed", "reason", event.Reason)
		}
	}
	i.announce(config, events)
}

func (i installation) announce(config *v1alpha1.UserConfig, events []status.Event) {
	if i.fromOutside {
		return
	}
	for _, event := range events {
		// The recorder merges Events that differ in their note alone.
		var related runtime.Object
		if ref := event.Related; ref.Kind != nil {
			related = &corev1.ObjectReference{APIVersion: ref.Kind.GroupVersion().String(), Kind: ref.Kind.Name(), Name: ref.Name}
		}
		if event.Reason == v1alpha1.EventDriftCorrected {
			i.metrics.DriftCorrected(event.Related.Kind)
		}
		i.events.Eventf(config, related, event.Type, event.Reason, event.Action, "%s", event.Note)
	}
}
