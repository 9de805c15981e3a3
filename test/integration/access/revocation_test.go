package access

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const leaverAndStayer = "members: [{kind: User, name: leaver, role: admin}, {kind: User, name: stayer, role: admin}]\n"
const stayerAlone = "members: [{kind: User, name: stayer, role: admin}]"

func TestAMemberIsRemovedFromATerminatingNamespace(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, leaverAndStayer)
	x.HoldWithPod()
	x.DeleteNamespace()
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonNamespaceTerminating).As("leaver").May("get secrets")

	x.Edit(stayerAlone).As("leaver").MayNot("get secrets")
	x.As("stayer").May("get secrets")
	// No smaller role can be granted here any more, and the larger one goes all the same.
	x.Edit("members: [{kind: User, name: stayer, role: tester}]").As("stayer").MayNot("get secrets")
	x.Delete()
	x.User().MayNot("list pods")
}

func TestABindingThatCannotBeDeletedIsEmptied(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec+leaverAndStayer)
	lift := x.Refuse("DELETE", "roles, rolebindings", "true", x.Child("RoleBinding/zoperator-viewer").DryDelete)

	x.Edit("members: null, permissions: null").Fails(v1alpha1.ReasonRequestFailed, "refused to delete")
	x.As("leaver").MayNot("get secrets")
	x.User().MayNot("create deployments.apps").May("list pods")

	lift()
	x.Revisit().Ready().Child("RoleBinding/zoperator-admin").IsAbsent()
}

func TestExpiriesThatOverflowAnAnnotationHoldUpNoRemovalAndStillEnd(t *testing.T) {
	// JSON writes each of these characters as six.
	name := func(i int) string { return fmt.Sprintf("%03d%s", i, strings.Repeat("<", 250)) }
	members := func(entry func(i int) string) string {
		var list []string
		for i := range 255 {
			list = append(list, entry(i))
		}
		return strings.Join(list, ", ")
	}
	x := fixture.Shared(t).Tenant(t, "members: [{kind: User, name: leaver, role: admin}, "+
		members(func(i int) string { return "{kind: User, name: " + name(i) + ", role: admin}" })+"]")
	x.As("leaver").May("get secrets")

	x.Edit("members: [" + members(func(i int) string { return fixture.Expiring(name(i), "admin", fixture.Later()) }) + "]").Ready()
	x.As("leaver").MayNot("get secrets")

	// Under a pause, only the binding still knows of the expiry.
	deadline := fixture.Soon()
	x.Edit("members: [" + members(func(i int) string {
		return fixture.Expiring(name(i), "admin", map[bool]time.Time{true: deadline, false: fixture.Later()}[i == 0])
	}) + "]").Ready().Pause()
	x.Edit("members: [" + members(func(i int) string { return "{kind: User, name: " + name(i) + ", role: admin}" }) + "]")
	x.As(name(0)).LosesAccessAt(deadline, "get secrets")
	x.As(name(1)).May("get secrets")
}

func TestASmallerRoleIsGrantedFirstAndTheLargerGoesEvenIfThatFails(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "resourceQuota: {pods: 1}\nclusterRoles: [admin]\n"+leaverAndStayer)
	x.RefuseQuotas()
	neverDenied := []func(){x.User().KeepsAsking("get secrets", nil), x.As("stayer").KeepsAsking("create pods", nil)}
	x.Edit(`resourceQuota: {pods: 2}, clusterRoles: [], permissions: {resources: [{resource: secret, level: R}]},
		members: [{kind: User, name: stayer, role: tester}, {kind: User, name: leaver, role: admin}]`).Fails(v1alpha1.ReasonRequestFailed)
	x.User().MayNot("list pods", "create secrets")
	x.As("stayer").MayNot("get secrets")
	for _, check := range neverDenied {
		check()
	}

	e.RefuseWhere(t, "rolebindings", "request.namespace == '"+x.NS+"' && object.roleRef.name == 'zoperator-tenant-developer'",
		x.Child("RoleBinding/probe").With(`roleRef: {kind: ClusterRole, name: zoperator-tenant-developer}`))
	x.Edit("members: [{kind: User, name: leaver, role: developer}]").As("leaver").MayNot("get secrets")
}

func TestARevocationWaitsForNoOtherTenant(t *testing.T) {
	const stuck = 40 // More than either queue has workers.
	e := fixture.Exclusive(t).RunManager(t)
	x, others := e.Tenant(t, leaverAndStayer), make([]*fixture.Tenant, stuck)
	for i := range others {
		others[i] = e.Pick(t).Apply(leaverAndStayer)
	}
	for _, other := range others {
		other.Ready()
	}
	hanging := e.Hang(t, func(r harness.Request) bool {
		return r.IsWrite() && r.Resource == "rolebindings" && r.Namespace != x.NS
	})
	for _, other := range others {
		other.Edit(stayerAlone)
	}
	hanging.Holds(stuck + 32)

	x.Edit(stayerAlone).As("leaver").MayNot("get secrets")
	hanging.StillHangs()
}

func TestAHangingRevocationIsNotSentAgainForEachEvent(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x, noisy := e.Tenant(t, leaverAndStayer), e.Tenant(t, leaverAndStayer)
	hanging := e.Hang(t, func(r harness.Request) bool {
		return r.IsWrite() && r.Resource == "rolebindings" && r.Namespace == noisy.NS
	})
	noisy.Edit(stayerAlone)
	hanging.Holds(2) // The revocation pass's and the full pass's.

	for i := range 3 {
		noisy.Space().Patch(fmt.Sprintf("metadata: {labels: {round: r%d}}", i))
		// This pass is queued behind the noisy tenant's.
		x.Edit(fmt.Sprintf("members: [{kind: User, name: u%d, role: admin}]", i)).Ready()
	}
	hanging.HoldsOnly(2)
}

func TestARevocationWaitsForNoGuardrailAndNoAddon(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	addon, profile := e.Addon(t, fixture.ConfigOnly), e.Profile(t, "members: [{kind: Group, name: sre, role: tester}]")
	for what, hangs := range map[string]func(harness.Request) bool{
		"its quota":                   func(r harness.Request) bool { return r.IsWrite() && r.Resource == "resourcequotas" },
		"its Namespace":               func(r harness.Request) bool { return r.IsWrite() && r.Resource == "namespaces" },
		"a read of its add-on":        func(r harness.Request) bool { return r.Verb == "get" && r.Resource == "tenantaddons" },
		"a revocation in another one": func(r harness.Request) bool { return r.IsWrite() && r.Name == "zoperator-viewer" },
	} {
		t.Run(what, func(t *testing.T) {
			x := e.Tenant(t, leaverAndStayer+"resourceQuota: {pods: 1}\nprofile: "+profile.Name+"\n"+addon.At("v1", ""))
			hanging := e.Hang(t, hangs)
			x.Edit("resourceQuota: {pods: 2}, clusterRoles: [], identity: {contact: new@example.com}")
			hanging.Holds(1)
			x.Edit(stayerAlone).As("leaver").MayNot("get secrets")
			x.Edit("frozen: true").As("someone", "sre").MayNot("create pods")
			hanging.StillHangs()
			hanging.Release()
			x.Ready()
		})
	}
}

func TestARevocationGoesFirstAfterARestartAndAfterFailures(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	profile := e.Profile(t, "members: [{kind: User, name: shared, role: tester}]")
	x := e.Tenant(t, leaverAndStayer+"profile: "+profile.Name)
	e.Manager.Kill()
	profile.Patch("spec: {members: null}")
	// A new tenant takes the one worker for full passes, and keeps it.
	blocker := e.Pick(t).Apply("")
	hanging := e.Hang(t, func(r harness.Request) bool { return r.IsWrite() && r.Name == blocker.Name })
	e.RunManager(t, "--max-concurrent-reconciles=1")
	hanging.Holds(1)
	x.As("shared").MayNot("list pods")

	binding := x.Child("RoleBinding/zoperator-admin")
	lift := x.Refuse("UPDATE", "rolebindings", "true", binding.DryLabel)
	x.Edit(stayerAlone)
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.Greater(c, len(e.Proxy.Requests(func(r harness.Request) bool { return r.Verb == "update" && r.Name == binding.Name })), 10)
	})
	lift()
	x.As("leaver").MayNot("get secrets")
	hanging.StillHangs()
}

func TestASlowPassPutsBackNothingThatWasRevoked(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, "resourceQuota: {pods: 1}")
	bindings := e.WatchHistory(t, x.Child("RoleBinding"))
	hanging := e.Hang(t, func(r harness.Request) bool { return r.IsWrite() && r.Resource == "resourcequotas" })
	x.Edit("resourceQuota: {pods: 2}, " + leaverAndStayer)
	hanging.Holds(1)
	x.Edit("clusterRoles: [], " + stayerAlone).User().MayNot("list pods")
	hanging.Release()
	x.Ready()

	for _, moment := range bindings.Until(func(m fixture.Moment) bool { return m.GetName() == "zoperator-admin" }) {
		require.NotContains(t, fixture.Field(moment.Unstructured, "subjects"), "leaver")
	}
}
