package plan

import (
	"maps"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// worthShowing leaves out the tenant's name, which changes on every object in a takeover.
func worthShowing(change Change) bool {
	return change.Path != "metadata.labels."+v1alpha1.LabelName || change.From == "" || change.To == ""
}

// compareObjects words the manager's steps. Those that a pause holds are shown, with a warning.
func (p *planner) compareObjects(was, will state, observed diff.Observed) (objects []Object) {
	last, revoked := map[object.Ref]diff.Step{}, map[object.Ref]bool{}
	held := func(ref object.Ref) bool { return will.Mode.Defers() && !revoked[ref] }
	for _, step := range diff.Steps(will.Namespace, will.desired, observed) {
		revoked[step.Ref] = revoked[step.Ref] || step.Revokes
		shown := step.Action == diff.Apply || step.Action == diff.Delete || step.Action == diff.Release
		if shown && (step.Held == "" || will.Mode.Defers()) {
			last[step.Ref] = step
		}
	}
	former := map[object.Ref]render.Object{}
	for _, obj := range was.objects() {
		former[obj.Ref] = obj
	}
	// An object of a template that is broken still follows revocations.
	shown := will.objects()
	for _, obj := range was.objects() {
		if obj.IsAccess() && !slices.ContainsFunc(shown, func(other render.Object) bool { return other.Ref == obj.Ref }) {
			shown = append(slices.Clip(shown), obj)
		}
	}
	for _, obj := range shown {
		step, old := last[obj.Ref], former[obj.Ref]
		if step.Action != diff.Apply {
			continue
		}
		obj.Body = step.Body
		planned, next := objectOf(Create, obj.Ref, held(obj.Ref)), obj
		// One that was read from the cluster keeps what others have given it.
		if old.Body != nil && old.Body.GetUID() != "" {
			next.Body = obj.Kind.Merge(old.Body, obj.Body)
		}
		if old.Body == nil {
			planned.Changes = confinement(obj)
		} else if planned.Action, planned.Changes = Update, compareBodies(old, next); !slices.ContainsFunc(planned.Changes, worthShowing) {
			continue
		}
		if p.Manifests {
			planned.Manifest = manifestOf(obj)
		}
		objects = append(objects, planned)
	}
	for _, ref := range slices.SortedFunc(maps.Keys(last), object.Ref.Compare) {
		if action, goes := map[diff.Action]Action{diff.Delete: Delete, diff.Release: Release}[last[ref].Action]; goes {
			objects = append(objects, objectOf(action, ref, held(ref)))
		}
	}
	return objects
}
