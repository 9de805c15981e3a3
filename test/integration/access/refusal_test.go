package access

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestARevocationDoesNotWaitForARefusedGrantInTheSameObject(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, `
		clusterRoles: []
		permissions: {resources: [{resource: service, level: viewer}, {resource: configmap, level: viewer}]}
		members: [{kind: User, name: leaver, role: tester}, {kind: User, name: stayer, role: tester}]`)
	x.As("leaver").May("create pods")
	x.User().May("list configmaps")
	here := "request.namespace == '" + x.NS + "' && "
	e.RefuseWhere(t, "rolebindings", here+"object.subjects.exists(s, s.name == 'outsider')",
		x.Child("RoleBinding/probe").With(`{roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: outsider}]}`))
	e.RefuseWhere(t, "roles", here+"object.rules.exists(r, 'secrets' in r.resources)",
		x.Child("Role/probe").With(`rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]`))

	x.Edit(`members: [{kind: User, name: outsider, role: tester}, {kind: User, name: stayer, role: tester}],
		permissions: {resources: [{resource: service, level: viewer}, {resource: secret, level: viewer}]}`)
	x.Fails(v1alpha1.ReasonRequestFailed, "against the rules")
	require.NotContains(t, fixture.Field(x.Child("RoleBinding/zoperator-tester").Get(), "subjects"), "leaver")
	x.As("leaver").MayNot("create pods")
	x.As("stayer").May("create pods")
	x.User().MayNot("list configmaps", "list secrets").May("list services")
	x.Fails(v1alpha1.ReasonRequestFailed, "against the rules")
}
