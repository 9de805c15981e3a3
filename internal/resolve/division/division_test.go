package division

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quotamath "k8s.io/apiserver/pkg/quota/v1"
)

const gpu, pods = corev1.ResourceName("requests.example.com/gpu"), corev1.ResourcePods

func of(key corev1.ResourceName, amount int64) corev1.ResourceList {
	return corev1.ResourceList{key: *resource.NewQuantity(amount, resource.DecimalSI)}
}

func value(list corev1.ResourceList, key corev1.ResourceName) int64 { return new(list[key]).Value() }

// member reads words such as "limit=4 used=2 wants=3x2 restless".
func member(words string) Member {
	m := Member{Lends: true, Borrows: true}
	for word := range strings.FieldsSeq(words) {
		var amount, each int64
		name, text, _ := strings.Cut(word, "=")
		_, _ = fmt.Sscanf(text, "%dx%d", &amount, &each)
		switch name {
		case "restless":
			m.Lends, m.Borrows = false, false
		case "fixed":
			m.Fixed = true
		case "wants":
			m.Base, m.Refusals = m.Used, append(m.Refusals, Refusal{of(pods, each), amount})
		default:
			*map[string]*corev1.ResourceList{"limit": &m.Limit, "used": &m.Used, "peak": &m.Peak, "reserved": &m.Reserved, "ceiling": &m.Ceiling}[name] = of(pods, amount)
		}
	}
	return m
}

func TestWhoGetsWhat(t *testing.T) {
	for name, c := range map[string]struct {
		pooled        bool
		budget        int64
		members, want string
	}{
		"the remainder goes to the first":        {false, 2, ";;", "1 1 0"},
		"a share keeps its use":                  {false, 10, "; limit=10 used=8", "2 8"},
		"and the room of a pod that has ended":   {false, 10, "limit=2; limit=8 used=7 peak=8", "2 8"},
		"and gives that back later":              {false, 10, "limit=2; limit=8 used=1", "5 5"},
		"a first count raises it":                {false, 10, "limit=5; limit=5 used=8", "2 8"},
		"but not past the budget":                {false, 10, "limit=5; limit=5 used=16", "0 10 short 6"},
		"a lowered budget stops nothing":         {false, 4, "limit=5 used=5; limit=5 used=3", "5 3 short 4"},
		"a declared share waits for what runs":   {false, 10, "reserved=6 ceiling=6; limit=10 used=8", "2 8 short 4"},
		"use above a declared share is not free": {false, 10, "limit=1 used=3 reserved=1 ceiling=1; limit=9", "1 7"},
		"idle room is spread":                    {true, 12, ";;", "4 4 4"},
		"a few pods move nothing":                {true, 30, "limit=10 used=6; limit=10 used=1; limit=10", "10 10 10"},
		"room that is nearly gone is topped up":  {true, 30, "limit=10 used=10; limit=10; limit=10", "17 7 6"},
		"as few lend as can":                     {true, 40, "limit=6 used=6; limit=8; limit=9; limit=17", "15 8 9 8"},
		"a refusal gets all that it needs":       {true, 12, "limit=4 used=4 wants=8x1; limit=4; limit=4", "12 0 0"},
		"but no reserve":                         {true, 12, "limit=4 used=4 wants=8x1; limit=4 reserved=3; limit=4", "9 3 0 short 3"},
		"and nothing past its ceiling":           {true, 12, "limit=4 used=4 ceiling=6 wants=8x1; limit=4; limit=4", "6 3 3"},
		"two do not split what each needs whole": {true, 2, "limit=1 wants=1x2; limit=1 wants=1x2", "2 0 short 2"},
		"two refusals take turns":                {true, 6, "limit=0 wants=9x1; limit=0 wants=9x1; limit=6", "3 3 0 short 12"},
		"part of a pod is not lent":              {true, 6, "limit=2 wants=1x5; limit=4 used=2", "2 4 short 1"},
		"a loan that has come back is spread":    {true, 12, "limit=2; limit=9; limit=1", "4 4 4"},
		"a new reserve recalls a loan":           {true, 10, "limit=10 used=10; reserved=4 wants=4x1", "6 0 short 4"},
		"and gets it as pods end":                {true, 10, "limit=6 used=9; limit=0 reserved=4", "6 1 short 3"},
		"a lowered budget recalls the largest":   {true, 8, "limit=9 used=9; limit=3 used=2", "6 2 short 3"},
		"a restless namespace does not lend":     {true, 12, "limit=4 used=4 wants=8x1; limit=4 restless; limit=4", "8 4 0"},
		"unless a reserve needs it":              {true, 12, "limit=2 reserved=6; limit=10 used=2 restless", "6 6"},
		"nor does it borrow":                     {true, 12, "limit=4 used=4 restless; limit=8", "4 8"},
		"a loan that was cut short is finished":  {true, 12, "limit=4 used=4 wants=8x1; limit=0; limit=4", "12 0 0"},
		"a dropped namespace keeps its limit":    {true, 12, "limit=4 used=4 wants=8x1; limit=4 fixed; limit=4", "8 4 0 short 4"},
	} {
		budget := Budget{Hard: of(pods, c.budget), Pooled: c.pooled}
		for words := range strings.SplitSeq(c.members, ";") {
			budget.Members = append(budget.Members, member(words))
		}
		limits, short := Divide(budget)
		var got []string
		for _, limit := range limits {
			got = append(got, limit.Pods().String())
		}
		if len(short) > 0 {
			got = append(got, "short", short.Pods().String())
		}
		require.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestNoAmountOverflows(t *testing.T) {
	const storage = corev1.ResourceRequestsStorage
	for _, hard := range []int64{1 << 49, 7 << 60} {
		greedy := Member{Lends: true, Borrows: true, Demand: Demand{Refusals: []Refusal{{of(storage, 1<<40), math.MaxInt32}, {of(storage, 7<<60), math.MaxInt32}}}}
		limits, short := Divide(Budget{Hard: of(storage, hard), Pooled: true, Members: []Member{greedy, greedy, greedy}})
		require.Equal(t, hard, value(limits[0], storage)+value(limits[1], storage)+value(limits[2], storage))
		require.Positive(t, value(short, storage))

		huge := Member{Used: corev1.ResourceList{storage: resource.MustParse("1e300")}}
		limits, _ = Divide(Budget{Hard: of(storage, hard), Members: []Member{huge, huge, {}}})
		require.Zero(t, value(limits[2], storage))
	}
}

var keys = []corev1.ResourceName{pods, gpu}

// history is a team whose limits are written one by one.
type history struct {
	Budget
	t      *testing.T
	seed   int
	random *rand.Rand
}

func anyHistory(t *testing.T, seed int) *history {
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	b := Budget{SetAside: of(pods, random.Int64N(3)), Pooled: seed%4 > 0, Members: make([]Member, 1+random.IntN(6))}
	for _, key := range keys {
		hard := value(b.SetAside, key) + random.Int64N(40)
		for i := range b.Members {
			m, reserved := &b.Members[i], random.Int64N(2)*random.Int64N(6)
			if m.Reserved, hard = quotamath.Add(m.Reserved, of(key, reserved)), hard+reserved; random.IntN(4) == 0 {
				m.Ceiling = quotamath.Add(m.Ceiling, of(key, reserved+random.Int64N(9)))
			}
		}
		b.Hard = quotamath.Add(b.Hard, of(key, hard))
	}
	first, _ := Divide(b)
	for i := range b.Members {
		b.Members[i].Limit = first[i]
	}
	return &history{b, t, seed, random}
}

func (h *history) check() {
	for _, key := range keys {
		sum := value(h.SetAside, key)
		for _, m := range h.Members {
			limit := value(m.Limit, key)
			_, capped := m.Ceiling[key]
			require.True(h.t, limit >= value(m.Reserved, key) && limit >= value(m.Used, key) && (!capped || limit <= value(m.Ceiling, key)), "seed %d: %+v", h.seed, h.Budget)
			sum += limit
		}
		require.LessOrEqual(h.t, sum, value(h.Hard, key), "seed %d: %+v", h.seed, h.Budget)
	}
}

// write goes in any order that lowers first, and stops after most.
func (h *history) write(most int) (writes int) {
	limits, _ := Divide(h.Budget)
	for _, lowering := range []bool{true, false} {
		for _, i := range h.random.Perm(len(limits)) {
			for _, key := range keys {
				m, next := &h.Members[i], value(limits[i], key)
				if now := value(m.Limit, key); next != now && next < now == lowering && writes < most {
					require.True(h.t, !h.Pooled || m.Lends || !lowering, "seed %d: a restless namespace has lent", h.seed)
					m.Limit[key], writes = limits[i][key], writes+1
					h.check()
				}
			}
		}
	}
	return writes
}

// work moves the use within the limits.
func (h *history) work() {
	for i := range h.Members {
		m, random := &h.Members[i], h.random
		if m.Lends, m.Borrows = random.IntN(4) > 0, random.IntN(4) > 0; random.IntN(2) == 0 {
			continue
		}
		m.Used = quotamath.Add(of(pods, random.Int64N(value(m.Limit, pods)+1)), of(gpu, random.Int64N(value(m.Limit, gpu)+1)))
		if m.Demand = (Demand{Base: m.Used}); random.IntN(2) == 0 {
			m.Refusals = []Refusal{{quotamath.Add(of(pods, 1), of(gpu, random.Int64N(4))), 1 + random.Int64N(20)}}
		}
	}
}

func TestEveryPrefixOfTheWritesKeepsTheSumTheReservesAndTheCeilings(t *testing.T) {
	moves := 0
	for seed := range 400 {
		h := anyHistory(t, seed)
		for range 12 {
			h.work()
			moves += h.write(h.random.IntN(6))
		}
		for i := range h.Members {
			h.Members[i].Lends, h.Members[i].Borrows = true, true
		}
		h.write(math.MaxInt)
		require.Zero(t, h.write(math.MaxInt), "seed %d does not come to rest: %+v", seed, h.Budget)
		if _, short := Divide(h.Budget); !h.Pooled || len(short) > 0 {
			continue
		}
		for _, m := range h.Members {
			for _, refusal := range m.Refusals {
				wanted := value(m.Used, gpu) + refusal.Count*value(refusal.Each, gpu)
				require.True(t, len(m.Ceiling) > 0 || value(m.Limit, gpu) >= wanted, "seed %d is not short, and lends too little: %+v", seed, h.Budget)
			}
		}
	}
	require.Greater(t, moves, 2000)
}
