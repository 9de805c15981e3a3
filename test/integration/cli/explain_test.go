package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// explained returns, by short name and field, each value and its layer.
func explained(t *testing.T, e *fixture.Env, args ...string) map[string]map[string]string {
	var explanation plan.Explanation
	require.NoError(t, json.Unmarshal([]byte(e.MustZoperator(t, append([]string{"explain", "-o", "json"}, args...)...)), &explanation))
	all := map[string]map[string]string{}
	for _, ns := range explanation.Namespaces {
		all[ns.Name] = map[string]string{}
		for _, value := range ns.Values {
			all[ns.Name][value.Field] += fixture.AsJSON(t, value.Value) + " from " + value.From + ";"
		}
	}
	return all
}

func TestExplainNamesTheLayerOfEachValue(t *testing.T) {
	e := fixture.Shared(t)
	const rule = "networkPolicy: [allowTrafficFrom: {namespaces: [a: b]}]"
	first, second := e.Profile(t, "resourceQuota: {pods: 1, secrets: 1}, deletionGracePeriod: 1d, "+rule), e.Profile(t, "resourceQuota: {pods: 2}, "+rule)
	x := e.Pick(t).Apply(`{profiles: [` + first.Name + `, ` + second.Name + `], budget: {services: 10}, members: [{kind: Group, name: devs, role: admin}],
		secrets: [{name: s, type: sealed, sealedSecret: {encryptedData: {a: AgMarkerCiphertext}}}],
		namespaces: [{name: prod, resourceQuota: {secrets: 1}, members: [{kind: Group, name: devs, role: viewer}]}],
		selfService: {maxNamespaces: 1, template: {resourceQuota: {services: 2}}}}`).Revisit()

	got := explained(t, e, x.Name)
	require.Subset(t, got["home"], map[string]string{
		"resourceQuota.pods": `"2" from profile ` + second.Name + ";", "resourceQuota.secrets": `"1" from profile ` + first.Name + ";", "resourceQuota.services": `"4" from budget;`,
		"members[Group devs]": `{"role":"admin"} from spec;`, "namespace.podSecurity": `"baseline" from default;`, "deletionGracePeriod": `"1d" from profile ` + first.Name + ";",
	})
	require.Regexp(t, first.Name+";.*"+second.Name+";", got["home"]["networkPolicy[]"])
	require.Subset(t, got["prod"], map[string]string{"resourceQuota.secrets": `"1" from spec.namespaces[prod];`, "members[Group devs]": `{"role":"viewer"} from spec.namespaces[prod];`})
	require.NotContains(t, got["prod"], "secrets[s]")
	require.Equal(t, `"2" from spec.selfService.template;`, got["requested"]["resourceQuota.services"])
	require.Equal(t, "map[pods:2 secrets:1 services:4]", fixture.Field(x.Further("prod").Child("ResourceQuota/zoperator").Get(), "spec.hard"))

	text := e.MustZoperator(t, "explain", x.Name)
	require.Contains(t, text, "secrets[s]")
	require.NotContains(t, text, "Marker")

	x.Edit("identity: {subject: {kind: Group, name: leads}}, copies: [{kind: Secret, namespace: a, name: s}]")
	require.Regexp(t, `(?s)! Secret/s: copies: .* is also an entry of secrets.*identity.subject +spec +{"kind":"Group","name":"leads"}`, e.MustZoperator(t, "explain", x.Name))

	second.Delete()
	x.Revisit()
	require.Equal(t, `"2" from profile `+second.Name+", as last applied;", explained(t, e, x.Name)["home"]["resourceQuota.pods"])
	require.Contains(t, e.MustZoperator(t, "explain", x.Name), "! TenantProfile/"+second.Name+": does not exist")

	_, stderr, exit := e.Zoperator(t, "", "explain", "nobody")
	require.Equal(t, 1, exit)
	require.Contains(t, stderr, `no UserConfig named "nobody"`)
}

func TestTheSampleCompanyIsTheTutorialsAndComesUpWithNoWarning(t *testing.T) {
	e, folder := fixture.Dedicated(t).RunManager(t), filepath.Join(toolbox.Root(), "config", "samples", "company")
	tutorial, err := os.ReadFile(filepath.Join(toolbox.Root(), "docs", "tutorial.md"))
	require.NoError(t, err)
	for _, name := range []string{"platform", "company", "tiers", "search", "checkout", "research"} {
		sample, err := os.ReadFile(filepath.Join(folder, name+".yaml"))
		require.NoError(t, err)
		require.Contains(t, string(tutorial), "```yaml\n"+string(sample)+"```", name)
	}
	planned := e.Plan(t, e.MustKubectl(t, "kustomize", folder), "--live")
	require.Equal(t, plan.Summary{Create: 3, DeletedNamespaces: []string{}}, planned.Summary)
	require.Regexp(t, "(?s)SourceUnavailable.*platform/registry, does not exist", e.MustZoperator(t, "plan", "--live",
		"-f", filepath.Join(folder, "company.yaml"), "-f", filepath.Join(folder, "tiers.yaml"), "-f", filepath.Join(folder, "search.yaml")))

	e.MustKubectl(t, "apply", "-k", folder)
	for _, name := range []string{"search", "checkout", "research"} {
		x := e.Named(t, name).Ready().HasNoWarning()
		x.As("someone", "oidc:sre").May("list pods")
		require.Contains(t, fixture.Field(x.Child("ServiceAccount/default").Get(), "imagePullSecrets"), "pull")
		require.Equal(t, "kubernetes.io/dockerconfigjson", fixture.Field(x.Child("Secret/pull").Get(), "type"))
		require.Equal(t, explained(t, e, name, "-f", folder), explained(t, e, name))
	}
	require.Contains(t, e.MustZoperator(t, "plan", "-f", folder, "--live"), "3 unchanged")

	unlabelled := e.Object(t, "platform", "Secret/registry").With("{}")
	require.Equal(t, v1alpha1.ReasonSourceUnavailable, e.Plan(t, fixture.AsJSON(t, unlabelled.Object), "--live").Tenants[0].Warnings[0].Code)

	withdrawn := e.Object(t, "", "TenantProfile/company").With("spec: {}")
	require.Len(t, e.Plan(t, fixture.AsJSON(t, withdrawn.Object), "--live").Tenants, 3, "a change to a default profile shows in every tenant")
	demoted := e.Named(t, "checkout").Manifest("profiles: [standard]")
	stdout, _, _ := e.Zoperator(t, fixture.AsJSON(t, demoted.Object), "plan", "-f", "-", "--live")
	require.Contains(t, stdout, `deletionPolicy, with profiles: "Orphan" -> "Delete"`)
}
