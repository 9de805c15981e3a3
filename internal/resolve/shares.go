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
	// Budget is the tenant's.
	Budget corev1.ResourceList
	Pooled bool
	// Ceiling is what its resourceQuota says of the budget's keys. Unless the budget is pooled, that is its share.
	Ceiling, Reserved corev1.ResourceList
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
	// promised is what it must get, however little it uses.
	promised corev1.ResourceList
	// limited is the most that its quota may be admitting, and held that or its use.
	limited, held corev1.ResourceList
}

// Most returns the highest limits that the namespace can come to have with no edit.
func (s *Share) Most() corev1.ResourceList {
	if !s.Pooled {
		return s.Due
	}
	most := maps.Clone(s.Budget)
	maps.Copy(most, s.Ceiling)
	return most
}

// AwaitsRoom returns a key for which the namespace lacks what the spec gives it. Limits that follow the use make no tenant unready.
func (ns Namespace) AwaitsRoom() (key corev1.ResourceName, waits bool) {
	if ns.Share == nil {
		return "", false
	}
	for _, key := range ns.Share.Waiting {
		if hard, capped := ns.Share.Hard[key]; !capped || !ns.RolledOut() || hard.Cmp(ns.Share.promised[key]) < 0 {
			return key, true
		}
	}
	return "", false
}

// OnlyLends reports whether the namespace's pooled limits may be lowered, though nothing else of its guardrails is written.
func (ns Namespace) OnlyLends() bool {
	return ns.Share != nil && ns.Share.Pooled && ns.Share.Present != nil && ns.Mode.Lends() && ns.Staying()
}

// RolledOut reports whether the status says that the present spec is in place.
func (ns Namespace) RolledOut() bool {
	return ns.Config.Status.ObservedGeneration == ns.Config.Generation && ns.Config.Status.DeploymentStatus == v1alpha1.Success
}

// limitedTo is the most that the namespace's quota may be admitting, for each key that has a limit.
func (ns Namespace) limitedTo(in Input) corev1.ResourceList {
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
	t.divide(in)
	for _, ns := range t.Namespaces() {
		t.handOut(in, ns, taken)
		ns.takeShare()
	}
}

// takeShare records the share, and removes the budget's keys from the spec: rendering takes those from the share.
func (ns *Namespace) takeShare() {
	if ns.Record.Share = ns.Previous.Share; ns.Mode.Verdict(object.Guardrail) == Write || ns.OnlyLends() {
		ns.Record.Share = ns.Share.Hard
	}
	ns.Spec = new(*ns.Spec)
	ns.Spec.ResourceQuota = maps.Clone(ns.Spec.ResourceQuota)
	maps.DeleteFunc(ns.Spec.ResourceQuota, func(key string, _ v1alpha1.Quantity) bool {
		_, inBudget := ns.Share.Budget[corev1.ResourceName(key)]
		return inBudget
	})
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
	for _, name := range slices.Sorted(maps.Keys(t.Budget.declared)) {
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
