package diff

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// collectionTimeout is how long a departing tenant waits to put back an object that the garbage
// collector is deleting. It covers a pod's usual 30 s to stop, and bounds what a member can hold up.
const collectionTimeout = 45 * time.Second

// disown adds the steps that keep the garbage collector and Argo CD from deleting what should outlive
// the UserConfig. They are patches that shrink the object, so a member cannot make them fail.
func (b *builder) disown() {
	verdict := b.verdict(object.Ownership)
	if verdict == resolve.Hold || b.ns.Live == nil || !b.ns.Claim.Held() {
		return
	}
	for _, ref := range b.observed.refs() {
		current, step := b.observed.Ours(ref), Step{Ref: ref, Action: Patch, change: disownFully, incidental: true, vital: true}
		want, declared := b.declared[ref]
		if ref.Kind == object.Namespace {
			want = b.desired.Namespace
		}
		releasedClaim := ref.Kind.HoldsData && !declared && !slices.Contains(b.ns.Previous.Inventory, ref)
		if verdict != resolve.Remove && !releasedClaim {
			// Protecting adds an annotation, for which a padded object has no room.
			step.change, step.Fallback = b.tightenOwnership(ref, want.Body), &Step{Ref: ref, Action: Patch, change: disownFully}
		}
		if err := b.observed.Objects[ref].Err; err != nil && verdict == resolve.Remove && !ref.Kind.Applied() {
			b.add(Step{Ref: ref, err: err, incidental: true, vital: true})
		} else if current != nil && current.GetDeletionTimestamp() == nil && step.changesMetadata(current) {
			b.add(step)
		}
	}
}

func (b *builder) tightenOwnership(ref object.Ref, declared object.Object) func(object.Object) {
	return func(obj object.Object) {
		// A tracking ID that the spec itself declares is its author's business.
		if declared == nil || object.Protected(declared) {
			object.Protect(obj)
		}
		if !b.ns.Owned || !render.Ownable(ref) {
			object.SetOwner(obj, nil)
		}
	}
}

// changesMetadata spares the usual pass a copy of each object.
func (s Step) changesMetadata(current object.Object) bool {
	if len(current.GetOwnerReferences()) == 0 && !object.Tracked(current) {
		return false
	}
	_, changes := s.changed(current)
	return changes
}

func disownFully(obj object.Object) {
	object.SetOwner(obj, nil)
	object.Untrack(obj)
}

// beingCollected reports whether a foreground deletion of the UserConfig is taking the object just now.
func (b *builder) beingCollected(ref object.Ref) bool {
	current := b.observed.Ours(ref)
	return current != nil && b.justDeleted() &&
		current.GetDeletionTimestamp() != nil && slices.Equal(current.GetFinalizers(), []string{metav1.FinalizerDeleteDependents})
}

func (b *builder) justDeleted() bool {
	deleted := b.ns.Config.DeletionTimestamp
	return deleted != nil && b.ns.Now.Sub(deleted.Time) < collectionTimeout
}

// LeavesFormerOwner reports whether the Namespace has owner references that the manager removes once all else is in place.
func LeavesFormerOwner(ns resolve.Namespace) bool {
	return ns.Mode.WritesAll() && ns.Live != nil && len(ns.Live.OwnerReferences) > 0 && ns.Claim.Origin != v1alpha1.OriginCreated
}

// leaveFormerOwner keeps the garbage collector from trying to delete an adopted namespace with that owner. A refusal only leaves a warning.
func (b *builder) leaveFormerOwner() {
	if LeavesFormerOwner(b.ns) {
		b.add(Step{
			Ref: b.namespaceRef(), Action: Patch, change: func(obj object.Object) { obj.SetOwnerReferences(nil) },
			Needs: append(slices.Sorted(maps.Values(b.stepFor)), b.guardrails...), incidental: true, optional: true,
		})
	}
}
