package diff

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// Put returns the step for one declared object, before its mode has a say.
func Put(want render.Object, observed Observed) Step {
	found := observed.Objects[want.Ref]
	switch {
	case found.Err != nil:
		return Step{Ref: want.Ref, err: found.Err}
	case want.Problem != nil:
		return report(want.Ref, *want.Problem)
	case found.Unserved:
		return report(want.Ref, Unserved(want))
	case found.Misplaced:
		return report(want.Ref, Misplaced(want))
	case found.Foreign:
		return report(want.Ref, object.Failed(v1alpha1.ReasonResourceConflict,
			"exists but was not made for this tenant, so it is left alone; delete or rename it, or change the spec"))
	case found.Autoscaled:
		want.Body = object.Copy(want.Body)
		*want.Kind.Replicas(want.Body) = nil
	}
	step := Step{Ref: want.Ref, Action: Apply, Body: want.Body, Grants: want.Kind.WriteGroup == object.Access, health: found.Trouble}
	if job, ok := want.Body.(*batchv1.Job); ok && ptr.Deref(job.Spec.Suspend, false) && isSuspended(found.Object) {
		step.waitsByDesign = "is suspended, as declared"
	} else if found.AwaitsPod {
		step.waitsByDesign = "waits for its first pod, and gets its volume then"
	}
	if binding, ok := want.Body.(*rbacv1.RoleBinding); ok && slices.Contains(observed.MissingRoles, binding.RoleRef.Name) {
		remedy := "apply config/tenant-roles again"
		if render.CustomClusterRole(want.Ref) != "" {
			remedy = "create it, or correct members[].clusterRole"
		}
		step.health = new(object.Failed(v1alpha1.ReasonClusterRoleMissing, "grants nothing, since the ClusterRole %s does not exist; %s", binding.RoleRef.Name, remedy))
	}
	return step
}

func isSuspended(obj object.Object) bool {
	job, ok := obj.(*batchv1.Job)
	return ok && ptr.Deref(job.Spec.Suspend, false)
}

// Prune returns the step for one object that is no longer declared, before its mode has a say.
func Prune(ref object.Ref, observed Observed) Step {
	switch found := observed.Objects[ref]; {
	case found.Err != nil:
		return Step{Ref: ref, err: found.Err}
	case ref.Kind.HoldsData:
		// It keeps its mark, and so is taken up again if it is declared again.
		return Step{Ref: ref, Action: Release, change: disownFully}
	case render.Shared(ref), found.Object != nil && render.SharedIn(observed.Namespace(found.Object.GetNamespace()), ref):
		return Step{Ref: ref, Action: Release, Body: ref.Kind.New()}
	case ref.Kind.Narrow != nil:
		// Access that cannot be deleted, or that a finalizer keeps in place, would go on granting.
		return Step{Ref: ref, Action: Delete, Fallback: &Step{Ref: ref, Action: Edit, change: func(obj object.Object) { ref.Kind.Narrow(ref.Kind.New(), obj) }}}
	default:
		return Step{Ref: ref, Action: Delete, onlyIfUnused: ref.Kind == object.ConfigMap}
	}
}

// Change returns a step that edits an object.
func Change(ref object.Ref, change func(object.Object)) Step {
	return Step{Ref: ref, Action: Edit, change: change}
}
