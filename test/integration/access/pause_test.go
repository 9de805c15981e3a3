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

	x.Edit("members: [" + fixture.Expiring("oncall", "tester", deadline) + ", {kind: User, name: joiner, role: admin}]")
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

func TestAPauseHoldsNoRemovalOfAccess(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, "members: [{kind: User, name: auditor, role: admin}]")
	x := e.Tenant(t, "permissions: {resources: [{resource: deployment, level: editor}]}\nnamespaces: [{name: dev}]\nprofile: "+profile.Name+"\n"+
		"members: [{kind: User, name: leaver, role: admin}, {kind: User, name: stayer, role: admin}, {kind: User, name: junior, role: admin}]").Pause()
	neverDenied := x.As("stayer").KeepsAsking("get secrets", nil)
	x.As("leaver").May("get secrets")

	x.Edit("namespaces: null, permissions: {resources: [{resource: deployment, level: RU}]}, " +
		"members: [{kind: User, name: stayer, role: admin}, {kind: User, name: junior, role: viewer}, {kind: User, name: joiner, role: admin}]")
	profile.Patch("spec: {members: null}")
	x.As("leaver").MayNot("get secrets", "list pods")
	x.As("auditor").MayNot("get secrets", "list pods")
	x.As("junior").MayNot("get secrets").May("list pods")
	x.User().MayNot("create deployments.apps").May("update deployments.apps")
	x.Further("dev").As("stayer").MayNot("list pods")
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonPaused).StaysQuiet()
	x.As("joiner").MayNot("list pods")
	neverDenied()

	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready().As("joiner").May("get secrets")
}

func TestAPauseHoldsALaterExpiry(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "members: ["+fixture.Expiring("oncall", "tester", fixture.Later())+"]")
	x.As("oncall").May("create pods")
	deadline := fixture.Soon()
	x.Edit("members: [" + fixture.Expiring("oncall", "tester", deadline) + "]").Ready().Pause().Edit("members: [{kind: User, name: oncall, role: tester}]")
	x.As("oncall").LosesAccessAt(deadline, "list pods")
}

func TestAPausedTenantSaysThatItsNamespaceIsLost(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "").Pause()
	x.DeleteNamespace()
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonPaused, "was deleted with its data").Space().IsAbsent()
	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready().Warns(v1alpha1.WarningNamespaceRecreated)
}
