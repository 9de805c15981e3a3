package deletion

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// adoptedFrom returns a tenant whose namespace has a claim and another owner, and is not ready yet.
func adoptedFrom(t *testing.T, e *fixture.Env) (x *fixture.Tenant, owner fixture.Object, dataSurvives func()) {
	x, owner = e.Pick(t), e.NewShared(t, "ClusterRole").Create("{}")
	x.Space().Create(fmt.Sprintf(`metadata: {annotations: {%s: %s},
		ownerReferences: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: %s, uid: %s, blockOwnerDeletion: true}]}`,
		v1alpha1.AnnotationAdopt, x.Name, owner.Name, owner.Get().GetUID()))
	x.Apply("profile: " + x.Name).Fails(v1alpha1.ReasonProfileUnavailable).Warns(v1alpha1.WarningForeignOwner)
	return x, owner, x.KeepData()
}

func TestTheDeletionOfAFormerOwnerLeavesTheNamespace(t *testing.T) {
	e := fixture.Shared(t)
	e.Tenant(t, "")
	for _, propagation := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground} {
		x, owner, dataSurvives := adoptedFrom(t, e)
		// This goes when the garbage collector has come to the owner's dependents.
		sibling := e.NewShared(t, "Namespace").Create(fixture.AsJSON(t, map[string]any{"metadata": map[string]any{"ownerReferences": x.Space().Get().GetOwnerReferences()}}))
		owner.Delete(client.PropagationPolicy(propagation))
		sibling.Goes()
		dataSurvives()

		x.Edit("profile: null").Ready().HasNoWarning()
		owner.Goes()
		require.Empty(t, x.Space().Get().GetOwnerReferences())
		dataSurvives()
	}
}

func TestAFormerOwnerThatCannotBeRemovedOnlyDrawsAWarning(t *testing.T) {
	x, _, _ := adoptedFrom(t, fixture.Shared(t))
	lift := x.Refuse("UPDATE", "namespaces", "!has(object.metadata.ownerReferences)", func() error {
		return x.API.Patch(t.Context(), x.Space().Blank(), client.RawPatch(client.Merge.Type(), []byte(`{"metadata": {"ownerReferences": null}}`)), client.DryRunAll)
	})
	x.Edit("profile: null").Ready().Revisit().Ready().Warns(v1alpha1.WarningForeignOwner)
	lift()
	x.HasNoWarning()
}

func TestDeletingAnAdoptedTenantEndsAccessAndKeepsTheNamespace(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	x.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + x.Name + "}}")
	const spec = "resourceQuota: {pods: 3}\n" + leaverAndStayer
	dataSurvives := x.Apply(spec).Ready().KeepData()
	x.As("leaver").May("get secrets")
	x.Delete()
	x.Goes()
	x.As("leaver").MayNot("get secrets")
	x.Child("ResourceQuota/zoperator").Get()
	require.Zero(t, x.Deadline())
	require.Regexp(t, x.NS+" +"+x.Name+" +Retained", e.MustZoperator(t, "status", "--kept"))

	x.Apply(spec).Ready().As("leaver").May("get secrets")
	dataSurvives()
}

func TestAnUninstallLeavesNoNamespaceToTheGarbageCollector(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	e.Tenant(t, "")
	x, owner, dataSurvives := adoptedFrom(t, e)
	owner.Delete()
	lift := x.Refuse("UPDATE", "namespaces", "!has(object.metadata.ownerReferences)", func() error {
		return x.API.Patch(t.Context(), x.Space().Blank(), client.RawPatch(client.Merge.Type(), []byte(`{"metadata": {"ownerReferences": null}}`)), client.DryRunAll)
	})
	_, complaint, exit := e.Zoperator(t, "", "uninstall", "--policy", "orphan")
	require.Equal(t, 1, exit, complaint)
	require.Contains(t, complaint, "the namespace "+x.NS+" would be deleted with its owner")
	require.ErrorContains(t, x.Space().DryDelete(), v1alpha1.AnnotationAllowDeletion)

	lift()
	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	require.Empty(t, x.Space().Get().GetOwnerReferences())
	e.RefusesNoAdmin(t)
	dataSurvives()
}
