package resilience

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

var chaosSeed = flag.Uint64("chaos-seed", 1, "Decides the faults and the edits of the chaos test.")

const hangTime = 1500 * time.Millisecond

type apiFault struct {
	code   int32
	reason metav1.StatusReason
	// applied says that the API server carries the request out all the same.
	applied bool
	// hangs says that the request is only held up, for longer than the manager trusts its inputs or waits with a worker.
	hangs bool
}

var apiFaults = []apiFault{
	{code: http.StatusTooManyRequests, reason: metav1.StatusReasonTooManyRequests},
	{code: http.StatusInternalServerError, reason: metav1.StatusReasonInternalError},
	{code: http.StatusGatewayTimeout, reason: metav1.StatusReasonTimeout},
	{code: http.StatusGatewayTimeout, reason: metav1.StatusReasonTimeout, applied: true},
	{hangs: true},
	{applied: true}, // The connection breaks in place of the reply.
	{code: http.StatusConflict, reason: metav1.StatusReasonConflict},
}

// saboteur fails requests at random. Each tenant gets only a few faults in a
// round, or the test would be spent waiting for the manager's longest back-off.
type saboteur struct {
	mu       sync.Mutex
	random   *rand.Rand
	suffered map[string]int
	dealt    map[apiFault]int
}

func (s *saboteur) newRound() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suffered = map[string]int{}
}

func (s *saboteur) pick(name string, write bool) (fault apiFault, strikes bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault, odds := apiFaults[s.random.IntN(len(apiFaults))], 4
	if !write {
		odds = 16
	}
	if s.suffered[name] == 3 || s.random.IntN(odds) > 0 || !write && fault.code == http.StatusConflict {
		return fault, false
	}
	s.suffered[name]++
	if write {
		s.dealt[fault]++
	}
	return fault, true
}

func (s *saboteur) intercept(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
	// A leader that cannot renew its lease exits, and here nothing would start it again.
	if asked.IsWrite() || asked.Verb == "get" && asked.Resource != "leases" {
		if fault, strikes := s.pick(fixture.TenantOf(asked, r), asked.IsWrite()); strikes && fault.hangs {
			time.Sleep(hangTime)
		} else if strikes {
			if fault.applied {
				fixture.Withheld(w, r, next)
			}
			if fault.code == 0 {
				panic(http.ErrAbortHandler)
			}
			harness.Refuse(w, fault.code, fault.reason)
			return
		}
	}
	next.ServeHTTP(w, r)
}

// failOver crashes the leader, and cuts its lease short to spare the wait.
func failOver(t *testing.T, e *fixture.Env, standby *harness.Manager) {
	e.Manager.Kill()
	require.NotContains(t, e.Manager.Log(), "Observed a panic")
	e.Manager = standby
	e.MustKubectl(t, "patch", "-n", tenancy.DefaultOperatorNamespace, "lease", "zoperator.myoperator.01cloud.io", "-p", `{"spec":{"leaseDurationSeconds":1}}`)
	fixture.Reports(t, standby, regexp.QuoteMeta(fixture.LeadingSeries), fixture.LeadingSeries+" 1")
}

// moveTo edits the tenant, or applies it anew if it is gone. One that is still being deleted is left to that.
func moveTo(x *fixture.Tenant, spec string) {
	x.T.Helper()
	switch found, err := x.Read(); {
	case apierrors.IsNotFound(err):
		x.Apply("{" + spec + "}")
	case err != nil || found.GetDeletionTimestamp() == nil:
		x.Edit(spec)
	}
}

// bystanders returns a check that an orphaned and a foreign namespace, and all in them, were never written.
func bystanders(t *testing.T, e *fixture.Env) (foreign *fixture.Tenant, stillUntouched []func()) {
	orphan := e.Tenant(t, "{"+fixture.Edition(fixture.FirstEdition)+", deletionPolicy: Orphan}")
	orphan.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
	listed := orphan.Status().Resources
	orphan.Delete()
	orphan.Goes()
	for _, resource := range listed {
		stillUntouched = append(stillUntouched, fixture.Untouched(orphan.Child(resource.Kind+"/"+resource.Name)))
	}
	foreign = e.Pick(t)
	return foreign, append(stillUntouched, fixture.Untouched(foreign.Space().Create("{}")), fixture.Untouched(foreign.Child("Role/zoperator-permissions").Create("{}")))
}

// player is one of the tenants that the faults strike.
type player struct {
	*fixture.Tenant
	role
}

type role struct {
	policy fixture.Ending
	team   bool
}

func (r role) further() []string {
	if r.team {
		return []string{"a", "b", requestName}
	}
	return nil
}

// specAt has a team move a share in each round, and drop an entry in every other.
func (r role) specAt(edition func(int) string, round int) string {
	spec := edition(fixture.FirstEdition+round) + ", " + fixture.Policies[r.policy]
	if !r.team {
		return spec
	}
	entries := []string{"{name: a, resourceQuota: {services: 3}}, {name: b}", "{name: a, resourceQuota: {services: 6}}"}[round%2]
	// An orphan that its tenant's next UserConfig does not declare is no longer under the budget.
	if (r.policy == fixture.Orphaned || r.policy == fixture.Retained) && round%2 == 1 {
		entries += ", {name: b, resourceQuota: {services: 2}}"
	}
	return fmt.Sprintf("%s, %s, %s, namespaces: [%s]", spec, budgeted, selfService, entries)
}

// play makes the round's edits. A team's request is refused while there is no home for it.
func (p player) play(edition func(int) string, round int, dice *rand.Rand) {
	moveTo(p.Tenant, p.specAt(edition, round))
	if request := p.Request(requestName).Blank(); p.team && dice.IntN(4) == 0 {
		require.NoError(p.T, client.IgnoreNotFound(p.API.Delete(p.T.Context(), request)))
	} else if p.team {
		err := p.API.Create(p.T.Context(), request)
		require.True(p.T, err == nil || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err), err)
	}
}

// delete names the version, or the API server might overlook a finalizer that the manager adds at that moment.
func (p player) delete() {
	require.NoError(p.T, retry.RetryOnConflict(patiently, func() error {
		found, err := p.Read()
		if err == nil {
			err = p.API.Delete(p.T.Context(), found, client.Preconditions{ResourceVersion: new(found.GetResourceVersion())})
		}
		return client.IgnoreNotFound(err)
	}))
}

func (p player) settle() player {
	if p.Ready(); p.team {
		ask(p.Tenant).Ready()
	}
	return p
}

func TestTenantsConvergeThroughAPIFaultsAndAFailover(t *testing.T) {
	const rounds, tenantsPerPolicy = 8, 4
	e := fixture.Dedicated(t, harness.SealedSecretsCRDs).RunManager(t, "--leader-elect", "--owner-references")
	edition, guardrailsAlwaysStood, budgetsAlwaysHeld := e.FullEditions(t), e.WatchGuardrails(t), e.WatchBudgets(t, budgetKey, budget)
	foreign, checks := bystanders(t, e)
	standby, err := e.StartManager(t.Context(), e.Proxy, e.Flags...)
	require.NoError(t, err)

	tenants := []player{{Tenant: foreign}}
	for i := range tenantsPerPolicy * len(fixture.Policies) {
		p := player{e.Pick(t), role{fixture.Ending(i % len(fixture.Policies)), i/len(fixture.Policies)%2 == 0}}
		tenants = append(tenants, p)
		moveTo(p.Tenant, p.specAt(edition, 0))
	}
	for _, p := range tenants[1:] {
		if p.settle(); p.policy != fixture.Deleted {
			// A requested namespace goes with its request.
			checks = append(checks, keepData(p.Tenant, slices.DeleteFunc(p.further(), func(short string) bool { return short == requestName }))...)
		}
	}
	racing := newRace(t, e)

	t.Log("-chaos-seed", *chaosSeed)
	edits := rand.New(rand.NewPCG(*chaosSeed, 0))
	faults := &saboteur{random: rand.New(rand.NewPCG(*chaosSeed, 1)), dealt: map[apiFault]int{}}
	faults.newRound()
	e.Proxy.Intercept(faults.intercept)
	for round := 1; round < rounds; round++ {
		faults.newRound()
		for i, p := range tenants {
			p.play(edition, round, edits)
			// Every tenant is deleted in a round of its own, and in others by chance.
			if edits.IntN(8) == 0 || round == 1+i%(rounds-1) {
				p.delete()
			}
		}
		if round == rounds/2 {
			racing.runThrough(faults.intercept, func() { failOver(t, e, standby) })
		}
		e.Idle(t, 1)
	}
	faults.newRound()
	for _, p := range tenants {
		fixture.Eventually(t, func(c *assert.CollectT) {
			found, err := p.Read()
			require.NoError(c, client.IgnoreNotFound(err))
			require.Nil(c, found.GetDeletionTimestamp(), "%s is still being deleted", p.Name)
		})
		moveTo(p.Tenant, p.specAt(edition, rounds))
	}
	foreign.Fails(v1alpha1.ReasonNamespaceConflict)
	for _, p := range tenants[1:] {
		// An unused namespace goes at once, while its request waits in home.
		if p.settle(); p.policy == fixture.InGracePeriod && slices.Contains(p.further(), requestName) {
			p.Further(requestName).Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationRecreated + ": null}}")
		}
	}

	e.Proxy.Intercept(nil)
	undisturbed := map[role]map[string]string{}
	for _, p := range tenants[1:] {
		if undisturbed[p.role] == nil {
			calm := player{e.Tenant(t, "{"+p.specAt(edition, rounds)+"}"), p.role}.settle()
			undisturbed[p.role] = endState(t, calm.Tenant, p.further())
		}
		endsLike(p.Tenant, p.further(), undisturbed[p.role], fixture.Policies[p.policy])
	}
	for _, check := range append(checks, guardrailsAlwaysStood, budgetsAlwaysHeld, racing.keptTheLimit) {
		check()
	}
	faults.mu.Lock()
	defer faults.mu.Unlock()
	t.Log("faults dealt to writes:", faults.dealt)
	require.Len(t, faults.dealt, len(apiFaults), "every kind of fault has met a write")
}
