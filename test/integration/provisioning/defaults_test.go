package provisioning

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const company = `resourceQuota: {pods: 5, secrets: 5}, networkPolicy: [allowTrafficTo: {cidrs: [192.0.2.0/24]}], namespace: {podSecurity: restricted},
	serviceAccounts: [{name: app}], members: [{kind: User, name: sre, role: admin}]`

// defaultProfile is gone again before the cluster's next test.
func defaultProfile(t *testing.T, e *fixture.Env, spec string) fixture.Object {
	profile := e.Profile(t, "default: true, "+spec)
	t.Cleanup(func() {
		require.NoError(t, client.IgnoreNotFound(profile.TryPatch("spec: {default: false}")))
		require.NoError(t, client.IgnoreNotFound(e.Client.Delete(context.Background(), profile.Blank())))
	})
	return profile
}

// lose deletes a profile as an earlier release would have let happen, also if it is a default. It leaves the manager stopped.
func lose(e *fixture.Env, profile fixture.Object) {
	e.Manager.Kill()
	profile.Patch("spec: {default: false}")
	profile.Delete()
}

func hardOf(x *fixture.Tenant) string {
	return fixture.Field(x.Child("ResourceQuota/zoperator").Get(), "spec.hard")
}

func TestADefaultProfileReachesEveryTenantUntilItIsWithdrawn(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	earlier := e.Tenant(t, "namespaces: [{name: dev}]")
	profile := defaultProfile(t, e, company)
	earlier.As("sre").May("get secrets").In(earlier.Further("dev")).May("get secrets")

	small, gpu := e.Profile(t, "resourceQuota: {pods: 6, services: 6}"), e.Profile(t, "resourceQuota: {services: 7, configmaps: 7}, members: [{kind: User, name: sre, role: viewer}]")
	x := e.Tenant(t, "{profile: "+small.Name+", profiles: ["+gpu.Name+"], resourceQuota: {configmaps: 8}}")
	require.Equal(t, "map[configmaps:8 pods:6 secrets:5 services:7]", hardOf(x))
	x.Child("ServiceAccount/app").Get()
	x.As("sre").May("list pods").MayNot("get secrets")
	x.HasNoWarning().StaysQuiet()

	profile.Patch("spec: {default: false}")
	earlier.As("sre").MayNot("list pods").In(earlier.Further("dev")).MayNot("list pods")
	earlier.Child("ResourceQuota/zoperator").Goes()
	earlier.Child("ServiceAccount/app").Goes()
	earlier.Revisit().Ready().HasNoWarning()
	require.NotContains(t, earlier.Space().Get().GetAnnotations(), v1alpha1.AnnotationProfiles)
}

func TestADeletedDefaultProfileKeepsAllButItsMembers(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	addon := e.Addon(t, fixture.ConfigOnly)
	spec := company + ", " + addon.At("v1", "")
	lower := defaultProfile(t, e, "members: [{kind: User, name: auditor, role: admin}]")
	profile := defaultProfile(t, e, spec)
	profile.Patch("spec: {members: [{kind: User, name: sre, role: admin}, {kind: User, name: auditor, role: viewer}]}")
	require.Less(t, lower.Name, profile.Name)
	x := e.Tenant(t, "namespaces: [{name: dev}]")
	x.As("sre").May("get secrets")
	x.As("auditor").May("list pods").MayNot("get secrets")
	var checks []func()
	for _, ns := range []*fixture.Tenant{x, x.Further("dev")} {
		ns.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
		for _, kept := range []fixture.Object{ns.Child("ResourceQuota/zoperator"), ns.Child("NetworkPolicy/zoperator"), ns.Child("ServiceAccount/app"), ns.OnlyConfigMap()} {
			checks = append(checks, fixture.Untouched(kept))
		}
	}

	lose(e, profile)
	e.RunManager(t)
	x.Fails(v1alpha1.ReasonProfileUnavailable, profile.Name, "default: false")
	x.As("sre").MayNot("list pods").In(x.Further("dev")).MayNot("list pods")
	e.RestartManager(t)
	x.Edit("namespaces: [{name: dev}, {name: later}]").Further("later").User().May("list pods")
	x.Further("later").IsListed(v1alpha1.NamespaceError).Revisit().StaysQuiet()
	x.As("auditor").MayNot("get secrets").May("list pods")
	for _, stillUntouched := range checks {
		stillUntouched()
	}
	later := x.Further("later")
	require.Equal(t, "map[pods:5 secrets:5]", hardOf(later), "a new namespace must be no way around the guardrails")
	require.Equal(t, "restricted", later.Space().Get().GetLabels()["pod-security.kubernetes.io/enforce"])
	quota := x.Child("ResourceQuota/zoperator")
	fixture.ComesBack(quota, func() { quota.Delete() })

	profile.Create("spec: {default: false}")
	x.Ready().Child("ResourceQuota/zoperator").Goes()
	x.As("auditor").May("get secrets")
}

func TestAMissingProfileAmongSeveralLoosensNothing(t *testing.T) {
	e := fixture.Shared(t)
	first, second := e.Profile(t, "resourceQuota: {pods: 50}"), e.Profile(t, company)
	x := e.Tenant(t, "{profiles: ["+first.Name+", "+second.Name+"], namespaces: [{name: dev}]}")
	second.Delete()
	x.Fails(v1alpha1.ReasonProfileUnavailable, "TenantProfile/"+second.Name, "all else that it gave stays", "spec.profiles")
	first.Patch("spec: {resourceQuota: {services: 3}}")
	for _, ns := range []*fixture.Tenant{x, x.Further("dev")} {
		ns.Child("ResourceQuota/zoperator").ComesToHave("spec.hard", "map[pods:5 secrets:5 services:3]")
		ns.Child("ServiceAccount/app").Get()
		ns.As("sre").MayNot("get secrets", "list pods")
	}

	x.Edit("profiles: ["+first.Name+", standrad], members: [{kind: User, name: joiner, role: viewer}]").Fails(v1alpha1.ReasonProfileUnavailable, "standrad", "no access is granted")
	require.Equal(t, "map[pods:5 secrets:5 services:3]", hardOf(x))
	x.Child("ServiceAccount/app").Get()
	x.As("joiner").MayNot("list pods")

	x.Edit("profiles: [" + first.Name + "]").Ready().As("joiner").May("list pods")
	require.Equal(t, "map[pods:50 services:3]", hardOf(x))
}

func TestAProfilesDeletionSettingsHoldWhicheverIsDeletedFirst(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	orders := map[string]func(t *testing.T, x *fixture.Tenant, profile fixture.Object){
		"the profile first": func(t *testing.T, x *fixture.Tenant, profile fixture.Object) {
			lose(e, profile)
			e.RunManager(t)
			x.Revisit().Delete()
		},
		"the tenant first": func(t *testing.T, x *fixture.Tenant, profile fixture.Object) {
			x.Delete()
			lose(e, profile)
			e.RunManager(t)
		},
		"both while the manager is down": func(t *testing.T, x *fixture.Tenant, profile fixture.Object) {
			lose(e, profile)
			x.Delete()
			e.RunManager(t)
		},
	}
	for order, deleteBoth := range orders {
		for _, setting := range []string{"deletionPolicy: Orphan", "deletionGracePeriod: 1d"} {
			for _, naming := range []string{"profile: %s", "profiles: [%s]", ""} {
				profile, spec := e.NewShared(t, "TenantProfile"), "namespaces: [{name: dev}]"
				if naming == "" {
					profile = defaultProfile(t, e, company+", "+setting)
				} else {
					spec += "\n" + fmt.Sprintf(naming, profile.Create("spec: {"+company+", "+setting+"}").Name)
				}
				x := e.Tenant(t, spec)
				survives := []func(){x.KeepData(), x.Further("dev").KeepData()}
				deleteBoth(t, x, profile)
				x.Goes()
				for i, ns := range []*fixture.Tenant{x, x.Further("dev")} {
					survives[i]()
					left := ns.Space().Get()
					require.Nil(t, left.GetDeletionTimestamp(), "%s, %s, %q", order, setting, naming)
					require.Equal(t, map[bool]string{false: "1d"}[setting == "deletionPolicy: Orphan"], left.GetAnnotations()[v1alpha1.AnnotationGracePeriod], "%s, %s, %q", order, setting, naming)
					require.Equal(t, "map[pods:5 secrets:5]", hardOf(ns))
					require.Contains(t, fixture.Field(ns.Child("NetworkPolicy/zoperator").Get(), "spec.policyTypes"), "Egress")
				}
			}
		}
	}
}

func TestATenantsOwnDeletionPolicyWinsOverAProfiles(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "{deletionPolicy: Delete, namespaces: [{name: prod, deletionPolicy: Orphan}], profile: "+e.Profile(t, "deletionPolicy: Orphan").Name+"}")
	x.Delete()
	x.Space().Goes()
	require.Nil(t, x.Further("prod").Space().Get().GetDeletionTimestamp())
}

func TestNoTenantEscapesADefaultProfileThatTheCacheLacks(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	e.Tenant(t, "")
	e.FreezeCache("tenantprofiles")
	defaultProfile(t, e, company)
	history := e.WatchHistory(t, e.Object(t, "", "Namespace/"))
	x := e.Tenant(t, "")
	require.Equal(t, "map[pods:5 secrets:5]", hardOf(x))
	for _, moment := range history.Until(func(m fixture.Moment) bool { return m.GetName() == x.NS }) {
		if moment.GetName() == x.NS {
			require.Equal(t, "restricted", moment.GetLabels()["pod-security.kubernetes.io/enforce"])
		}
	}
}

func TestWhileProfilesCannotBeReadNothingIsGrantedAndRevocationsAct(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	defaultProfile(t, e, company)
	x := e.Tenant(t, "members: [{kind: User, name: leaver, role: admin}]")
	x.As("leaver").May("list pods")
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if asked.Resource == "tenantprofiles" {
			harness.Refuse(w, http.StatusInternalServerError, metav1.StatusReasonInternalError)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	x.Edit("members: [{kind: User, name: joiner, role: tester}]").As("leaver").MayNot("list pods")
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, metav1.ConditionFalse, fixture.ReadyCondition(status).Status)
	})
	x.As("joiner").MayNot("list pods")
	x.As("sre").May("get secrets")
	require.Equal(t, "map[pods:5 secrets:5]", hardOf(x))

	e.Proxy.Intercept(nil)
	x.Ready().As("joiner").May("list pods")
}

func TestARevocationDoesNotWaitForAListOfProfilesThatHangs(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, "members: [{kind: User, name: leaver, role: admin}]")
	x.As("leaver").May("list pods")
	hanging := e.Hang(t, func(asked harness.Request) bool { return asked.Resource == "tenantprofiles" && asked.Verb == "list" })
	defer hanging.Release()
	x.Edit("members: null").As("leaver").MayNot("list pods")
	hanging.StillHangs()
}

func TestADroppedEntryIsNotDeletedWhileItsGracePeriodIsUnknown(t *testing.T) {
	e := fixture.Shared(t)
	x, profile := e.Tenant(t, "namespaces: [{name: dev, deletionPolicy: Delete}]"), e.NewShared(t, "TenantProfile")
	dev := x.Further("dev")
	survives := dev.KeepData()
	x.Edit("namespaces: null, profiles: [" + profile.Name + "]").Fails(v1alpha1.ReasonProfileUnavailable).Revisit()
	survives()
	profile.Create("spec: {deletionGracePeriod: 7d}")
	dev.Space().Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Contains(c, found.GetAnnotations(), v1alpha1.AnnotationDeleteAfter)
	})
	survives()
}

func TestADefaultProfileIsDeletedOnlyOnceItIsWithdrawn(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	profile := defaultProfile(t, e, company)
	x := e.Tenant(t, "")
	require.ErrorContains(t, e.Client.Delete(t.Context(), profile.Blank()), "first set spec.default to false")
	require.Equal(t, "map[pods:5 secrets:5]", hardOf(e.Tenant(t, "")))

	// No tenant gets a pass between the two.
	hanging := e.Hang(t, func(asked harness.Request) bool { return asked.Verb == "list" && asked.Resource == "tenantprofiles" })
	profile.Patch("spec: {default: false}")
	profile.Delete()
	hanging.Release()
	x.Child("ResourceQuota/zoperator").Goes()
	x.Revisit().Ready()
}

func TestARenamedDefaultProfileWinsOverWhatIsLeftOfTheOldOne(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	renamed := e.NewShared(t, "TenantProfile")
	old := defaultProfile(t, e, company)
	require.Less(t, renamed.Name, old.Name)
	x := e.Tenant(t, "")
	neverDenied := x.As("sre").KeepsAsking("get secrets", nil)

	lose(e, old)
	renamed.Create("spec: {default: true, " + company + "}").Patch("spec: {resourceQuota: {pods: 9}}")
	t.Cleanup(func() { renamed.Patch("spec: {default: false}") })
	e.RunManager(t)
	x.Child("ResourceQuota/zoperator").ComesToHave("spec.hard.pods", "9")
	x.Revisit()
	neverDenied()
}
