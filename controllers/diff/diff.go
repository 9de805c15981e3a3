package diff

import (
	"slices"

	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// builder lists the steps for one namespace.
type builder struct {
	ns       resolve.Namespace
	desired  render.Desired
	observed Observed
	declared map[kinds.Ref]render.Object

	order order

	steps
	// stepFor is the step that speaks for each object.
	stepFor map[kinds.Ref]int
	// present is the access that exists, and tightened what is left of it after the revocations.
	present, tightened resolve.Grants
	// revoked has, for each Role or binding, the last step that takes access away in it.
	revoked map[kinds.Ref]int
	// record is what the Namespace is to hold before anything is made or pruned.
	record tenancy.Record
	// recorded is the step after which the Namespace exists and lists every declared object.
	recorded int
	// guardrails are the steps that every grant and add-on needs.
	guardrails []int
}

func newBuilder(ns resolve.Namespace, desired render.Desired, observed Observed) *builder {
	present := render.GrantsIn(observed.Access()...)
	ns, inDoubt := ns.Given(present)
	if inDoubt {
		others := slices.DeleteFunc(slices.Clone(desired.Objects), func(object render.Object) bool { return object.Kind.Stage == kinds.Access })
		desired.Objects = slices.Concat(others, render.Access(ns, ns.Grants))
	}
	b := &builder{
		ns: ns, desired: desired, observed: observed, present: present, tightened: ns.Tightened(present),
		declared: make(map[kinds.Ref]render.Object, len(desired.Objects)), stepFor: map[kinds.Ref]int{}, revoked: map[kinds.Ref]int{},
	}
	for _, object := range desired.Objects {
		b.declared[object.Ref] = object
	}
	b.order = b.accessOrder()
	return b
}

// Steps returns all that brings the namespace in line, as far as its mode allows. A step names only earlier ones.
func Steps(ns resolve.Namespace, desired render.Desired, observed Observed) []Step {
	b := newBuilder(ns, desired, observed)
	// A step is large, and as a rule there is one for each object, and a few for the Namespace.
	b.steps = make([]Step, 0, len(desired.Objects)+4)
	if ns.Mode == resolve.Unmanaged {
		b.reportUnmanaged()
		return b.steps
	}
	b.revoke()
	b.namespace()
	b.closeOthers()
	if ns.Mode.Compared() {
		b.provePolicies()
		b.guardrails = append(b.guardrails, b.applyAll(kinds.Guardrail)...)
	}
	if b.verdict(kinds.Traffic) == resolve.Remove {
		b.guardrails = b.guardrailsOfResponders()
	}
	if ns.Mode.Compared() || b.verdict(kinds.Access) == resolve.Write {
		b.grant()
	}
	if ns.Mode.Compared() {
		b.unlock()
		b.applyAll(kinds.Content)
		b.pruneContent()
		b.pruneGuardrails()
		b.forgetPruned()
		b.reopenOthers()
		b.leaveFormerOwner()
		b.recordObjects()
	}
	return b.steps
}

// Revocations returns only the steps that take access away. They are the first of Steps, and need no rendering.
func Revocations(ns resolve.Namespace, observed Observed) []Step {
	b := newBuilder(ns, render.Desired{Objects: render.Access(ns, ns.Grants)}, observed)
	b.revoke()
	return b.steps
}

func (b *builder) verdict(stage kinds.Stage) resolve.Verdict { return b.ns.Mode.Verdict(stage) }

// speak adds the step that the status goes by for its object.
func (b *builder) speak(step Step) int {
	b.stepFor[step.Ref] = b.add(step)
	return b.stepFor[step.Ref]
}

// heldUnless words why the mode holds a write back, and is empty for one that is allowed.
func (b *builder) heldUnless(allowed bool) string {
	switch {
	case allowed:
		return ""
	case b.ns.Mode == resolve.Paused:
		return "waiting for the tenant to be resumed"
	case b.ns.Mode == resolve.Quarantined:
		return "waiting for the quarantine to be lifted"
	case b.ns.Mode == resolve.Incomplete:
		if b.ns.Undecodable != "" {
			return "waiting for the spec to be corrected"
		}
		if b.ns.TemplateUnknown {
			return "waiting for selfService.template, which the namespace does not record"
		}
		return "waiting for the profile"
	default:
		return "left as it is, since the tenant is going"
	}
}

// applyAll adds a step for each declared guardrail or content object.
func (b *builder) applyAll(stage kinds.Stage) (added []int) {
	for _, object := range b.desired.Objects {
		if object.Kind.Stage == stage {
			added = append(added, b.apply(object))
		}
	}
	return added
}

func (b *builder) apply(object render.Object) int {
	verdict, exists := b.verdict(object.Kind.Stage), b.observed.Objects[object.Ref].Object != nil
	step := Put(object, b.observed)
	if step.Action == Apply {
		makesMissing := verdict == resolve.Tighten && !exists && object.Kind.Stage != kinds.Access
		step.Held = b.heldUnless(verdict == resolve.Write || makesMissing)
		step.Needs = b.needsOf(object, verdict)
		step = b.checkQuota(b.checkSecrets(step, object))
	}
	// The grants that are put back with a quota wait for its count.
	step.vital = b.beingCollected(object.Ref) || step.awaitsCount && b.justDeleted() && b.verdict(kinds.Access) == resolve.Write && step.Held == ""
	return b.speak(step)
}

func (b *builder) needsOf(object render.Object, verdict resolve.Verdict) (needs []int) {
	if b.ns.Claim.Verdict != tenancy.Keep || !slices.Contains(b.ns.Previous.Inventory, object.Ref) && b.observed.Ours(object.Ref) == nil {
		needs = append(needs, b.recorded)
	}
	if object.Kind.Stage == kinds.Access || object.Addon != "" {
		needs = append(needs, b.guardrails...)
	}
	// What is only put back cannot wait for others' health: nobody will come back to it.
	if verdict == resolve.Write {
		for _, ref := range object.After {
			needs = append(needs, b.stepFor[ref])
		}
	}
	return needs
}

// leftovers lists the objects of a stage that may be the tenant's, and are no longer declared.
func (b *builder) leftovers(stage kinds.Stage) []kinds.Ref {
	return slices.DeleteFunc(b.observed.refs(), func(ref kinds.Ref) bool {
		_, declared := b.declared[ref]
		return declared || ref.Kind == kinds.Namespace || ref.Kind.Stage != stage || b.observed.Ours(ref) == nil && b.observed.Objects[ref].Err == nil
	})
}

// prune returns the step for an object that is no longer declared.
func (b *builder) prune(ref kinds.Ref) Step {
	step := Prune(ref, b.observed)
	if b.ns.Claim.Verdict != tenancy.Keep {
		step.Needs = []int{b.recorded}
	}
	// Releasing a claim changes only its ownership, which every mode that prunes or pauses may tighten.
	if held := b.heldUnless(b.verdict(ref.Kind.Stage) >= resolve.Write); held != "" && !ref.Kind.HoldsData {
		step.Held = "is no longer declared; " + held
	}
	return step
}

func (b *builder) pruneGuardrails() {
	for _, ref := range b.leftovers(kinds.Guardrail) {
		b.speak(b.prune(ref))
	}
}
