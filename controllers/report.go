package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

const (
	// usedLag is how long the use and the limits in status.budget may lag, so that a burst of pods is no burst of writes.
	usedLag = 5 * time.Second
	// countLag is how long a status may wait for quotas to be counted, which as a rule takes moments. An edit's status does not wait.
	countLag = 2 * time.Second
	// directoryTimeout is how long a status waits for the tenant's entry in the directory.
	directoryTimeout = 2 * time.Second
)

// report ends a pass with the one write to the UserConfig: its status, its release or its deletion. Then it answers the requests.
func (r *UserConfigReconciler) report(ctx context.Context, in inputs, tenant resolve.Tenant, all []namespaceResult) (followUp, error) {
	team := status.Team{Config: in.Config, Tenant: tenant, Trouble: in.trouble, WillRetry: in.reads.WillRetry, SleepErrs: map[string]error{}}
	next, cleanedUp := followUp{recheck: in.reads.Recheck(), expiry: tenant.NextDeadline()}, true
	if next.add(r.nextSurvey(in, &tenant)); tenant.Budget != nil {
		next.add(followUp{expiry: tenant.Budget.NextMove})
	}
	var departures []status.Event
	for i, ns := range tenant.Namespaces() {
		// The revocation queue goes first. This pass is for the warning.
		if expiry := ns.NextMemberExpiry(); !expiry.IsZero() {
			next.add(followUp{expiry: expiry.Add(revocationLead)})
		}
		if failure, failed := r.sleepErrs.Load(ns.Name); failed {
			team.SleepErrs[ns.Name] = failure.(error)
		}
		next.add(all[i].followUp)
		team.Reports, departures, cleanedUp = append(team.Reports, all[i].Report), append(departures, all[i].departure...), cleanedUp && all[i].cleanedUp
	}
	// What could not be read may hold a revocation. A namespace that is still being made would be left behind.
	if team.Trouble == nil && (tenant.DeletionAction == resolve.Delete || tenant.DeletionAction == resolve.Release && cleanedUp && len(in.Team.Busy) == 0) {
		logFailure(ctx, reply(ctx, in.reads, team.Replies()))
		err := r.end(ctx, in.Config, tenant.DeletionAction, team, departures)
		if err == nil || errors.Is(err, cluster.ErrStale) {
			return followUp{}, err
		}
		team.Trouble = err
	}
	next.add(followUp{failures: team.Trouble, retry: team.Trouble != nil || tenant.DeletionAction == resolve.Release})
	var err error
	whole := r.statusOf(ctx, team)
	if ready := meta.FindStatusCondition(whole.Conditions, v1alpha1.ConditionReady); ready.Reason == v1alpha1.ReasonTakeoverPending {
		next.add(followUp{expiry: status.TakeoverDue(whole)})
	}
	if due := r.statusDue(in.Config, whole); due.After(time.Now()) {
		next.add(followUp{expiry: due})
	} else if written, failure := r.writeStatus(ctx, in.Config, whole); failure == nil {
		r.announceStatus(ctx, in.Config, &written.Status)
	} else {
		err = failure
	}
	if errors.Is(err, cluster.ErrStale) {
		return next, err
	}
	return next, errors.Join(err, reply(ctx, in.reads, team.Replies()))
}

// statusOf writes the tenant's entry in the directory ahead of a status that tells of an edit, so that whoever waits for that finds it.
func (r *UserConfigReconciler) statusOf(ctx context.Context, team status.Team) *v1alpha1.UserConfigStatus {
	config, failure := team.Config, r.directoryErr(team.Config.Name)
	team.DirectoryErr, team.LeftBehind = failure, r.cluster.LeftBehind(config)
	whole, before := team.Status(), &config.Status
	if r.fromOutside || before.ObservedGeneration == whole.ObservedGeneration && before.DeploymentStatus == whole.DeploymentStatus && len(before.Namespaces) == len(whole.Namespaces) {
		return whole
	}
	ctx, cancel := context.WithTimeout(ctx, directoryTimeout)
	defer cancel()
	if err := r.keepInDirectory(ctx, config.Name, config); err != nil {
		r.directoryQueue.add(config.Name, priorityNormal, creationLag)
	}
	if team.DirectoryErr = r.directoryErr(config.Name); !errors.Is(team.DirectoryErr, failure) {
		return team.Status()
	}
	return whole
}

// statusDue returns the time until which the status can be put off, or zero.
func (r *UserConfigReconciler) statusDue(config *v1alpha1.UserConfig, after *v1alpha1.UserConfigStatus) (due time.Time) {
	uncounted := func(resource v1alpha1.ResourceStatus) bool {
		return resource.Kind == object.ResourceQuota.Name() && resource.UID != "" && resource.Status == v1alpha1.Deploying
	}
	before := &config.Status
	atRest := before.ObservedGeneration == config.Generation && before.DeploymentStatus == v1alpha1.Success
	awaitsCount := (before.ObservedGeneration < 1 || atRest) && after.DeploymentStatus == v1alpha1.Deploying && slices.ContainsFunc(after.Resources, uncounted)
	r.remembered.withTenant(config.Name, func(known *tenantMemory) {
		if !awaitsCount {
			known.countDue = time.Time{}
		} else if known.countDue.IsZero() {
			known.countDue = time.Now().Add(countLag)
		}
		due = known.countDue
	})
	if onlyUseDiffers(before, after) {
		return useDue(before)
	}
	return due
}

func useDue(status *v1alpha1.UserConfigStatus) time.Time {
	return ptr.Deref(status.LastUpdated, metav1.Time{}).Add(usedLag)
}

func onlyUseDiffers(before, after *v1alpha1.UserConfigStatus) bool {
	if before.Budget == nil || after.Budget == nil || object.Equal(before.Budget, after.Budget) || !maps.Equal(before.Budget.Hard, after.Budget.Hard) {
		return false
	}
	rest := *after
	rest.Budget = before.Budget
	return object.Equal(before, &rest)
}

func reply(ctx context.Context, home *cluster.Pass, replies []status.Reply) error {
	return parallel.Each(len(replies), namespacesAtOnce, func(i int) error {
		if err := home.Reply(ctx, replies[i].Request, replies[i].Status); err != nil {
			return fmt.Errorf("answering the TenantNamespace %s: %w", replies[i].Request.Name, err)
		}
		return nil
	})
}

func anyStale(results []diff.Result) bool {
	return slices.ContainsFunc(results, func(result diff.Result) bool { return errors.Is(result.Err, cluster.ErrStale) })
}

func failuresIn(results []diff.Result) (failures error) {
	for _, result := range results {
		if result.Err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %s", result.Ref, result.Message))
		}
	}
	return failures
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
		if object.Equal(&config.Status, form) {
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
			related = &corev1.ObjectReference{APIVersion: ref.Kind.GroupVersion().String(), Kind: ref.Kind.Name(), Name: ref.Name, Namespace: event.Namespace}
		} else if event.Namespace != "" {
			related = &corev1.ObjectReference{APIVersion: "v1", Kind: "Namespace", Name: event.Namespace}
		}
		if event.Reason == v1alpha1.EventDriftCorrected {
			i.metrics.DriftCorrected(event.Related.Kind)
		}
		i.events.Eventf(config, related, event.Type, event.Reason, event.Action, "%s", event.Note)
	}
}
