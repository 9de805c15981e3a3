package division

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// loan is a refusal of the member with that index, with the count that has yet to find room.
type loan struct {
	member int
	Refusal
}

// lend finds room for whole objects, in all their keys at once. Refusals take turns, each twice as large as the last.
func lend(members []Member, pools map[corev1.ResourceName]*pool) {
	var waiting []loan
	for i, member := range members {
		for _, refusal := range member.Refusals {
			waiting = append(waiting, loan{i, refusal})
		}
	}
	var unmet []loan
	for turn := int64(1); len(waiting) > 0; turn = times(turn, 2) {
		for i := range waiting {
			one := &waiting[i]
			count := min(turn, one.fitting(pools, (*pool).reach))
			for key, each := range one.Each {
				if p := pools[key]; count > 0 {
					s := &p.shares[one.member]
					s.wanted = plus(s.wanted, times(count, p.number(each)))
					p.raise(s, s.wanted)
				}
			}
			if one.Count -= count; count == 0 {
				unmet, one.Count = append(unmet, *one), 0
			}
		}
		waiting = slices.DeleteFunc(waiting, func(one loan) bool { return one.Count == 0 })
	}
	noteUnmet(unmet, pools)
}

// noteUnmet counts what a larger budget would admit. What a namespace's own ceiling refuses is no shortage of the team's.
func noteUnmet(unmet []loan, pools map[corev1.ResourceName]*pool) {
	asked := map[corev1.ResourceName]*pool{}
	for key, p := range pools {
		asked[key] = p.clone()
	}
	for _, one := range unmet {
		count := one.fitting(asked, func(_ *pool, s *share) int64 { return s.ceiling })
		for key, each := range one.Each {
			if p := asked[key]; count > 0 {
				s := &p.shares[one.member]
				s.wanted = plus(s.wanted, times(count, p.number(each)))
				pools[key].unmet, s.need = plus(pools[key].unmet, max(s.wanted-max(s.taken(), s.reserve), 0)), max(s.need, s.wanted)
			}
		}
	}
}

// fitting returns how many fit under a bound. None does if one of its keys is not the budget's, since no loan can help then.
func (l loan) fitting(pools map[corev1.ResourceName]*pool, bound func(*pool, *share) int64) int64 {
	count := l.Count
	for key, each := range l.Each {
		p := pools[key]
		if p == nil {
			return 0
		}
		s := &p.shares[l.member]
		count = min(count, (bound(p, s)-s.wanted)/max(p.number(each), 1))
	}
	return max(count, 0)
}
