package resolve

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Share is one namespace's part of the budget.
type Share struct {
	// Due is what the division gives it, and Hard what its quota may say now.
	Due, Hard corev1.ResourceList
	// Present is the quota that Hard was judged against, or nil for none.
	Present *corev1.ResourceQuota
	// Waiting lists the keys that may not be raised or added yet.
	Waiting []corev1.ResourceName
	// Uncapped lists the keys that the namespace has no limit for, even with Hard.
	Uncapped []corev1.ResourceName
	// Starved lists the keys that it declares no share of, and that the others leave nothing of.
	Starved []corev1.ResourceName
	// held is the most that the namespace may be using.
	held corev1.ResourceList
}

// heldShare is the most that the namespace may be using by its quota, for each key that has a limit.
func (ns Namespace) heldShare(in Input) corev1.ResourceList {
	held := corev1.ResourceList{}
	if ns.Claim.Verdict == tenancy.Conflict {
		return held
	}
	lists := []corev1.ResourceList{in.Team.Busy[ns.Name]}
	if quota := in.Team.Quotas[ns.Name]; quota != nil {
		lists = append(lists, quota.Spec.Hard, quota.Status.Hard)
	}
	// Kubernetes may delete the quota of a terminating namespace before its pods.
	if ns.keepsShare() || ns.Live != nil && ns.Live.DeletionTimestamp != nil {
		lists = append(lists, ns.Previous.Share)
	}
	for _, list := range lists {
		if len(list) > 0 {
			held = quotamath.Max(held, list)
		}
	}
	return held
}

// handOutShares lets every quota shrink at once, and one grow only into room that the others have been seen to give up.
func (t *Tenant) handOutShares(in Input) {
	budget := t.Budget
	if budget == nil {
		return
	}
	taken, used := corev1.ResourceList{}, corev1.ResourceList{}
	for _, ns := range t.Namespaces() {
		if ns.Share == nil { // Its request has only just been accepted.
			ns.Share = budget.declaredBy(in, ns)
		}
		taken = quotamath.Add(taken, ns.Share.held)
		if quota := in.Team.Quotas[ns.Name]; quota != nil && ns.Claim.Held() {
			used = quotamath.Add(used, quota.Status.Used)
		}
	}
	for _, reserved := range t.Reservations {
		taken = quotamath.Add(taken, in.Team.Busy[reserved.Namespace])
	}
	for key := range budget.Hard {
		budget.Used[key] = used[key]
	}
	for _, ns := range t.Namespaces() {
		budget.addEvenShares(ns)
		t.handOut(in, ns, taken)
		ns.takeShare()
	}
}

// takeShare records the share, and removes the budget's keys from the spec: rendering takes those from the share.
func (ns *Namespace) takeShare() {
	if ns.Record.Share = ns.Previous.Share; ns.Mode.Verdict(object.Guardrail) == Write {
		ns.Record.Share = ns.Share.Hard
	}
	ns.Spec = new(*ns.Spec)
	ns.Spec.ResourceQuota = maps.Clone(ns.Spec.ResourceQuota)
	maps.DeleteFunc(ns.Spec.ResourceQuota, func(key string, _ v1alpha1.Quantity) bool { return ns.Config.Spec.Budget[key] != "" })
}

// declaredBy returns a share that has what the namespace declares, or else keeps.
func (b *Budget) declaredBy(in Input, ns *Namespace) *Share {
	share := &Share{Due: b.parse(ns.quotaField(), ns.Spec.ResourceQuota, in.Config.Spec.Budget), Hard: corev1.ResourceList{}, held: ns.heldShare(in)}
	if ns.keepsShare() {
		share.Due = quotamath.Mask(share.held, quotamath.ResourceNames(b.Hard))
	}
	if ns.Claim.Verdict != tenancy.Conflict {
		share.Present = in.Team.Quotas[ns.Name]
	}
	return share
}

func (b *Budget) addEvenShares(ns *Namespace) {
	share := ns.Share
	for key, even := range b.even {
		if _, declared := share.Due[key]; declared || ns.keepsShare() {
			continue
		}
		if share.Due[key] = even; even.IsZero() && !new(b.Hard[key]).IsZero() {
			share.Starved = append(share.Starved, key)
		}
	}
}

// handOut fills in the share, and adds to taken what the namespace's quota grows by.
func (t *Tenant) handOut(in Input, ns *Namespace, taken corev1.ResourceList) {
	share, held, verdict := ns.Share, ns.Share.held, ns.Mode.Verdict(object.Guardrail)
	_, busy := in.Team.Busy[ns.Name]
	writes := !busy && (verdict == Write || verdict == Tighten && share.Present == nil)
	var present corev1.ResourceList
	if share.Present != nil {
		present = share.Present.Spec.Hard
	}
	for _, name := range slices.Sorted(maps.Keys(in.Config.Spec.Budget)) {
		key := corev1.ResourceName(name)
		due, divided := share.Due[key]
		now, capped := present[key]
		growth := due.DeepCopy()
		growth.Sub(held[key])
		switch {
		case divided && (capped && due.Cmp(now) <= 0 || !writes && t.Budget.Problem == nil):
			share.Hard[key] = due
		case divided && writes && t.mayGrow(in, key, taken[key], growth):
			if share.Hard[key] = due; growth.Sign() > 0 {
				maps.Copy(taken, quotamath.Add(taken, corev1.ResourceList{key: growth}))
			}
		case capped:
			share.Hard[key], share.Waiting = now, append(share.Waiting, key)
		default:
			share.Waiting, share.Uncapped = append(share.Waiting, key), append(share.Uncapped, key)
		}
	}
}

func (t *Tenant) mayGrow(in Input, key corev1.ResourceName, taken, growth resource.Quantity) bool {
	if t.Budget.Problem != nil {
		return false
	}
	growth = growth.DeepCopy()
	fits := growth.Sign() <= 0
	growth.Add(taken)
	return in.Team.Eventual || (fits || growth.Cmp(t.Budget.Hard[key]) <= 0) && t.confirmed(in)
}
