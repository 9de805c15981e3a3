//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestHelm(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, `
		members: [{kind: User, name: olga, role: owner}, {kind: User, name: adam, role: admin}, {kind: User, name: dana, role: developer}]
		networkPolicy: [{allowTrafficTo: {cidrs: [192.0.2.0/24]}}]`)
	home := t.TempDir()
	for _, variable := range []string{"HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		require.NoError(t, os.Setenv(variable, home)) // No other test runs Helm.
	}
	helm := func(user string, args ...string) error {
		_, err := toolbox.Run(t.Context(), home, "helm", append(args, "--kubeconfig", e.Kubeconfig, "--kube-as-user", user, "--namespace", x.NS)...)
		return err
	}

	t.Run("an owner installs, upgrades, rolls back and removes a chart", func(t *testing.T) {
		chart := filepath.Join(toolbox.Root(), "test", "compat", "testdata", "chart")
		x.As("olga").May("create roles.rbac.authorization.k8s.io")
		require.ErrorContains(t, helm("adam", "install", "trial", chart), "forbidden")
		app := x.As("system:serviceaccount:" + x.NS + ":shop")
		hasRevision := func(hook, verb string) {
			require.Equal(t, hook, fixture.Field(x.Child("ConfigMap/shop-hook").Get(), "data.revision"))
			require.Contains(t, fixture.Field(x.Child("Role/shop").Get(), "rules"), verb)
			app.May(verb + " leases.coordination.k8s.io")
		}
		require.NoError(t, helm("olga", "install", "shop", chart))
		hasRevision("1", "get")
		require.NoError(t, helm("olga", "upgrade", "shop", chart, "--set", "verb=update"))
		hasRevision("2", "update")
		require.ErrorContains(t, helm("olga", "upgrade", "shop", chart, "--set", "egress=true"), "may have no spec.egress")
		require.ErrorContains(t, helm("olga", "upgrade", "shop", chart, "--set", "open=true"), "turn its NetworkPolicy off")
		require.NoError(t, helm("olga", "rollback", "shop", "1"))
		hasRevision("1", "get")
		app.MayNot("update leases.coordination.k8s.io")

		kinds := []string{"ServiceAccount", "Role", "RoleBinding", "NetworkPolicy", "PersistentVolumeClaim", "HorizontalPodAutoscaler", "Deployment"}
		for _, kind := range kinds {
			x.Child(kind + "/shop").Get()
		}
		x.Revisit().Ready().HasNoWarning()
		require.NoError(t, helm("olga", "uninstall", "shop"))
		for _, kind := range kinds {
			x.Child(kind + "/shop").Goes()
		}
	})

	t.Run("with the Helm extension a developer installs the stock chart", func(t *testing.T) {
		require.NoError(t, helm("dana", "create", "web"))
		require.ErrorContains(t, helm("dana", "install", "web", "./web"), "forbidden")
		e.MustKubectl(t, "apply", "--filename", filepath.Join(toolbox.Root(), "config", "role-extensions", "helm.yaml"))
		x.As("dana").May("create secrets")
		require.NoError(t, helm("dana", "install", "web", "./web", "--set", "ingress.enabled=true"))
		x.Child("Deployment/web").Get()
		x.Child("Ingress/web").Get()
		require.NoError(t, helm("dana", "upgrade", "web", "./web", "--set", "ingress.enabled=true,replicaCount=2"))
		require.NoError(t, helm("dana", "uninstall", "web"))
		x.Child("ServiceAccount/web").Goes()
		require.NoError(t, helm("dana", "install", "web", "./web", "--set", "ingress.enabled=true"), "a reinstall keeps its host name")
	})
}
