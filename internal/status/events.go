package status

import (
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// longestNote leaves room under the API's limit of 1,024 bytes.
const longestNote = 1000

// Event is an Event about a UserConfig.
type Event struct {
	Type, Reason, Action, Note string
	// Related is the object that was written, if the Event is about one.
	Related object.Ref
	// Namespace is the further namespace that the Event is about, if any.
	Namespace string
}

func event(eventType, reason, format string, args ...any) Event {
	return Event{Type: eventType, Reason: reason, Action: "Reconcile", Note: shorten(fmt.Sprintf(format, args...), longestNote)}
}

// Writes returns the Events for what the pass wrote.
func (p Pass) Writes() (events []Event) {
	if p.Home.Claim.Verdict != tenancy.Keep && p.recorded() {
		events = p.claimed()
	}
	for _, result := range p.Results {
		switch {
		case !result.Written:
		case result.Kind == object.Namespace && p.Home.Mode.Deletes():
			events = append(events, event(corev1.EventTypeNormal, v1alpha1.EventNamespaceDeleted, "Deleted the namespace %s", result.Name))
		case p.Home.Config.DeletionTimestamp != nil:
		case result.Gone && !result.Kind.HoldsData:
			events = append(events, p.about(result.Ref, corev1.EventTypeNormal, v1alpha1.EventPruned, "Prune", "Removed %s"))
		case p.repaired(result):
			events = append(events, p.about(result.Ref, corev1.EventTypeWarning, v1alpha1.EventDriftCorrected, "Repair", "Put back %s, which had been changed or deleted"))
		}
	}
	if p.Home.Mode.Retains() && p.Home.Staying() && !p.Home.Previous.Entry.Dropped && p.sawNamespace() {
		cause := "No entry declares"
		if p.Home.Record.Request != nil {
			cause = "No accepted request asks for"
		}
		events = append(events, event(corev1.EventTypeWarning, v1alpha1.WarningNamespaceDropped,
			"%s the namespace %s any more, so it gives no access. It is kept%s", cause, p.Home.Name, deadlineNote(p.Home)))
	}
	for i := range events {
		if !p.Home.IsHome() {
			events[i].Namespace = p.Home.Name
		}
	}
	return events
}

func (p Pass) about(ref object.Ref, eventType, reason, action, format string) Event {
	name := ref.String()
	if !p.Home.IsHome() && ref.Kind != object.Namespace {
		name += " in the namespace " + p.Home.Name
	}
	return Event{Type: eventType, Reason: reason, Action: action, Note: fmt.Sprintf(format, name), Related: ref}
}

// sawNamespace tells a full pass from a revocation pass.
func (p Pass) sawNamespace() bool { return p.Observed.Namespace(p.Home.Name) != nil }

func (p Pass) claimed() []Event {
	switch record := tenancy.Read(p.namespace()); {
	case p.Home.Claim.Verdict == tenancy.Adopt:
		return []Event{event(corev1.EventTypeNormal, v1alpha1.EventAdopted, "Adopted the namespace %s", p.Home.Name)}
	case p.Home.Claim.Verdict == tenancy.TakeBack && p.Home.Previous.OwnerUID != record.OwnerUID:
		return []Event{event(corev1.EventTypeNormal, v1alpha1.EventTakenBack, "Took back the namespace %s", p.Home.Name)}
	case p.Home.Claim.Verdict == tenancy.Create && record.Recreated != "":
		return []Event{event(corev1.EventTypeWarning, v1alpha1.WarningNamespaceRecreated, "%s", recreated(p.Home.Name, record))}
	default:
		return nil
	}
}

func (p Pass) repaired(result diff.Result) bool {
	if !p.Unchanged || !p.Home.Mode.WritesAll() || result.Gone || p.Observed.Known[result.Ref].Status != v1alpha1.Success {
		return false
	}
	if result.Kind != object.Namespace || p.Home.Live == nil || result.Object == nil {
		return true
	}
	// These parts of the record follow other objects, and move with no edit.
	before, after := maps.Clone(p.Home.Live.Annotations), maps.Clone(result.Object.GetAnnotations())
	for _, key := range []string{v1alpha1.AnnotationInventory, v1alpha1.AnnotationTemplated, v1alpha1.AnnotationAccountNamespaces, v1alpha1.AnnotationObjects, v1alpha1.AnnotationRequest} {
		delete(before, key)
		delete(after, key)
	}
	return !maps.Equal(before, after) || !maps.Equal(p.Home.Live.Labels, result.Object.GetLabels())
}

// Departure returns the Event for a namespace that its UserConfig has just left, if it has.
func (p Pass) Departure() []Event {
	if p.Home.Mode.Verdict(object.Ownership) != resolve.Remove {
		return nil
	}
	left := event(corev1.EventTypeNormal, v1alpha1.EventOrphaned, "Left the namespace %s and all in it in place", p.Home.Name)
	if deadline := p.Home.Record.DeleteAfter; !deadline.IsZero() {
		left = event(corev1.EventTypeNormal, v1alpha1.EventDeletionScheduled,
			"The namespace %s will be deleted after %s, unless the UserConfig is applied again", p.Home.Name, deadline.UTC().Format(time.RFC3339))
	}
	if lost := p.lost(); len(lost) > 0 {
		if left.Reason == v1alpha1.EventOrphaned {
			left.Note = "Left the namespace " + p.Home.Name + " in place"
		}
		left = event(corev1.EventTypeWarning, left.Reason, "%s. These objects are gone, and could not be put back: %s", left.Note, list(lost))
	}
	if !p.Home.IsHome() {
		left.Namespace = p.Home.Name
	}
	return []Event{left}
}

// lost names the objects that the tenant had and should still have, but that do not exist.
func (p Pass) lost() (names []string) {
	after, declared := map[object.Ref]object.Object{}, map[object.Ref]bool{}
	for _, result := range p.Results {
		after[result.Ref] = result.Object
	}
	for _, obj := range p.Desired.Objects {
		declared[obj.Ref] = true
	}
	for _, resource := range p.Home.Known {
		ref, ok := object.RefOf(resource)
		if !ok || resource.UID == "" || !declared[ref] && (ref.Kind.WriteGroup == object.Access || p.Home.Mode.Compared()) {
			continue
		}
		obj, reported := after[ref]
		if !reported {
			obj = p.Observed.Ours(ref)
		}
		if obj == nil || obj.GetDeletionTimestamp() != nil {
			names = append(names, ref.String())
		}
	}
	return names
}

// Transitions returns the Events for a status that has been written.
func Transitions(before, after *v1alpha1.UserConfigStatus) (events []Event) {
	ready := meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionReady)
	wasReady := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionReady)
	switch {
	case after.DeploymentStatus == v1alpha1.Failure && (wasReady == nil || wasReady.Message != ready.Message):
		events = append(events, event(corev1.EventTypeWarning, ready.Reason, "%s", ready.Message))
	case after.DeploymentStatus == v1alpha1.Success && before.DeploymentStatus != v1alpha1.Success:
		events = append(events, event(corev1.EventTypeNormal, ready.Reason, "%s", ready.Message))
	}
	for _, conditionType := range []string{v1alpha1.ConditionPaused, v1alpha1.ConditionFrozen, v1alpha1.ConditionQuarantined} {
		if begun := meta.FindStatusCondition(after.Conditions, conditionType); begun != nil && !meta.IsStatusConditionTrue(before.Conditions, conditionType) {
			events = append(events, event(corev1.EventTypeNormal, begun.Reason, "%s", begun.Message))
		}
	}
	return events
}
