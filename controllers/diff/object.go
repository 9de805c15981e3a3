package diff

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
)

// Put returns the step for one declared object, before its mode has a say.
func Put(want render.Object, observed Observed) Step {
	switch found := observed.Objects[want.Ref]; {
	case found.Err != nil:
		return Step{Ref: want.Ref, err: found.Err}
	case want.Problem != nil:
		return report(want.Ref, *want.Problem)
	case found.Unserved:
		return report(want.Ref, kinds.Failed(v1alpha1.ReasonComponentMissing,
			"the cluster does not serve %s %s; install %s", want.Kind.GroupVersion(), want.Kind.Resource, want.Kind.Component))
	case found.Foreign:
		return report(want.Ref, kinds.Failed(v1alpha1.ReasonResourceConflict,
			"exists but was not made for this tenant, so it is left alone; delete or rename it, or change the spec"))
	case found.Autoscaled:
		want.Body = kinds.Copy(want.Body)
		*want.Kind.Replicas(want.Body) = nil
	}
	step := Step{Ref: want.Ref, Action: Apply, Body: want.Body, Grants: want.Kind.Stage == kinds.Access}
	if binding, ok := want.Body.(*rbacv1.RoleBinding); ok && slices.Contains(observed.MissingRoles, binding.RoleRef.Name) {
		step.health = new(kinds.Failed(v1alpha1.ReasonClusterRoleMissing,
			"grants nothing, since the ClusterRole %s does not exist; apply config/tenant-roles again", binding.RoleRef.Name))
	}
	return step
}

// Prune returns the step for one object that is no longer declared, before its mode has a say.
func Prune(ref kinds.Ref, observed Observed) Step {
	switch err := observed.Objects[ref].Err; {
	case err != nil:
		return Step{Ref: ref, err: err}
	case ref.Kind.HoldsData:
		// It keeps its mark, and so is taken up again if it is declared again.
		return Step{Ref: ref, Action: Release, change: disownFully}
	case render.Shared(ref):
		return Step{Ref: ref, Action: Release, Body: ref.Kind.New()}
	case ref.Kind.Narrow != nil:
		// Access that cannot be deleted, or that a finalizer keeps in place, would go on granting.
		return Step{Ref: ref, Action: Delete, Fallback: &Step{Ref: ref, Action: Edit, change: func(object kinds.Object) { ref.Kind.Narrow(ref.Kind.New(), object) }}}
	default:
		return Step{Ref: ref, Action: Delete}
	}
}

// Change returns a step that edits an object.
func Change(ref kinds.Ref, change func(kinds.Object)) Step {
	return Step{Ref: ref, Action: Edit, change: change}
}
