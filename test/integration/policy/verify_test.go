package policy

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/verify"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const sound = `
	namespace: {podSecurity: restricted}
	members: [{kind: Group, name: "devs", role: developer}, {kind: Group, name: sre, role: viewer}]
	resourceQuota: {pods: 10}
	limitRange: {limits: [{type: Container, max: {cpu: 1}}]}
	policy: {registries: [], hostnames: [], storageClasses: [a], ingressClasses: [], priorityClasses: [], runtimeClasses: [], deviceClasses: [], serviceTypes: [ClusterIP], nodeSelector: {pool: a}, tolerations: []}`

// failing waits until exactly those checks fail, and returns them all.
func failing(x *fixture.Tenant, names ...string) (report verify.Report) {
	x.T.Helper()
	fixture.Eventually(x.T, func(c *assert.CollectT) {
		stdout, stderr, exit := x.Env.Zoperator(x.T, "", "verify", x.Name, "-o", "json")
		require.NoError(c, json.Unmarshal([]byte(stdout), &report), stderr)
		var failed []string
		for _, check := range report.Checks {
			if check.Result == verify.Fail {
				failed = append(failed, check.Name)
			}
		}
		require.ElementsMatch(c, names, failed, stdout)
		require.Equal(c, min(len(names), 1), exit)
	})
	return report
}

func TestVerifyPassesASoundTenantAndFailsEachCheckThatLosesItsProtection(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	other, bare := e.Tenant(t, "clusterRoles: [admin]\nmembers: [{kind: Group, name: sre, role: tester}]"), e.Tenant(t, "namespace: {podSecurity: privileged}")
	lookalike := "{kind: User, name: jim-" + other.Name
	x := e.Tenant(t, strings.Replace(sound, "members: [", "members: ["+lookalike+", role: viewer}, ", 1))
	// The guard has tests of its own, with the roles that bring it.
	all := slices.DeleteFunc(failing(x).Checks, func(check verify.Check) bool { return check.Name == "guard" && check.Result == verify.NotDeclared })
	require.False(t, slices.ContainsFunc(all, func(check verify.Check) bool { return check.Result != verify.Pass }), "%v", all)
	require.Contains(t, e.MustZoperator(t, "verify", x.Name), "No packet was sent")
	require.Regexp(t, `excepted +privileged pods +namespace.podSecurity is privileged\nnot declared +resourceQuota`, e.MustZoperator(t, "verify", bare.Name))
	require.Empty(t, e.MustKubectl(t, "get", "pods,services,ingresses,persistentvolumeclaims", "-n", x.NS, "-o", "name"))
	e.Manager.Stop()

	tried := map[string]bool{}
	// while takes a protection away, and puts it back.
	while := func(undo func(), names ...string) {
		t.Helper()
		failing(x, names...)
		for _, name := range names {
			tried[name] = true
		}
		undo()
	}
	made := func(object fixture.Object, fields string) func() {
		object.Create(fields)
		return func() { object.Delete() }
	}
	patched := func(object fixture.Object, patch, back string) func() {
		object.Patch(patch)
		return func() { object.Patch(back) }
	}
	grant := func(role, subject string) string {
		return "{roleRef: {kind: ClusterRole, name: " + role + "}, subjects: [" + subject + "]}"
	}
	const devs = "{kind: Group, name: devs}"

	while(made(other.Child("RoleBinding/stray"), grant("view", devs)), "other tenants")
	while(made(other.Child("RoleBinding/stray"), grant("view", "{kind: Group, name: system:serviceaccounts}")), "other tenants")
	while(patched(other.Child("RoleBinding/zoperator-admin"), "subjects: ["+devs+"]", "subjects: null"), "other tenants")
	while(patched(other.Child("RoleBinding/zoperator-admin"), "subjects: [{kind: Group, name: sre}]", "subjects: null"), "other tenants")
	while(patched(other.Child("RoleBinding/zoperator-admin"), "subjects: ["+lookalike+"}]", "subjects: null"), "other tenants")
	while(made(x.Child("RoleBinding/stray"), grant("view", "{kind: User, name: stranger}")), "undeclared access")
	while(made(x.Child("RoleBinding/stray"), grant("view", "{kind: ServiceAccount, name: default, namespace: "+other.NS+"}")), "undeclared access")
	while(patched(x.Child("RoleBinding/zoperator-developer"), "subjects: [{kind: Group, name: sre}]", "subjects: ["+devs+"]"), "undeclared access")
	while(made(e.Object(t, "default", "RoleBinding/stray"), grant("view", devs)), "cluster")
	while(made(e.Object(t, "default", "RoleBinding/stray"), grant("cluster-admin", "{kind: Group, name: system:serviceaccounts}")), "cluster")
	everyones := e.Object(t, "", "ClusterRole/everyones").Create("{}")
	undo := made(e.Object(t, "", "ClusterRoleBinding/everyones"), grant("everyones", "{kind: Group, name: system:authenticated}"))
	const public = "{apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list]}"
	for _, rule := range []string{
		"{apiGroups: [apps], resources: [daemonsets], verbs: [create]}", `{apiGroups: [""], resources: [pods/exec], verbs: [get]}`,
		`{apiGroups: [""], resources: [nodes, services], verbs: [list]}`, `{apiGroups: [""], resources: [groups], verbs: [impersonate]}`,
	} {
		while(patched(everyones, "rules: ["+public+", "+rule+"]", "rules: ["+public+"]"), "cluster")
		failing(x)
	}
	undo()
	while(made(e.Object(t, "", "ClusterRoleBinding/stray"), grant("system:node-problem-detector", devs)), "cluster")
	while(made(e.Object(t, "", "ClusterRoleBinding/stray"), grant("view", "{kind: Group, name: system:authenticated}")), "cluster", "other tenants")
	while(made(x.Child("RoleBinding/stray"), grant("admin", "{kind: ServiceAccount, name: default}")), "guardrail access")
	const level = "metadata: {labels: {pod-security.kubernetes.io/enforce: "
	while(patched(x.Space(), level+"null}}", level+"restricted}}"), "privileged pods")
	while(patched(x.Space(), level+"baseline}}", level+"restricted}}"), "privileged pods")
	while(patched(x.Child("ResourceQuota/zoperator"), "spec: {hard: {pods: 99}}", "spec: {hard: {pods: 10}}"), "resourceQuota")
	while(made(x.Child("NetworkPolicy/open"), "spec: {ingress: [{from: [{podSelector: {}}]}]}"), "networkPolicy")
	lists := []string{"registries", "hostnames", "storageClasses", "ingressClasses", "priorityClasses", "runtimeClasses", "serviceTypes", "nodeSelector", "tolerations"}
	// Before Kubernetes 1.34 nobody can claim a device, so there is no protection to lose.
	if _, err := x.API.IsObjectNamespaced(x.Child("ResourceClaim/probe").Blank()); meta.IsNoMatchError(err) {
		tried["policy.deviceClasses"] = true
	} else {
		lists = append(lists, "deviceClasses")
	}
	lost := []string{"limitRange", "networkPolicy", "host names"}
	for _, field := range lists {
		lost = append(lost, "policy."+field)
		key := "policy." + v1alpha1.Domain + "/" + field
		annotation := "metadata: {annotations: {" + key + ": "
		back := annotation + fixture.AsJSON(t, x.Space().Get().GetAnnotations()[key]) + "}}"
		while(patched(x.Space(), annotation+"null}}", back), "policy."+field)
		if field == "registries" {
			while(patched(x.Space(), annotation+"wider.example.com}}", back), "policy."+field)
		}
	}
	const exception = "metadata: {annotations: {" + v1alpha1.AnnotationExceptions + ": "
	while(patched(x.Space(), exception+"LongLivedTokens}}", exception+"null}}"), "tokens")
	for _, name := range []string{"ExternalIPs", "ExternalNames", "CatchAllRoutes", "Preemption", "AllNodes", "StaticVolumes", "OpenIngress"} {
		while(patched(x.Space(), exception+name+"}}", exception+"null}}"), "baseline: "+name)
	}
	x.Child("LimitRange/zoperator").Delete()
	x.Child("NetworkPolicy/zoperator").Delete()
	e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-policy").Delete()
	e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-hosts").Delete()
	while(func() {}, lost...)
	require.Len(t, tried, len(all), "each check was made to fail")

	e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-baseline").Delete()
	failing(bare, "host names", "tokens", "baseline: ExternalIPs", "baseline: ExternalNames", "baseline: CatchAllRoutes", "baseline: Preemption",
		"baseline: AllNodes", "baseline: StaticVolumes", "baseline: OpenIngress")
}

func TestVerifySaysWhichRightItsCallerLacks(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "")
	e.Object(t, "", "ClusterRole/auditor").Create(`rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}, {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}]`)
	e.Object(t, "", "ClusterRoleBinding/auditor").Create("{roleRef: {kind: ClusterRole, name: auditor}, subjects: [{kind: User, name: auditor}]}")
	fixture.Eventually(t, func(c *assert.CollectT) {
		stdout, _, _ := e.Zoperator(t, "", "verify", x.Name, "--as", "auditor")
		require.Regexp(c, `privileged pods +could not be checked, since you lack a right: .*cannot create resource "pods"`, stdout)
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestVerifyDoesNotBlameATenantThatIsMadeWhileItReads(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	shared := "members: [{kind: Group, name: sre-" + x.Name + ", role: admin}]"
	x.Apply(shared).Ready()
	config, made := rest.CopyConfig(e.Config), false
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.URL.Path == "/apis/rbac.authorization.k8s.io/v1/rolebindings" {
				made = true
				e.Tenant(t, shared).As("someone", "sre-"+x.Name).May("get secrets")
			}
			return next.RoundTrip(r)
		})
	})
	report, err := verify.Run(t.Context(), config, x.Name)
	require.NoError(t, err)
	require.True(t, made)
	for _, check := range report.Checks {
		require.NotEqual(t, verify.Fail, check.Result, "%+v", check)
	}
}
