package resilience

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// writesFor lists the manager's writes that name the tenant or its namespace, with the name left out.
func writesFor(x *fixture.Tenant) (writes []string) {
	for _, write := range x.Env.Writes() {
		if fixture.PickedName.FindString(write.Path) == x.Name {
			writes = append(writes, strings.ReplaceAll(write.String(), x.Name, "NAME"))
		}
	}
	return writes
}

// hopelessTenants makes 100 tenants that fail for good, and returns those for which the manager must keep trying.
func hopelessTenants(t *testing.T, e *fixture.Env) (all, refused []*fixture.Tenant) {
	e.RefuseWhere(t, "resourcequotas", "object.spec.hard.pods == '13'", e.Object(t, "default", "ResourceQuota/probe").With("spec: {hard: {pods: 13}}"))
	reasons := map[*fixture.Tenant]string{}
	for i := range 100 {
		x := e.Pick(t)
		switch i % 5 {
		case 0:
			x.Space().Create("{}")
			reasons[x.Apply("")] = v1alpha1.ReasonNamespaceConflict
		case 1:
			reasons[x.Apply(`secrets: [{name: db, type: sealed, sealedSecret: {encryptedData: {password: AgAA}}}]`)] = v1alpha1.ReasonComponentMissing
		default:
			reasons[x.Apply("resourceQuota: {pods: 13}")] = v1alpha1.ReasonRequestFailed
			refused = append(refused, x)
		}
		all = append(all, x)
	}
	for x, reason := range reasons {
		x.Fails(reason)
	}
	return all, refused
}

func TestTenantsThatFailForGoodNeitherLoopHotNorHoldUpOthers(t *testing.T) {
	const (
		createQuota = "create /api/v1/namespaces/NAME-namespace/resourcequotas"
		writeStatus = "update /apis/myoperator.01cloud.io/v1alpha1/userconfigs/NAME/status"
		// Backing off, a tenant takes over five minutes to be tried this often. A loop takes a few of the edits below.
		mostTries = 20
		edits     = 50
	)
	e := fixture.Dedicated(t).RunManager(t)
	healthy := e.Tenant(t, "{"+fixture.Edition(fixture.FirstEdition)+"}")
	// A quota that is counted late adds a status.
	cost := func(x *fixture.Tenant) []string {
		return slices.DeleteFunc(writesFor(x), func(write string) bool { return write == writeStatus })
	}
	alone := cost(healthy)
	failing, refused := hopelessTenants(t, e)

	require.Equal(t, alone, cost(e.Tenant(t, "{"+fixture.Edition(fixture.FirstEdition)+"}")), "a healthy tenant costs what it did alone")
	fixture.Eventually(t, func(c *assert.CollectT) {
		for _, x := range refused {
			require.GreaterOrEqual(c, occurrences(writesFor(x), createQuota), 5, "the manager keeps trying")
		}
	})
	passesBefore := e.Passes(t)
	for range edits {
		healthy.Revisit()
	}
	for _, x := range failing {
		writes := writesFor(x)
		require.LessOrEqual(t, occurrences(writes, createQuota), mostTries, x.Name)
		require.Equal(t, 1, occurrences(writes, writeStatus), "%s: the same failure is reported once", x.Name)
	}
	// An edit causes a pass, and so do the two writes that follow from it.
	require.LessOrEqual(t, e.Passes(t)-passesBefore, 3*edits+len(refused)*mostTries/2)
	t.Logf("%d passes beside %d edits", e.Passes(t)-passesBefore, edits)
}
