package diff

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// grant adds the steps that follow the revocations. All that is left to take away by then is the
// old role of a subject who moves up, and that goes only once the new one is there.
func (b *builder) grant() {
	var granted []int
	for _, ref := range b.order.largestFirst {
		obj, declared := b.declared[ref]
		if !declared {
			continue
		}
		index := b.apply(obj)
		if step := &b.steps[index]; step.Action == Apply {
			b.orderGrant(step, granted)
		}
		granted = append(granted, index)
	}
	for _, ref := range b.leftovers(object.Access) {
		if _, removed := b.stepFor[ref]; !removed {
			step := b.prune(ref)
			if step.Needs = append(step.Needs, granted...); step.Fallback != nil {
				step.Fallback.Needs = step.Needs
			}
			b.speak(step)
		}
	}
}

func (b *builder) orderGrant(step *Step, granted []int) {
	// Whoever is leaving a Role's binding must not get the Role's new rules,
	// and whoever joins it must not get the old ones: the binding needs its Role.
	if leaving, revokes := b.revoked[object.Ref{Kind: object.RoleBinding, Name: step.Name}]; revokes && step.Kind == object.Role {
		step.Needs = append(step.Needs, leaving)
	}
	current := b.observed.Ours(step.Ref)
	if current == nil || !b.keepsForLargerRole(step.Ref) {
		return
	}
	if binding, ok := step.Body.(*rbacv1.RoleBinding); ok && step.Held == "" && !step.Kind.Immutable(current, binding) {
		// While a larger role cannot be granted, those who join this one need not wait.
		join := Change(step.Ref, func(obj object.Object) {
			stored := obj.(*rbacv1.RoleBinding)
			stored.Subjects = append(stored.Subjects, slices.DeleteFunc(slices.Clone(binding.Subjects), func(subject rbacv1.Subject) bool {
				return slices.Contains(stored.Subjects, subject)
			})...)
		})
		join.Needs, join.Grants = slices.Clone(step.Needs), true
		step.Fallback = &join
	}
	step.Needs = append(step.Needs, granted...)
}

// keepsForLargerRole reports whether the revocations leave something in the object that the spec gives by another role.
func (b *builder) keepsForLargerRole(ref object.Ref) bool {
	role := render.RoleOf(ref)
	if ref.Kind == object.Role {
		declared, left := b.ns.Grants.RulesOf(role), b.tightened.RulesOf(role)
		if object.Equal(declared, left) {
			return false
		}
		covered, _ := validation.Covers(declared, left)
		return !covered
	}
	return slices.ContainsFunc(b.tightened.Of(role), resolve.Grants{List: b.ns.Grants.Of(role)}.Set().Lacks)
}
