package roles

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const databases = `rules:
- {apiGroups: [db.example.com], resources: [databases, databases/status, databases/console], verbs: ["*"]}
- {apiGroups: [""], resources: [pods/log, pods/exec, pods/attach, pods/portforward, services/proxy], verbs: [get]}
- {apiGroups: [apps], resources: ["*", "*/scale"], verbs: [get]}
- {apiGroups: [""], resources: [secrets], resourceNames: [db], verbs: [get, update]}
- {nonResourceURLs: [/metrics], verbs: [get]}`

func dba(x *fixture.Tenant) string {
	return fmt.Sprintf("members: [{kind: User, name: dba, clusterRole: 'db:%s'}]", x.Name)
}

func TestAMembersClusterRoleIsBoundInTheTenantsNamespacesAlone(t *testing.T) {
	e := fixture.Shared(t)
	x, other := e.Pick(t), e.Tenant(t, "")
	x.Apply(dba(x)+"\nnamespaces: [{name: dev}]").Fails(v1alpha1.ReasonClusterRoleMissing, "db:"+x.Name, "members[].clusterRole")
	role := clusterRole(x, databases)
	member := x.Ready().HasNoWarning().As("dba").May("create databases.db.example.com").MayNot("list pods", "get namespaces")
	member.In(x.Further("dev")).May("create databases.db.example.com")
	member.In(other).MayNot("get databases.db.example.com")
	isGuarded(x, true)
	x.StaysQuiet()

	ours := x.Child("RoleBinding/zoperator-role:" + role.Name)
	fixture.ComesBack(ours, func() { ours.Delete() })
	fixture.ComesBack(ours, func() { ours.Patch("subjects: [{kind: User, name: intruder}]") })
	role.Delete()
	x.Fails(v1alpha1.ReasonClusterRoleMissing).Edit("frozen: true").Fails(v1alpha1.ReasonClusterRoleMissing, role.Name)
	x.Edit("members: null").Ready()
	require.Equal(t, "zoperator-viewer", bindingNames(x))
}

func TestAFrozenClusterRoleKeepsOnlyItsPlainReads(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	role := clusterRole(x, databases)
	member := x.Apply(dba(x)).Ready().As("dba").May("get pods/exec", "get deployments.apps")
	neverDenied := member.KeepsAsking("list databases.db.example.com", nil)
	x.Edit("frozen: true").Ready()
	member.May("watch databases.db.example.com", "get databases.db.example.com/status", "get pods/log").MayNot(
		"create databases.db.example.com", "get databases.db.example.com/console", "get pods/exec", "get pods/attach", "get pods/portforward",
		"get services/proxy", "get deployments.apps", "get deployments.apps/scale", "get secrets", "list pods")
	x.Child("Secret/db").Create("{}").By(member).Get()
	x.StaysQuiet()
	x.Edit("frozen: false").Ready()
	member.May("create databases.db.example.com")
	require.Equal(t, "zoperator-role:"+role.Name+" zoperator-viewer", bindingNames(x))

	// A pause holds what the ClusterRole gains, but not what it loses.
	x.Pause().Edit("frozen: true")
	member.MayNot("create databases.db.example.com")
	role.Patch("rules: [{apiGroups: [db.example.com], resources: [databases, backups], verbs: [list]}]")
	member.MayNot("get pods/log", "watch databases.db.example.com", "list backups.db.example.com")
	x.Annotate(v1alpha1.AnnotationPaused, "null")
	member.May("list backups.db.example.com")
	neverDenied()
}

func TestAFrozenOwnerStillReadsAllThatItDid(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, withOwner)
	owner := ownerOf(x)
	neverDenied := owner.KeepsAsking("list rolebindings.rbac.authorization.k8s.io", nil)
	x.Edit("frozen: true").Ready()
	owner.May("get secrets", "list leases.coordination.k8s.io", "list pods").MayNot("create roles.rbac.authorization.k8s.io", "patch pods/ephemeralcontainers", "create pods/eviction")
	x.Edit("frozen: false").Ready()
	ownerOf(x)
	neverDenied()
	require.Equal(t, "zoperator-owner zoperator-viewer", bindingNames(x))
}

func TestAnOwnerAndAClusterRoleExpireAlsoDuringAPause(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	clusterRole(x, databases)
	until := func(at time.Time) string {
		return fmt.Sprintf("members: [%s, {kind: User, name: dba, clusterRole: 'db:%s', expiresAt: %q}]", fixture.Expiring("olga", "owner", at), x.Name, at.UTC().Format(time.RFC3339))
	}
	x.Apply(until(fixture.Later())).Ready().Pause()
	owner, member := ownerOf(x), x.As("dba").May("get databases.db.example.com")
	end := fixture.Soon()
	x.Edit(until(end))
	member.LosesAccessAt(end, "get databases.db.example.com")
	owner.LosesAccessAt(end, "list pods")
}

func TestABindingThatNoRecordListsIsStillRevoked(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Pick(t)
	clusterRole(x, databases)
	member := x.Apply(dba(x)).Ready().As("dba").May("get databases.db.example.com")
	e.Manager.Kill()
	x.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationInventory + ": null}}")
	e.MustKubectl(t, "patch", "userconfig", x.Name, "--subresource=status", "--type=merge", "--patch", `{"status": {"resources": null}}`)
	x.Edit("members: null")
	e.RunManager(t)
	member.MayNot("get databases.db.example.com")
}

func TestAClusterRoleThatCanLiftItsConfinementIsWarnedOf(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	role := clusterRole(x, "rules: [{apiGroups: [''], resources: [namespaces, resourcequotas], verbs: [get, list]}]")
	x.Apply(dba(x)).Ready().HasNoWarning()
	for rule, words := range map[string]string{
		"{apiGroups: [''], resources: [namespaces], resourceNames: [a], verbs: [patch]}":     "can write the Namespace.",
		"{apiGroups: [project.openshift.io], resources: [projects], verbs: [delete]}":        "which the guard does not stop",
		"{apiGroups: ['*'], resources: [resourcequotas], verbs: [deletecollection]}":         "can write quotas.",
		"{apiGroups: [external-secrets.io], resources: ['*'], verbs: [create]}":              "can write secret stores",
		"{apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind]}": "can give itself any other right",
	} {
		role.Patch("rules: [" + rule + "]")
		x.Warns(v1alpha1.WarningRoleTooWide, role.Name, words).Ready()
	}
	planned := x.PlanLive("members: [{kind: User, name: a, clusterRole: cluster-admin}, {kind: User, name: b, clusterRole: absent}]")
	var codes []string
	for _, warning := range planned.Warnings {
		codes = append(codes, warning.Code)
	}
	require.ElementsMatch(t, []string{v1alpha1.WarningRoleTooWide, v1alpha1.ReasonClusterRoleMissing}, codes)
	require.True(t, planned.Guarded)
}

func TestAMemberHasEitherARoleOrAClusterRole(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	for member, words := range map[string]string{
		"{kind: User, name: a}": "spec.members[0].role: Invalid value", "{kind: User, name: a, role: admin, clusterRole: view}": "either role or clusterRole",
		"{kind: User, name: a, clusterRole: 'a,b'}": "spec.members[0].clusterRole", "{kind: User, name: a, clusterRole: ''}": "spec.members[0].clusterRole",
	} {
		require.ErrorContains(t, x.API.Create(t.Context(), x.Manifest("members: ["+member+"]")), words)
	}
}
