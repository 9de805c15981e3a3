//go:build e2e

package e2e

import (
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
				previous, err := toolbox.Release(t.Context(), toolbox.SecondRelease)
				require.NoError(t, err)
				// Helm takes over what an install with kustomize has left.
				for _, left := range []string{"crd", "tenant-roles"} {
					kubectl(t, "apply", "--server-side", "--kustomize", filepath.Join(previous, "config", left))
				}
				o.helm(t, "install", chart, "--take-ownership", "--force-conflicts")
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

func TestHelmUpgradesThePreviousReleaseAndDisturbsNoTenant(t *testing.T) {
	o := newHelmOperator(t)
	settings := []string{"--set", "usernamePrefix=" + usernamePrefix.Value, "--set", "uninstallPolicy=clean"}
	previous, err := toolbox.Release(t.Context(), toolbox.SecondRelease)
	require.NoError(t, err)
	o.version = shipped.previous
	o.helm(t, "install", filepath.Join(previous, "charts", "zoperator"), settings[0], settings[1])
	team := newTenant(t, "team", "{serviceAccounts: [{name: app}], ownerReferences: true, namespaces: [{name: dev}]}")
	awaitReady(t, team)
	deployed := deploy(t, team, tolerateAll)
	working, stopAsking := startWork(t, prefixed(team)), keepAsking(t, prefixed(team))
	pods := deployed.awaitRunning(t, nil)

	o.version = shipped.current
	o.helm(t, "upgrade", chart, "--reset-then-reuse-values", "--set", "uninstallPolicy=clean", "--set", "keep.crds=false")
	require.Contains(t, kubectl(t, "get", "customresourcedefinition", v1alpha1.UserConfigCRD, "--output=yaml"), "takesOverFrom")
	require.Contains(t, kubectl(t, "get", "deployments", "--namespace", o.namespace, "--output=wide"), o.version.manager)
	deployed.requireUndisturbedAndReplaceable(t, pods)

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
