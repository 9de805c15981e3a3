package resilience

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/tenancy"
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

func TestTenantsConvergeThroughAPIFaultsAndAFailover(t *testing.T) {
	const rounds, tenantsPerPolicy = 8, 4
	e := fixture.Dedicated(t, harness.SealedSecretsCRDs).RunManager(t, "--leader-elect", "--owner-references")
	edition, guardrailsAlwaysStood := e.FullEditions(t), e.WatchGuardrails(t)
	foreign, checks := bystanders(t, e)
	standby, err := e.StartManager(t.Context(), e.Proxy, e.Flags...)
	require.NoError(t, err)

	tenants, policyOf := []*fixture.Tenant{foreign}, map[*fixture.Tenant]fixture.Ending{foreign: fixture.Deleted}
	specAt := func(x *fixture.Tenant, round int) string {
		return edition(fixture.FirstEdition+round) + ", " + fixture.Policies[policyOf[x]]
	}
	for i := range tenantsPerPolicy * len(fixture.Policies) {
		x := e.Pick(t)
		tenants, policyOf[x] = append(tenants, x), fixture.Ending(i%len(fixture.Policies))
		moveTo(x, specAt(x, 0))
	}
	for _, x := range tenants[1:] {
		if x.Ready(); policyOf[x] != fixture.Deleted {
			checks = append(checks, x.KeepData())
		}
	}

	t.Log("-chaos-seed", *chaosSeed)
	edits := rand.New(rand.NewPCG(*chaosSeed, 0))
	faults := &saboteur{random: rand.New(rand.NewPCG(*chaosSeed, 1)), dealt: map[apiFault]int{}}
	faults.newRound()
	e.Proxy.Intercept(faults.intercept)
	for round := 1; round < rounds; round++ {
		faults.newRound()
		for i, x := range tenants {
			moveTo(x, specAt(x, round))
			// Every tenant is deleted in a round of its own, and in others by chance.
			if edits.IntN(8) == 0 || round == 1+i%(rounds-1) {
				require.NoError(t, client.IgnoreNotFound(e.Client.Delete(t.Context(), x.Blank())))
			}
		}
		if round == rounds/2 {
			failOver(t, e, standby)
		}
		e.Idle(t, 1)
	}
	faults.newRound()
	for _, x := range tenants {
		fixture.Eventually(t, func(c *assert.CollectT) {
			found, err := x.Read()
			require.NoError(c, client.IgnoreNotFound(err))
			require.Nil(c, found.GetDeletionTimestamp(), "%s is still being deleted", x.Name)
		})
		moveTo(x, specAt(x, rounds))
	}
	foreign.Fails(v1alpha1.ReasonNamespaceConflict)
	for _, x := range tenants[1:] {
		x.Ready()
	}

	e.Proxy.Intercept(nil)
	undisturbed := map[fixture.Ending]map[string]string{}
	for policy, line := range fixture.Policies {
		undisturbed[policy] = e.Tenant(t, "{"+edition(fixture.FirstEdition+rounds)+", "+line+"}").EndState(t)
	}
	for _, x := range tenants[1:] {
		x.EndsLike(undisturbed[policyOf[x]], fixture.Policies[policyOf[x]])
	}
	for _, check := range append(checks, guardrailsAlwaysStood) {
		check()
	}
	faults.mu.Lock()
	defer faults.mu.Unlock()
	t.Log("faults dealt to writes:", faults.dealt)
	require.Len(t, faults.dealt, len(apiFaults), "every kind of fault has met a write")
}
