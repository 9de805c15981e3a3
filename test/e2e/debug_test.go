//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOwnerDebugsARealPod(t *testing.T) {
	subscribe(t, orphan)
	tenant := newTenant(t, "debug", "members: [{kind: User, name: olga, role: owner}]")
	awaitReady(t, tenant)
	require.True(t, tenant.Status.Namespaces[0].Guarded)
	pod := startPod(t, tenant.NamespaceName(), "app")
	awaitPods(t, pod)
	as := func(user string, args ...string) (string, error) {
		return cluster.Kubectl(t.Context(), "", append([]string{"--as", user, "--namespace", pod.Namespace}, args...)...)
	}
	debug := func(user, profile string) error {
		_, err := as(user, "debug", pod.Name, "--image", shipped.shell, "--profile", profile, "--container", "probe", "--target", "shell", "--", "sh", "-c", "ps; sleep 600")
		return err
	}

	require.ErrorContains(t, debug(tenant.Spec.Identity.Username, "restricted"), "pods/ephemeralcontainers", "a developer may not")
	require.ErrorContains(t, debug("olga", "netadmin"), "violates PodSecurity")
	require.NoError(t, debug("olga", "restricted"))
	eventually(t, "the debug container sees the pod's processes and its port", func(c *assert.CollectT) {
		processes, err := as("olga", "logs", pod.Name, "--container", "probe")
		require.NoError(c, err)
		require.Contains(c, processes, "httpd")
		page, err := as("olga", "exec", pod.Name, "--container", "probe", "--", "wget", "-qO-", "http://127.0.0.1:8080")
		require.NoError(c, err)
		require.Contains(c, page, pod.Name)
	})
}
