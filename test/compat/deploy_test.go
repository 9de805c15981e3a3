//go:build compat

package compat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const outsider = "{roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zoperator-tenant-admin}, subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: mallory}]}"

func verifyFails(t *testing.T, x *fixture.Tenant, saying string) {
	t.Helper()
	out, _, exit := x.Env.Zoperator(t, "", "verify", x.Name)
	require.Equal(t, 1, exit, out)
	require.Contains(t, out, saying)
}

func TestATeamDeploysThroughArgoCDAsItsOwnAccount(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	a := e.StartArgoCD(t)
	template, x, other := e.ReadyTemplate(t, "argocd-project"), e.Pick(t), e.Tenant(t, "")
	deployer := fmt.Sprintf("{kind: ServiceAccount, name: deployer, namespace: %s, role: owner}", x.NS)
	x.Apply(fmt.Sprintf(`{%s, members: [%s, {kind: Group, name: devs, role: developer}, {kind: Group, name: "cn=leads,dc=x", role: admin}], namespaces: [{name: prod}], selfService: {maxNamespaces: 1}}`,
		template.Using(fmt.Sprintf("repos: [%q]", a.RepositoryURL())), deployer)).Ready()
	verifyFails(t, x, "impersonation is off")
	e.Object(t, "argocd", "ConfigMap/argocd-cm").Patch(`data: {application.sync.impersonation.enabled: "true"}`)
	require.Contains(t, e.MustZoperator(t, "verify", x.Name), "impersonation is on")

	prod, project := x.Further("prod"), e.Object(t, "argocd", "AppProject/"+x.Name)
	content := prod.Child("ConfigMap/content")
	fixture.IsSyncedAnd(a.For(prod).CommitManifests("prod", content.With("data: {a: b}")), "Healthy")
	request := x.Request("pr-1")
	fixture.IsSyncedAnd(a.For(x).CommitManifests("previews", request.With("spec: {lifetime: 1h}")), "Healthy")
	project.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Contains(c, fixture.Field(found, "spec.destinations"), request.For.NS)
	})
	a.For(request.For).CommitManifests("pr-1", request.For.Child("ConfigMap/content").With("data: {a: b}"))
	request.For.Child("ConfigMap/content").Get()

	isRefused := func(application string, target fixture.Object, fields, saying string) {
		t.Helper()
		a.Write(application, target.With(fields))
		require.Contains(t, fixture.Field(a.For(prod).Sync(application, "Failed").Get(), "status.operationState"), saying)
		target.IsAbsent()
	}
	isRefused("other", other.Child("ConfigMap/planted"), "{}", "is not permitted in project")
	isRefused("outsider", prod.Child("RoleBinding/outsider"), outsider, "may name only service accounts of this namespace")
	x.Edit("frozen: true").Ready()
	prod.As("system:serviceaccount:" + x.NS + ":deployer").MayNot("create configmaps")
	isRefused("frozen", prod.Child("ConfigMap/later"), "{}", "cannot create resource")
	x.Edit("frozen: null").Ready()

	may := func(group, action string) bool {
		t.Helper()
		return a.Allows(project, group, action)
	}
	require.True(t, may("devs", "sync") && may("cn=leads,dc=x", "create"))
	require.False(t, may("devs", "create") || may("cn=leads", "get"))
	template.Patch(`spec: {objects: [{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: "${broken"}}]}`)
	x.Fails(v1alpha1.ReasonTemplateInvalid)
	x.Edit("members: [" + deployer + `, {kind: Group, name: "cn=leads,dc=x", role: admin}]`)
	project.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.NotContains(c, fixture.Field(found, "spec.roles"), "devs")
	})
	require.False(t, may("devs", "get"))
	require.True(t, may("cn=leads,dc=x", "create"))

	x.Edit("templates: null").Ready()
	project.IsAbsent()
	content.Get()
}

func TestATeamDeploysThroughFluxAsItsOwnAccount(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	flags := []string{"--default-service-account=default", "--no-cross-namespace-refs=true"}
	f := startFlux(t, e, flags...)
	template, other := e.ReadyTemplate(t, "flux-tenant"), e.Tenant(t, "")
	x := e.Tenant(t, fmt.Sprintf("{profile: flux-deployer, %s, %s, namespaces: [{name: prod, members: [{kind: ServiceAccount, name: deployer, role: owner}]}], selfService: {maxNamespaces: 1, template: {%s}}}",
		template.Using("url: https://git.example.com/pay, interval: 1s"), fixture.Developers, template.Using("path: ./preview")))

	// The controller runs outside the cluster, so this stands for it.
	controller := e.Object(t, "default", "Deployment/kustomize-controller")
	running := func(args ...string) string {
		return "spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: manager, image: none, args: [" + strings.Join(args, ", ") + "]}]}}}"
	}
	controller.Create(running(flags[0]))
	verifyFails(t, x, "lacks --no-cross-namespace-refs")
	controller.Patch(running(flags...))
	require.Contains(t, e.MustZoperator(t, "verify", x.Name), "never as itself")

	commit := func(in *fixture.Tenant, folder string, manifests ...*unstructured.Unstructured) fixture.Object {
		_, status := f.archive(folder, manifests...)
		in.Child("GitRepository/tenant").Patch(status)
		return in.Child("Kustomization/tenant")
	}
	prod, preview := x.Further("prod"), x.Ask("pr-1", "").Ready().For
	content := prod.Child("ConfigMap/content")
	commit(prod, "prod", content.With("{}"), other.Child("ConfigMap/planted").With("{}"))
	commit(preview, "preview", content.With("{}"))
	content.Appears()
	preview.Child("ConfigMap/content").Appears()
	prod.Child("ConfigMap/planted").Appears()
	other.Child("ConfigMap/planted").IsAbsent()
	prod.As("system:serviceaccount:" + prod.NS + ":deployer").In(other).MayNot("create configmaps")

	reports(commit(prod, "prod", content.With("{}"), prod.Child("RoleBinding/outsider").With(outsider)), "ReconciliationFailed", "may name only service accounts of this namespace")
	prod.Child("RoleBinding/outsider").IsAbsent()
	x.Revisit().Ready().Edit("frozen: true").Ready()
	prod.As("system:serviceaccount:" + prod.NS + ":deployer").MayNot("create configmaps")
	reports(commit(prod, "prod", content.With("{}"), prod.Child("ConfigMap/later").With("{}")), "ReconciliationFailed", "cannot patch resource")
	prod.Child("ConfigMap/later").IsAbsent()
	x.Edit("frozen: null")
	prod.Child("ConfigMap/later").Appears()

	x.Edit("templates: null, selfService: {template: null}").Ready()
	prod.Child("Kustomization/tenant").Goes()
	content.Get()
}
