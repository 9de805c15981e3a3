package diff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// history is a team's life, with what the promises need to know of its past.
type history struct {
	team
	t     *testing.T
	story string
	// lastSaid has, by namespace, what the latest entry for it said.
	lastSaid map[string]v1alpha1.DeletionPolicy
	seen     map[string]int
	// allowedBefore and rightsBefore are as they were before the write that is being judged.
	allowedBefore int64
	rightsBefore  map[string]rights
}

func (h *history) edit() {
	if h.config.Generation == 0 || h.random.IntN(3) > 0 {
		h.config.Spec = anyTeamSpec(h.random)
		h.config.Generation++
	}
	for i, entry := range h.config.Spec.Namespaces {
		h.lastSaid[h.config.NamespaceOf(&h.config.Spec.Namespaces[i])] = entry.DeletionPolicy
	}
	var asked []string
	for _, name := range requestNames {
		switch _, exists := h.requests[name]; {
		case h.random.IntN(3) > 0:
		case exists:
			delete(h.requests, name)
		default:
			h.requests[name] = resolve.Request{Name: name, UID: h.newUID(), Generation: 1, Created: now}
		}
		if h.requests[name].Name != "" {
			asked = append(asked, name)
		}
	}
	text, _ := yaml.Marshal(h.config.Spec)
	h.story += fmt.Sprintf("--- with the requests %v\n%s", asked, text)
}

func (h *history) checkedPass(fails func(diff.Request) bool) (writes int) {
	h.allowedBefore, h.rightsBefore = h.allowed(), map[string]rights{}
	for name, objects := range h.namespaces {
		h.rightsBefore[name] = objects.rights()
	}
	h.pass(fails, func(namespace string, request diff.Request) {
		writes++
		h.checkWrite(namespace, request)
	})
	return writes
}

func (h *history) checkWrite(namespace string, request diff.Request) {
	t, spec, what := h.t, &h.config.Spec, fmt.Sprintf("%s %s in %s; %s", request.Verb, request.Ref, namespace, h.story)
	record := tenancy.Read(h.namespaces[namespace].namespace())
	switch {
	case request.Kind == object.ResourceQuota:
		if budget := resource.MustParse(string(spec.Budget["pods"])); h.allowed() > h.allowedBefore {
			h.seen["a quota grew"]++
			require.LessOrEqual(t, h.allowed(), budget.Value(), what)
		}
		h.allowedBefore = h.allowed()
	case request.Kind.WriteGroup == object.Access:
		present := h.namespaces[namespace].rights()
		if quota := h.quota(namespace); !present.within(h.rightsBefore[namespace]) {
			h.seen["access was granted"]++
			require.True(t, quota != nil && equality.Semantic.DeepEqual(quota.Spec.Hard, quota.Status.Hard), "the quota is not counted: %s", what)
		}
		h.rightsBefore[namespace] = present
	case request.Kind == object.Namespace && request.Verb == "create" && record.Request != nil:
		h.seen["a request was served"]++
		require.LessOrEqual(t, h.requested(), int(spec.SelfService.MaxNamespaces), what)
	case request.Kind == object.Namespace && request.Verb == "delete":
		require.NotContains(t, h.config.DeclaredNamespaces(), namespace, what)
		require.False(t, spec.DeletionGracePeriod == "" || record.Scheduled(), "no time has passed: %s", what)
		if record.Request != nil {
			h.seen["a request was withdrawn"]++
			require.NotEqual(t, record.Request.Request, h.requests[record.Entry.Name].UID, what)
		} else {
			h.seen["a dropped namespace was deleted"]++
			require.Equal(t, v1alpha1.DeletionPolicyDelete, h.lastSaid[namespace], what)
		}
	}
}

// settle lets everything succeed until nothing changes any more.
func (h *history) settle() {
	for range 12 {
		before := h.config.Status
		if writes := h.checkedPass(never); !h.kubernetes(func() bool { return true }) && writes == 0 && equality.Semantic.DeepEqual(before, h.config.Status) {
			return
		}
	}
	require.Fail(h.t, "it never comes to rest", h.story)
}

func (h *history) checkRest() {
	// A namespace that agrees with its part comes to the same objects alone as with its whole tenant.
	for _, ns := range new(resolve.Config(h.input())).Namespaces() {
		in := h.input()
		in.Team.Confirmed, in.Team.Requests = false, nil
		alone, agrees := resolve.Within(in, ns.Name, ns.Part())
		require.True(h.t, agrees || !ns.Mode.WritesAll() || ns.DeletionHeld != "" || len(ns.Share.Uncapped) > 0, "%s needs its tenant at rest; %s", ns.Name, h.story)
		if agrees {
			alone = alone.InFull(in)
			require.Equal(h.t, render.Namespace(*ns, render.Sources{}), render.Namespace(alone, render.Sources{}), h.story)
			require.Equal(h.t, ns.Record, alone.Record, h.story)
			// The tenant's pass may be giving the room of a lost quota to another just now.
			delete(in.Team.Quotas, ns.Name)
			_, agrees = resolve.Within(in, ns.Name, ns.Part())
			require.False(h.t, agrees, "%s would make its quota alone; %s", ns.Name, h.story)
		}
	}
	t, ready := h.t, meta.FindStatusCondition(h.config.Status.Conditions, v1alpha1.ConditionReady)
	h.seen[ready.Reason]++
	require.Contains(t, []string{v1alpha1.ReasonResourcesCreated, v1alpha1.ReasonBudgetExceeded, v1alpha1.ReasonNamespaceConflict}, ready.Reason, "%s; %s", ready.Message, h.story)
	if budget := resource.MustParse(string(h.config.Spec.Budget["pods"])); ready.Reason == v1alpha1.ReasonResourcesCreated {
		require.LessOrEqual(t, h.allowed(), budget.Value(), h.story)
	}
	for name, objects := range h.namespaces {
		if !slices.Contains(h.config.DeclaredNamespaces(), name) && tenancy.Read(objects.namespace()).Request == nil {
			require.True(t, objects.rights().within(rights{}), "the dropped %s gives access; %s", name, h.story)
		}
	}
}

// Admins edit and members ask while writes fail, passes end at any write, and Kubernetes lags.
func TestNoHistoryOfATeamPassesItsLimitsOrLosesANamespace(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	for seed := range 150 {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		h := history{t: t, story: fmt.Sprintln("seed", seed), lastSaid: map[string]v1alpha1.DeletionPolicy{}, seen: seen, team: team{
			random: random, config: anyConfig(random), namespaces: map[string]cluster{}, requests: map[string]resolve.Request{},
		}}
		for range 5 {
			h.edit()
			for range random.IntN(5) {
				left := random.IntN(30)
				crashes := func(diff.Request) bool { left--; return left < 0 }
				h.checkedPass(oneOf(random, never, crashes, func(diff.Request) bool { return random.IntN(4) == 0 }))
				h.kubernetes(func() bool { return random.IntN(3) > 0 })
			}
			if random.IntN(3) == 0 {
				h.settle()
				h.checkRest()
			}
		}
		seen["a namespace had a pass of its own"] += h.alone
	}
	require.Len(t, seen, 9)
	for what, count := range seen {
		require.Greater(t, count, 3, "too seldom to show anything: %s", what)
	}
}
