package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

func (b *builder) namespaceRef() object.Ref {
	return object.Ref{Kind: object.Namespace, Name: b.ns.Name}
}

func (b *builder) terminating() bool { return b.ns.Live != nil && b.ns.Live.DeletionTimestamp != nil }

func (b *builder) reportUnmanaged() {
	switch {
	case b.ns.Claim.Reason == v1alpha1.ReasonTakeoverPending:
		b.speak(report(b.namespaceRef(), object.Health{Status: v1alpha1.Deploying, Reason: b.ns.Claim.Reason, Message: b.ns.Claim.Objection}))
	case b.ns.Claim.Verdict == tenancy.Conflict:
		b.speak(report(b.namespaceRef(), object.Failed(b.ns.Claim.Reason, "%s", b.ns.Claim.Objection)))
	case b.terminating():
		b.speak(report(b.namespaceRef(), Terminating(b.ns.Live, b.observed.Pods)))
	}
}

// namespace adds the steps for the Namespace, which is a guardrail by its labels and also holds the record.
// One write does both. If that is refused or held, another writes the record alone.
func (b *builder) namespace() {
	ref := b.namespaceRef()
	switch {
	case b.terminating():
		b.speak(report(ref, Terminating(b.ns.Live, b.observed.Pods)))
		return
	case b.verdict(object.Record) == resolve.Remove:
		allow := Change(ref, object.AllowDeletion)
		allow.Needs, allow.incidental = append(slices.Sorted(maps.Values(b.revoked)), b.tieToNamespaces()...), true
		b.speak(Step{
			Ref: ref, Action: Delete, Needs: append(slices.Clone(allow.Needs), b.add(allow)), vital: true,
			health: new(Terminating(b.ns.Live, nil)), meanwhile: new(object.Waiting("waiting for access to be revoked")),
		})
		return
	}
	b.record = b.fullRecord()
	record, whole, verdict := b.record, report(ref, object.Healthy), b.verdict(object.Guardrail)
	writesWhole := verdict == resolve.Write || verdict == resolve.Tighten && b.ns.Live == nil
	if b.ns.Mode.Compared() {
		whole = Step{Ref: ref, Action: Apply, Body: object.Copy(b.desired.Namespace.Body), Held: b.heldUnless(writesWhole)}
		b.protectSharedRoles(whole.Body)
		if record.WriteTo(whole.Body); whole.Held != "" && b.ns.Live == nil && record.Recreated != "" {
			whole.Held = "was deleted with its data, and is not made again yet; " + whole.Held
		}
	}
	if writesWhole {
		b.guardrails = []int{b.speak(whole)}
	}
	b.recordAlone(record)
	if b.verdict(object.Record) == resolve.Tighten && b.ns.Surveyed {
		begin := Change(ref, func(obj object.Object) { record.WriteBaselineTo(obj) })
		begin.vital, begin.incidental = true, true
		b.add(begin)
	}
	b.disown()
	b.tieToNamespaces()
	if !writesWhole {
		b.guardrails = []int{b.speak(whole)}
	}
}

func (b *builder) recordAlone(record tenancy.Record) {
	step := Change(b.namespaceRef(), func(obj object.Object) {
		namespace := &obj.(*corev1.Namespace).ObjectMeta
		object.DisallowDeletion(obj)
		if record.WriteTo(obj); b.verdict(object.Guardrail) == resolve.Tighten {
			b.addMissingGuardrails(namespace)
		}
		// A responder's role can turn the guard on.
		if record.Guarded && b.ns.Mode.Closes() {
			metav1.SetMetaDataLabel(namespace, v1alpha1.LabelGuard, "true")
			metav1.SetMetaDataLabel(namespace, v1alpha1.LabelLocked, "true")
		}
	})
	step.Held, step.incidental = b.heldUnless(b.verdict(object.Record) == resolve.Write), true
	// A deadline that is missing would never end a grace period, and one that is left over would delete an orphan.
	step.vital = step.Held == "" && !record.DeleteAfter.Equal(b.ns.Previous.DeleteAfter)
	if b.ns.Live == nil {
		step.Needs = b.guardrails
	}
	b.recorded = b.add(step)
}

// addMissingGuardrails tightens a Namespace. A level or a policy that it has stays as it is.
func (b *builder) addMissingGuardrails(namespace *metav1.ObjectMeta) {
	if level := b.desired.Namespace.Body.GetLabels()[object.PodSecurityEnforce]; level != "" && namespace.Labels[object.PodSecurityEnforce] == "" {
		metav1.SetMetaDataLabel(namespace, object.PodSecurityEnforce, level)
	}
	if namespace.Labels[admissionpolicy.Deny.Label()] != "true" {
		admissionpolicy.Deny.Stamp(namespace, b.ns.Spec, b.ns.Config.Name, b.ns.Short)
	}
	if declared := b.desired.Namespace.Body; b.ns.Record.Guarded {
		metav1.SetMetaDataLabel(namespace, v1alpha1.LabelGuard, "true")
		if egress := declared.GetAnnotations()[v1alpha1.AnnotationEgress]; egress != "" {
			metav1.SetMetaDataAnnotation(namespace, v1alpha1.AnnotationEgress, egress)
		}
		b.protectSharedRoles(namespace)
	}
}

// fullRecord lists every object that exists or may be made, so that a crash forgets none.
func (b *builder) fullRecord() tenancy.Record {
	record, previous := b.ns.Record, b.ns.Previous
	record.Addons, record.Inventory, record.Templated = previous.Addons, previous.Inventory, previous.Templated
	if !b.ns.Mode.Compared() {
		return record
	}
	if b.verdict(object.Content) == resolve.Write {
		record.Addons = b.desired.AddonRecord()
	}
	if b.verdict(object.Record) != resolve.Write {
		record.AccountNamespaces = previous.AccountNamespaces
		return record
	}
	record.Inventory, record.Templated = nil, b.templatedRecord()
	for _, obj := range b.desired.Objects {
		// An object that was never made must not need the right to its kind once it is no longer declared.
		if !obj.Kind.Applied() || Put(obj, b.observed).Action == Apply || slices.Contains(previous.Inventory, obj.Ref) {
			record.Inventory = append(record.Inventory, obj.Ref)
		}
	}
	for _, ref := range slices.Concat(b.leftovers(object.Guardrail), b.leftovers(object.Access), b.leftovers(object.Content)) {
		// A claim that was released earlier is observed only for its tracking ID.
		if !ref.Kind.HoldsData || slices.Contains(previous.Inventory, ref) {
			record.Inventory = append(record.Inventory, ref)
		}
	}
	// Nothing says that a kind we have never heard of is gone for good, and its objects with it.
	for _, ref := range previous.Inventory {
		if ref.Kind.Applied() && b.observed.Objects[ref].Unserved {
			record.Inventory = append(record.Inventory, ref)
		}
	}
	return record
}

// forgetPruned takes the pruned objects off the record, once all are gone.
func (b *builder) forgetPruned() {
	record := b.record
	var pruning []int
	record.Inventory = slices.DeleteFunc(slices.Clone(record.Inventory), func(ref object.Ref) bool {
		index, found := b.stepFor[ref]
		goes := found && (b.steps[index].Action == Delete || b.steps[index].Action == Release) && b.steps[index].Held == ""
		if goes {
			pruning = append(pruning, index)
		}
		return goes
	})
	if len(pruning) > 0 && b.verdict(object.Record) == resolve.Write {
		step := Change(b.namespaceRef(), func(obj object.Object) { record.WriteTo(obj) })
		step.Needs, step.needsGone, step.incidental = []int{b.recorded}, pruning, true
		b.add(step)
	}
}

// Terminating is the health of a namespace that is being deleted, with what holds it up.
func Terminating(namespace *corev1.Namespace, pods []metav1.PartialObjectMetadata) object.Health {
	var blockers []string
	// While a pod is left, Kubernetes deletes nothing else, and may set no condition.
	for _, pod := range pods {
		if len(pod.Finalizers) > 0 {
			blockers = append(blockers, fmt.Sprintf("the pod %s has the finalizers %s", pod.Name, strings.Join(pod.Finalizers, ", ")))
		} else {
			blockers = append(blockers, fmt.Sprintf("the pod %s has not stopped", pod.Name))
		}
	}
	for _, condition := range namespace.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			blockers = append(blockers, condition.Message)
		}
	}
	if len(namespace.Finalizers) > 0 {
		blockers = append(blockers, "it has the finalizers "+strings.Join(namespace.Finalizers, ", "))
	}
	health := object.Waiting("is terminating")
	if len(blockers) > 0 {
		health = object.Waiting("is terminating, and waits for these: %s", strings.Join(blockers, "; "))
	}
	health.Reason = v1alpha1.ReasonNamespaceTerminating
	return health
}
