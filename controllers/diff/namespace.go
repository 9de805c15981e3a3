package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/internal/policy"
)

func (b *builder) namespaceRef() kinds.Ref { return kinds.Ref{Kind: kinds.Namespace, Name: b.ns.Name} }

func (b *builder) terminating() bool { return b.ns.Live != nil && b.ns.Live.DeletionTimestamp != nil }

func (b *builder) reportUnmanaged() {
	switch {
	case b.ns.Claim.Verdict == tenancy.Conflict:
		b.speak(report(b.namespaceRef(), kinds.Failed(b.ns.Claim.Reason, "%s", b.ns.Claim.Objection)))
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
	case b.verdict(kinds.Record) == resolve.Remove:
		allow := Change(ref, kinds.AllowDeletion)
		allow.Needs, allow.incidental = slices.Sorted(maps.Values(b.revoked)), true
		b.speak(Step{
			Ref: ref, Action: Delete, Needs: append(slices.Clone(allow.Needs), b.add(allow)), vital: true,
			health: new(Terminating(b.ns.Live, nil)), meanwhile: new(kinds.Waiting("waiting for access to be revoked")),
		})
		return
	}
	b.record = b.fullRecord()
	record, whole, verdict := b.record, report(ref, kinds.Healthy), b.verdict(kinds.Guardrail)
	writesWhole := verdict == resolve.Write || verdict == resolve.Tighten && b.ns.Live == nil
	if b.ns.Mode.Compared() {
		whole = Step{Ref: ref, Action: Apply, Body: kinds.Copy(b.desired.Namespace.Body), Held: b.heldUnless(writesWhole)}
		b.protectSharedRoles(whole.Body)
		if record.WriteTo(whole.Body); whole.Held != "" && b.ns.Live == nil && record.Recreated != "" {
			whole.Held = "was deleted with its data, and is not made again yet; " + whole.Held
		}
	}
	if writesWhole {
		b.guardrails = []int{b.speak(whole)}
	}
	b.recordAlone(record)
	if b.verdict(kinds.Record) == resolve.Tighten && b.ns.Surveyed {
		begin := Change(ref, func(object kinds.Object) { record.WriteBaselineTo(object) })
		begin.vital, begin.incidental = true, true
		b.add(begin)
	}
	b.disown()
	if !writesWhole {
		b.guardrails = []int{b.speak(whole)}
	}
}

func (b *builder) recordAlone(record tenancy.Record) {
	step := Change(b.namespaceRef(), func(object kinds.Object) {
		namespace := &object.(*corev1.Namespace).ObjectMeta
		kinds.DisallowDeletion(object)
		if record.WriteTo(object); b.verdict(kinds.Guardrail) == resolve.Tighten {
			b.addMissingGuardrails(namespace)
		}
		// A responder's role can turn the guard on.
		if record.Guarded && b.verdict(kinds.Traffic) == resolve.Remove {
			metav1.SetMetaDataLabel(namespace, v1alpha1.LabelGuard, "true")
			metav1.SetMetaDataLabel(namespace, v1alpha1.LabelLocked, "true")
		}
	})
	step.Held, step.incidental = b.heldUnless(b.verdict(kinds.Record) == resolve.Write), true
	// A deadline that is missing would never end a grace period, and one that is left over would delete an orphan.
	step.vital = step.Held == "" && !record.DeleteAfter.Equal(b.ns.Previous.DeleteAfter)
	if b.ns.Live == nil {
		step.Needs = b.guardrails
	}
	b.recorded = b.add(step)
}

// addMissingGuardrails tightens a Namespace. A level or a policy that it has stays as it is.
func (b *builder) addMissingGuardrails(namespace *metav1.ObjectMeta) {
	if level := b.desired.Namespace.Body.GetLabels()[kinds.PodSecurityEnforce]; level != "" && namespace.Labels[kinds.PodSecurityEnforce] == "" {
		metav1.SetMetaDataLabel(namespace, kinds.PodSecurityEnforce, level)
	}
	if namespace.Labels[policy.Deny.Label()] != "true" {
		policy.Deny.Stamp(namespace, b.ns.Config, b.ns.Short)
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
	record.Addons, record.Inventory = previous.Addons, previous.Inventory
	if !b.ns.Mode.Compared() {
		return record
	}
	if b.verdict(kinds.Content) == resolve.Write {
		record.Addons = b.desired.AddonRecord()
	}
	if b.verdict(kinds.Record) != resolve.Write {
		record.AccountNamespaces = previous.AccountNamespaces
		return record
	}
	record.Inventory = nil
	for _, object := range b.desired.Objects {
		record.Inventory = append(record.Inventory, object.Ref)
	}
	for _, ref := range slices.Concat(b.leftovers(kinds.Guardrail), b.leftovers(kinds.Access), b.leftovers(kinds.Content)) {
		// A claim that was released earlier is observed only for its tracking ID.
		if !ref.Kind.HoldsData || slices.Contains(previous.Inventory, ref) {
			record.Inventory = append(record.Inventory, ref)
		}
	}
	return record
}

// forgetPruned takes the pruned objects off the record, once all are gone.
func (b *builder) forgetPruned() {
	record := b.record
	var pruning []int
	record.Inventory = slices.DeleteFunc(slices.Clone(record.Inventory), func(ref kinds.Ref) bool {
		index, found := b.stepFor[ref]
		goes := found && (b.steps[index].Action == Delete || b.steps[index].Action == Release) && b.steps[index].Held == ""
		if goes {
			pruning = append(pruning, index)
		}
		return goes
	})
	if len(pruning) > 0 && b.verdict(kinds.Record) == resolve.Write {
		step := Change(b.namespaceRef(), func(object kinds.Object) { record.WriteTo(object) })
		step.Needs, step.needsGone, step.incidental = []int{b.recorded}, pruning, true
		b.add(step)
	}
}

// Terminating is the health of a namespace that is being deleted, with what holds it up.
func Terminating(namespace *corev1.Namespace, pods []metav1.PartialObjectMetadata) kinds.Health {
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
	health := kinds.Waiting("is terminating")
	if len(blockers) > 0 {
		health = kinds.Waiting("is terminating, and waits for these: %s", strings.Join(blockers, "; "))
	}
	health.Reason = v1alpha1.ReasonNamespaceTerminating
	return health
}
