package roles

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/verify"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestStatusAndKubeconfigWorkWithAMembersOwnRights(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	role, prod := clusterRole(x, databases), x.At(x.Name+"-production")
	x.Apply(`
		members: [` + olga + `, {kind: Group, name: developers, role: developer}, {kind: User, name: dba, clusterRole: '` + role.Name + `'}]
		resourceQuota: {pods: "7"}
		selfService: {maxNamespaces: 1}
		serviceAccounts: [{name: ci}]
		namespaces:
		- {name: prod, namespace: {name: ` + prod.NS + `}, serviceAccounts: [{name: release}], members: [{kind: Group, name: developers, role: viewer}, {kind: User, name: pat, role: admin}]}`).Ready()
	x.Ask("pr-1", "").Ready()
	status := func(args ...string) string { return e.MustZoperator(t, append([]string{"status", x.Name}, args...)...) }

	// The directory follows the bindings.
	var seen string
	fixture.Eventually(t, func(c *assert.CollectT) {
		seen = status("--as", "dana", "--as-group", "developers")
		require.Regexp(c, `pr-1 +`+x.Name+`--pr-1`, seen)
	})
	for _, pattern := range []string{
		`home +` + x.NS + ` +guarded`, `prod +` + prod.NS, `Quota in ` + prod.NS + `\n.*pods +0 of 7`,
		`Your access in ` + x.NS + `\n.* the role developer allows\n.* on tenantnamespaces`, `Your access in ` + prod.NS + `\n└─ all that the role viewer allows\n`,
	} {
		require.Regexp(t, pattern, seen)
	}
	require.NotContains(t, seen, "olga", "a developer cannot read the bindings")
	require.Regexp(t, `User dba +the ClusterRole `+role.Name, status("--as", "olga"))
	require.Regexp(t, `\* on databases.db.example.com\n`, status("--as", "dba"))
	require.Contains(t, e.MustZoperator(t, "status", "another", "--as", "dba", "-n", x.NS), "may be another tenant's")
	require.Regexp(t, `(?s)"asMember": true.*"role": "admin"`, status("--as", "pat", "-n", prod.NS, "-o", "json"))
	require.NotContains(t, status("--as", "pat", "-n", prod.NS), x.NS)
	require.Equal(t, status("--as", "pat", "-n", prod.NS), status("--as", "pat"))
	require.Regexp(t, `home +`+x.NS+` +Active, guarded`, status())
	for _, args := range [][]string{{"--as", "stranger"}, {"--as", "stranger", "-n", x.NS}} {
		_, stderr, exit := e.Zoperator(t, "", append([]string{"status", x.Name}, args...)...)
		require.Equal(t, 1, exit)
		require.Contains(t, stderr, "give that with -n")
	}
	_, stderr, _ := e.Zoperator(t, "", "status", "another", "--as", "olga", "-n", x.NS)
	require.Contains(t, stderr, "no access to a namespace of it")
	_, stderr, _ = e.Zoperator(t, "", "status", x.Name, "--as", "olga", "-n", "mistyped")
	require.Contains(t, stderr, "--namespace: mistyped is no namespace")

	contexts := func(args ...string) (namespaces []string) {
		config, err := clientcmd.Load([]byte(e.MustZoperator(t, append([]string{"kubeconfig", x.Name}, args...)...)))
		require.NoError(t, err)
		require.NotEmpty(t, config.AuthInfos[config.CurrentContext].Token)
		for _, context := range config.Contexts {
			namespaces = append(namespaces, context.Namespace)
		}
		return namespaces
	}
	require.ElementsMatch(t, []string{x.NS, prod.NS, x.Name + "--pr-1"}, contexts("--as", "olga", "--service-account", "ci"))
	require.Equal(t, []string{prod.NS}, contexts("--as", "pat", "-n", prod.NS, "--service-account", "release"))
	_, stderr, _ = e.Zoperator(t, "", "kubeconfig", x.Name, "--as", "dana", "--as-group", "developers", "--service-account", "ci")
	require.Contains(t, stderr, `cannot create resource "serviceaccounts/token"`)
	x.Edit("frozen: true").Ready()
	require.Contains(t, status("--as", "olga"), "guarded and locked")
}

func TestPlanSaysThatAGrantBringsTheGuard(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	text := func(spec string) string {
		stdout, stderr, exit := e.Zoperator(t, fixture.AsJSON(t, x.Manifest(spec)), "plan", "-f", "-")
		require.Zero(t, exit, stderr)
		return stdout
	}
	require.NotContains(t, text("clusterRoles: [admin]"), "guard")
	require.Regexp(t, `(?s)The guard comes on.*User olga gains the role owner`, text(withOwner))
	require.Regexp(t, `(?s)The guard comes on.*User dba gains the ClusterRole db:`, text(dba(x)))
	guarded := e.Tenant(t, withOwner)
	again := guarded.PlanLive("clusterRoles: [admin]")
	require.True(t, again.Guarded && !again.GuardBegins)

	helm, developers := filepath.Join(toolbox.Root(), "config", "role-extensions", "helm.yaml"), e.Tenant(t, fixture.Developers)
	tenant := fixture.WriteFile(t, "tenant.json", fixture.AsJSON(t, developers.Manifest(fixture.Developers)))
	gains := `(?s)ClusterRole zoperator-extension-helm: create.*Tenant ` + developers.Name + `[^\n]*\n[^\n]*The guard comes on.*Group developers gains the ClusterRole zoperator-extension-helm`
	require.Regexp(t, gains, e.MustZoperator(t, "plan", "-f", helm, "--live"))
	require.Regexp(t, gains, e.MustZoperator(t, "plan", "-f", helm, "-f", tenant, "--from", tenant))
	require.Contains(t, e.MustZoperator(t, "plan", "-f", tenant, "--from", tenant, "--from", helm), "Group developers loses the ClusterRole zoperator-extension-helm")
	require.Contains(t, text(dba(x)+"\nfrozen: true"), "User dba gains the reads of the ClusterRole db:")
}

func verified(c require.TestingT, x *fixture.Tenant) (failures map[string]string, passed []string) {
	stdout, stderr, _ := x.Env.Zoperator(x.T, "", "verify", x.Name, "-o", "json")
	var report verify.Report
	require.NoError(c, json.Unmarshal([]byte(stdout), &report), stderr)
	failures = map[string]string{}
	for _, check := range report.Checks {
		switch check.Result {
		case verify.Fail:
			failures[check.Name] = check.Detail
		case verify.Pass:
			passed = append(passed, check.Name)
		}
	}
	return failures, passed
}

func TestVerifyTriesTheGuard(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, "members: ["+olga+", {kind: User, name: wanda, clusterRole: cluster-admin}]\n"+closedEgress)
	owner := ownerOf(x)
	robot := robotOf(x, owner)
	x.Child("NetworkPolicy/own").By(owner).Create("spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}")
	passes := func() {
		t.Helper()
		failures, passed := verified(t, x)
		require.Empty(t, failures)
		require.Contains(t, passed, "guard")
	}
	fails := func(check, words string) {
		t.Helper()
		fixture.Eventually(t, func(c *assert.CollectT) {
			failures, _ := verified(c, x)
			require.Contains(c, failures[check], words)
		})
	}
	passes()
	comesToBeLocked(x.Edit("frozen: true").Ready(), robot, true)
	passes()
	e.Manager.Kill()
	unbind := func(name string) { e.Object(t, "", "ValidatingAdmissionPolicyBinding/"+name).Delete() }
	unbind("zoperator-guard-lock")
	fails("guard", "robot can write while it is locked")
	x.Space().Patch("metadata: {labels: {" + v1alpha1.LabelLocked + ": null}}")
	fails("guard", "lacks the label")

	x.Child("RoleBinding/wide").Create("{roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: robot}]}")
	unbind("zoperator-guard-namespace")
	fails("guardrail access", "robot can change Namespace/"+x.NS)
	x.Child("RoleBinding/wide").Delete()
	unbind("zoperator-guard")
	fails("guard", "a dry run is admitted")
	fails("guardrail access", "robot can change NetworkPolicy/zoperator")
}
