package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/impact"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// plannedWarnings returns the messages, by code, that a spec for the tenant draws.
func plannedWarnings(x *fixture.Tenant, spec string) map[string]string {
	messages := map[string]string{}
	for _, tenant := range x.Env.Plan(x.T, fixture.AsJSON(x.T, x.Manifest(spec).Object), "--live").Tenants {
		for _, warning := range tenant.Warnings {
			if tenant.Name == x.Name {
				messages[warning.Code] += warning.Message + "\n"
			}
		}
	}
	return messages
}

func TestAPlanNamesTheWorkloadsThatTheAPIServerWillRefuse(t *testing.T) {
	const hardened = "securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}"
	containers := map[string]string{
		"sound": "image: registry.example.com/app, resources: {limits: {cpu: 100m}}, " + hardened,
		"root":  "image: registry.example.com/app, resources: {limits: {cpu: 100m}}",
		"hub":   "image: nginx, resources: {limits: {cpu: 100m}}, " + hardened,
		"large": "image: registry.example.com/app, resources: {requests: {cpu: 2}}, " + hardened,
		"bare":  "image: registry.example.com/app, " + hardened,
	}
	for spec, hit := range map[string][]string{
		"namespace: {podSecurity: restricted}":         {"root"},
		"policy: {registries: [registry.example.com]}": {"hub"},
		fixture.Limit("max: {cpu: 1}"):                 {"large"},
		fixture.Limit("min: {cpu: 200m}"):              {"hub", "root", "sound"},
		"resourceQuota: {requests.cpu: 50}":            {"bare"},
	} {
		t.Run(spec, func(t *testing.T) {
			x := fixture.Shared(t).Tenant(t, "")
			for name, container := range containers {
				x.Child("Deployment/" + name).Create("spec: {selector: {matchLabels: {app: " + name + "}}, template: {metadata: {labels: {app: " + name + "}}, spec: {containers: [{name: c, " + container + "}]}}}")
			}
			message := plannedWarnings(x, spec)[impact.WorkloadsRefused]
			x.Edit(spec).Ready()
			for name, container := range containers {
				require.Equal(t, slices.Contains(hit, name), strings.Contains(message, "Deployment/"+name), message)
				fixture.Eventually(t, func(c *assert.CollectT) {
					err := x.API.Create(t.Context(), x.Child("Pod/again").With("spec: {containers: [{name: c, "+container+"}]}"), client.DryRunAll)
					require.Equal(c, slices.Contains(hit, name), err != nil, "%s: %v", name, err)
				})
			}
			require.Empty(t, plannedWarnings(x, spec+"\nidentity: {username: other, contact: a@example.com}")[impact.WorkloadsRefused], "it is news only once")
		})
	}
}

func TestAPlanNamesAQuotaBelowUseAlsoForAKeyThatIsNew(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "resourceQuota: {configmaps: 9}\nnamespaces: [{name: dev}]")
	dev := x.Further("dev")
	createPod(dev, "a", "resources: {requests: {memory: 1Gi}}")
	createPod(dev, "b", "resources: {requests: {memory: 1Gi}}")
	x.Child("ConfigMap/a").Create("{}")
	x.Child("ConfigMap/b").Create("{}")

	messages := plannedWarnings(x, "resourceQuota: {configmaps: 1, pods: 2, requests.memory: 1536Mi}\nnamespaces: [{name: dev}]")
	require.Regexp(t, "^the quota is below what is in use: [23] of 1 for configmaps\\.", messages[impact.QuotaBelowUse])
	require.Contains(t, messages[impact.QuotaBelowUse], "in the namespace "+dev.NS+", the quota is below what is in use: 2Gi of 1536Mi for requests.memory.")
}

func TestStrictFailsOnAnErrorAndOnWhatIsNotAllowed(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, "")
	strict := func(spec string, args ...string) (stderr string, exit int) {
		_, stderr, exit = e.Zoperator(t, fixture.AsJSON(t, x.Manifest(spec).Object), append([]string{"plan", "-f", "-", "--live", "--strict", "--exit-code"}, args...)...)
		return stderr, exit
	}
	const privileged = "namespace: {podSecurity: privileged}"
	for _, c := range []struct {
		spec, allow, saying string
		exit                int
	}{
		{"", "", "", 0},
		{"resourceQuota: {pods: 1}", "", "", 2},
		{privileged, "ExpiredMember", "does not allow PrivilegedPods", 1},
		{privileged, "ExpiredMember," + plan.PrivilegedPods, "", 2},
		{"profile: missing", "", "does not allow ProfileUnavailable", 1},
		{"profile: missing", v1alpha1.ReasonProfileUnavailable, "takes only warnings", 1},
		{fixture.ExternalEntry("clusterStoreRef: {name: a}"), "", "does not allow ComponentMissing", 1},
	} {
		stderr, exit := strict(c.spec, "--allow="+c.allow)
		require.Equal(t, c.exit, exit, "%v: %s", c, stderr)
		require.Contains(t, stderr, c.saying)
	}

	// Only the status knows of a foreign object.
	x.Child("ServiceAccount/app").Create("{}")
	x.Edit("serviceAccounts: [{name: app}]").Fails(v1alpha1.ReasonResourceConflict)
	stderr, _ := strict("serviceAccounts: [{name: app}]")
	require.Contains(t, stderr, "does not allow ResourceConflict")
	stderr, _ = strict("serviceAccounts: [{name: app}]\nclusterRoles: [admin]")
	require.Contains(t, stderr, "does not allow "+plan.InErrorNow)
}

func TestAPlanShowsTheGrantsThatAMissingProfileHeldUp(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.NewShared(t, "TenantProfile")
	x := e.Pick(t).Apply("profile: " + profile.Name + "\nclusterRoles: [admin]").Fails(v1alpha1.ReasonProfileUnavailable)
	planned := e.Plan(t, fixture.AsJSON(t, profile.With("spec: {}").Object), "--live")
	require.Contains(t, planned.Text(false), "User "+x.Name+" gains the role admin")
}

func TestWhoeverMayReadOnlyTheTenantsCanPlanAndIsToldWhatWasNotChecked(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "")
	e.MustKubectl(t, "create", "clusterrole", x.Name, "--verb=list", "--resource=userconfigs,tenantprofiles,tenantaddons,namespaces,resourcequotas")
	e.MustKubectl(t, "create", "clusterrolebinding", x.Name, "--clusterrole="+x.Name, "--user=planner-"+x.Name)
	x.As("planner-" + x.Name).May("list resourcequotas")

	planned := e.Plan(t, fixture.AsJSON(t, x.Manifest("namespace: {podSecurity: restricted}").Object), "--live", "--as", "planner-"+x.Name)
	require.Contains(t, planned.Text(false), "NotChecked: the plan does not name what is running")
}

func TestAPlanForetellsThatThePolicyRefusesAnAddon(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.NewShared(t, "TenantAddon")
	addon.Create(`spec: {channels: {stable: 1.0.0}, versions: [{version: 1.0.0, files: {kustomization.yaml: "resources: [web.yaml]", web.yaml:
  "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: nginx}]}}}}"}}]}`)
	x, using := e.Tenant(t, ""), "addons: [{name: "+addon.Name+", channel: stable}]\n"
	require.Empty(t, plannedWarnings(x, using+"policy: {registries: [docker.io/library]}"))

	refusing := using + "policy: {registries: [registry.example.com]}"
	require.Contains(t, plannedWarnings(x, refusing)[v1alpha1.ReasonRequestFailed], "nginx")
	x.Edit(strings.ReplaceAll(refusing, "\n", ", ")).Fails(v1alpha1.ReasonRequestFailed, "nginx")
}

func TestWhatIsKeptIsNamedWithoutItsSecrets(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t).Apply(fixture.Secrets(
		"{name: a, type: sealed, sealedSecret: {encryptedData: {password: bWFya2Vy}}}",
		"{name: b, type: external, externalSecret: {provider: aws, region: r, secretPath: a, credentials: {accessKey: marker, secretKey: marker}}}",
	))
	planned := fixture.AsJSON(t, e.Plan(t, fixture.AsJSON(t, x.Manifest("").Object), "--live", "--server-side", "--field-manager=other").Kept)
	require.Contains(t, planned, "spec.secrets")
	require.NotRegexp(t, "bWFya2Vy|marker", planned)
}

func TestTheFilesDoNotClaimToKnowWhatBecomesOfAnAdoptedNamespace(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Pick(t)
	x.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + x.Name + "}}")
	x.Apply("").Ready()
	const none = `{"apiVersion": "v1", "kind": "List", "items": []}`

	byFiles := e.Plan(t, none, "--from", fixture.WriteFile(t, "old.json", fixture.AsJSON(t, x.Manifest("").Object)))
	require.Equal(t, []string{x.NS}, byFiles.Summary.UnlessAdopted)
	live := e.Plan(t, none, "--live", "--prune")
	require.Empty(t, live.Summary.DeletedNamespaces)
	require.True(t, live.Tenants[0].Deletion.EndsAccess)
	require.Len(t, live.Tenants[0].Access, 1)

	x.Delete()
	x.Goes()
	x.As(x.Name).MayNot("list pods")
}

func TestStrictDoesNotPassADeletionThatAMistakeInTheFormerFilesHides(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	old := fixture.WriteFile(t, "old.json", fixture.AsJSON(t, x.Manifest("misspelt: true").Object))
	for next, want := range map[*fixture.Tenant]int{x: 0, e.Pick(t): 1} {
		_, stderr, exit := e.Zoperator(t, fixture.AsJSON(t, next.Manifest("").Object), "plan", "-f", "-", "--from", old, "--strict", "-o", "json")
		require.Equal(t, want, exit, stderr)
		require.Equal(t, want == 1, strings.Contains(stderr, "a deletion may be missing here, since --from has a mistake in "+x.Name))
	}
}
