package diff

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/internal/object"
)

// Result is what became of one object.
type Result struct {
	object.Ref
	object.Health
	// Object is the live object, if there is one and it is ours.
	Object object.Object
	// UID and ServerChanges are as in the status.
	UID           types.UID
	ServerChanges string
	// Written reports that the object was created, changed or deleted, other than in its record or its owners.
	Written bool
	// Gone reports that a pruned object needs no further thought.
	Gone bool
	// Err is the failure of a request.
	Err error
}

// Results sums up the steps for each object, sorted by kind and name.
func (r *Run) Results() []Result {
	results := map[object.Ref]Result{}
	for index, step := range r.steps {
		next := r.outcomes[index].Result
		sofar, found := results[step.Ref]
		switch revoked := step.Revokes && next.Written; {
		case step.incidental && next.Err == nil && !revoked, step.optional && Refused(next.Err):
			continue
		case step.incidental && next.Err == nil && found:
			next = sofar
			next.Written = true
		// A failure stands, unless a later write has made up for it.
		case sofar.Err != nil && (!next.Written || step.incidental):
			next = sofar
		}
		next.Written = next.Written || sofar.Written
		results[step.Ref] = next
	}
	for ref, result := range results {
		known := r.observed.Known[ref]
		if result.Object = r.objects[ref]; result.Object != nil {
			result.UID = result.Object.GetUID()
		} else if result.Err != nil {
			result.UID = known.UID // A failed request must not lose the proof of ownership.
		}
		if !result.Written && result.UID == known.UID {
			result.ServerChanges = known.ServerChanges
		}
		results[ref] = result
	}
	return slices.SortedFunc(maps.Values(results), func(a, b Result) int { return a.Compare(b.Ref) })
}

// Finished reports whether the namespace is fit to be left: all that is vital is done, and no error is left that may pass.
// A policy that cannot be proved holds up grants, but no release.
func (r *Run) Finished() bool {
	for index, step := range r.steps {
		if taken := r.outcomes[index]; step.vital && !taken.met || taken.Err != nil && !Refused(taken.Err) && step.proof == nil {
			return false
		}
	}
	return true
}
