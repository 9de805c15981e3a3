package resilience

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// The teams that crashes and faults strike have one budget, of a key that no edition has, and room for one request.
const (
	budgetKey   = "services"
	budget      = 12
	budgeted    = "budget: {services: 12}"
	selfService = "selfService: {maxNamespaces: 1, template: {resourceQuota: {services: 1}}}"
	requestName = "pr"
)

// ask makes the team's request, unless it is there.
func ask(x *fixture.Tenant) fixture.Request {
	x.T.Helper()
	request := x.Request(requestName).AsAdmin()
	fixture.Eventually(x.T, func(c *assert.CollectT) {
		// The quota is charged even for a creation that fails as a duplicate.
		_, err := request.Read()
		if apierrors.IsNotFound(err) {
			err = x.API.Create(x.T.Context(), request.Blank())
		}
		require.NoError(c, err)
	})
	return request
}

func keepData(x *fixture.Tenant, further []string) []func() {
	checks := []func(){x.KeepData()}
	for _, short := range further {
		checks = append(checks, x.Further(short).KeepData())
	}
	return checks
}

// ownDigest is a further namespace's entry for itself in its record of objects, which is a digest of its name.
var ownDigest = regexp.MustCompile(`[-\w]{8}::,|,[-\w]{8}::`)

// endState adds to a tenant's those of its further namespaces.
func endState(t require.TestingT, x *fixture.Tenant, further []string) map[string]string {
	state := x.EndState(t)
	for _, short := range further {
		for object, content := range x.Further(short).EndState(t) {
			if !strings.HasPrefix(object, x.Kind) {
				state[short+"/"+object] = ownDigest.ReplaceAllString(content, "")
			}
		}
	}
	return state
}

func endsLike(x *fixture.Tenant, further []string, want map[string]string, story string) {
	x.T.Helper()
	fixture.Eventually(x.T, func(c *assert.CollectT) { require.Equal(c, want, endState(c, x, further), "%s: %s", x.Name, story) })
}

// Home's quota admits twice as many requests as there are places.
const racers, places = 50, 25

// race is a team whose members all ask at once.
type race struct {
	*fixture.Tenant
	mostAtOnce func() int
}

func newRace(t *testing.T, e *fixture.Env) race {
	x := e.Tenant(t, fmt.Sprintf(`{%s, clusterRoles: [], selfService: {maxNamespaces: %d},
		resourceQuota: {pods: 1}, limitRange: {limits: [{type: Container, max: {cpu: 1}}]}}`, fixture.Developers, places))
	x.Developer().May("create " + v1alpha1.TenantNamespaceCRD)
	return race{x, x.WatchRequested()}
}

// run sends the requests with those numbers side by side.
func (r race) run(from, to int) {
	r.T.Helper()
	member, failures := r.Developer(), make([]error, to)
	var asking sync.WaitGroup
	for i := from; i < to; i++ {
		asking.Go(func() {
			// The quota's admission gives up when too many writes to its status collide.
			failures[i] = retry.OnError(patiently, apierrors.IsConflict, func() error {
				return member.Create(r.T.Context(), r.Child(fmt.Sprintf("TenantNamespace/pr-%02d", i)).Blank())
			})
		})
	}
	asking.Wait()
	require.NoError(r.T, errors.Join(failures...))
}

var patiently = wait.Backoff{Steps: 50, Duration: 20 * time.Millisecond, Jitter: 1}

// runThrough has the manager replaced while it makes the first requests' namespaces. Those that it had sent
// for arrive only afterwards. The other requests come meanwhile, and go first by their names.
func (r race) runThrough(others harness.Interceptor, replaceManager func()) {
	r.T.Helper()
	dying := newCrasher()
	var made, kept atomic.Int64
	var replaced atomic.Bool
	r.Env.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, request *http.Request, next http.Handler) {
		creates := asked.Verb == "create" && asked.Resource == "namespaces" && fixture.TenantOf(asked, request) == r.Name
		if !creates || replaced.Load() || made.Add(1) <= places/5 {
			others(asked, w, request, next)
			return
		}
		dying.keep(request, next)
		kept.Add(1)
		<-request.Context().Done()
	})
	r.run(places, racers)
	fixture.Eventually(r.T, func(c *assert.CollectT) { require.Positive(c, kept.Load()) })
	r.run(0, places)
	r.Env.Manager.Kill()
	replaced.Store(true)
	replaceManager()
	r.Env.Proxy.Intercept(others)
	r.awaitAnswers()
	dying.deliverLate()
}

func (r race) awaitAnswers() {
	r.T.Helper()
	fixture.Eventually(r.T, func(c *assert.CollectT) {
		var requests v1alpha1.TenantNamespaceList
		require.NoError(c, r.API.List(r.T.Context(), &requests, client.InNamespace(r.NS)))
		answers := map[string]int{}
		for _, request := range requests.Items {
			answers[meta.FindStatusCondition(request.Status.Conditions, v1alpha1.ConditionReady).Reason]++
		}
		require.Equal(c, map[string]int{v1alpha1.ReasonResourcesCreated: places, v1alpha1.ReasonLimitReached: racers - places}, answers)
	})
}

func (r race) keptTheLimit() {
	r.T.Helper()
	r.awaitAnswers()
	require.Equal(r.T, places, r.mostAtOnce())
}

func passOn(_ harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
	next.ServeHTTP(w, r)
}

// The chaos test has the same race across a change of leader.
func TestRacingRequestsAndPodsKeepATeamsLimitsWithNoManagerOrTwo(t *testing.T) {
	const podBudget = 14
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, fmt.Sprintf(`{%s, budget: {pods: %d}, namespaces: [{name: a}, {name: b, resourceQuota: {pods: 4}}],
		selfService: {maxNamespaces: 2, template: {resourceQuota: {pods: 2}}}}`, fixture.Developers, podBudget))
	all := []*fixture.Tenant{x, x.Further("a"), x.Further("b"), x.Ask("c", "").Ready().For, x.Ask("d", "").Ready().For}

	crashed := newRace(t, e)
	crashed.runThrough(passOn, func() {
		require.Equal(t, podBudget, racePods(t, all), "the pods that fit while no manager runs")
		e.RunManager(t)
	})
	crashed.keptTheLimit()

	// A leader that has lost its lease goes on until it notices.
	former, err := e.StartManager(t.Context(), e.Proxy)
	require.NoError(t, err)
	defer former.Kill()
	contested := newRace(t, e)
	contested.run(0, racers)
	contested.keptTheLimit()
	require.NotContains(t, former.Log(), "Observed a panic")
}

// racePods has a member create pods in all the namespaces, several at once in each, until the quotas refuse. It returns how many there are.
func racePods(t *testing.T, namespaces []*fixture.Tenant) (total int) {
	const racersInEach, tries = 6, 10
	member := namespaces[0].Developer()
	for _, in := range namespaces {
		member.In(in).May("create pods")
		in.Child("ServiceAccount/default").Appears()
	}
	var creating sync.WaitGroup
	for i := range racersInEach * len(namespaces) {
		pod := namespaces[i%len(namespaces)].Child("Pod").With("{metadata: {generateName: racer-}, spec: {containers: [{name: c, image: none}]}}")
		creating.Go(func() {
			var err error
			for try := 0; try < tries && (err == nil || apierrors.IsConflict(err)); try++ {
				err = member.Create(t.Context(), pod.DeepCopy())
			}
			assert.ErrorContains(t, err, "exceeded quota")
		})
	}
	creating.Wait()
	for _, in := range namespaces {
		var pods corev1.PodList
		require.NoError(t, in.API.List(t.Context(), &pods, client.InNamespace(in.NS)))
		total += len(pods.Items)
	}
	return total
}
