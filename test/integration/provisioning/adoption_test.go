package provisioning

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAdoptionDisruptsNothing(t *testing.T) {
	e := fixture.Shared(t)
	for how, metadata := range map[string]func(name string) string{
		"annotated": func(name string) string { return `annotations: {userconfig.myoperator.01cloud.io/adopt: ` + name + `}` },
		"labelled": func(name string) string {
			return `labels: {app.kubernetes.io/managed-by: userconfig-operator, userconfig.myoperator.01cloud.io/name: ` + name + `}`
		},
	} {
		t.Run(how, func(t *testing.T) {
			x := e.Pick(t)
			x.Space().Create("{}")
			dataSurvives := x.KeepData()
			x.Apply("").Fails(v1alpha1.ReasonNamespaceConflict)
			x.Space().Patch("metadata: {" + metadata(x.Name) + "}")

			require.Equal(t, v1alpha1.OriginAdopted, x.Ready().Status().NamespaceOrigin)
			x.HasEvent(v1alpha1.EventAdopted, x.NS)
			x.User().May("list pods")
			x.Child("NetworkPolicy/zoperator").IsAbsent()
			require.NotContains(t, x.Space().Get().GetLabels(), "pod-security.kubernetes.io/enforce")

			x.Edit(`networkPolicy: [], namespace: {podSecurity: baseline}`).Ready().Child("NetworkPolicy/zoperator").Get()
			require.Equal(t, "baseline", x.Space().Get().GetLabels()["pod-security.kubernetes.io/enforce"])

			x.Delete()
			x.Goes()
			dataSurvives()
			x.Apply(fixture.Identity(fixture.Someone)).Fails(v1alpha1.ReasonNamespaceConflict).Delete()
			x.Goes()
			require.Equal(t, v1alpha1.OriginAdopted, x.Apply("").Ready().Status().NamespaceOrigin, "the origin survives re-creation")
			require.Equal(t, "baseline", x.Space().Get().GetLabels()["pod-security.kubernetes.io/enforce"], "dropping the level must not lift it")
		})
	}
}

func TestOnlyTheSameUsernameTakesANamespaceBack(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec+"deletionPolicy: Orphan")
	dataSurvives := x.KeepData()
	x.Delete()
	x.Goes()

	x.Apply(`identity: {username: newcomer, contact: a@example.com}`).Fails(v1alpha1.ReasonNamespaceConflict, x.Name)
	x.As("newcomer").MayNot("list pods")
	x.Delete()
	x.Goes()

	require.Equal(t, v1alpha1.OriginCreated, x.Apply("").Ready().Status().NamespaceOrigin)
	x.HasEvent(v1alpha1.EventTakenBack, x.NS)
	x.Child("ResourceQuota/zoperator").IsAbsent()
	dataSurvives()
}

func TestAHandedOverNamespaceStaysIsolatedAndLosesItsFormerUser(t *testing.T) {
	e := fixture.Shared(t)
	former, heir := e.Tenant(t, "deletionPolicy: Orphan\nclusterRoles: [admin]"), e.Pick(t)
	former.Space().Patch(`metadata: {annotations: {userconfig.myoperator.01cloud.io/adopt: ` + heir.Name + `}}`)
	heir.Apply("namespace: {name: " + former.NS + "}").Fails(v1alpha1.ReasonNamespaceConflict)
	former.Delete()

	require.Equal(t, v1alpha1.OriginInherited, heir.Ready().Status().NamespaceOrigin)
	heir.User().May("list pods")
	former.User().MayNot("list pods")
	require.Equal(t, heir.Name, heir.Child("NetworkPolicy/zoperator").Get().GetLabels()[v1alpha1.LabelName])
}
