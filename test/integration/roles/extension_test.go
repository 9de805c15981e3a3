package roles

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const ladder = "members: [{kind: User, name: tess, role: tester}, {kind: User, name: dana, role: developer}, {kind: User, name: adam, role: admin}]\n"

func extension(e *fixture.Env, t *testing.T, name, role string) fixture.Object {
	return e.Object(t, "", "ClusterRole/"+name).Create(fmt.Sprintf(
		"{metadata: {labels: {%s%s: 'true'}}, rules: [{apiGroups: [shop.example.com], resources: [widgets], verbs: [get, create]}]}", v1alpha1.LabelPrefixAggregateTo, role))
}

// An extension reaches every tenant of its cluster, so these stories share one of their own.
func TestExtensions(t *testing.T) {
	e := fixture.Dedicated(t, harness.SealedSecretsCRDs).RunManager(t)
	t.Run("come and go without denying anyone for a moment", func(t *testing.T) { extensionComesAndGoes(t, e) })
	t.Run("are frozen and expire with the role that they extend", func(t *testing.T) { extensionFollowsItsRole(t, e) })
	t.Run("are warned of if their name or their label cannot be used", func(t *testing.T) {
		x, odd := e.Tenant(t, ladder), extension(e, t, "a,b", "admin")
		x.Warns(v1alpha1.WarningExtensionIgnored, "a,b").Ready()
		odd.Delete()
		for _, label := range []string{v1alpha1.LabelPrefixAggregateTo + "develper: 'true'", v1alpha1.LabelPrefixAggregateTo + "admin: 'True'", "myoperator.01cloud.io/aggregate-to-admin: 'true'"} {
			x.HasNoWarning()
			mistyped := e.Object(t, "", "ClusterRole/mistyped").Create("metadata: {labels: {" + label + "}}")
			x.Warns(v1alpha1.WarningExtensionIgnored, "mistyped")
			mistyped.Delete()
		}
		isGuarded(x.HasNoWarning(), false)
	})
	t.Run("that ship give what they say and draw no warning", func(t *testing.T) { readyExtensions(t, e) })
}

func extensionComesAndGoes(t *testing.T, e *fixture.Env) {
	const create = "create widgets.shop.example.com"
	x, readers := e.Tenant(t, ladder), e.Tenant(t, "")
	released := "zoperator-admin zoperator-developer zoperator-tester zoperator-viewer"
	require.Equal(t, released, bindingNames(x))
	untouched := []func(){x.As("dana").KeepsAsking("create deployments.apps", nil)}
	for _, name := range strings.Fields(released) {
		untouched = append(untouched, fixture.Untouched(x.Child("RoleBinding/"+name)))
	}

	widgets := extension(e, t, "widgets", "developer")
	x.As("dana").May(create)
	adamKeepsIt := x.As("adam").KeepsAsking(create, nil)
	x.As("tess").MayNot(create)
	isGuarded(x.Ready(), true)
	isGuarded(readers.Revisit(), false)
	x.StaysQuiet()

	widgets.Patch(fmt.Sprintf("metadata: {labels: {%sdeveloper: null, %[1]sadmin: 'true'}}", v1alpha1.LabelPrefixAggregateTo))
	x.As("dana").MayNot(create)
	adamKeepsIt()
	widgets.Patch("metadata: {labels: null}")
	x.As("adam").MayNot(create)
	require.Equal(t, released, bindingNames(x))
	widgets.Delete()

	extension(e, t, "gadgets", "viewer")
	readers.User().May(create)
	e.Object(t, "", "ClusterRole/gadgets").Delete()
	readers.Child("RoleBinding/zoperator-role:gadgets").Goes()
	x.Child("RoleBinding/zoperator-role:gadgets").Goes()
	readers.Ready()
	for _, check := range untouched {
		check()
	}
}

func extensionFollowsItsRole(t *testing.T, e *fixture.Env) {
	sprockets, bound := extension(e, t, "sprockets", "developer"), e.Tenant(t, ladder).Child("RoleBinding/zoperator-role:sprockets")
	bound.Appears()
	// The next story's tenant must not get it from a cache that is a moment behind.
	defer func() { sprockets.Delete(); bound.Goes() }()
	x := e.Tenant(t, "members: ["+fixture.Expiring("dana", "developer", fixture.Later())+"]")
	dana := x.As("dana").May("create widgets.shop.example.com")
	neverDenied := dana.KeepsAsking("get widgets.shop.example.com", nil)
	x.Edit("frozen: true").Ready()
	dana.MayNot("create widgets.shop.example.com")
	neverDenied()
	end := fixture.Soon()
	x.Edit("members: [" + fixture.Expiring("dana", "developer", end) + "]")
	dana.LosesAccessAt(end, "get widgets.shop.example.com")
}

func readyExtensions(t *testing.T, e *fixture.Env) {
	e.MustKubectl(t, "apply", "--filename", filepath.Join(toolbox.Root(), "config", "role-extensions"))
	x := e.Tenant(t, ladder)
	writes := []string{
		"create secrets", "create serviceaccounts", "create httproutes.gateway.networking.k8s.io", "create routes.route.openshift.io",
		"create servicemonitors.monitoring.coreos.com", "create certificates.cert-manager.io", "create sealedsecrets.bitnami.com", "patch pods/ephemeralcontainers",
	}
	dana := x.As("dana").May(writes...).MayNot("create gateways.gateway.networking.k8s.io", "create tcproutes.gateway.networking.k8s.io",
		"create issuers.cert-manager.io", "create prometheuses.monitoring.coreos.com", "delete projects.project.openshift.io", "create serviceaccounts/token")
	x.User().May("list httproutes.gateway.networking.k8s.io", "get projects.project.openshift.io").MayNot(append(writes, "get secrets")...)
	x.Ready().HasNoWarning()
	malformedSealedSecretsStallNothing(x, dana)
}

// The CRD keeps unknown fields in template.metadata, so a member can store what no typed client decodes.
func malformedSealedSecretsStallNothing(x *fixture.Tenant, member fixture.Subject) {
	t, e := x.T, x.Env
	const malformed = "spec: {encryptedData: {a: AgA=}, template: {metadata: {creationTimestamp: [1], generation: text}}}"
	forged := x.Child("SealedSecret/forged").By(member).Create(fmt.Sprintf("metadata: {labels: {%s: %s}, annotations: {%s: SealedSecret/%s/forged}}\n%s",
		v1alpha1.LabelManagedBy, v1alpha1.ManagedBy, v1alpha1.AnnotationObject, x.NS, malformed))
	require.Equal(t, "text", fixture.Field(forged.Get(), "spec.template.metadata.generation"))
	untouched := fixture.Untouched(forged)
	const secret = "secrets: [{name: db, type: sealed, sealedSecret: {encryptedData: {a: AgA=}}}]"
	x.Edit(secret)
	x.Child("SealedSecret/db").Appears()
	x.Child("SealedSecret/db").By(member).Patch(malformed)
	x.Fails(v1alpha1.ReasonRequestFailed, "SealedSecret/db", "is malformed")

	e.RestartManager(t)
	other := e.Pick(t).Apply(secret)
	ours := other.Child("SealedSecret/db")
	ours.Appears()
	fixture.ComesBack(ours, func() { ours.Delete() })
	x.Edit("secrets: null").Ready().Child("SealedSecret/db").Goes()
	untouched()
}
