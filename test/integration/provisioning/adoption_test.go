package provisioning

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAdoptionDisruptsNothing(t *testing.T) {
	e := fixture.Shared(t)
	for how, metadata := range map[string]func(name string) string{
		"annotated": func(name string) string { return `annotations: {userconfig.myoperator.01cloud.io/adopt: ` + name + `}` },
		"labelled": func(name string) string {
			return `labels: {app.kubernetes.io/managed-by: userconfig-operator, userconfig.myoperator.01cloud.io/name: ` + name + `}`
		},
	} {
		t.Run(how, func(t *testing.T) {
			x := e.Pick(t)
			x.Space().Create("{}")
			dataSurvives := x.KeepData()
			x.Apply("").Fails(v1alpha1.ReasonNamespaceConflict)
			x.Space().Patch("metadata: {" + metadata(x.Name) + "}")

			require.Equal(t, v1alpha1.OriginAdopted, x.Ready().Status().NamespaceOrigin)
			x.HasEvent(v1alpha1.EventAdopted, x.NS)
			x.User().May("list pods")
			x.Child("NetworkPolicy/zoperator").Get()
			require.Equal(t, "baseline", levelOf(x))
			require.Equal(t, "restricted", levelOf(x.Edit(`namespace: {podSecurity: restricted}`).Ready()))

			x.Delete()
			x.Goes()
			dataSurvives()
			x.Apply(fixture.Identity(fixture.Someone)).Fails(v1alpha1.ReasonNamespaceConflict).Delete()
			x.Goes()
			require.Equal(t, v1alpha1.OriginAdopted, x.Apply("").Ready().Status().NamespaceOrigin, "the origin survives re-creation")
			require.Equal(t, "restricted", levelOf(x), "dropping the level must not lift it")
		})
	}
}

func levelOf(x *fixture.Tenant) string {
	return x.Space().Get().GetLabels()["pod-security.kubernetes.io/enforce"]
}

// offered returns a tenant that has yet to be applied, with a namespace that waits for it.
func offered(t *testing.T, e *fixture.Env) *fixture.Tenant {
	x := e.Pick(t)
	x.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + x.Name + "}}")
	x.Child("ServiceAccount/default").Appears()
	return x
}

func deployment(podFields string) string {
	return "spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: none}], " + podFields + "}}}"
}

func TestAnAdoptionWaitsWhileTheDefaultsWouldStopWhatRuns(t *testing.T) {
	x := offered(t, fixture.Shared(t))
	agent := x.Child("Deployment/agent").Create(deployment("volumes: [{name: root, hostPath: {path: /}}]"))
	unchanged := fixture.Untouched(x.Space())
	require.Contains(t, fixture.AsJSON(t, x.PlanLive("").Warnings), v1alpha1.ReasonAdoptionBlocked)
	x.Apply("").Fails(v1alpha1.ReasonAdoptionBlocked, "cut others off from Deployment/agent", "NoIsolation", "Deployment/agent (hostPath volumes)")
	x.Edit("exceptions: [NoIsolation], namespace: {podSecurity: baseline}").Fails(v1alpha1.ReasonAdoptionBlocked, "since the Pod Security level")
	unchanged()
	require.Empty(t, x.ChildWrites())
	x.User().MayNot("list pods")

	agent.Delete()
	x.Child("Deployment/web").Create(deployment(""))
	x.Ready().HasNoWarning().Child("NetworkPolicy/zoperator").IsAbsent()
	require.Equal(t, "baseline", levelOf(x))
	x.Edit("exceptions: null").Ready().Child("NetworkPolicy/zoperator").Get()

	loose := offered(t, x.Env)
	loose.Child("Deployment/agent").Create(deployment("hostPID: true"))
	loose.Apply("networkPolicy: []\nnamespace: {podSecurity: privileged}").Ready().HasNoWarning().Child("NetworkPolicy/zoperator").Get()
}

func TestAnAdoptionInheritsWhatItsObjectsNeedUntilTheSpecNamesItOrTheyAreADayGone(t *testing.T) {
	x := offered(t, fixture.Shared(t))
	pinned := x.Child("Deployment/pinned").Create(deployment("nodeName: one"))
	x.Child("Service/draw").Create("spec: {externalIPs: [192.0.2.10], ports: [{port: 443}]}")
	x.Child("Service/alias").Create("spec: {type: ExternalName, externalName: db.example.com}")
	const spec = "networkPolicy: []\npolicy: {serviceTypes: [ClusterIP, ExternalName]}"
	require.Contains(t, fixture.AsJSON(t, x.PlanLive(spec).Warnings), "the exception AllNodes is inherited for Deployment/pinned")
	has := func(want ...string) {
		t.Helper()
		x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
			require.Equal(c, want, status.Namespaces[0].Exceptions)
		})
	}
	x.Apply(spec).Ready().Warns(v1alpha1.WarningExceptionInherited, `AllNodes is inherited for Deployment/pinned (the nodeName "one"), and ends a day after`)
	has("AllNodes", "ExternalIPs")
	require.Equal(t, plan.Unchanged, x.PlanLive(spec).Action)
	require.Contains(t, x.Env.MustZoperator(t, "status", x.Name), "Exceptions to the baseline: AllNodes, ExternalIPs")
	report, _, exit := x.Env.Zoperator(t, "", "verify", x.Name)
	require.Regexp(t, `fail +baseline: AllNodes +the exception AllNodes is inherited`, report)
	require.Equal(t, 1, exit)

	inherited := func(exception string) string {
		return x.Space().Get().GetAnnotations()[v1alpha1.AnnotationPrefixInherited+exception]
	}
	x.Edit("exceptions: [ExternalIPs]")
	fixture.Eventually(t, func(c *assert.CollectT) { require.Empty(c, inherited("ExternalIPs")) })
	has("AllNodes", "ExternalIPs")

	ends := func() (end time.Time) {
		fixture.Eventually(t, func(c *assert.CollectT) {
			var err error
			x.Revisit()
			end, err = time.Parse(time.RFC3339, inherited("AllNodes"))
			require.NoError(c, err)
		})
		return end
	}
	remove := func() {
		pinned.Delete(client.PropagationPolicy("Background"))
		fixture.Eventually(t, func(c *assert.CollectT) {
			x.Env.MustKubectl(t, "delete", "pods", "--all", "--force", "--namespace", x.NS)
			require.Empty(c, x.Env.MustKubectl(t, "get", "pods,replicasets", "--namespace", x.NS, "-o", "name"))
		})
	}
	remove()
	require.WithinDuration(t, time.Now().Add(24*time.Hour), ends(), 10*time.Minute)
	pinned.Create(deployment("nodeName: one"))
	x.Revisit().Warns(v1alpha1.WarningExceptionInherited, "Deployment/pinned")
	remove()
	ends()
	x.Space().Patch(fmt.Sprintf("metadata: {annotations: {%sAllNodes: %q}}", v1alpha1.AnnotationPrefixInherited, time.Now().Add(3*time.Second).UTC().Format(time.RFC3339)))
	has("ExternalIPs")
	x.HasNoWarning()
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.ErrorContains(c, x.API.Create(t.Context(), pinned.With(deployment("nodeName: one")), client.DryRunAll), "AllNodes")
	})
}

func TestWhatIsMadeWhileTheBaselineBeginsInheritsTooAndAFailedReadAdoptsNothing(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := offered(t, e)
	e.Proxy.Intercept(fixture.Forbid(func(r harness.Request) bool { return r.Namespace == x.NS && r.Resource == "cronjobs" }))
	unchanged := fixture.Untouched(x.Space())
	x.Apply("networkPolicy: []").Fails(v1alpha1.ReasonAdoptionBlocked, "could not be read")
	unchanged()

	var once sync.Once
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if asked.IsWrite() && asked.Resource == "namespaces" {
			once.Do(func() {
				assert.NoError(t, x.API.Create(r.Context(), x.Child("Deployment/late").With(deployment("nodeName: one"))))
			})
		}
		next.ServeHTTP(w, r)
	})
	x.Ready().Child("Deployment/padded").Create("spec: {replicas: 0, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, " +
		`spec: {containers: [{name: c, image: none, resources: {limits: {memory: "` + strings.Repeat("9", 1200) + `"}}}]}}}`)
	x.Warns(v1alpha1.WarningExceptionInherited, "Deployment/late")
	require.Equal(t, []string{"AllNodes"}, x.Status().Namespaces[0].Exceptions, "what a member pads inherits nothing")
}

func TestAPausedTenantLeavesANamespaceAloneThatItHasYetToAdopt(t *testing.T) {
	x := offered(t, fixture.Shared(t))
	unchanged, manifest := fixture.Untouched(x.Space()), x.Manifest("")
	manifest.SetAnnotations(map[string]string{v1alpha1.AnnotationPaused: "true"})
	require.NoError(t, x.API.Create(t.Context(), manifest))
	x.Revisit().Revisit()
	unchanged()
}

func TestOnlyTheSameUsernameTakesANamespaceBack(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec+"deletionPolicy: Orphan")
	dataSurvives := x.KeepData()
	x.Delete()
	x.Goes()

	x.Apply(`identity: {username: newcomer, contact: a@example.com}`).Fails(v1alpha1.ReasonNamespaceConflict, x.Name)
	x.As("newcomer").MayNot("list pods")
	x.Delete()
	x.Goes()

	require.Equal(t, v1alpha1.OriginCreated, x.Apply("").Ready().Status().NamespaceOrigin)
	x.HasEvent(v1alpha1.EventTakenBack, x.NS)
	x.Child("ResourceQuota/zoperator").IsAbsent()
	dataSurvives()
}

func TestAHandedOverNamespaceStaysIsolatedAndLosesItsFormerUser(t *testing.T) {
	e := fixture.Shared(t)
	former, heir := e.Tenant(t, "deletionPolicy: Orphan\nclusterRoles: [admin]"), e.Pick(t)
	former.Space().Patch(`metadata: {annotations: {userconfig.myoperator.01cloud.io/adopt: ` + heir.Name + `}}`)
	heir.Apply("namespace: {name: " + former.NS + "}").Fails(v1alpha1.ReasonNamespaceConflict)
	former.Delete()

	require.Equal(t, v1alpha1.OriginInherited, heir.Ready().Status().NamespaceOrigin)
	heir.User().May("list pods")
	former.User().MayNot("list pods")
	require.Equal(t, heir.Name, heir.Child("NetworkPolicy/zoperator").Get().GetLabels()[v1alpha1.LabelName])
}
