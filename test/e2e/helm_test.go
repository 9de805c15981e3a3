//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/uninstall"
)

var chart = filepath.Join(toolbox.Root(), "charts", "zoperator")

// helmArgs are for the release zoperator, with the operator's image.
func (o *operator) helmArgs(command, chart string, args ...string) []string {
	repository := strings.TrimSuffix(o.version.manager, ":"+o.version.Version.String())
	return append([]string{command, "zoperator", chart, "--namespace", o.namespace,
		"--set", "image.repository=" + repository, "--set", "image.tag=" + o.version.Version.String()}, args...)
}

func (o *operator) helm(t *testing.T, command, chart string, args ...string) {
	t.Helper()
	run(t, toolPath(t, "helm"), o.helmArgs(command, chart, append(args, "--wait", "--timeout", patience.String())...)...)
}

func (o *operator) helmUninstall(t *testing.T) {
	t.Helper()
	run(t, toolPath(t, "helm"), "uninstall", "zoperator", "--namespace", o.namespace, "--wait", "--timeout", patience.String())
}

// newHelmOperator has a cluster with nothing of ours in it, since Helm refuses to take over what another has installed.
func newHelmOperator(t *testing.T) *operator {
	t.Helper()
	removeLeftovers(t)
	t.Cleanup(func() {
		removeLeftovers(t)
		kubectl(t, "delete", "--ignore-not-found", "clusterrole,clusterrolebinding", "zoperator-manager")
	})
	return newOperator(t, unique("operator"))
}

func TestUninstallWithHelm(t *testing.T) {
	o := newHelmOperator(t)
	orphanThenClean(t, route{
		func(t *testing.T, policy uninstall.Policy) *operator {
			if policy == orphan {
				o.helm(t, "install", chart)
				return o
			}
			refusal, err := exec.Command(toolPath(t, "helm"), o.helmArgs("install", chart, "--set", "uninstallPolicy=clean")...).CombinedOutput()
			require.Error(t, err)
			require.Contains(t, string(refusal), "install with the defaults, then set them with helm upgrade")
			o.helm(t, "install", chart)
			o.helm(t, "upgrade", chart, "--set", "uninstallPolicy=clean")
			return o
		},
		func(t *testing.T, o *operator, policy uninstall.Policy) {
			o.helmUninstall(t)
			kubectl(t, "get", "--kustomize", filepath.Join(toolbox.Root(), "config", "tenant-roles"))
			kubectl(t, "get", "--filename", filepath.Join(toolbox.Root(), "config", "crd", "bases"))
			if policy == orphan {
				kubectl(t, "get", "validatingadmissionpolicy,validatingadmissionpolicybinding", "zoperator-amounts")
			}
		},
	})
}

func TestHelmTakesOverAndUpgradesTheCRDsAndDisturbsNoTenant(t *testing.T) {
	o := newHelmOperator(t)
	earlier, template := t.TempDir(), filepath.Join("templates", "customresourcedefinition-userconfigs.yaml")
	require.NoError(t, os.CopyFS(earlier, os.DirFS(chart)))
	crd, err := os.ReadFile(filepath.Join(chart, template))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(earlier, template), []byte(strings.Replace(string(crd), "name: Frozen", "name: Earlier", 1)), 0o644))
	settings := []string{"--set", "usernamePrefix=" + usernamePrefix.Value, "--set", "uninstallPolicy=clean"}
	first, err := toolbox.Release(t.Context(), toolbox.FirstRelease)
	require.NoError(t, err)
	for _, left := range []string{"crd", "tenant-roles"} {
		kubectl(t, "apply", "--server-side", "--kustomize", filepath.Join(first, "config", left))
	}
	o.helm(t, "install", earlier, settings[0], settings[1], "--take-ownership", "--force-conflicts")
	team := newTenant(t, "team", "{serviceAccounts: [{name: app}], ownerReferences: true}")
	awaitReady(t, team)
	working, stopAsking := startWork(t, prefixed(team)), keepAsking(t, prefixed(team))
	require.Contains(t, kubectl(t, "get", "userconfigs"), "EARLIER")

	o.version = shipped.next
	o.helm(t, "upgrade", chart, append(settings, "--set", "keep.crds=false")...)
	require.NotContains(t, kubectl(t, "get", "customresourcedefinition", v1alpha1.UserConfigCRD, "--output=yaml"), "name: Earlier")
	require.Contains(t, kubectl(t, "get", "deployments", "--namespace", o.namespace, "--output=wide"), shipped.next.manager)
	awaitFullPass(t, team)

	// Whoever applies the output of helm template starts the hook too.
	hook := run(t, toolPath(t, "helm"), o.helmArgs("template", chart, append(settings, "--show-only", "templates/job-zoperator-uninstall.yaml")...)...)
	_, err = cluster.Kubectl(t.Context(), hook, "apply", "--filename=-")
	require.NoError(t, err)
	kubectl(t, "wait", "--namespace", o.namespace, "--for=condition=Complete", "--timeout", patience.String(), "job/zoperator-uninstall")
	awaitFullPass(t, team)

	// With no manager running, the hook finishes an uninstall that the CLI had only begun, by the CLI's policy.
	kubectl(t, "scale", "--namespace", o.namespace, "deployment/zoperator-controller-manager", "--replicas=0")
	eventually(t, "the manager has stopped", func(c *assert.CollectT) { require.Empty(c, o.pods(c)) })
	require.NoError(t, uninstall.Begin(t.Context(), cluster.Client, o.namespace, orphan))
	o.helmUninstall(t)
	o.awaitNothingLeft(t)
	require.NotContains(t, kubectl(t, "get", "customresourcedefinitions"), v1alpha1.UserConfigCRD)
	require.NoError(t, stopAsking())
	working.requireUndisturbed(t)
}
