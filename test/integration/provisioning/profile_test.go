package provisioning

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestATenantWinsOverItsProfileAndListsAddUp(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, `resourceQuota: {pods: 5, secrets: 5}, limitRange: {limits: [{type: Container, max: {memory: 1Gi}}]},
		networkPolicy: [{allowTrafficFrom: {namespaces: [{team: monitoring}]}}],
		members: [{kind: Group, name: sre, role: admin}, {kind: User, name: auditor, role: admin}],
		namespace: {labels: {tier: shared, zone: a}, podSecurity: restricted}`)
	x := e.Tenant(t, "profile: "+profile.Name+`
		resourceQuota: {pods: 9}
		limitRange: {limits: [{type: Container, max: {cpu: 1}}]}
		networkPolicy: [{allowTrafficFrom: {namespaces: [{team: web}]}}]
		members: [{kind: User, name: auditor, role: viewer}]
		namespace: {labels: {tier: own}}`)

	require.Equal(t, "map[pods:9 secrets:5]", fixture.Field(x.Child("ResourceQuota/zoperator").Get(), "spec.hard"))
	require.NotContains(t, fixture.Field(x.Child("LimitRange/zoperator").Get(), "spec.limits"), "memory")
	require.Regexp(t, "team:monitoring.*team:web", fixture.Field(x.Child("NetworkPolicy/zoperator").Get(), "spec.ingress"))
	require.Subset(t, x.Space().Get().GetLabels(), map[string]string{"tier": "own", "zone": "a", "pod-security.kubernetes.io/enforce": "restricted"})
	x.As("someone", "sre").May("get secrets")
	x.As("auditor").May("list pods").MayNot("get secrets")

	x.Edit("profile: null").Ready().As("someone", "sre").MayNot("list pods")
	require.NotContains(t, x.Space().Get().GetLabels(), "zone")
}

func TestAProfileEditReachesItsTenantsAndNoOthers(t *testing.T) {
	const bystanders = 20
	e := fixture.Exclusive(t).RunManager(t)
	edited, other := e.Profile(t, "resourceQuota: {pods: 5}"), e.Profile(t, "resourceQuota: {pods: 5}")
	var tenants []*fixture.Tenant
	for _, profile := range append(slices.Repeat([]fixture.Object{other}, bystanders), edited, edited) {
		tenants = append(tenants, e.Pick(t).Apply("profile: "+profile.Name))
	}
	for _, x := range tenants {
		x.Ready().Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
	}
	e.Idle(t, len(tenants))
	before := e.Passes(t)

	edited.Patch("spec: {resourceQuota: {pods: 6}}")
	for _, x := range tenants[bystanders:] {
		x.Child("ResourceQuota/zoperator").ComesToHave("status.hard.pods", "6")
	}
	e.Idle(t, before+2)
	require.Less(t, e.Passes(t)-before, bystanders, "the other profile's tenants were queued")
}

func TestAMistypedProfileLoosensNothingAndPrunesNothing(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.ConfigOnly)
	moved := "resourceQuota: {pods: 5}, networkPolicy: [{allowTrafficTo: {cidrs: [192.0.2.0/24]}}], namespace: {podSecurity: restricted}, " + addon.At("v1", "")
	profile := e.Profile(t, moved)
	x := e.Tenant(t, "{"+moved+", members: [{kind: User, name: leaver, role: admin}, {kind: User, name: demoted, role: admin}]}")
	x.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
	var checks []func()
	for _, kept := range []fixture.Object{x.Child("ResourceQuota/zoperator"), x.Child("NetworkPolicy/zoperator"), x.OnlyConfigMap()} {
		checks = append(checks, fixture.Untouched(kept))
	}

	x.Edit(`profile: standrad, resourceQuota: null, networkPolicy: null, namespace: null, addons: null, limitRange: {limits: [{type: Container, max: {cpu: 1}}]},
		members: [{kind: User, name: joiner, role: viewer}, {kind: User, name: demoted, role: tester}]`)
	x.Fails(v1alpha1.ReasonProfileUnavailable, "TenantProfile/standrad", "no access is granted").StaysQuiet()
	require.Equal(t, "restricted", x.Space().Get().GetLabels()["pod-security.kubernetes.io/enforce"])
	x.Child("LimitRange/zoperator").Get()
	x.As("leaver").MayNot("list pods")
	x.As("demoted").MayNot("get secrets").May("create pods")
	x.As("joiner").MayNot("list pods")

	x.Edit("profile: " + profile.Name).Ready().As("joiner").May("list pods")
	for _, stillUntouched := range checks {
		stillUntouched()
	}
}

func TestAnUnavailableProfileKeepsItsGuardrailsWhileRevocationsAct(t *testing.T) {
	e := fixture.Shared(t)
	var crowd []string
	for i := range 32 {
		crowd = append(crowd, fmt.Sprintf(`{allowTrafficFrom: {pods: [%s]}}`, strings.Repeat(fmt.Sprintf("{%s.io/k%d: v}, ", strings.Repeat("a", 250), i), 16)))
	}
	for how, spoil := range map[string]func(fixture.Object){
		"does not exist": func(profile fixture.Object) { profile.Delete() },
		"is larger than": func(profile fixture.Object) {
			profile.Patch("spec: {members: [{kind: User, name: sre, role: admin}], networkPolicy: [" + strings.Join(crowd, ",") + "]}")
		},
	} {
		t.Run(how, func(t *testing.T) {
			addon := e.Addon(t, fixture.ConfigOnly)
			spec := "resourceQuota: {pods: 5}, namespace: {labels: {zone: a}}, addons: [{name: " + addon.Name + ", version: v1}], "
			profile := e.Profile(t, spec+"members: [{kind: User, name: sre, role: admin}, {kind: User, name: oncall, role: admin}]")
			x := e.Tenant(t, "profile: "+profile.Name+"\nmembers: [{kind: User, name: leaver, role: admin}]")
			x.As("oncall").May("get secrets")
			addonUntouched := fixture.Untouched(x.OnlyConfigMap())

			spoil(profile)
			x.Fails(v1alpha1.ReasonProfileUnavailable, "TenantProfile/"+profile.Name, how)
			x.Edit("members: null").As("leaver").MayNot("list pods")
			x.As("oncall").MayNot("get secrets")
			x.As("sre").Answers(how == "is larger than", []string{"get secrets"})
			quota := x.Child("ResourceQuota/zoperator")
			fixture.ComesBack(quota, func() { quota.Delete() })
			require.Equal(t, "a", x.Space().Get().GetLabels()["zone"])
			addonUntouched()
		})
	}
}

func TestNoAccessIsGrantedUntilTheProfileExists(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.NewShared(t, "TenantProfile")
	x := e.Pick(t).Apply("profile: " + profile.Name).Fails(v1alpha1.ReasonProfileUnavailable)
	x.Child("RoleBinding/zoperator-viewer").IsAbsent()
	profile.Create("spec: {resourceQuota: {pods: 5}}")
	x.Ready().User().May("list pods")
}

func TestAProfileThatTheCacheLacksOrHasStaleDoesNoHarm(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	stale := e.Profile(t, "members: [{kind: User, name: leaver, role: admin}]")
	first := e.Tenant(t, "profile: "+stale.Name)
	first.Revisit()
	e.FreezeCache("tenantprofiles")

	second := e.Tenant(t, "profile: "+e.Profile(t, "resourceQuota: {pods: 5}").Name)
	second.Child("ResourceQuota/zoperator").Get()

	stale.Patch("spec: {members: null}")
	first.Child("RoleBinding/zoperator-admin").Delete()
	first.Revisit().Ready().Child("RoleBinding/zoperator-admin").IsAbsent()
}

func TestNewTenantsShareAListOfProfilesButNoneGoesByOneFromBeforeItsCreation(t *testing.T) {
	e := fixture.Exclusive(t)
	profile := e.Profile(t, "members: [{kind: User, name: leaver, role: admin}]")
	var crowd []*fixture.Tenant
	for range 8 {
		crowd = append(crowd, e.Pick(t).Apply("profile: "+profile.Name))
	}
	e.RunManager(t, "--max-concurrent-reconciles=1")
	for _, x := range crowd {
		x.Ready()
	}
	lists := e.Proxy.Requests(func(r harness.Request) bool { return r.Resource == "tenantprofiles" && r.Verb == "list" })
	require.Less(t, len(lists), len(crowd))

	e.FreezeCache("tenantprofiles")
	bindings := e.WatchHistory(t, e.Object(t, "", "RoleBinding/"))
	// This tenant leaves a fresh list behind, which agrees with the frozen cache.
	e.Tenant(t, "")
	profile.Patch("spec: {members: [{kind: User, name: joiner, role: admin}]}")
	late := e.Tenant(t, "profile: "+profile.Name)
	moments := bindings.Until(func(m fixture.Moment) bool { return m.GetNamespace() == late.NS && m.GetName() == "zoperator-admin" })
	for _, moment := range moments {
		if moment.GetNamespace() == late.NS {
			require.NotContains(t, fixture.Field(moment.Unstructured, "subjects"), "leaver")
		}
	}
	late.As("joiner").May("get secrets")
}

func TestANewTenantAsksForItsProfileAgainBeforeAGrantOnceItsListIsASecondOld(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t, "--max-concurrent-reconciles=1")
	profile := e.Profile(t, "resourceQuota: {pods: 5}, members: [{kind: User, name: leaver, role: admin}]")
	e.Tenant(t, "profile: "+profile.Name).Revisit()
	first, second := e.Pick(t), e.Pick(t)
	bindings := e.WatchHistory(t, second.Child("RoleBinding"))
	queued, removed := make(chan struct{}), make(chan struct{})
	var listed atomic.Pointer[time.Time]
	await := func(r *http.Request, signal <-chan struct{}) {
		select {
		case <-signal:
		case <-r.Context().Done():
		}
	}
	// The first tenant's list is half a second old when the second's pass begins, and over a second at its grant.
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case asked.Resource == "tenantprofiles" && (asked.Verb == "watch" || r.URL.Query().Has("resourceVersion")):
			harness.Refuse(w, http.StatusInternalServerError, metav1.StatusReasonInternalError)
			return
		case asked.Resource == "tenantprofiles":
			listed.Store(new(time.Now()))
		case asked.Name == first.Name && asked.Verb == "patch":
			await(r, queued)
		case asked.Name == first.Name && asked.Subresource == "status":
			time.Sleep(time.Until(listed.Load().Add(time.Second / 2)))
		case asked.Namespace == second.NS && asked.Resource == "resourcequotas" && asked.IsWrite():
			await(r, removed)
			time.Sleep(time.Until(listed.Load().Add(time.Second)))
		}
		next.ServeHTTP(w, r)
	})
	e.Proxy.CutWatches()
	sent := func(matches func(harness.Request) bool) {
		fixture.Eventually(t, func(c *assert.CollectT) { require.NotEmpty(c, e.Proxy.Requests(matches)) })
	}
	first.Apply("")
	sent(func(r harness.Request) bool { return r.Name == first.Name && r.Verb == "patch" })
	second.Apply("profile: " + profile.Name)
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.Zero(c, e.Metric(c, `zoperator_userconfig_state{name="`+second.Name+`",state="Active"}`), "the manager's cache has it")
	})
	close(queued)
	sent(func(r harness.Request) bool {
		return r.Namespace == second.NS && r.Resource == "resourcequotas" && r.IsWrite()
	})
	profile.Patch("spec: {members: [{kind: User, name: joiner, role: admin}]}")
	close(removed)

	for _, moment := range bindings.Until(func(m fixture.Moment) bool { return m.GetNamespace() == second.NS && m.GetName() == "zoperator-admin" }) {
		if moment.GetNamespace() == second.NS {
			require.NotContains(t, fixture.Field(moment.Unstructured, "subjects"), "leaver")
		}
	}
}
