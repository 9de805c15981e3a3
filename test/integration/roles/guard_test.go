package roles

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheGuardComesWithTheFirstOwnerAndStaysForTheNamespacesLife(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "members: [{kind: User, name: olga, role: admin}]\nnamespaces: [{name: dev}, {name: prod, members: [{kind: User, name: olga, role: viewer}]}]")
	isGuarded(x, false)
	neverDenied := x.As("olga").KeepsAsking("get secrets", nil)
	x.Edit(withOwner).Ready()
	isGuarded(x, true)
	isGuarded(x.Further("dev"), true)
	isGuarded(x.Further("prod"), false)
	robot := robotOf(x, ownerOf(x))

	x.Edit("members: [{kind: User, name: olga, role: admin}]").Ready()
	x.As("olga").MayNot("create roles.rbac.authorization.k8s.io")
	neverDenied()
	isGuarded(x, true)
	require.ErrorContains(t, tries(x.Child("RoleBinding/door").By(robot), binding("viewer", "{kind: User, name: friend}")), byGuard)
	fixture.ComesBack(x.Space(), func() { x.Space().Patch("metadata: {labels: {" + v1alpha1.LabelGuard + ": null}}") })
	x.StaysQuiet()

	x.Space().Patch("metadata: {labels: {" + v1alpha1.LabelGuard + ": null}, annotations: {" + v1alpha1.AnnotationGuarded + ": null}}")
	isGuarded(x.Revisit(), false)
}

func TestNoGrantBeyondAdminLandsUntilTheGuardIsInForce(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, "members: [{kind: User, name: olga, role: admin}]")
	require.NotContains(t, e.MustKubectl(t, "get", "validatingadmissionpolicies"), "guard", "a cluster with no guarded namespace pays nothing")
	squatter := e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-guard-lock").Create("spec: {policyName: other, validationActions: [Audit]}")
	x.Edit("members: ["+olga+", {kind: User, name: wanda, clusterRole: view}]").Fails(v1alpha1.ReasonPolicyNotEnforced, "guard", "zoperator-guard-lock")
	require.False(t, fixture.Listing(x.Status(), x.NS).Guarded)
	require.Equal(t, "zoperator-admin zoperator-viewer", bindingNames(x))
	x.As("olga").May("get secrets")

	// An owner who asks without pause gets in only after the guard.
	owner, door := x.As("olga"), x.Child("RoleBinding/door")
	squatter.Delete()
	fixture.Eventually(t, func(c *assert.CollectT) {
		err := tries(door.By(owner), binding("viewer", "{kind: User, name: friend}"))
		assert.Error(t, err, "the owner came before the guard")
		require.ErrorContains(c, err, byGuard)
	})
	isGuarded(x.Ready(), true)

	for _, name := range []string{"zoperator-guard", "zoperator-guard-namespace", "zoperator-guard-lock"} {
		kept := e.Object(t, "", "ValidatingAdmissionPolicyBinding/"+name)
		fixture.ComesBack(kept, func() { kept.Delete() })
		fixture.ComesBack(kept, func() { kept.Patch("spec: {validationActions: [Warn]}") })
	}
	x.Ready().Revisit()
	written := len(e.Writes())
	e.RestartManager(t)
	x.Revisit().Ready()
	for _, write := range e.Writes()[written:] {
		require.NotContains(t, write.Resource, "admissionpolic", "the guard is written again though it is as declared")
	}

	x.Edit("deletionPolicy: Orphan").Ready()
	e.Manager.Kill()
	e.MustZoperator(t, "uninstall", "--policy", "orphan", "--yes")
	require.ErrorContains(t, tries(door.By(owner), binding("viewer", "{kind: User, name: friend}")), byGuard)
	e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-guard").Get()
}

func TestAnOwnerManagesItsOwnRolesBindingsAndPolicies(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, withOwner+closedEgress)
	owner := ownerOf(x).May("create leases.coordination.k8s.io", "patch pods/ephemeralcontainers", "create pods/eviction", "patch pods/resize").
		MayNot("bind clusterroles.rbac.authorization.k8s.io", "escalate roles.rbac.authorization.k8s.io", "create endpoints", "update resourcequotas")
	own := []fixture.Object{
		x.Child("Role/app").By(owner).Create("rules: [{apiGroups: [''], resources: [configmaps], verbs: [get]}]"),
		x.Child("RoleBinding/app").By(owner).Create("{roleRef: {kind: Role, name: app}, subjects: [{kind: ServiceAccount, name: app, namespace: " + x.NS + "}]}"),
		x.Child("NetworkPolicy/app").By(owner).Create("spec: {podSelector: {}, policyTypes: [Ingress, Egress], ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}"),
	}
	x.As("system:serviceaccount:" + x.NS + ":app").May("get configmaps")
	require.ErrorContains(t, own[0].TryPatch("rules: [{apiGroups: [''], resources: [resourcequotas], verbs: ['*']}]"), "not currently held")

	foreign := x.Child("RoleBinding/auditors").Create(binding("viewer", "{kind: User, name: a}, {kind: User, name: b}")).By(owner)
	foreign.Patch("subjects: [{kind: User, name: a}]")
	require.ErrorContains(t, foreign.TryPatch("subjects: [{kind: User, name: b}]"), "and not the User b")
	x.HasNoWarning().StaysQuiet()
	for _, object := range slices.Backward(own) {
		object.Patch("metadata: {labels: {a: b}}")
		object.Delete()
	}
}

func TestAnEgressRuleFromBeforeTheRestrictionIsWarnedOf(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, withOwner)
	older := x.Child("NetworkPolicy/older").By(ownerOf(x)).Create("spec: {podSelector: {matchLabels: {a: b}}, egress: [{}]}")
	x.HasNoWarning().Edit(closedEgress).Ready().Warns(v1alpha1.WarningEgressWidened, "older")
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.ErrorContains(c, tries(x.Child("NetworkPolicy/newer").By(ownerOf(x)), "spec: {egress: [{}]}"), "may have no spec.egress")
	})
	require.ErrorContains(t, older.TryPatch("spec: {podSelector: {matchLabels: null}}"), byGuard)
	older.Patch("metadata: {labels: {still: editable}}")
	older.Patch("spec: {egress: null}")
	x.HasNoWarning()
	byAdmin := x.Child("NetworkPolicy/by-admin").Create("spec: {egress: [{}]}")
	x.Warns(v1alpha1.WarningEgressWidened, "by-admin")
	byAdmin.Delete()
	x.HasNoWarning()
}

func TestAnOwnerCannotWriteARoleThatSomeoneElseHasGivenToPeople(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "")
	const services, secrets = "rules: [{apiGroups: [''], resources: [services], verbs: [get]}]", "rules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]"
	share := func(role string) fixture.Object {
		return x.Child("RoleBinding/" + role).Create("{roleRef: {kind: Role, name: " + role + "}, subjects: [{kind: Group, name: 'system:authenticated'}]}")
	}
	older := x.Child("Role/older").Create(services)
	share("older")
	owner := ownerOf(x.Edit(withOwner))
	require.ErrorContains(t, older.By(owner).TryPatch(secrets), "gives this Role to someone outside the namespace")
	older.By(owner).Patch("metadata: {labels: {a: b}}")
	older.By(owner).Delete()
	require.ErrorContains(t, tries(older.By(owner), secrets), byGuard, "nor make it anew")

	later := x.Child("Role/later").By(owner)
	binding := share("later")
	fixture.Eventually(t, func(c *assert.CollectT) { require.ErrorContains(c, tries(later, secrets), byGuard) })
	x.Ready().StaysQuiet()
	binding.Delete()
	fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, tries(later, secrets)) })

	for i := range 33 {
		share(fmt.Sprint("many-", i))
	}
	x.Warns(v1alpha1.WarningRolesClosed).Ready()
	fixture.Eventually(t, func(c *assert.CollectT) { require.ErrorContains(c, tries(later, secrets), "no Role can be written") })
	x.Child("RoleBinding/many-0").Delete()
	x.Child("RoleBinding/many-1").Delete()
	x.HasNoWarning()
}

func TestAPodThatHoldsUpADeletionKeepsNoAccountAtWork(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, withOwner)
	robot := robotOf(x, ownerOf(x))
	secret := x.Child("Secret/kept").By(robot).Create("metadata: {finalizers: [example.com/hold]}")
	release := x.HoldWithPod()
	x.Edit("deletionGracePeriod: 0s").Delete()
	x.Space().ComesToHave("status.phase", "Terminating")
	require.Equal(t, "true", x.Space().Get().GetLabels()[v1alpha1.LabelLocked])
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.True(c, apierrors.IsForbidden(secret.TryPatch("stringData: {a: b}")))
	})
	x.Child("Secret/kept").Patch("metadata: {finalizers: null}")
	release()
	x.Goes()
}

func TestOwnAccountsWriteNothingWhileFrozenDroppedOrInAGracePeriod(t *testing.T) {
	e := fixture.Shared(t)
	spec := withOwner + "namespaces: [{name: dev}]\ndeletionGracePeriod: 1d"
	x := e.Tenant(t, spec)
	dev := x.Further("dev")
	robot, devRobot := robotOf(x, ownerOf(x)), robotOf(dev, ownerOf(dev))

	comesToBeLocked(x.Pause().Edit("frozen: true"), robot, true)
	comesToBeLocked(dev, devRobot, true)
	x.Edit("frozen: false").Is(v1alpha1.Deploying, v1alpha1.ReasonPaused)
	require.ErrorContains(t, tries(x.Child("ConfigMap/probe").By(robot), "{}"), whileLocked, "thawing is a grant, which a pause holds")
	comesToBeLocked(x.Annotate(v1alpha1.AnnotationPaused, "null").Ready(), robot, false)
	comesToBeLocked(dev, devRobot, false)

	x.Edit("namespaces: null")
	comesToBeLocked(dev.IsListed(v1alpha1.NamespaceDropped), devRobot, true)
	comesToBeLocked(x, robot, false)
	x.Edit("namespaces: [{name: dev}]").Ready()
	comesToBeLocked(dev, devRobot, false)

	x.Delete()
	x.Goes()
	comesToBeLocked(x, robot, true)
	comesToBeLocked(dev, devRobot, true)
	comesToBeLocked(x.Apply(spec).Ready(), robot, false)
}

// kube-controller-manager runs on its own service accounts here, which only the guard's exemption lets through.
func TestAGuardedAndLockedNamespaceStillTerminates(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, withOwner+"resourceQuota: {configmaps: '9'}\nownerReferences: true")
	owner := ownerOf(x)
	robot := robotOf(x, owner)
	x.Child("NetworkPolicy/own").By(owner).Create("spec: {podSelector: {}}")
	x.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
	notes := x.Child("ConfigMap/notes").By(owner).Create("{}")
	comesToBeLocked(x.Edit("frozen: true").Ready(), robot, true)
	notes.API = x.API
	notes.Delete()
	x.Child("ResourceQuota/zoperator").ComesToHave("status.used.configmaps", "1")
	x.Edit("deletionGracePeriod: 0s").Delete()
	x.Space().Goes()
	x.Goes()
}

func TestAnotherOperatorWithClusterWideRightsIsExempt(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, withOwner)
	role := clusterRole(x, "rules: [{apiGroups: [''], resources: [namespaces], verbs: [patch]}]")
	e.Object(t, "", "ClusterRoleBinding/"+x.Name).Create("{roleRef: {kind: ClusterRole, name: '" + role.Name + "'}, subjects: [{kind: User, name: " + x.Name + "-mesh}]}")
	x.Space().By(x.As(x.Name + "-mesh").May("patch namespaces")).Patch("metadata: {labels: {mesh: 'on'}}")
	x.Revisit().Space().Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Equal(c, "on", found.GetLabels()["mesh"])
	})
}
