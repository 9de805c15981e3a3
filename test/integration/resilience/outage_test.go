package resilience

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

var tenantResources = []string{"userconfigs", "namespaces", "resourcequotas", "limitranges", "networkpolicies", "roles", "rolebindings", "serviceaccounts"}

// writesBeside lists the manager's writes that concern neither that tenant nor its namespace.
func writesBeside(e *fixture.Env, x *fixture.Tenant) []harness.Request {
	return slices.DeleteFunc(e.Writes(), func(r harness.Request) bool { return r.Name == x.Name || r.Namespace == x.NS })
}

// watchesWork returns once a change to each watched kind has reached the manager, and it has nothing left to do.
func watchesWork(x *fixture.Tenant) {
	x.T.Helper()
	x.Revisit()
	for _, ref := range append([]string{"Namespace/" + x.NS}, fixture.FullSpecObjects...) {
		child := x.Child(ref)
		fixture.ComesBack(child, func() { child.Patch(`metadata: {labels: {` + v1alpha1.LabelName + `: changed}}`) })
	}
	x.Env.Idle(x.T, 1)
}

func TestOutagesDenyNobodyAndCauseNoWrites(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	// One member stays. Otherwise the tenant could leave the directory between a revocation and the next grant.
	membersWith := func(member string) string {
		return "members: [{kind: User, name: stays, role: viewer}, {kind: User, name: " + member + ", role: tester}]"
	}
	steady, edited := e.Tenant(t, fixture.FullSpec+"ownerReferences: true"), e.Tenant(t, fixture.FullSpec+membersWith("nobody"))
	e.Idle(t, 2)
	atRest := writesBeside(e, edited)
	var serverReady atomic.Bool
	serverReady.Store(true)
	neverDenied := steady.User().KeepsAsking("create deployments.apps", serverReady.Load)

	grant := func(member string) { edited.Edit(membersWith(member)) }
	recovered := func(former, member string) {
		t.Helper()
		edited.As(member).May("create pods")
		edited.As(former).MayNot("create pods")
		watchesWork(edited.Ready())
		require.Equal(t, atRest, writesBeside(e, edited))
	}
	grant("first")
	recovered("nobody", "first")

	t.Log("The watches break, and the tenants are listed again before their objects.")
	mend := e.BreakWatches(t, tenantResources...)
	passes := e.Passes(t)
	grant("second")
	mend("userconfigs")
	edited.As("second").May("create pods")
	e.Idle(t, passes+2)
	mend()
	recovered("first", "second")

	t.Log("The watches break, and the objects are listed again before their tenants.")
	mend = e.BreakWatches(t, tenantResources...)
	passes = e.Passes(t)
	grant("third")
	mend(tenantResources[1:]...)
	e.Idle(t, passes+2)
	mend()
	recovered("second", "third")

	t.Log("The manager restarts.")
	e.Manager.Kill()
	grant("fourth")
	e.RunManager(t)
	recovered("third", "fourth")

	t.Log("The API server restarts.")
	serverReady.Store(false)
	e.KillAPIServer()
	require.NoError(t, e.StartAPIServer(t.Context()))
	serverReady.Store(true)
	grant("fifth")
	recovered("fourth", "fifth")

	t.Log("A stale cache of tenants still shows a member whose binding is gone.")
	mend = e.BreakWatches(t, "userconfigs")
	creations := func() []harness.Request {
		return slices.DeleteFunc(edited.ChildWrites(), func(r harness.Request) bool { return r.Verb != "create" })
	}
	before := creations()
	edited.Edit("members: null").Child("RoleBinding/zoperator-tester").Delete()
	// Only a pass that has asked the API server can report on this generation.
	edited.Ready()
	mend()
	watchesWork(edited)
	edited.As("fifth").MayNot("create pods")
	require.Equal(t, before, creations(), "the binding came back, if only for a moment")

	neverDenied()
	require.Equal(t, atRest, writesBeside(e, edited))
}
