package status

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
)

// These keep the status of a tenant whose every namespace fails within what etcd stores.
const (
	mostNamespaces      = 512
	mostFurtherObjects  = 256
	furtherObjectsBytes = 64 << 10
	entriesBytes        = 64 << 10
)

// takeoverTimeout is time enough for a GitOps tool to apply the other half of a commit.
const takeoverTimeout = 10 * time.Minute

// Team is what a pass over a whole tenant came to.
type Team struct {
	Config *v1alpha1.UserConfig
	Tenant resolve.Tenant
	// Reports has one for each of the tenant's namespaces, in their order.
	Reports []Report
	// Trouble is a failed request that belongs to no namespace, and WillRetry is as in a Pass.
	Trouble   error
	WillRetry bool
	// DirectoryErr says why the tenant's entry in the directory is not as it should be.
	DirectoryErr error
	// SleepErrs says, by namespace, why one that is due to sleep does not.
	SleepErrs map[string]error
	// LeftBehind names the namespaces of its former tenants that nobody takes over.
	LeftBehind []string
}

// Status returns the status, with lastUpdated as it was.
func (t Team) Status() *v1alpha1.UserConfigStatus {
	config, home := t.Config, t.Reports[0]
	before := &config.Status
	status := &v1alpha1.UserConfigStatus{
		ObservedGeneration: config.Generation,
		LastUpdated:        before.LastUpdated,
		FirstReady:         before.FirstReady,
		// It outlasts a lost namespace, since the next one takes its deletion default from it.
		NamespaceOrigin: before.NamespaceOrigin,
		TakenOver:       before.TakenOver,
		TakesBackFrom:   before.TakesBackFrom,
		Conditions:      slices.Clone(before.Conditions),
		Warnings:        t.Warnings(),
		Namespaces:      t.entries(),
		Budget:          budgetOf(t.Tenant),
		Addons:          home.Addons,
		Resources:       t.resources(),
	}
	if home.Held {
		status.Namespace, status.NamespaceOrigin = t.Tenant.Home.Name, t.Tenant.Home.Claim.Origin
	}
	overall := t.summarize()
	if overall.Message = shorten(overall.Message, 2*longestMessage); overall.Reason == v1alpha1.ReasonTakeoverPending && t.waitedTooLong(overall.Message) {
		overall.Status, overall.Reason = v1alpha1.Failure, v1alpha1.ReasonNamespaceConflict
	}
	if overall.OK() && status.FirstReady == nil {
		status.FirstReady = new(metav1.NewTime(t.Tenant.Home.Now))
	}
	status.DeploymentStatus = overall.Status
	switch {
	case overall.Status == v1alpha1.Failure:
		status.State = v1alpha1.StateError
	case status.FirstReady == nil, config.DeletionTimestamp != nil, home.Health.Reason == v1alpha1.ReasonNamespaceTerminating:
		status.State = v1alpha1.StatePending
	default:
		status.State = v1alpha1.StateActive
	}
	t.setConditions(status, overall)
	return status
}

// TakeoverDue returns when a tenant that is rolling out has waited too long for a takeover, and zero for any other.
func TakeoverDue(status *v1alpha1.UserConfigStatus) time.Time {
	if rolling := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReconciling); rolling != nil {
		return rolling.LastTransitionTime.Add(takeoverTimeout)
	}
	return time.Time{}
}

// waitedTooLong stays true for the same wait until the next edit.
func (t Team) waitedTooLong(message string) bool {
	before := &t.Config.Status
	if stalled := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionStalled); stalled != nil {
		return stalled.Message == message && before.ObservedGeneration == t.Config.Generation
	}
	due := TakeoverDue(before)
	return !due.IsZero() && !due.After(t.Tenant.Home.Now)
}

// everywhere is false for a tenant that holds no namespace. That has frozen nobody, such as the members that a former tenant left in its home.
func (t Team) everywhere(holds func(Report) bool) bool {
	return slices.ContainsFunc(t.Reports, func(report Report) bool { return report.Held }) &&
		!slices.ContainsFunc(t.Reports, func(report Report) bool { return !holds(report) })
}

func (t Team) entries() []v1alpha1.NamespaceStatus {
	entries := make([]v1alpha1.NamespaceStatus, len(t.Reports))
	for i, ns := range t.Tenant.Namespaces() {
		entries[i] = t.Reports[i].Entry
		entries[i].Sleep = sleepOn(ns).Status(ns.Now)
	}
	entries = append(entries, t.Tenant.Reservations...)
	// A clash comes last, since the first entry of a name is the one that is read back.
	for _, clash := range t.Tenant.Clashes {
		entries = append(entries, v1alpha1.NamespaceStatus{Name: clash.Short, Namespace: clash.Namespace, State: v1alpha1.NamespaceError, Message: clashed(clash).Message})
	}
	// Only dropped namespaces can be that many, and their records find them all the same.
	for i := len(entries) - 1; i > 0 && len(entries) > mostNamespaces; i-- {
		if i < len(t.Reports) && t.Tenant.Further[i-1].Dropped {
			entries = slices.Delete(entries, i, i+1)
		}
	}
	for i := range entries {
		entries[i].Message = shorten(entries[i].Message, min(longestMessage, entriesBytes/len(entries)))
	}
	return entries
}

func clashed(clash resolve.Clash) object.Health {
	return object.Failed(v1alpha1.ReasonNamespaceConflict, "Namespace/%s: %s", clash.Namespace, clash.Objection)
}

// resources puts the further namespaces' failures before what only waits.
func (t Team) resources() []v1alpha1.ResourceStatus {
	var further []v1alpha1.ResourceStatus
	for _, status := range []v1alpha1.DeploymentStatus{v1alpha1.Failure, v1alpha1.Deploying} {
		for _, report := range t.Reports[1:] {
			for _, resource := range report.Resources {
				if resource.Namespace = report.Entry.Namespace; resource.Status == status && len(further) < mostFurtherObjects {
					further = append(further, resource)
				}
			}
		}
	}
	for i := range further {
		further[i].Message = shorten(further[i].Message, furtherObjectsBytes/len(further))
	}
	return slices.Concat(t.Reports[0].Resources, further)
}

// summarize speaks of the worst namespace, and of those the first.
func (t Team) summarize() object.Health {
	home := t.Reports[0].Health
	switch budget := t.Tenant.Budget; {
	case t.Trouble != nil:
		return troubled(t.Trouble, t.WillRetry)
	case home.Status == v1alpha1.Failure:
		return home
	case budget != nil && budget.Problem != nil && t.Tenant.Home.Staying():
		return *budget.Problem
	}
	healths := []object.Health{home}
	for i, report := range t.Reports[1:] {
		if t.bearsOnReadiness(t.Tenant.Further[i], report.Health) {
			report.Health.Message = fmt.Sprintf("in the namespace %s, %s", report.Entry.Namespace, report.Health.Message)
			healths = append(healths, report.Health)
		}
	}
	for _, clash := range t.Tenant.Clashes {
		if t.Tenant.Home.Staying() {
			healths = append(healths, clashed(clash))
		}
	}
	for _, status := range []v1alpha1.DeploymentStatus{v1alpha1.Failure, v1alpha1.Deploying} {
		if found := slices.DeleteFunc(slices.Clone(healths), func(health object.Health) bool { return health.Status != status }); len(found) > 0 {
			if len(found) > 1 {
				found[0].Message = shorten(found[0].Message, longestMessage) + fmt.Sprintf(" (and %d more in status.namespaces)", len(found)-1)
			}
			return found[0]
		}
	}
	return home
}

// bearsOnReadiness keeps a tenant Ready while members' namespaces come and go, and while a dropped one is deleted.
// An admin's edit is still not rolled out until the requested namespaces have it.
func (t Team) bearsOnReadiness(ns resolve.Namespace, health object.Health) bool {
	requested, before := ns.Record.Request != nil, &t.Config.Status
	switch {
	case !ns.Staying():
		return ns.Claim.Held() && (ns.Mode.Deletes() || health.Status == v1alpha1.Failure)
	case health.Status != v1alpha1.Deploying, !requested && !ns.Dropped:
		return true
	case health.Reason == v1alpha1.ReasonNamespaceTerminating:
		return false
	default:
		return ns.Dropped || before.ObservedGeneration != t.Config.Generation || before.DeploymentStatus != v1alpha1.Success
	}
}

// setHealth sets the conditions that kstatus reads. It returns a function that sets any other while it holds.
func setHealth(conditions *[]metav1.Condition, generation int64, overall object.Health) (set func(conditionType string, holds bool, reason, message string)) {
	set = func(conditionType string, holds bool, reason, message string) {
		condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message, ObservedGeneration: generation}
		switch {
		case holds:
			meta.SetStatusCondition(conditions, condition)
		case conditionType == v1alpha1.ConditionReady:
			condition.Status = metav1.ConditionFalse
			meta.SetStatusCondition(conditions, condition)
		default:
			meta.RemoveStatusCondition(conditions, conditionType)
		}
	}
	set(v1alpha1.ConditionReady, overall.OK(), overall.Reason, overall.Message)
	set(v1alpha1.ConditionReconciling, overall.Status == v1alpha1.Deploying, overall.Reason, overall.Message)
	set(v1alpha1.ConditionStalled, overall.Status == v1alpha1.Failure, overall.Reason, overall.Message)
	return set
}

func (t Team) setConditions(status *v1alpha1.UserConfigStatus, overall object.Health) {
	set := setHealth(&status.Conditions, t.Config.Generation, overall)
	set(v1alpha1.ConditionPaused, t.Config.Paused(), v1alpha1.ReasonPaused, "Remove the annotation "+v1alpha1.AnnotationPaused+" to resume")
	set(v1alpha1.ConditionFrozen, t.everywhere(func(report Report) bool { return report.Frozen }), v1alpha1.ReasonFrozen,
		"Members can only read. Remove spec.frozen to give back their roles")
	set(v1alpha1.ConditionQuarantined, t.everywhere(func(report Report) bool { return report.Quarantined }), v1alpha1.ReasonQuarantined,
		ptr.Deref(t.Config.Spec.Quarantine, v1alpha1.Quarantine{}).Reason)
	asleep := sleepers(status.Namespaces)
	set(v1alpha1.ConditionAsleep, asleep != "", v1alpha1.ReasonScheduled, asleep)
}

// Released returns the status for a UserConfig that outlives our finalizer, so that it does not go on claiming to be ready.
func (t Team) Released() *v1alpha1.UserConfigStatus {
	config := t.Config
	ready := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionUnknown, Reason: v1alpha1.ReasonUninstalled, ObservedGeneration: config.Generation,
		Message: "The operator was uninstalled and left the namespace in place; installing it again takes the tenant back",
	}
	status := config.Status.DeepCopy()
	status.Resources, status.Namespaces, status.Budget = slices.Clone(t.Reports[0].Resources), t.entries(), nil
	for i := range status.Namespaces {
		entry := &status.Namespaces[i]
		if entry.Message, entry.DeleteAfter, entry.Sleep = "", nil, nil; entry.State != v1alpha1.NamespaceDropped {
			entry.State = v1alpha1.NamespacePending
		}
	}
	for i, resource := range status.Resources {
		if resource.Status != v1alpha1.Success {
			status.Resources[i].Message = "was not in order when the operator was uninstalled"
		}
	}
	if config.DeletionTimestamp != nil {
		ready.Status, ready.Reason = metav1.ConditionFalse, v1alpha1.ReasonReleased
		ready.Message = "The deletion policy has been carried out; only others' finalizers keep this UserConfig"
		status.ObservedGeneration, status.Resources, status.Addons, status.Namespaces = config.Generation, nil, nil, nil
	}
	status.State, status.DeploymentStatus, status.Warnings = v1alpha1.StatePending, v1alpha1.Deploying, nil
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c metav1.Condition) bool { return c.Type != v1alpha1.ConditionReady })
	meta.SetStatusCondition(&status.Conditions, ready)
	return status
}
