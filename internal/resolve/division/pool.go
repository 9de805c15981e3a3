package division

import (
	"cmp"
	"math"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
)

// pool is one key of a budget while it is handed out: first what is in use, then the reserves, then what was refused, and last the rest.
type pool struct {
	scale
	shares []share
	// left is what no share needs or holds. It is negative for a team that is over its budget.
	left int64
	// unmet is what is reserved or was refused, and has found no room.
	unmet int64
}

type share struct {
	limit, used, reserve, ceiling int64
	limited                       bool
	// need is the least limit that it gets.
	need int64
	// held is what it takes of the budget in any case: its use, or a limit that may not be lowered now.
	held int64
	// wanted is its use with the refused objects that have found room.
	wanted int64
	// steady says that it is not raised beyond its need.
	steady bool
}

func newPool(b Budget, key corev1.ResourceName) *pool {
	p := &pool{scale: scaleOf(key, b.Hard[key], len(b.Members)), shares: make([]share, len(b.Members))}
	p.left = minus(p.number(b.Hard[key]), p.number(b.SetAside[key]))
	for i, member := range b.Members {
		s := &p.shares[i]
		s.limit, s.used, s.ceiling, s.wanted = p.number(member.Limit[key]), p.number(member.Used[key]), math.MaxInt64, p.number(member.Base[key])
		if ceiling, has := member.Ceiling[key]; has {
			s.ceiling = p.number(ceiling)
		}
		_, s.limited = member.Limit[key]
		if s.reserve = min(p.number(member.Reserved[key]), s.ceiling); member.Fixed {
			s.reserve, s.ceiling = s.limit, s.limit
		}
	}
	if b.Pooled {
		p.recall()
	}
	for i, member := range b.Members {
		s := &p.shares[i]
		s.need = min(s.limit, s.ceiling, max(s.used, p.number(member.Peak[key]), s.reserve))
		p.left = minus(p.left, s.need)
	}
	// A limit follows the use up only as far as the budget goes.
	for i := range p.shares {
		p.raise(&p.shares[i], min(p.shares[i].used, p.shares[i].ceiling))
	}
	for i := range p.shares {
		p.hold(&p.shares[i], p.shares[i].used)
	}
	for i := range p.shares {
		s := &p.shares[i]
		p.raise(s, s.reserve)
		p.unmet = plus(p.unmet, max(s.reserve-s.taken(), 0))
	}
	return p
}

// recall caps the largest loans below their use, if the use and the reserves do not fit. Those then come back as pods end.
func (p *pool) recall() {
	fits := func(most int64) bool {
		var sum int64
		for _, s := range p.shares {
			sum = plus(sum, max(min(s.used, s.ceiling, most), s.reserve))
		}
		return sum <= p.left
	}
	if fits(math.MaxInt64) {
		return
	}
	most := max(p.highestLevel(p.left, func(level int64) bool { return fits(level * p.step) }), 0) * p.step
	for i := range p.shares {
		s := &p.shares[i]
		s.ceiling = min(s.ceiling, max(most, s.reserve))
	}
}

// highestLevel returns the most steps, up to an amount, that fit. It is -1 if not even none does.
func (p *pool) highestLevel(upTo int64, fits func(level int64) bool) int64 {
	return int64(sort.Search(int(min(max(upTo, 0)/p.step, math.MaxInt-1))+1, func(level int) bool { return !fits(int64(level)) })) - 1
}

func (p *pool) clone() *pool {
	other := *p
	other.shares = slices.Clone(p.shares)
	return &other
}

func (s *share) taken() int64 { return max(s.need, s.held) }

// reach is the highest that a share can be raised to.
func (p *pool) reach(s *share) int64 { return min(plus(s.taken(), max(p.left, 0)), s.ceiling) }

// raise goes as far as there is room.
func (p *pool) raise(s *share, to int64) {
	to = min(to, p.reach(s))
	p.left -= max(to-s.taken(), 0)
	s.need = max(s.need, to)
}

func (p *pool) hold(s *share, amount int64) {
	p.left = minus(p.left, max(amount-s.taken(), 0))
	s.held = max(s.held, amount)
}

// pinRestless keeps the limits of those that may not lend, unless the budget or a reserve needs their room.
func (p *pool) pinRestless(members []Member) {
	pinned := p.clone()
	for i, member := range members {
		s := &pinned.shares[i]
		if s.steady = !member.Borrows && s.limited; !member.Lends {
			pinned.hold(s, min(s.limit, s.ceiling))
			s.need = max(s.need, min(s.limit, s.ceiling))
		}
	}
	if pinned.left >= 0 {
		*p = *pinned
	}
}

// spread returns the limits with all that is left handed out: evenly, or in a pool so that each has the same room beyond its use.
func (p *pool) spread(pooled bool) []int64 {
	at := func(s *share, level int64) int64 {
		limit, most := times(level, p.step), s.ceiling
		if pooled {
			limit = plus(limit, max(s.used, s.wanted))
		}
		if s.steady {
			most = min(most, s.limit)
		}
		return max(min(limit, most), s.need)
	}
	cost := func(level int64) (sum int64) {
		for i := range p.shares {
			sum = plus(sum, max(at(&p.shares[i], level)-p.shares[i].taken(), 0))
		}
		return sum
	}
	limits, highest := make([]int64, len(p.shares)), max(p.left, 0)
	for i := range p.shares {
		limits[i], highest = p.shares[i].need, max(highest, plus(p.shares[i].taken(), max(p.left, 0)))
	}
	level := p.highestLevel(highest, func(level int64) bool { return cost(level) <= p.left })
	if level < 0 {
		return limits
	}
	rest := p.left - cost(level)
	for i := range p.shares {
		s := &p.shares[i]
		limits[i] = at(s, level)
		if more := at(s, level+1) - limits[i]; more <= rest {
			limits[i], rest = limits[i]+more, rest-more
		}
	}
	return limits
}

// leastMove returns the present limits, changed only as far as some share is in need. No limit moves past its target.
func (p *pool) leastMove(targets []int64) []int64 {
	next, order := make([]int64, len(targets)), make([]int, len(targets))
	// spare is what the budget has beyond the limits, and plenty the most free room of a share that is above its target.
	spare, plenty := p.left, int64(0)
	for i, s := range p.shares {
		if next[i], order[i] = min(s.limit, s.ceiling), i; next[i] > targets[i] {
			plenty = max(plenty, next[i]-s.used)
		}
	}
	for i := range p.shares {
		s := &p.shares[i]
		free := max(next[i]-s.used, 0)
		nearlyGone := times(free, 4) < targets[i]-s.used && plenty-free >= 2*p.step
		// A loan that has come back is spread again, for the pods that are created directly.
		returned := next[i]-targets[i] > max(targets[i]-s.used, p.step)
		if !s.limited || next[i] < s.need || nearlyGone || returned {
			next[i] = targets[i]
		}
		spare = minus(spare, max(next[i]-s.taken(), 0))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(next[b]-targets[b], next[a]-targets[a]) })
	for _, i := range order {
		lowered := min(max(next[i]-targets[i], 0), max(-spare, 0))
		next[i], spare = next[i]-lowered, spare+lowered
	}
	for _, i := range slices.Backward(order) {
		raised := min(max(targets[i]-next[i], 0), max(spare, 0))
		next[i], spare = next[i]+raised, spare-raised
	}
	return next
}
