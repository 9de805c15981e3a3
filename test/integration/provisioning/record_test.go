package provisioning

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAnAdoptedNamespaceOutlivesItsOwnerAndItsLossIsWarnedOf(t *testing.T) {
	e := fixture.Shared(t)
	x, owner := e.Pick(t), e.Profile(t, "") // Any cluster-scoped object stands in for another operator's tenant.
	x.Space().Create(fmt.Sprintf(`metadata: {annotations: {%s: %s}, ownerReferences: [{apiVersion: %s, kind: TenantProfile, name: %s, uid: %s}]}`,
		v1alpha1.AnnotationAdopt, x.Name, v1alpha1.GroupVersion, owner.Name, owner.Get().GetUID()))
	planned := e.Plan(t, fixture.AsJSON(t, x.Manifest("").Object), "--live")
	x.Apply("").Ready().HasNoWarning()
	require.Contains(t, fixture.AsJSON(t, planned), "is owned by TenantProfile/"+owner.Name)
	require.Empty(t, x.Space().Get().GetOwnerReferences())

	x.DeleteNamespace()
	x.Warns(v1alpha1.WarningNamespaceRecreated, x.NS, "without its data").Ready().HasEvent(v1alpha1.WarningNamespaceRecreated, x.NS)
	require.Equal(t, v1alpha1.OriginInherited, x.Revisit().Warns(v1alpha1.WarningNamespaceRecreated).Status().NamespaceOrigin)
	x.Child("NetworkPolicy/zoperator").Get()

	x.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationRecreated + ": null}}")
	dataSurvives := x.HasNoWarning().KeepData()
	x.Delete()
	x.Goes()
	dataSurvives()
}

func TestNothingIsMadeThatTheRecordDoesNotList(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, "serviceAccounts: [{name: old}]")
	lift := x.Refuse("UPDATE", "namespaces", "true", x.Space().DryLabel)
	x.Edit("serviceAccounts: [{name: old, imagePullSecrets: [a]}, {name: new}], resourceQuota: {pods: 1}").Fails(v1alpha1.ReasonRequestFailed, "Namespace/"+x.NS)
	x.Child("ServiceAccount/new").IsAbsent()
	x.Child("ResourceQuota/zoperator").IsAbsent()
	require.Equal(t, "[map[name:a]]", fixture.Field(x.Child("ServiceAccount/old").Get(), "imagePullSecrets"))
	lift()
	x.Revisit().Ready()
}

func TestACrashAfterARefusedLabelForgetsNoObject(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, "")
	x.Refuse("UPDATE", "namespaces", "'probe' in object.metadata.labels", x.Space().DryLabel)
	hanging := e.Hang(t, func(r harness.Request) bool { return r.Subresource == "status" })
	x.Edit("namespace: {labels: {probe: a}}, serviceAccounts: [{name: app}]")
	hanging.Holds(1)
	x.Child("ServiceAccount/app").Get()

	e.Manager.Kill()
	e.Proxy.Intercept(nil)
	x.Edit("namespace: null, serviceAccounts: null")
	e.RunManager(t)
	x.Ready().Child("ServiceAccount/app").IsAbsent()
}

func TestAnEntryOfTheInventoryThatCannotBeReadIsKept(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "serviceAccounts: [{name: app}]")
	inventory := func() string { return x.Space().Get().GetAnnotations()[v1alpha1.AnnotationInventory] }
	x.Space().Patch(fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationInventory, inventory()+",Widget.example.com/a"))
	x.Edit("serviceAccounts: null").Ready().Child("ServiceAccount/app").Goes()
	x.Revisit()
	require.Equal(t, "NetworkPolicy/zoperator,RoleBinding/zoperator-viewer,Widget.example.com/a", inventory())
}
