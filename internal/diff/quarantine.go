package diff

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// closeTraffic does not wait for the record, as no revocation does. A closed NetworkPolicy is found again without it.
func (r revocation) closeTraffic() {
	if r.verdict(object.Traffic) != resolve.Remove || r.ns.Live == nil || !r.ns.Claim.Held() || render.IsClosed(r.observed.Ours(render.NetworkPolicyRef)) {
		return
	}
	step := Put(render.ClosedNetworkPolicy(r.ns), r.observed)
	if index := r.addRevocation(step); step.Action == Report {
		r.steps[index].incidental = false
	}
}

// guardrailsOfResponders returns the steps that their grants need. Those are not the tenant's
// guardrails, which a quarantine holds as they are, and which would keep the responders out.
func (b *builder) guardrailsOfResponders() []int {
	needs := []int{b.recorded}
	if b.ns.Record.Guarded {
		proof := b.add(Step{Ref: b.namespaceRef(), Needs: []int{b.recorded}, incidental: true, proof: &Proof{Level: admissionpolicy.Guard}})
		if b.ns.Grants.NeedGuard() {
			needs = append(needs, proof)
		}
	}
	return needs
}

// Sweep asks whoever runs the steps to go through the namespace's RoleBindings and NetworkPolicies. Members can make any number, so no step names one.
type Sweep struct {
	// Reopen gives back what was saved. Otherwise what allows anything is taken out, and saved.
	Reopen bool
	// Key tells what was saved from what someone has made to look so.
	Key string
	// Namespace is empty for one that is made in this pass.
	Namespace types.UID
	// Ours reports whether an object has a step of its own.
	Ours func(object.Ref) bool
}

// closeOthers goes ahead without the proof too, which only shows that all stays closed.
func (b *builder) closeOthers() {
	key := b.ns.Record.QuarantineKey
	if b.verdict(object.Traffic) != resolve.Remove || key == "" {
		return
	}
	needs := []int{b.recorded}
	if b.ns.Staying() {
		b.add(Step{Ref: b.namespaceRef(), Needs: needs, incidental: true, proof: &Proof{Level: admissionpolicy.Quarantine, Insists: true}})
	}
	sweep := &Sweep{Key: key, Ours: func(ref object.Ref) bool {
		_, declared := b.declared[ref]
		return b.observed.Ours(ref) != nil || declared && !b.observed.Objects[ref].Foreign
	}}
	if b.ns.Live != nil {
		sweep.Namespace = b.ns.Live.UID
	}
	b.add(Step{Ref: b.namespaceRef(), Needs: needs, incidental: true, sweep: sweep})
}

// reopenOthers is a grant, and so waits for the guardrails. The namespace stays closed to other writers until all is given back.
func (b *builder) reopenOthers() {
	key := b.ns.Record.QuarantineKey
	if b.ns.Mode.Closes() || b.verdict(object.Access) != resolve.Write || key == "" {
		return
	}
	reopened := b.add(Step{Ref: b.namespaceRef(), Needs: append(slices.Clone(b.guardrails), b.recorded), incidental: true, sweep: &Sweep{Reopen: true, Key: key}})
	step := Change(b.namespaceRef(), func(obj object.Object) {
		delete(obj.GetLabels(), v1alpha1.LabelClosed)
		delete(obj.GetAnnotations(), v1alpha1.AnnotationQuarantineKey)
	})
	step.Needs, step.incidental = []int{reopened}, true
	b.add(step)
}

func (r *Run) sweep(step Step, obstacle *object.Health, send Send) outcome {
	result := Result{Ref: step.Ref, Health: object.Healthy}
	if obstacle != nil {
		result.Health = *obstacle
		return outcome{Result: result}
	}
	verb := "close what others have made in"
	if step.sweep.Reopen {
		verb = "reopen what others have made in"
	}
	if _, result.Err = send(Request{Ref: step.Ref, Sweep: step.sweep}); result.Err != nil {
		result.Health = Failure(verb, result.Err, r.willRetry)
	}
	return outcome{Result: result, met: result.Err == nil}
}

// OthersClosed reports whether a quarantine has closed others' objects, and the API server is seen to keep them so.
func (r *Run) OthersClosed() (closed bool) {
	for index, step := range r.steps {
		if step.sweep != nil && !step.sweep.Reopen || step.proof != nil && step.proof.Level == admissionpolicy.Quarantine {
			if closed = r.outcomes[index].met; !closed {
				break
			}
		}
	}
	return closed
}

// Closure is how others' objects stand in a quarantine.
type Closure struct {
	// Complete is Run.OthersClosed.
	Complete bool
	// PlatformBindings names some of the RoleBindings in which the platform's own service accounts stay.
	PlatformBindings []string
}
