package deletion

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func endGracePeriod(x *fixture.Tenant) {
	x.Space().Patch(`metadata: {annotations: {` + v1alpha1.AnnotationDeleteAfter + `: "2020-01-01T00:00:00Z"}}`)
}

func TestAGracePeriodDoesNotEndWhileAUserConfigOfItsNameWaits(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	mended, givenUp := e.Tenant(t, "deletionGracePeriod: 1d"), e.Tenant(t, "deletionGracePeriod: 1d")
	survivals := []func(){mended.KeepData(), givenUp.KeepData()}
	for _, x := range []*fixture.Tenant{mended, givenUp} {
		x.Delete()
		x.Goes()
		x.Apply("identity: {username: mistyped, contact: a@example.com}").Fails(v1alpha1.ReasonNamespaceConflict)
		endGracePeriod(x)
		x.Warns(v1alpha1.WarningDeletionHeld, "2020-01-01", `Set identity.username to "`+x.Name)
	}
	e.RestartManager(t)
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.GreaterOrEqual(c, e.Metric(c, `controller_runtime_reconcile_time_seconds_count{controller="grace-period"}`), 2.0)
	})
	e.Idle(t, 2)
	for _, survives := range survivals {
		survives()
	}

	mended.Edit("identity: {username: " + mended.Name + "}").Ready().HasNoWarning()
	survivals[0]()
	givenUp.Delete()
	endGracePeriod(givenUp.GetsGracePeriod(time.Hour))
	givenUp.Space().Goes()
}
