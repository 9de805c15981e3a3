package templates

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheCLIShowsATemplatesObjectsFromFilesAlone(t *testing.T) {
	e := fixture.Shared(t)
	ready := filepath.Join(toolbox.Root(), "config", "templates", "argocd-project", "template.yaml")
	tenant := func(more string) string {
		return fixture.WriteFile(t, "pay.yaml", `{apiVersion: myoperator.01cloud.io/v1alpha1, kind: UserConfig, metadata: {name: pay}, spec: {identity: {username: pay, contact: a@example.com}, `+more+`}}`)
	}
	const project = `templates: [{name: argocd-project, values: {repos: [https://git.example.com/pay], groupPrefix: "oidc:"}}], `
	before := tenant(project + `members: [{kind: Group, name: "oidc:old", role: admin}]`)
	after := tenant(project + `namespaces: [{name: dev}], members: [{kind: Group, name: "oidc:cn=a,dc=b", role: admin}, {kind: Group, name: "oidc:x\", role:admin", role: admin}, {kind: Group, name: local, role: admin}]`)

	created := e.MustZoperator(t, "plan", "-f", before, "-f", ready, "--strict")
	require.Contains(t, created, "create AppProject/pay in the namespace argocd")
	require.Contains(t, created, `spec.destinations[]: {"namespace":"pay-namespace","server":"https://kubernetes.default.svc"}`)
	changed := e.MustZoperator(t, "plan", "-f", after, "-f", ready, "--from", before, "--from", ready)
	require.Contains(t, changed, "update AppProject/pay in the namespace argocd")
	require.Contains(t, changed, `spec.roles[2].groups[0]: "old" -> "\"cn=a,dc=b\""`)
	require.Contains(t, changed, `"namespace":"pay--dev"`)
	missing := e.MustZoperator(t, "plan", "-f", after, "--from", before, "--from", ready)
	require.Contains(t, missing, "TenantTemplate/argocd-project: does not exist")
	require.Contains(t, missing, `spec.roles[2].groups[]: "old"`)
	require.NotContains(t, missing, "delete AppProject")

	explained := e.MustZoperator(t, "explain", "pay", "-f", before, "-f", ready)
	require.Regexp(t, `templates\[argocd-project\].values.groupPrefix +spec +"oidc:"`, explained)
	require.Regexp(t, `templates\[argocd-project\].values.account +template default +"deployer"`, explained)

	rendered := e.MustZoperator(t, "template", "render", "pay", "-f", tenant("namespaces: [{name: dev}]"), "-f", ready, "--template", "argocd-project", "--set", "repos=[a]", "--set", "groupPrefix=oidc:", "--set", "server=https://prod.example.com")
	require.Contains(t, rendered, "defaultServiceAccount: pay-namespace:deployer\n    namespace: pay--dev\n    server: https://prod.example.com")
	require.NotContains(t, rendered, "01cloud.io")

	for fields, warning := range map[string]string{
		"metadata: {name: c, namespace: shared}": "ConfigMap/shared/c: the tenant one wants it too",
		"metadata: {name: c}":                    "metadata.namespace: is required in scope Tenant",
		`metadata: {name: "${tenant.name}", namespace: shared}, data: {a: "${members[0].name}"}`: "must also render once members and tenant.namespaces are empty",
	} {
		input := `{apiVersion: myoperator.01cloud.io/v1alpha1, kind: TenantTemplate, metadata: {name: t}, spec: {scope: Tenant, objects: [{apiVersion: v1, kind: ConfigMap, ` + fields + "}]}}"
		for _, name := range []string{"one", "two"} {
			input += "\n---\n" + fixture.AsJSON(t, e.Named(t, name).Manifest("templates: [{name: t}]").Object)
		}
		out, _, exit := e.Zoperator(t, "---\n"+input, "plan", "-f", "-", "--strict")
		require.Contains(t, out, warning)
		require.NotZero(t, exit)
	}

	broken := `{apiVersion: myoperator.01cloud.io/v1alpha1, kind: TenantTemplate, metadata: {name: t}, spec: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "${tenant.nmae}"}}]}}`
	out, _, exit := e.Zoperator(t, broken, "plan", "-f", "-")
	require.Equal(t, 1, exit)
	require.Contains(t, out, "spec.objects[0].metadata.name: TenantTemplate/t: ${tenant.nmae}: there is no tenant.nmae, only tenant.home,")
}
