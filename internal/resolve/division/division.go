// Package division decides the limits of the namespaces that share a budget. It is pure, and keeps nothing between calls,
// so a move that was cut short is finished by the next one. Whoever writes the limits lowers before it raises.
package division

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Budget is what is shared, and by whom. Earlier members come first when there is not enough for all.
type Budget struct {
	Hard corev1.ResourceList
	// SetAside is kept for namespaces that do not exist yet.
	SetAside corev1.ResourceList
	Pooled   bool
	Members  []Member
}

// Member is one namespace. A share that is declared is both its reserve and its ceiling.
type Member struct {
	Reserved, Ceiling corev1.ResourceList
	// Limit is what its quota says now, and lacks the keys that it has no limit for.
	Limit corev1.ResourceList
	// Used is what it uses, and Peak the most that it has used of late.
	Used, Peak corev1.ResourceList
	// Fixed says that its limits stay as they are.
	Fixed bool
	// Lends and Borrows say that its pooled limits may now be lowered, and raised.
	Lends, Borrows bool
	Demand
}

// Demand is what a namespace's controllers were refused.
type Demand struct {
	// Base is what it used when they were looked at.
	Base     corev1.ResourceList
	Refusals []Refusal
}

// Refusal is a number of like objects, as a rule pods. Room for part of one is no use.
type Refusal struct {
	Each  corev1.ResourceList
	Count int64
}

// Divide returns each member's limits, and how much more the budget would need for all that is used, reserved and refused.
func Divide(b Budget) (limits []corev1.ResourceList, short corev1.ResourceList) {
	keys := slices.Sorted(maps.Keys(b.Hard))
	// What is short does not depend on who happens to be busy.
	pools, ideal := map[corev1.ResourceName]*pool{}, map[corev1.ResourceName]*pool{}
	for _, key := range keys {
		pools[key] = newPool(b, key)
		ideal[key] = pools[key].clone()
		if b.Pooled {
			pools[key].pinRestless(b.Members)
		}
	}
	if b.Pooled {
		lend(b.Members, pools)
		lend(b.Members, ideal)
	}
	limits, short = make([]corev1.ResourceList, len(b.Members)), corev1.ResourceList{}
	for i := range limits {
		limits[i] = corev1.ResourceList{}
	}
	for _, key := range keys {
		p := pools[key]
		next := p.spread(b.Pooled)
		if b.Pooled {
			next = p.leastMove(next)
		}
		for i, member := range b.Members {
			if _, limited := member.Limit[key]; limited || !member.Fixed {
				limits[i][key] = p.quantity(next[i], member.Limit[key], member.Ceiling[key])
			}
		}
		if missing := minus(ideal[key].unmet, ideal[key].left); missing > 0 {
			short[key] = p.quantity(missing)
		}
	}
	return limits, short
}
