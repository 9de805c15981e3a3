package resilience

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// lifeEvent is something that happens to a tenant, and that a crash may interrupt.
type lifeEvent struct {
	name string
	// from is the spec that the tenant is ready with beforehand, if it exists.
	from      string
	begin     func(*fixture.Tenant)
	await     func(*fixture.Tenant)
	keepsData bool
	// further has the short names of a team's other namespaces, and prepare is what it does once it is ready.
	further []string
	prepare func(*fixture.Tenant)
}

// crashPoint is just before or after the nth success of one kind of write.
type crashPoint struct {
	write string
	nth   int
	after bool
}

// crasher brings many tenants each to a crash point of its own and holds them
// there, so that one kill of the manager is a different crash for each.
type crasher struct {
	mu        sync.Mutex
	succeeded map[string][]string
	points    map[string]crashPoint
	held      map[string]bool
	// late holds the requests that hung until the crash, as in a slow admission webhook.
	late []func()
}

func newCrasher() *crasher {
	return &crasher{succeeded: map[string][]string{}, points: map[string]crashPoint{}, held: map[string]bool{}}
}

func (c *crasher) intercept(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
	if !asked.IsWrite() {
		next.ServeHTTP(w, r)
		return
	}
	name := fixture.TenantOf(asked, r)
	write := strings.ReplaceAll(asked.Verb+" "+fixture.PathOf(asked, r), name, "NAME")
	if c.holds(name, write, false) {
		c.keep(r, next)
	} else {
		// A write can succeed though the manager has given it up, and is then not sent again.
		succeeded, deliver := fixture.Withheld(w, r.WithContext(context.WithoutCancel(r.Context())), next)
		if !succeeded || !c.holds(name, write, true) {
			deliver()
			return
		}
	}
	<-r.Context().Done()
}

func (c *crasher) keep(r *http.Request, next http.Handler) {
	body, _ := io.ReadAll(r.Body) // A body cut short is the API server's to refuse.
	late := r.Clone(context.WithoutCancel(r.Context()))
	late.Body = io.NopCloser(bytes.NewReader(body))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.late = append(c.late, func() { next.ServeHTTP(httptest.NewRecorder(), late) })
}

// deliverLate lets the dead manager's requests reach the API server after all, beside the new one's.
func (c *crasher) deliverLate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, deliver := range c.late {
		deliver()
	}
}

// holds is asked before each write, and after each that succeeded.
func (c *crasher) holds(name, write string, after bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.points[name] == (crashPoint{write, occurrences(c.succeeded[name], write) + 1, after}) {
		c.held[name] = true
	}
	if after {
		c.succeeded[name] = append(c.succeeded[name], write)
	}
	return c.held[name]
}

func occurrences(writes []string, write string) int {
	return len(slices.DeleteFunc(slices.Clone(writes), func(other string) bool { return other != write }))
}

// pointsOf lists the crash points in what was written for a tenant.
func (c *crasher) pointsOf(run *lifeRun) (points []crashPoint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	writes := c.succeeded[run.Name]
	for i, write := range writes {
		nth := occurrences(writes[:i+1], write)
		switch team := run.lifeEvent.further != nil; {
		// The directory has a queue of its own, whose few workers the held tenants take up.
		case strings.Contains(write, v1alpha1.DirectoryNamespace):
		// A team costs several tenants, and the points after its writes leave it in every state that those before would.
		case team && nth == 1, team && strings.HasPrefix(write, "create"):
			points = append(points, crashPoint{write, nth, true})
		case team:
		// How often a status or a child is rewritten depends on other controllers' timing.
		case nth == 1, !strings.HasPrefix(write, "update"), strings.HasSuffix(write, "NAME-namespace"):
			points = append(points, crashPoint{write, nth, false}, crashPoint{write, nth, true})
		}
	}
	return points
}

func (c *crasher) awaitAllHeld(t *testing.T) {
	fixture.Eventually(t, func(collect *assert.CollectT) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for name, point := range c.points {
			require.True(collect, c.held[name], "%s has not come to %+v, only through %q", name, point, c.succeeded[name])
		}
	})
}

// lifeRun is one tenant going through one event.
type lifeRun struct {
	*fixture.Tenant
	lifeEvent    lifeEvent
	point        crashPoint
	want         map[string]string
	dataSurvives []func()
}

// goThrough readies the tenants, then starts their events under the crasher's eye.
func goThrough(t *testing.T, e *fixture.Env, runs []*lifeRun, c *crasher) {
	e.Proxy.Intercept(nil)
	for _, run := range runs {
		if run.lifeEvent.from != "" {
			run.Apply("{" + run.lifeEvent.from + "}")
		}
	}
	for _, run := range runs {
		if run.lifeEvent.from != "" {
			run.Ready()
		}
		if run.lifeEvent.prepare != nil {
			run.lifeEvent.prepare(run.Tenant)
		}
		if run.lifeEvent.keepsData {
			run.dataSurvives = keepData(run.Tenant, run.lifeEvent.further)
		}
	}
	e.Idle(t, 0)
	e.Proxy.Intercept(c.intercept)
	for _, run := range runs {
		run.lifeEvent.begin(run.Tenant)
	}
}

// crashThroughout runs each event undisturbed, and then with a crash before and after each of its writes.
// An uninstall, if one is named, begins once the events have.
func crashThroughout(t *testing.T, e *fixture.Env, policy uninstall.Policy, events ...lifeEvent) {
	begin := func(runs []*lifeRun, c *crasher) {
		goThrough(t, e, runs, c)
		if policy != "" {
			require.NoError(t, uninstall.Begin(t.Context(), e.Client, tenancy.DefaultOperatorNamespace, policy))
		}
	}
	reinstall := func() {
		if policy != "" {
			e.MustKubectl(t, "delete", "--raw", "/apis/"+v1alpha1.GroupVersion.String()+"/userconfigs")
			e.Object(t, tenancy.DefaultOperatorNamespace, "ServiceAccount/"+tenancy.ManagerAccount).
				Patch(`metadata: {annotations: {` + v1alpha1.AnnotationUninstall + `: null}}`)
		}
	}

	var undisturbed, crashed []*lifeRun
	for _, event := range events {
		undisturbed = append(undisturbed, &lifeRun{Tenant: e.Pick(t), lifeEvent: event})
	}
	observer, c := newCrasher(), newCrasher()
	begin(undisturbed, observer)
	for _, run := range undisturbed {
		run.lifeEvent.await(run.Tenant)
		e.Idle(t, 1)
		points, want := observer.pointsOf(run), endState(t, run.Tenant, run.lifeEvent.further)
		require.NotEmpty(t, points)
		t.Logf("%s: %d crash points", run.lifeEvent.name, len(points))
		for _, point := range points {
			x := e.Pick(t)
			c.points[x.Name] = point
			crashed = append(crashed, &lifeRun{Tenant: x, lifeEvent: run.lifeEvent, point: point, want: want})
		}
	}
	reinstall()

	begin(crashed, c)
	c.awaitAllHeld(t)
	e.Manager.Kill()
	e.Proxy.Intercept(nil)
	e.RunManager(t, e.Flags...)
	c.deliverLate()
	for _, run := range crashed {
		run.lifeEvent.await(run.Tenant)
		endsLike(run.Tenant, run.lifeEvent.further, run.want, fmt.Sprintf("%s, with a crash at %+v", run.lifeEvent.name, run.point))
		for _, survives := range run.dataSurvives {
			survives()
		}
	}
	reinstall()
}

func TestACrashAtAnyWriteEndsLikeAnUndisturbedRun(t *testing.T) {
	// Each held tenant takes up a worker.
	e := fixture.Dedicated(t, harness.SealedSecretsCRDs).RunManager(t, "--max-concurrent-reconciles=300", "--owner-references")
	edition, guardrailsAlwaysStood := e.FullEditions(t), e.WatchGuardrails(t)
	spec, budgetsAlwaysHeld := edition(fixture.FirstEdition), e.WatchBudgets(t, budgetKey, budget)
	nothing, remove := func(*fixture.Tenant) {}, func(x *fixture.Tenant) { x.Delete() }
	ready, gone := func(x *fixture.Tenant) { x.Ready() }, func(x *fixture.Tenant) { x.Goes() }
	allGone := func(x *fixture.Tenant) { x.Goes(); x.Space().Goes() }
	released := func(x *fixture.Tenant) { x.Becomes(hasNoFinalizers) }
	temporary := strings.Replace(spec, "role: developer", `role: developer, expiresAt: "2999-01-01T00:00:00Z"`, 1)

	// With owner references, the work on what was left behind would race the new tenant's, and so add writes by chance.
	const plain = "ownerReferences: false, resourceQuota: {services: 3}, limitRange: {limits: [{type: Container, max: {cpu: 1}}]}"
	pruned := func(x *fixture.Tenant) { x.Child("Secret/used").Create("{}"); x.Delete(); x.Goes() }
	renamed := func(x *fixture.Tenant) *fixture.Tenant { return e.Named(t, x.Name+"-renamed") }
	rename := func(x *fixture.Tenant) {
		x.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + renamed(x).Name + "}}")
		renamed(x).Apply("{" + plain + ", namespace: {name: " + x.NS + "}}")
	}

	// An uninstall reaches every tenant, so these come first.
	crashThroughout(t, e, uninstall.Orphan, lifeEvent{name: "uninstall with orphan", from: spec, begin: nothing, await: released, keepsData: true})
	crashThroughout(t, e, uninstall.Clean, lifeEvent{name: "uninstall with clean", from: spec, begin: nothing, await: allGone})
	crashThroughout(t, e, "", append(teamEvents(),
		lifeEvent{name: "creation", begin: func(x *fixture.Tenant) { x.Apply("{" + spec + "}") }, await: ready},
		lifeEvent{name: "change", from: spec, begin: func(x *fixture.Tenant) { x.Edit(edition(fixture.FirstEdition + 1)) }, await: ready, keepsData: true},
		lifeEvent{name: "orphaning", from: temporary + ", deletionPolicy: Orphan", begin: remove, await: gone, keepsData: true},
		lifeEvent{name: "a prune", from: spec, begin: remove, await: gone, keepsData: true},
		lifeEvent{name: "a revert", from: plain, prepare: pruned, begin: func(x *fixture.Tenant) { x.Apply("{" + plain + "}") }, await: ready, keepsData: true},
		lifeEvent{name: "a rename", from: plain, prepare: pruned, begin: rename, await: func(x *fixture.Tenant) { renamed(x).Ready() }, keepsData: true},
		lifeEvent{name: "deletion", from: spec + ", deletionGracePeriod: 0s", begin: remove, await: allGone},
	)...)
	guardrailsAlwaysStood()
	budgetsAlwaysHeld()
}

// teamEvents are those of a team with a budget, which has no more objects than it must.
func teamEvents() []lifeEvent {
	const (
		alone    = budgeted + ", limitRange: {limits: [{type: Container, max: {cpu: 1}}]}"
		pair     = alone + ", namespaces: [{name: a, resourceQuota: {services: 8}}]"
		offering = pair + ", " + selfService
	)
	edit := func(fields string) func(*fixture.Tenant) { return func(x *fixture.Tenant) { x.Edit(fields) } }
	homeHas := func(share string) func(*fixture.Tenant) {
		return func(x *fixture.Tenant) {
			x.Child("ResourceQuota/zoperator").ComesToHave("status.hard."+budgetKey, share)
			x.Ready()
		}
	}
	asked := func(x *fixture.Tenant) { ask(x).Ready() }
	remove, gone := func(x *fixture.Tenant) { x.Delete() }, func(x *fixture.Tenant) { x.Goes() }
	entry, both := []string{"a"}, []string{"a", requestName}
	return []lifeEvent{
		{name: "an entry added", from: alone, further: entry, begin: edit(pair), await: homeHas("4")},
		{name: "a share moved", from: pair, further: entry, begin: edit("namespaces: [{name: a, resourceQuota: {services: 3}}]"), await: homeHas("9")},
		{
			name: "self-service switched on, with a request waiting", from: pair, further: both, prepare: func(x *fixture.Tenant) { ask(x) },
			begin: edit(selfService), await: func(x *fixture.Tenant) { asked(x); homeHas("3")(x) },
		},
		{name: "an entry dropped", from: pair, further: entry, begin: edit("namespaces: null"), await: homeHas("4"), keepsData: true},
		{
			name: "an entry dropped with Delete", from: alone + ", namespaces: [{name: a, deletionPolicy: Delete}]", further: entry,
			begin: edit("namespaces: null"), await: homeHas("12"),
		},
		{
			name: "a request deleted", from: alone + ", " + selfService, further: []string{requestName}, prepare: asked,
			begin: func(x *fixture.Tenant) { x.Request(requestName).AsAdmin().Delete() },
			await: func(x *fixture.Tenant) { x.Further(requestName).IsListed("").Space().Goes() },
		},
		{
			name: "a team's deletion with a grace period, but for an orphan", further: both, prepare: asked, begin: remove, await: gone, keepsData: true,
			from: alone + ", deletionGracePeriod: 1d, namespaces: [{name: a, deletionPolicy: Orphan}], " + selfService,
		},
		{
			name: "a team's prune while a preview is stuck", from: offering, further: entry, begin: remove, await: gone, keepsData: true,
			prepare: func(x *fixture.Tenant) { stickPreview(x).IsListed(v1alpha1.NamespaceTerminating) },
		},
		{name: "a team's deletion", from: offering, further: both, prepare: asked, begin: remove, await: gone},
	}
}

func hasNoFinalizers(c *assert.CollectT, found *unstructured.Unstructured) {
	require.Empty(c, found.GetFinalizers())
}
