package diff

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zoperator/zoperator/internal/object"
)

// checkQuota amends the step for a ResourceQuota, which every grant needs.
func (b *builder) checkQuota(step Step) Step {
	if step.Kind != object.ResourceQuota {
		return step
	}
	step.awaitsCount = true
	share, found := b.ns.Share, b.observed.Objects[step.Ref].Object
	if share == nil || isUnread(found) {
		return step
	}
	// What was a shrinking of the quota that the share was judged against may be a raise of this one.
	current, _ := found.(*corev1.ResourceQuota)
	if (current == nil) != (share.Present == nil) || current != nil && !equality.Semantic.DeepEqual(current.Spec.Hard, share.Present.Spec.Hard) {
		return Step{Ref: step.Ref, err: ErrStale}
	}
	if len(share.Uncapped) > 0 {
		if step.health = new(object.Waiting("its share of %s waits for room in the budget", share.Uncapped[0])); current == nil {
			step.Held = step.health.Message
		}
	}
	return step
}

// isCounted reports whether the API server enforces the quota as its spec says. It goes by the status alone.
func isCounted(obj object.Object) bool {
	quota, ok := obj.(*corev1.ResourceQuota)
	return !ok || equality.Semantic.DeepEqual(quota.Spec.Hard, quota.Status.Hard)
}

// IsCountOf reports whether a quota is the one that was made, with nothing changed but that it is counted.
func IsCountOf(made, present *corev1.ResourceQuota) bool {
	same := equality.Semantic.DeepEqual
	return present.UID == made.UID && isCounted(present) && present.DeletionTimestamp == nil &&
		same(present.Spec, made.Spec) && same(present.Labels, made.Labels) && same(present.Annotations, made.Annotations)
}
