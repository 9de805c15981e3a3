package access

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAPausedTenantIsLeftAloneAndSaysWhatDiffers(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec).Pause().Ready()
	before := x.ChildWrites()
	x.Child("LimitRange/zoperator").Delete()
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonPaused, "LimitRange/zoperator")
	x.Edit(`resourceQuota: {pods: 99}, serviceAccounts: null`).Is(v1alpha1.Deploying, v1alpha1.ReasonPaused)
	require.Equal(t, before, x.ChildWrites())

	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready()
	require.Nil(t, meta.FindStatusCondition(x.Status().Conditions, v1alpha1.ConditionPaused))
	require.Equal(t, "99", fixture.Field(x.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
	x.Child("LimitRange/zoperator").Get()
	x.Child("ServiceAccount/app").IsAbsent()
}

func TestExpiryFreezingAndDeletionActOnAPausedTenant(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec+"clusterRoles: [admin]\nmembers: ["+fixture.Expiring("oncall", "tester", fixture.Later())+"]")
	x.As("oncall").May("create pods")
	deadline := fixture.Soon()
	x.Edit("members: [" + fixture.Expiring("oncall", "tester", deadline) + "]").Ready().Pause()

	x.Edit(`members: [{kind: User, name: joiner, role: admin}]`)
	x.As("oncall").LosesAccessAt(deadline, "list pods")

	x.Edit("frozen: true").User().MayNot("create deployments.apps", "create secrets").May("list pods", "get secrets")
	x.As("joiner").MayNot("list pods")
	x.StaysQuiet()

	x.Delete()
	x.Goes()
	x.Space().IsAbsent()
}

func TestAnExpiryActsOnAPausedTenantAlsoIfTheRoleChangedWithIt(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "members: [{kind: User, name: oncall, role: admin}, {kind: User, name: mentor, role: admin}]").Pause()
	deadline := fixture.Soon()
	x.Edit("members: [" + fixture.Expiring("oncall", "tester", deadline) + ", " + fixture.Expiring("mentor", "developer", deadline) + ", {kind: User, name: mentor, role: viewer}]")
	x.As("oncall").LosesAccessAt(deadline, "list pods")
	x.As("mentor").MayNot("create pods").May("list pods")
}

func TestARemovalThatAPauseHoldsIsWarnedOf(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "permissions: {resources: [{resource: deployment, level: editor}]}\n"+leaverAndStayer).Pause().HasNoWarning()
	x.Edit(stayerAlone+", permissions: {resources: [{resource: deployment, level: RU}]}").
		Warns(v1alpha1.WarningRemovalHeld, "User leaver (admin)", "User "+x.Name+" (permissions)").StaysQuiet()
	require.NotContains(t, x.Status().Warnings[0].Message, "stayer")
	require.Regexp(t, "Warnings\n.*RemovalHeld.*leaver", e.MustZoperator(t, "status", x.Name))
	x.As("leaver").May("get secrets")

	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready().HasNoWarning().As("leaver").MayNot("get secrets")
}

func TestAPausedTenantSaysThatItsNamespaceIsLost(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "").Pause()
	x.Space().Delete()
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonPaused, "was deleted with its data").Space().IsAbsent()
	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready().Warns(v1alpha1.WarningNamespaceRecreated)
}
