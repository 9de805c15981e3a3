package resolve

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve/division"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Activity is what a running manager has seen in a namespace of a tenant with a budget. The zero Activity is that of one at rest.
type Activity struct {
	// Restless says that its use changed a moment ago. A change to its quota could then leave Kubernetes' count too low.
	Restless bool
	// Overdue says that it has been so for too long to make it wait for more room, and Churning to make a sibling's refused pods wait.
	Overdue, Churning bool
	// Peak is the most that it has used in the last PeakWindow.
	Peak corev1.ResourceList
	division.Demand
}

// PeakWindow is how long a share that is above its even part keeps the room of a pod that has ended, for its replacement.
const PeakWindow = time.Minute

// divide sets what is due to each namespace. While the budget has a problem, that is only what a namespace declares.
func (t *Tenant) divide(in Input) {
	b, homeLast := t.Budget, slices.Concat(t.Namespaces()[1:], []*Namespace{&t.Home})
	b.setAside(in, t.Further)
	if b.Problem != nil {
		for _, ns := range homeLast {
			if !ns.keepsShare() {
				ns.Share.Due = ns.Share.Ceiling
			}
		}
		return
	}
	members := make([]division.Member, len(homeLast))
	refused := slices.ContainsFunc(homeLast, func(ns *Namespace) bool { return len(in.Team.Activity[ns.Name].Refusals) > 0 })
	for i, ns := range homeLast {
		members[i] = ns.member(in, refused)
	}
	var limits []corev1.ResourceList
	limits, b.Short = division.Divide(division.Budget{Hard: b.Hard, SetAside: b.SetAside, Pooled: b.Pooled, Members: members})
	for i, ns := range homeLast {
		if ns.Share.Due = limits[i]; ns.keepsShare() {
			ns.Share.Due = quotamath.Mask(limits[i], quotamath.ResourceNames(ns.Share.limited))
		}
		for key, due := range limits[i] {
			if _, declared := ns.Share.Ceiling[key]; declared || ns.keepsShare() || members[i].Fixed {
				continue
			}
			// In a pool, only reserves leave nothing for good.
			if peak := members[i].Peak[key]; due.IsZero() && !new(b.Hard[key]).IsZero() && (!b.Pooled || new(t.promised(key)).Cmp(b.Hard[key]) >= 0) {
				ns.Share.Starved = append(ns.Share.Starved, key)
			} else if !b.Pooled && peak.Cmp(due) >= 0 && peak.Cmp(members[i].Used[key]) > 0 {
				b.NextMove = in.Now.Add(PeakWindow / 4)
			}
		}
	}
}

// member is told whether any namespace of the team has been refused something.
func (ns Namespace) member(in Input, refused bool) division.Member {
	share, activity := ns.Share, in.Team.Activity[ns.Name]
	member := division.Member{Reserved: share.promised, Ceiling: share.Ceiling, Limit: share.limited}
	_, busy := in.Team.Busy[ns.Name]
	member.Fixed = ns.keepsShare() && !ns.OnlyLends() || share.Pooled && ns.Live != nil && ns.Live.DeletionTimestamp != nil && len(share.limited) > 0
	if share.Present != nil {
		if member.Used = share.Present.Status.Used; !member.Fixed && !busy {
			member.Limit = share.Present.Spec.Hard
		}
	}
	churns := activity.Restless && activity.Churning && refused
	if !share.Pooled || churns {
		member.Peak = activity.Peak
	}
	lends := !busy && (!activity.Restless || churns)
	switch {
	case !share.Pooled:
	case ns.Claim.Verdict == tenancy.Conflict:
		member.Ceiling = share.atLeastNone(share.Reserved)
	case ns.OnlyLends():
		member.Lends, member.Ceiling = lends, share.atLeastNone(member.Limit)
	case ns.Mode.Verdict(object.Guardrail) == Write:
		member.Lends, member.Borrows, member.Demand = lends, !busy && (!activity.Restless || activity.Overdue), activity.Demand
	default:
		member.Demand = activity.Demand
	}
	return member
}

// atLeastNone returns the list with a zero for each key of the budget that it lacks.
func (s *Share) atLeastNone(list corev1.ResourceList) corev1.ResourceList {
	return quotamath.Max(quotamath.Subtract(s.Budget, s.Budget), list)
}
