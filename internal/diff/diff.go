package diff

import (
	"slices"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/sleep"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// builder lists the steps for one namespace.
type builder struct {
	ns       resolve.Namespace
	desired  render.Desired
	observed Observed
	declared map[object.Ref]render.Object

	order order
	sleep sleep.State

	steps
	// stepFor is the step that speaks for each object.
	stepFor map[object.Ref]int
	// present is the access that exists, and tightened what is left of it after the revocations.
	present, tightened resolve.Grants
	// revoked has, for each Role or binding, the last step that takes access away in it.
	revoked map[object.Ref]int
	// record is what the Namespace is to hold before anything is made or pruned.
	record tenancy.Record
	// recorded is the step after which the Namespace exists and lists every declared object.
	recorded int
	// guardrails are the steps that every grant and add-on needs.
	guardrails []int
	// inDoubt says that some grants rest on what could not be read.
	inDoubt bool
	// allowed is the namespace with those grants too.
	allowed resolve.Namespace
}

func newBuilder(ns resolve.Namespace, desired render.Desired, observed Observed) *builder {
	present := render.GrantsIn(observed.Access()...)
	allowed := ns
	ns, inDoubt := ns.Given(present)
	if inDoubt {
		others := slices.DeleteFunc(slices.Clone(desired.Objects), func(obj render.Object) bool { return obj.Kind.WriteGroup == object.Access })
		desired.Objects = slices.Concat(others, render.Access(ns, ns.Grants))
	}
	b := &builder{
		ns: ns, desired: desired, observed: observed, present: present, tightened: ns.Tightened(present), inDoubt: inDoubt, allowed: allowed, sleep: sleep.On(ns.Live),
		declared: make(map[object.Ref]render.Object, len(desired.Objects)), stepFor: map[object.Ref]int{}, revoked: map[object.Ref]int{},
	}
	for _, obj := range desired.Objects {
		b.declared[obj.Ref] = obj
	}
	b.order = b.accessOrder()
	return b
}

// Steps returns all that brings the namespace in line, as far as its mode allows. A step names only earlier ones.
func Steps(ns resolve.Namespace, desired render.Desired, observed Observed) []Step {
	b := newBuilder(ns, desired, observed)
	// A step is large, and as a rule there is one for each object, and a few for the Namespace.
	b.steps = make([]Step, 0, len(desired.Objects)+4)
	if !ns.Mode.Managed() {
		b.reportUnmanaged()
		return b.steps
	}
	b.revoke()
	b.revokeTemplated()
	b.namespace()
	b.closeOthers()
	b.lend()
	if ns.Mode.Compared() {
		b.provePolicies()
		b.guardrails = append(b.guardrails, b.applyAll(object.Guardrail)...)
		b.guardrails = append(b.guardrails, b.templatedGuardrails()...)
	}
	if b.ns.Mode.Closes() {
		b.guardrails = b.guardrailsOfResponders()
	}
	if ns.Mode.Compared() {
		b.preparePulls()
	}
	if ns.Mode.Compared() || b.verdict(object.Access) == resolve.Write {
		b.grant()
	}
	if ns.Mode.Compared() {
		b.unlock()
		b.applyAll(object.Content)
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

func (b *builder) verdict(group object.WriteGroup) resolve.Verdict { return b.ns.Mode.Verdict(group) }

// speak adds the step that the status goes by for its object.
func (b *builder) speak(step Step) int {
	b.stepFor[step.Ref] = b.add(step)
	return b.stepFor[step.Ref]
}

// heldUnless words why the mode holds a write back, and is empty for one that is allowed.
func (b *builder) heldUnless(allowed bool) string {
	if allowed {
		return ""
	}
	return b.ns.WhyHeld()
}

// applyAll adds a step for each declared guardrail or content object.
func (b *builder) applyAll(group object.WriteGroup) (added []int) {
	for _, obj := range b.desired.Objects {
		if _, applied := b.stepFor[obj.Ref]; obj.Kind.WriteGroup == group && !obj.Guardrail && (group != object.Content || !applied) {
			added = append(added, b.apply(obj))
		}
	}
	return added
}

func (b *builder) apply(obj render.Object) int {
	verdict, exists := b.verdict(obj.Kind.WriteGroup), b.observed.Objects[obj.Ref].Object != nil
	step := Put(obj, b.observed)
	if step.Action == Apply {
		makesMissing := verdict == resolve.Tighten && !exists && obj.Kind.WriteGroup != object.Access
		step.Held = b.heldUnless(verdict == resolve.Write || makesMissing)
		step.Needs = b.needsOf(obj, verdict)
		step = b.checkTemplated(b.checkQuota(b.checkSecrets(step, obj)), obj)
		step.asleep = b.sleep.HoldsDeclared(obj.Kind.GroupKind(), obj.Body)
	}
	// The grants that are put back with a quota wait for its count.
	step.vital = b.beingCollected(obj.Ref) || step.awaitsCount && b.justDeleted() && b.verdict(object.Access) == resolve.Write && step.Held == ""
	return b.speak(step)
}

func (b *builder) needsOf(obj render.Object, verdict resolve.Verdict) (needs []int) {
	if b.ns.Claim.Verdict != tenancy.Keep || !slices.Contains(b.ns.Previous.Inventory, obj.Ref) && b.observed.Ours(obj.Ref) == nil {
		needs = append(needs, b.recorded)
	}
	if obj.Kind.WriteGroup == object.Access || obj.Addon != "" || obj.Template != "" {
		needs = append(needs, b.guardrails...)
	}
	// What is only put back cannot wait for others' health: nobody will come back to it.
	if verdict == resolve.Write {
		for _, ref := range obj.After {
			needs = append(needs, b.stepFor[ref])
		}
	}
	return needs
}

// leftovers lists the objects of a group that may be the tenant's, and are no longer declared.
func (b *builder) leftovers(group object.WriteGroup) []object.Ref {
	return slices.DeleteFunc(b.observed.refs(), func(ref object.Ref) bool {
		_, declared := b.declared[ref]
		return declared || ref.Kind == object.Namespace || ref.Kind.WriteGroup != group || b.observed.Ours(ref) == nil && b.observed.Objects[ref].Err == nil
	})
}

// prune returns the step for an object that is no longer declared.
func (b *builder) prune(ref object.Ref) Step {
	step := Prune(ref, b.observed)
	if b.ns.Claim.Verdict != tenancy.Keep {
		step.Needs = []int{b.recorded}
	}
	// Releasing a claim changes only its ownership, which every mode that prunes or pauses may tighten.
	if held := b.heldUnless(b.verdict(ref.Kind.WriteGroup) >= resolve.Write); held != "" && !ref.Kind.HoldsData {
		step.Held = "is no longer declared; " + held
	}
	return step
}

func (b *builder) pruneGuardrails() {
	for _, ref := range b.leftovers(object.Guardrail) {
		b.speak(b.prune(ref))
	}
}
