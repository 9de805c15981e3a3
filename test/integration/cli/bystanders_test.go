package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAPlanSpeaksOfOtherTenantsOnlyIfTheFilesTouchThem(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	const careless, team = "resourceQuota: {objects/jobs: 1}", "deletionGracePeriod: 0s\nnamespaces: [{name: dev}]"
	warned, leaving, paused := e.Tenant(t, careless).Warns(v1alpha1.WarningQuotaKeyUnused), e.Tenant(t, team), e.Tenant(t, "").Pause()
	paused.Edit("clusterRoles: [admin]").Is(v1alpha1.Deploying, v1alpha1.ReasonPaused)
	defer leaving.HoldWithPod()()
	leaving.Delete()
	leaving.Further("dev").Space().Goes()

	planOf := func(x *fixture.Tenant, spec string) plan.Tenant {
		tenants := e.Plan(t, fixture.AsJSON(t, x.Manifest(spec).Object), "--live").Tenants
		require.Len(t, tenants, 1)
		return tenants[0]
	}
	require.Empty(t, planOf(e.Pick(t), "").Warnings)
	for code, planned := range map[string]plan.Tenant{
		v1alpha1.WarningQuotaKeyUnused: planOf(warned, careless),
		v1alpha1.ReasonPaused:          planOf(paused, "clusterRoles: [admin]"),
		plan.BeingDeleted:              planOf(leaving, team),
	} {
		require.Equal(t, plan.Unchanged, planned.Action, code)
		require.Equal(t, code, planned.Warnings[0].Code)
	}
}

func TestAccessRefusesAServiceAccountWithNoNamespace(t *testing.T) {
	_, stderr, exit := fixture.Shared(t).Zoperator(t, "", "access", "--subject", "ServiceAccount:app")
	require.Equal(t, 1, exit)
	require.Contains(t, stderr, "needs its namespace")
}
