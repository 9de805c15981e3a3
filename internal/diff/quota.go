package diff

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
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
	if current != nil && share.Pooled {
		if lendsWhileUsed(current, share) {
			return Step{Ref: step.Ref, err: ErrStale}
		}
		step.awaitsCount = !b.ns.RolledOut() || !onlyLimitsMove(current, step.Body.(*corev1.ResourceQuota), share)
	}
	if len(share.Uncapped) > 0 {
		if step.health = new(object.Waiting("its share of %s waits for room in the budget", share.Uncapped[0])); current == nil {
			step.Held = step.health.Message
		}
	}
	return step
}

// lend lowers the quota of a dropped namespace, so that what it has borrowed comes back.
func (b *builder) lend() {
	ref := object.Ref{Kind: object.ResourceQuota, Name: render.GuardrailName}
	current, found := b.observed.Ours(ref).(*corev1.ResourceQuota)
	if !found || !b.ns.OnlyLends() {
		return
	}
	share := b.ns.Share
	step := Change(ref, func(obj object.Object) {
		hard := obj.(*corev1.ResourceQuota).Spec.Hard
		for key, amount := range share.Hard {
			if amount.Cmp(hard[key]) < 0 {
				hard[key] = amount
			}
		}
	})
	if step.incidental = true; lendsWhileUsed(current, share) {
		step.err = ErrStale
	}
	b.add(step)
}

// lendsWhileUsed reports whether a limit is to be lowered though the use has changed since that was decided.
func lendsWhileUsed(current *corev1.ResourceQuota, share *resolve.Share) bool {
	kept, _ := quotamath.LessThanOrEqual(current.Spec.Hard, share.Hard)
	return !kept && !quotamath.Equals(current.Status.Used, share.Present.Status.Used)
}

// onlyLimitsMove reports whether the quota is enforced as declared, but for the amounts of the budget's keys. Its former ones are within the budget too.
func onlyLimitsMove(current, declared *corev1.ResourceQuota, share *resolve.Share) bool {
	enforced := current.Status.Hard.DeepCopy()
	for key := range enforced {
		if amount, moves := share.Hard[key]; moves {
			enforced[key] = amount
		}
	}
	return quotamath.Equals(enforced, declared.Spec.Hard)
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
