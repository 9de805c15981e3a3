package deletion

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// The test plays Flux's helm-controller, which labels what it installs and keeps Helm's records beside the HelmRelease.
func TestTheHelmHookFindsTheRecordInFluxsNamespace(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, "")
	survives := x.KeepData()
	e.Object(t, tenancy.DefaultOperatorNamespace, "ServiceAccount/"+tenancy.ManagerAccount).Patch("metadata: {labels: {helm.toolkit.fluxcd.io/namespace: flux-system}}")
	e.Object(t, "", "Namespace/flux-system").Create("{}")
	record := e.Object(t, "flux-system", "Secret/sh.helm.release.v1.zoperator.v1").Create(`metadata: {labels: {owner: helm, name: zoperator, version: "1", status: deployed}}`)
	finalizersAfterTheHook := func() []string {
		hook, err := e.LaunchManager(t.Context(), nil, "--helm-uninstall=zoperator")
		require.NoError(t, err)
		fixture.Eventually(t, func(c *assert.CollectT) { require.True(c, hook.Exited()) })
		return x.Get().GetFinalizers()
	}
	require.NotEmpty(t, finalizersAfterTheHook())
	record.Patch("metadata: {labels: {status: uninstalling}}")
	require.Empty(t, finalizersAfterTheHook())
	survives()
}
