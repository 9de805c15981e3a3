package access

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// borrowing returns a tenant that has a service account of the lender's among its members, and that account.
func borrowing(t *testing.T, e *fixture.Env, lender *fixture.Tenant) (*fixture.Tenant, fixture.Subject) {
	x := e.Tenant(t, "profile: "+e.Profile(t, "members: [{kind: ServiceAccount, name: ci, namespace: "+lender.NS+", role: admin}]").Name)
	return x, x.As("system:serviceaccount:" + lender.NS + ":ci").May("get secrets")
}

func TestAnAccountHasNoAccessElsewhereDuringItsTenantsGracePeriod(t *testing.T) {
	e := fixture.Shared(t)
	lender := e.Tenant(t, "deletionGracePeriod: 1d")
	x, account := borrowing(t, e, lender)
	x.HasNoWarning()

	lender.Delete()
	lender.Goes()
	account.MayNot("get secrets")
	x.Warns(v1alpha1.WarningAccountWithheld, lender.NS).Ready().StaysQuiet()

	lender.Apply("").Ready()
	account.May("get secrets")
	x.HasNoWarning()
}

func TestAnAccountsAccessDoesNotPassToTheNextOwnerOfItsNamespacesName(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	lender := e.Tenant(t, "deletionGracePeriod: 0s")
	x, account := borrowing(t, e, lender)
	release := lender.HoldWithPod()
	lender.Delete()
	account.MayNot("get secrets")
	x.Warns(v1alpha1.WarningAccountWithheld, "being deleted")
	release()
	x.Warns(v1alpha1.WarningAccountNamespaceMissing, lender.NS, "get no access")

	e.RestartManager(t)
	e.Tenant(t, "namespace: {name: "+lender.NS+"}")
	x.Warns(v1alpha1.WarningAccountWithheld, "belongs to someone else").Revisit().Ready()
	account.MayNot("get secrets")

	x.Edit("profile: null").Ready().Edit("members: [{kind: ServiceAccount, name: ci, namespace: " + lender.NS + ", role: admin}]").Ready().HasNoWarning()
	account.May("get secrets")
}

func TestAnAccountKeepsItsAccessWhenItsTenantIsOrphanedOrRenamed(t *testing.T) {
	e := fixture.Shared(t)
	lender := e.Tenant(t, "deletionPolicy: Orphan")
	x, account := borrowing(t, e, lender)
	neverDenied := account.KeepsAsking("get secrets", nil)
	lender.Edit("identity: {username: successor}").Ready().Delete()
	lender.Goes()
	x.Revisit().Ready().HasNoWarning()
	neverDenied()
}

func TestAnAccountOfANamespaceThatNeverExistedIsWarnedOf(t *testing.T) {
	e := fixture.Shared(t)
	absent := e.Pick(t)
	x, _ := borrowing(t, e, absent)
	x.Warns(v1alpha1.WarningAccountNamespaceMissing, absent.NS, "whoever creates it")
	absent.Space().Create("{}")
	x.HasNoWarning()
}

func TestPlanKnowsOfAccountsWhoseTenantComesOrGoesInTheSameChange(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	lender, x := e.Pick(t), e.Pick(t)
	spec := "members: [{kind: ServiceAccount, name: ci, namespace: " + lender.NS + ", role: admin}]"
	borrower := fixture.AsJSON(t, x.Manifest(spec).Object)
	require.Zero(t, e.Plan(t, borrower+fixture.AsJSON(t, lender.Manifest("").Object), "--live").Summary.Warnings)

	lender.Apply("").Ready()
	x.Apply(spec).Ready()
	planned := e.Plan(t, borrower, "--live", "--prune").Tenants[1]
	require.Equal(t, []plan.Access{{Kind: "ServiceAccount", Name: lender.NS + "/ci", Role: "admin"}}, planned.Access)
	require.Equal(t, v1alpha1.WarningAccountWithheld, planned.Warnings[0].Code)
}

func TestAnAccountsAccessIsNotHandedOverWithItsNamespace(t *testing.T) {
	e := fixture.Shared(t)
	lender, heir := e.Tenant(t, "deletionPolicy: Orphan"), e.Pick(t)
	x, account := borrowing(t, e, lender)
	lender.Delete()
	lender.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + heir.Name + "}}")
	heir.Apply("namespace: {name: " + lender.NS + "}").Ready()
	x.Warns(v1alpha1.WarningAccountWithheld, "belongs to someone else")
	account.MayNot("get secrets")
}
