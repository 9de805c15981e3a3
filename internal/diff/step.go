// Package diff turns what a namespace should hold and what it holds into ordered
// steps, by the verdicts of its mode. It is pure: whoever runs the steps sends the requests.
package diff

import (
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// Action is what a step does to its object.
type Action int

// The actions.
const (
	// Report writes nothing.
	Report Action = iota
	// Apply makes the object as Body declares it.
	Apply
	// Edit changes part of the very version that was observed.
	Edit
	// Patch changes part of the object's metadata, whoever else is writing to it.
	Patch
	// Delete deletes the very version that was observed.
	Delete
	// Release leaves the object in place, and no longer manages it.
	Release
)

// Step is one thing to do to one object.
type Step struct {
	object.Ref
	Action Action
	// Body is the declared object, for Apply.
	Body object.Object
	// Held says why the mode does not allow the write. The step is then only compared and reported.
	Held string
	// Needs lists, by index, the steps that must have succeeded.
	Needs []int
	// After lists the steps that go first, but may fail.
	After []int
	// Fallback is taken if the step fails or has to wait. If that succeeds, the steps that need this one go ahead.
	Fallback *Step
	// Revokes marks the steps that take access away. They are all urgent.
	Revokes bool
	// Urgent steps come first, need no others, and may be taken side by side.
	Urgent bool
	// Grants marks a step that may give a subject a role.
	Grants bool

	// owner is the Namespace that an applied object outside it gets as its owner.
	owner object.Ref
	// needsGone lists the steps whose objects must be gone.
	needsGone []int
	// change is the edit for Edit, Patch and Release.
	change func(object.Object)
	// health, if set, is reported in place of the object's own once the step is done.
	health *object.Health
	// meanwhile, if set, is reported while the step waits for its Needs.
	meanwhile *object.Health
	// waitsByDesign, if set, is reported as a success while the object is on its way.
	waitsByDesign string
	// asleep says that the object is a workload whose pods are refused for now, so that its status tells nothing.
	asleep bool
	// awaitsCount marks a quota that is not done until Kubernetes has counted it.
	awaitsCount bool
	// recordsObjects marks the edit that puts the other steps' objects on a further namespace's record.
	recordsObjects bool
	// onlyIfUnused is as in Request.
	onlyIfUnused bool
	// incidental marks a step that is reported only if it fails, since another speaks for the object.
	incidental bool
	// vital marks a step that must have succeeded before the UserConfig is released.
	vital bool
	// proof is set for a step that writes nothing, and checks the API server instead.
	proof *Proof
	// sweep is set for a step that closes or reopens others' objects.
	sweep *Sweep
	// optional marks an incidental step that is not reported if it is refused.
	optional bool
	// err is the failed read that stands in for the step.
	err error
}

// steps is a list in the making.
type steps []Step

func (s *steps) add(step Step) int {
	*s = append(*s, step)
	return len(*s) - 1
}

// needsContent reports whether the step depends on more of the object than an object.Unread holds.
func (s Step) needsContent() bool { return s.Action == Apply || s.Action == Edit || s.Body != nil }

func report(ref object.Ref, health object.Health) Step { return Step{Ref: ref, health: &health} }

func noted(note string) object.Health { return object.Health{Status: v1alpha1.Success, Message: note} }

func beingDeleted(obj object.Object) object.Health {
	return object.Waiting("is being deleted, and waits for the finalizers %s", strings.Join(obj.GetFinalizers(), ", "))
}
