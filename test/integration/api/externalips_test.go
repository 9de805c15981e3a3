package api

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheOptionalPolicyRefusesExternalIPsInTenantNamespacesOnly(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "")
	const hijack = "spec: {ports: [{port: 80}], externalIPs: [192.0.2.9]}"
	earlier := x.Child("Service/earlier").Create(hijack)
	e.MustKubectl(t, "apply", "-k", filepath.Join(toolbox.Root(), "config", "policies"))

	fixture.Eventually(t, func(c *assert.CollectT) {
		require.ErrorContains(c, x.API.Create(t.Context(), x.Child("Service/new").With(hijack), client.DryRunAll), "externalIPs is not allowed")
	})
	require.ErrorContains(t, earlier.TryPatch("spec: {externalIPs: [192.0.2.10]}"), "externalIPs is not allowed")
	earlier.Patch("metadata: {labels: {a: b}}")
	x.Child("Service/plain").Create("spec: {ports: [{port: 80}]}")
	require.NoError(t, x.API.Create(t.Context(), e.Object(t, "default", "Service/new").With(hijack), client.DryRunAll))
}
