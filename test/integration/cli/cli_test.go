package cli

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestStatusShowsHealthAccessAndQuotaUse(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, fixture.FullSpec+`members: [{kind: Group, name: "a\u001b[2Jb", role: tester, expiresAt: "2099-01-01T00:00:00Z"}]`)
	x.Child("ResourceQuota/zoperator").ComesToHave("status.used.pods", "0")
	failing := e.Named(t, fmt.Sprintf("kube-%d", fixture.Serial.Add(1))).Apply("").Fails(v1alpha1.ReasonNamespaceConflict)

	table := e.MustZoperator(t, "status")
	require.Regexp(t, x.Name+" +"+x.NS+" +Active +True +ResourcesCreated", table)
	require.Regexp(t, failing.Name+" +- +Error +False +NamespaceConflict .* is reserved", table)
	tree := e.MustZoperator(t, "status", x.Name)
	for _, line := range []string{
		"LimitRange/zoperator +Success", "User " + x.Name + " +the role viewer", `Group a\\x1b\[2Jb +the role tester until 2099-01-01`, "pods +0 of 10",
	} {
		require.Regexp(t, line, tree)
	}
	require.Contains(t, e.MustZoperator(t, "status", x.Name, "-o", "json"), `"upToDate": true`)
}

func TestKubeconfigActsAsTheAccountAndNeedsTheCallersRights(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "serviceAccounts: [{name: ci}]\nmembers: [{kind: ServiceAccount, name: ci, role: developer}]")
	path := fixture.WriteFile(t, "kubeconfig", e.MustZoperator(t, "kubeconfig", x.Name, "--service-account", "ci", "--duration", "15m"))
	x.As("system:serviceaccount:" + x.NS + ":ci").May("create configmaps")

	e.MustKubectl(t, "--kubeconfig", path, "create", "configmap", "from-ci")
	x.Child("ConfigMap/from-ci").Get()
	_, err := e.Kubectl(t.Context(), "", "--kubeconfig", path, "get", "secrets")
	require.ErrorContains(t, err, "forbidden")

	stdout, stderr, exit := e.Zoperator(t, "", "kubeconfig", x.Name, "--service-account", "ci", "--as", x.Name)
	require.Equal(t, 1, exit)
	require.Contains(t, stderr, "forbidden")
	require.Empty(t, stdout)
}
