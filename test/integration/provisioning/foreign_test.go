package provisioning

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAForeignNamespaceIsReportedAndLeftAlone(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	stillUntouched := fixture.Untouched(x.Space().Create("{}"))

	x.Apply(fixture.FullSpec+"deletionPolicy: Delete").Fails(v1alpha1.ReasonNamespaceConflict, "to adopt it, annotate it")
	require.Empty(t, x.Status().Namespace)
	x.Delete()
	x.Goes()

	stillUntouched()
	require.Empty(t, x.ChildWrites())
}

func TestANamespaceConflictHealsWhenTheNameIsFree(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	x.Space().Create("{}")
	x.Apply("").Fails(v1alpha1.ReasonNamespaceConflict)
	x.DeleteNamespace()
	require.Equal(t, v1alpha1.OriginCreated, x.Ready().Status().NamespaceOrigin)
}

func TestAReservedNamespaceIsNeverTaken(t *testing.T) {
	e := fixture.Shared(t)
	for _, name := range []string{"default", "kube-public", "zoperator-system"} {
		x := e.Pick(t)
		namespace := e.Object(t, "", "Namespace/"+name)
		namespace.Patch(`metadata: {annotations: {userconfig.myoperator.01cloud.io/adopt: ` + x.Name + `}}`)
		stillUntouched := fixture.Untouched(namespace)
		x.Apply("deletionPolicy: Delete\nnamespace: {name: "+name+"}").Fails(v1alpha1.ReasonNamespaceConflict, "reserved")
		x.Delete()
		x.Goes()
		stillUntouched()
	}
	for _, name := range []string{"kube-team", "openshift"} {
		e.Named(t, name).Apply("").Fails(v1alpha1.ReasonNamespaceConflict, "reserved").Space().IsAbsent()
	}
}

func TestOneTenantCannotTakeAnothersNamespace(t *testing.T) {
	e := fixture.Shared(t)
	owner, rival := e.Tenant(t, ""), e.Pick(t)
	rival.Apply("deletionPolicy: Delete\nnamespace: {name: "+owner.NS+"}").Fails(v1alpha1.ReasonNamespaceConflict, "belongs to the tenant")
	owner.Space().Patch(`metadata: {annotations: {userconfig.myoperator.01cloud.io/adopt: ` + rival.Name + `}}`)
	rival.Fails(v1alpha1.ReasonNamespaceConflict, "still belongs").User().MayNot("list pods")

	stillUntouched := fixture.Untouched(owner.Space())
	rival.Delete()
	rival.Goes()
	stillUntouched()
	owner.Ready().User().May("list pods")
}

func TestAForeignObjectWithOneOfOurNamesIsReportedAndLeftAlone(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "deletionPolicy: Orphan")
	ourLabels := `metadata: {labels: {app.kubernetes.io/managed-by: userconfig-operator, userconfig.myoperator.01cloud.io/name: ` + x.Name + `}}`
	account := fixture.Untouched(x.Child("ServiceAccount/app").Create(ourLabels))
	role := fixture.Untouched(x.Child("Role/zoperator-permissions").Create(`rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]`))

	x.Edit(`serviceAccounts: [{name: app, imagePullSecrets: [registry]}, {name: other}], permissions: {resources: [{resource: pods, level: R}]}`)
	status := x.Fails(v1alpha1.ReasonResourceConflict, "left alone").Status()
	require.Equal(t, v1alpha1.Failure, fixture.ResourceStatus(status, "ServiceAccount/app").Status)
	require.Equal(t, v1alpha1.Success, fixture.ResourceStatus(status, "ServiceAccount/other").Status)
	x.Child("RoleBinding/zoperator-permissions").IsAbsent()
	x.StaysQuiet()

	x.Edit(`serviceAccounts: null`).Fails(v1alpha1.ReasonResourceConflict)
	x.Delete()
	x.Goes()
	account()
	role()
}

func TestAForeignObjectsRemovalHealsTheTenant(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "")
	foreign := x.Child("ResourceQuota/zoperator").Create(`spec: {hard: {pods: "1"}}`)
	x.Edit(`resourceQuota: {pods: 5}`).Fails(v1alpha1.ReasonResourceConflict)
	foreign.Delete()
	require.Equal(t, "5", fixture.Field(x.Ready().Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
}

func TestATenantsCopyOfAManagedObjectIsNotOurs(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec)
	for name, mark := range map[string]string{"copy": "app", "forged": "forged"} {
		copied := &unstructured.Unstructured{Object: fixture.Content(x.Child("ServiceAccount/app").Get())}
		copied.SetName(name)
		copied.SetAnnotations(map[string]string{v1alpha1.AnnotationObject: "ServiceAccount/" + x.NS + "/" + mark})
		require.NoError(t, x.API.Create(t.Context(), copied))
		defer fixture.Untouched(x.Child("ServiceAccount/" + name))()
	}
	x.Edit(`serviceAccounts: [{name: copy}]`).Fails(v1alpha1.ReasonResourceConflict)
	x.Edit(`serviceAccounts: null`).Ready().Child("ServiceAccount/app").IsAbsent()
}
