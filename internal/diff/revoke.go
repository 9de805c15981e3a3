package diff

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// revocation is the move from the present access to the tightened one.
type revocation struct {
	*builder
	// had and kept are present and tightened, to look grants up.
	had, kept resolve.GrantSet
	bodies    map[object.Ref]object.Object
	// arrivals has, for each subject, the steps that give it a smaller role.
	arrivals map[rbacv1.Subject][]int
}

// revoke adds the steps that take away what the mode does not allow.
func (b *builder) revoke() {
	if b.verdict(object.Access) == resolve.Hold {
		return
	}
	r := revocation{builder: b, had: b.present.Set(), kept: b.tightened.Set(), bodies: map[object.Ref]object.Object{}, arrivals: map[rbacv1.Subject][]int{}}
	for _, obj := range render.Access(b.ns, r.tightened) {
		r.bodies[obj.Ref] = obj.Body
	}
	r.lock()
	r.closeTraffic()
	for _, ref := range b.order.smallestFirst {
		switch found := b.observed.Objects[ref]; {
		case found.Err != nil:
			r.addRevocation(Step{Ref: ref, err: found.Err})
		case found.Foreign:
		case ref.Kind == object.Role:
			r.tightenRole(ref, found.Object)
		default:
			r.tightenBinding(ref, found.Object)
		}
	}
}

func (r revocation) addRevocation(step Step) int {
	step.Revokes, step.Urgent, step.vital, step.incidental = true, true, true, step.Action != Delete
	if earlier, found := r.revoked[step.Ref]; found {
		step.After = append(step.After, earlier)
	}
	if r.revoked[step.Ref] = r.add(step); !step.incidental {
		r.stepFor[step.Ref] = r.revoked[step.Ref]
	}
	return r.revoked[step.Ref]
}

// remove deletes a Role or binding that is to give nothing. One that is still declared is emptied, to be filled again.
func (r revocation) remove(ref object.Ref, after []int) {
	step := Prune(ref, r.observed)
	if _, declared := r.declared[ref]; declared && r.verdict(object.Access) == resolve.Write {
		deletion := Step{Ref: ref, Action: Delete}
		step = *step.Fallback
		step.Fallback = &deletion
	}
	step.After = after
	r.addRevocation(step)
}

func (r revocation) tightenRole(ref object.Ref, current object.Object) {
	role := render.RoleOf(ref)
	rules, body := r.tightened.RulesOf(role), r.bodies[ref]
	var present []rbacv1.PolicyRule
	if current != nil {
		present = current.(*rbacv1.Role).Rules
	}
	narrow := Change(ref, func(obj object.Object) {
		kept := &rbacv1.Role{Rules: rules}
		ref.Kind.Narrow(obj, kept)
		obj.(*rbacv1.Role).Rules = kept.Rules
	})
	_, declared := r.declared[ref]
	switch unchanged := equality.Semantic.DeepEqual(present, rules); {
	case body == nil && len(present) == 0:
	// Its last holder goes, or there is nothing that it may keep.
	case body == nil && (len(rules) == 0 || !declared && len(r.present.Of(role)) > 0):
		r.remove(ref, r.smallerRolesOf(r.present.Of(role)))
	case unchanged:
	case body == nil, current != nil && role != resolve.RolePermissions && len(r.arriving(role)) == 0:
		if _, changes := narrow.changed(current); changes {
			r.addRevocation(narrow)
		}
	case current != nil:
		r.addRevocation(Step{Ref: ref, Action: Apply, Body: body, Grants: true, Fallback: &narrow})
	case role == resolve.RolePermissions || len(r.arriving(role)) > 0:
		r.addRevocation(Step{Ref: ref, Action: Apply, Body: body, Grants: true})
	}
}

// smallerRolesOf lists the steps that give these grants' subjects something in their place.
func (r revocation) smallerRolesOf(grants []resolve.Grant) (indexes []int) {
	for _, grant := range grants {
		indexes = append(indexes, r.arrivals[grant.Subject]...)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// arriving lists the grants of a role that subjects move down to.
func (r revocation) arriving(role v1alpha1.TenantRole) []resolve.Grant {
	return slices.DeleteFunc(r.tightened.Of(role), r.had.Has)
}

func (r revocation) tightenBinding(ref object.Ref, current object.Object) {
	held, body := render.GrantsIn(current).List, r.bodies[ref]
	leaving := slices.DeleteFunc(slices.Clone(held), r.kept.Has)
	arriving := r.arriving(render.RoleOf(ref))
	roleRef := object.Ref{Kind: object.Role, Name: ref.Name}
	// Nobody is added to a binding whose role is not ours.
	if body != nil && (current != nil && ref.Kind.Immutable(current, body) || r.observed.Objects[roleRef].Foreign) {
		body, arriving = nil, nil
	}
	after := r.smallerRolesOf(leaving)
	gone := slices.DeleteFunc(slices.Clone(leaving), func(grant resolve.Grant) bool { return len(r.arrivals[grant.Subject]) > 0 })
	// Those who get nothing in its place wait for no other write.
	if len(gone) > 0 && (len(after) > 0 || len(arriving) > 0) {
		r.addRevocation(dropSubjects(ref, gone))
	}
	switch shortened := slices.ContainsFunc(held, r.kept.Differs); {
	case len(leaving) > 0 && len(leaving) == len(held) && len(arriving) == 0:
		r.remove(ref, after)
	case len(leaving) > 0 && body == nil:
		step := dropSubjects(ref, leaving)
		step.After = after
		r.addRevocation(step)
	case shortened && body != nil, len(arriving) > 0:
		// The fault may lie with what is added, or with the annotations.
		step := Step{Ref: ref, Action: Apply, Body: body, Grants: len(arriving) > 0, After: after, Fallback: new(dropSubjects(ref, leaving))}
		if role, tightens := r.revoked[roleRef]; tightens && len(arriving) > 0 {
			step.Needs = []int{role}
		}
		index := r.addRevocation(step)
		for _, grant := range arriving {
			r.arrivals[grant.Subject] = append(r.arrivals[grant.Subject], index)
		}
	}
	// A subject that stays on the binding of a Role gets its new rules by that Role's step.
	if role, tightens := r.revoked[roleRef]; tightens && r.steps[role].Grants {
		for _, grant := range r.tightened.Of(render.RoleOf(ref)) {
			r.arrivals[grant.Subject] = append(r.arrivals[grant.Subject], role)
		}
	}
}

func dropSubjects(ref object.Ref, grants []resolve.Grant) Step {
	dropped := sets.New[rbacv1.Subject]()
	for _, grant := range grants {
		dropped.Insert(grant.Subject)
	}
	return Change(ref, func(obj object.Object) {
		binding := obj.(*rbacv1.RoleBinding)
		binding.Subjects = slices.DeleteFunc(binding.Subjects, dropped.Has)
	})
}
