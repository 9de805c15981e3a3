package plan

import (
	"maps"
	"slices"

	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
)

// compareObjects words the manager's steps. Those that a pause holds are shown, with a warning.
func (p *planner) compareObjects(was, will stage, observed diff.Observed) (objects []Object) {
	last, revoked := map[kinds.Ref]diff.Step{}, map[kinds.Ref]bool{}
	held := func(ref kinds.Ref) bool { return will.Mode == resolve.Paused && !revoked[ref] }
	for _, step := range diff.Steps(will.Namespace, will.desired, observed) {
		revoked[step.Ref] = revoked[step.Ref] || step.Revokes
		shown := step.Action == diff.Apply || step.Action == diff.Delete || step.Action == diff.Release
		if shown && (step.Held == "" || will.Mode == resolve.Paused) {
			last[step.Ref] = step
		}
	}
	former := map[kinds.Ref]render.Object{}
	for _, object := range was.objects() {
		former[object.Ref] = object
	}
	for _, object := range will.objects() {
		step, old := last[object.Ref], former[object.Ref]
		if step.Action != diff.Apply {
			continue
		}
		object.Body = step.Body
		planned, next := Object{Action: Create, Kind: object.Kind.Name(), Name: object.Name, Held: held(object.Ref)}, object
		// One that was read from the cluster keeps what others have given it.
		if old.Body != nil && old.Body.GetUID() != "" {
			next.Body = object.Kind.Merge(old.Body, object.Body)
		}
		if old.Body == nil {
			planned.Changes = confinement(object)
		} else if planned.Action, planned.Changes = Update, compareBodies(old, next); len(planned.Changes) == 0 {
			continue
		}
		if p.Manifests {
			planned.Manifest = manifestOf(object)
		}
		objects = append(objects, planned)
	}
	for _, ref := range slices.SortedFunc(maps.Keys(last), kinds.Ref.Compare) {
		if action, goes := map[diff.Action]Action{diff.Delete: Delete, diff.Release: Release}[last[ref].Action]; goes {
			objects = append(objects, Object{Action: action, Kind: ref.Kind.Name(), Name: ref.Name, Held: held(ref)})
		}
	}
	return objects
}
