package teams

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAFileCanStillTakeOutWhatALiftGivesBack(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "")
	const open, closed = allowsAll, "spec: {podSelector: {}, policyTypes: [Ingress, Egress]}"
	apply := func(ref, content string, flags ...string) {
		t.Helper()
		_, err := e.Kubectl(t.Context(), fixture.AsJSON(t, x.Child(ref).With(content).Object), append([]string{"apply", "-f", "-"}, flags...)...)
		require.NoError(t, err)
	}
	serverSide := []string{"--server-side", "--field-manager=gitops"}
	apply("NetworkPolicy/server-side", open, serverSide...)
	apply("NetworkPolicy/corrected", open)
	apply("NetworkPolicy/unchanged", open)
	apply("RoleBinding/web", "{"+adminRole+", subjects: [{kind: User, name: eve}, {kind: User, name: bob}]}", serverSide...)

	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1")
	apply("NetworkPolicy/corrected", closed)
	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	x.Ready().As("eve").May(look)
	for name, egress := range map[string]string{"server-side": "[map[]]", "unchanged": "[map[]]", "corrected": "<nil>"} {
		require.Equal(t, egress, fixture.Field(x.Child("NetworkPolicy/"+name).Get(), "spec.egress"), name)
	}

	apply("NetworkPolicy/server-side", closed, serverSide...)
	require.Equal(t, "<nil>", fixture.Field(x.Child("NetworkPolicy/server-side").Get(), "spec.egress"))
	apply("RoleBinding/web", "{"+adminRole+", subjects: [{kind: User, name: bob}]}", serverSide...)
	x.As("eve").MayNot(look)
}

func TestARoleThatOutsidersShareStaysProtectedThroughAQuarantine(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, olga)
	x.Child("Role/shared").Create("{}")
	x.Child("RoleBinding/shared").Create("{roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shared}, subjects: [{kind: User, name: eve}]}")
	protected := func() bool { return x.Space().Get().GetAnnotations()[v1alpha1.AnnotationSharedRoles] == "shared" }
	require.Eventually(t, protected, fixture.Patience, fixture.Patience/1000)
	x.Edit(quarantine).IsQuarantined(true).Edit("quarantine: {reason: another}").Ready()
	require.True(t, protected())
}

func TestAHandoverLiftsNoQuarantineThatTheCommandSet(t *testing.T) {
	e := fixture.Shared(t)
	x, renamed := e.Tenant(t, olga), e.Pick(t)
	binding, policy, areWhole := chartIn(x, "")
	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1")
	invite(renamed, x)
	x.Delete()
	x.Goes()
	renamed.Apply(olga+"namespace: {name: "+x.NS+"}").Fails(v1alpha1.ReasonNamespaceConflict, "zoperator quarantine "+x.Name+" --lift")
	allowNothing(binding, policy)

	x.Apply(olga).IsQuarantined(true)
	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	x.Ready().Delete()
	renamed.Ready()
	areWhole()
}

func TestALiftReachesADroppedNamespaceOfATenantThatWasCreatedAgain(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "namespaces: [{name: dev}]")
	dev := x.Edit("namespaces: null").Further("dev").IsListed(v1alpha1.NamespaceDropped)
	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1", "--responder", "Group:sre")
	responder(dev).May(exec)
	x.Delete()
	x.Goes()
	x.Apply("").IsQuarantined(true)
	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	responder(dev.IsListed(v1alpha1.NamespaceDropped)).MayNot(look)
}

func TestTheCommandNamesWhatItNeitherClosesNorGivesBack(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "deletionPolicy: Orphan\nnamespaces: [{name: left}]")
	x.Delete()
	x.Goes()
	x.Apply("").Ready()
	x.Child("NetworkPolicy/genuine").Create(allowsAll)
	_, named, exit := e.Zoperator(t, "", "quarantine", x.Name, "--reason", "INC-1")
	require.Zero(t, exit, named)
	require.Contains(t, named, "not closed: Namespace/"+x.Further("left").NS)

	x.Child("NetworkPolicy/restored").Create(fmt.Sprintf("{metadata: {annotations: {%s: %q}}, spec: {podSelector: {}}}", v1alpha1.AnnotationSaved, `{"key": "former"}`))
	_, named, exit = e.Zoperator(t, "", "quarantine", x.Name, "--lift")
	require.Zero(t, exit, named)
	require.Contains(t, named, "not given back: NetworkPolicy/restored")
	require.NotContains(t, named, "genuine")
}

func TestALiftGivesBackWhatTheBaselineWouldRefuse(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "")
	open := x.Child("NetworkPolicy/open")
	x.BeforeTheBaseline(func() { open.Create("spec: {podSelector: {}, ingress: [{}]}") }).Edit(quarantine).IsQuarantined(true)
	require.Equal(t, "<nil>", fixture.Field(open.Get(), "spec.ingress"))
	require.Error(t, open.TryPatch("spec: {ingress: [{}]}"))
	x.Edit(lift).Ready()
	require.Equal(t, "[map[]]", fixture.Field(open.Get(), "spec.ingress"))
}
