package provisioning

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
	var many []string
	for i := range 32 {
		many = append(many, fmt.Sprintf(`{allowTrafficFrom: {pods: [%s]}}`, strings.Repeat(fmt.Sprintf("{%s.io/k%d: v}, ", strings.Repeat("a", 250), i), 16)))
	}
	for how, spoil := range map[string]func(fixture.Object){
		"does not exist": func(profile fixture.Object) { profile.Delete() },
		"is larger than": func(profile fixture.Object) {
			profile.Patch("spec: {members: [{kind: User, name: sre, role: admin}], networkPolicy: [" + strings.Join(many, ",") + "]}")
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

func TestANewTenantGoesByNoProfileFromBeforeItsCreation(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	profile := e.Profile(t, "members: [{kind: User, name: leaver, role: admin}]")
	e.Tenant(t, "profile: "+profile.Name).Revisit()
	e.FreezeCache("tenantprofiles")
	bindings := e.WatchHistory(t, e.Object(t, "", "RoleBinding/"))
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
	e := fixture.Exclusive(t).RunManager(t)
	profile := e.Profile(t, "resourceQuota: {pods: 5}, members: [{kind: User, name: leaver, role: admin}]")
	e.Tenant(t, "profile: "+profile.Name).Revisit()
	x := e.Pick(t)
	bindings := e.WatchHistory(t, x.Child("RoleBinding"))
	writesQuota := func(r harness.Request) bool {
		return r.Namespace == x.NS && r.Resource == "resourcequotas" && r.IsWrite()
	}
	removed := make(chan struct{})
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case asked.Resource == "tenantprofiles" && (asked.Verb == "watch" || r.URL.Query().Has("resourceVersion")):
			harness.Refuse(w, http.StatusInternalServerError, metav1.StatusReasonInternalError)
			return
		case writesQuota(asked):
			// The list came before this write, which the grant waits for.
			time.Sleep(time.Second)
			select {
			case <-removed:
			case <-r.Context().Done():
			}
		}
		next.ServeHTTP(w, r)
	})
	e.Proxy.CutWatches()
	x.Apply("profile: " + profile.Name)
	fixture.Eventually(t, func(c *assert.CollectT) { require.NotEmpty(c, e.Proxy.Requests(writesQuota)) })
	profile.Patch("spec: {members: [{kind: User, name: joiner, role: admin}]}")
	close(removed)

	for _, moment := range bindings.Until(func(m fixture.Moment) bool { return m.GetNamespace() == x.NS && m.GetName() == "zoperator-admin" }) {
		if moment.GetNamespace() == x.NS {
			require.NotContains(t, fixture.Field(moment.Unstructured, "subjects"), "leaver")
		}
	}
}

func TestAProfilesNewQuotaShowsInTheStatusOnlyOnceItsCountIsLate(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, "resourceQuota: {pods: 1}")
	x := e.Tenant(t, "profile: "+profile.Name)
	quota := x.Child("ResourceQuota/zoperator")
	lift := x.Refuse("UPDATE", "resourcequotas/status", "true", func() error {
		return x.API.Status().Update(t.Context(), quota.Get(), client.DryRunAll)
	})
	edited := time.Now()
	profile.Patch("spec: {resourceQuota: {pods: 3}}")
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "count it")
	require.GreaterOrEqual(t, time.Since(edited), 2*time.Second, "the count had its time")
	lift()
	x.Ready()
}
