//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoPacketPassesAQuarantineButAResponderCanExec(t *testing.T) {
	subscribe(t, orphan)
	outside := newNamespace(t, unique("outside"))
	tenant := newTenant(t, "suspect", fmt.Sprintf(`
namespaces: [{name: prod}]
networkPolicy: [allowTrafficFrom: {namespaces: [{kubernetes.io/metadata.name: %s}], siblings: [home]}]
`, outside))
	awaitReady(t, tenant)
	stranger, prod := startPod(t, outside, "stranger"), startPod(t, tenant.DerivedNamespace("prod"), "prod")
	web, worker := startPod(t, tenant.NamespaceName(), "web"), startPod(t, tenant.NamespaceName(), "worker")
	awaitPods(t, stranger, prod, web, worker)
	open := []path{
		{"into home", stranger, at(web, 8080), true},
		{"into a further namespace", stranger, at(prod, 8080), true},
		{"out of home", web, at(stranger, 8080), true},
		{"out of a further namespace", prod, at(stranger, 8080), true},
		{"out, by name", web, expose(t, stranger), true},
		{"to a sibling", web, at(prod, 8080), true},
		{"within a namespace", worker, at(web, 8080), true},
	}
	closed := slices.Clone(open)
	for i := range closed {
		closed[i].reaches = false
	}
	awaitPaths(t, open)
	exec := func(user string) (string, error) {
		return cluster.Kubectl(t.Context(), "", "--as", user, "--namespace", prod.Namespace, "exec", prod.Name, "--", "wget", "-qO-", "http://127.0.0.1:8080")
	}

	patch(t, tenant, `{"spec": {"quarantine": {"reason": "INC-1", "responders": [{"kind": "User", "name": "rita", "role": "admin"}]}}}`)
	awaitPaths(t, append(closed, path{"the stranger's server still answers", stranger, at(stranger, 8080), true}))
	eventually(t, "only the responder gets into the pod, which still serves", func(c *assert.CollectT) {
		page, err := exec("rita")
		require.NoError(c, err)
		require.Contains(c, page, prod.Name)
		_, err = exec(tenant.Spec.Identity.Username)
		require.ErrorContains(c, err, "Forbidden")
	})

	patch(t, tenant, `{"spec": {"quarantine": null}}`)
	awaitPaths(t, open)
	uid := prod.UID
	reload(t, prod)
	require.Equal(t, uid, prod.UID)
	require.Zero(t, prod.Status.ContainerStatuses[0].RestartCount)
}
