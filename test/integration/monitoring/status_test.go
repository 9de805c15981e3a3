package monitoring

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestGitOpsToolsAgreeWithEveryVersionOfATenantsStatus(t *testing.T) {
	e := fixture.Shared(t)
	checks, x := e.HealthChecks(t), e.Pick(t)
	versions := e.WatchHistory(t, x.Object)
	isJudged := func(want fixture.Verdicts) {
		t.Helper()
		require.Equal(t, want, checks.Judge(x.Get()))
	}

	x.Apply(fixture.FullSpec).Ready()
	isJudged(fixture.AllHealthy)

	lift := x.RefuseQuotas()
	x.Edit(`resourceQuota: {pods: 11}, serviceAccounts: [{name: app}, {name: batch}]`).Fails(v1alpha1.ReasonRequestFailed, "ResourceQuota/zoperator", "quotas need a ticket")
	isJudged(fixture.AllFailed)
	x.HasEvent(v1alpha1.ReasonRequestFailed, "quotas need a ticket")
	_, shown := checks.ArgoCD(x.Get())
	require.Contains(t, shown, "quotas need a ticket")
	for _, resource := range x.Status().Resources {
		require.Equal(t, resource.Kind == "ResourceQuota", resource.Status != v1alpha1.Success, "%+v", resource)
	}
	x.Child("ServiceAccount/batch").Get()

	// Edited while it must still fail: once the policy is lifted, a retry may heal it first.
	x.Revisit().Fails(v1alpha1.ReasonRequestFailed)
	lift()
	x.Revisit().Ready()
	isJudged(fixture.AllHealthy)

	slow := x.Child("ServiceAccount/batch")
	slow.Patch(`metadata: {finalizers: [example.com/slow]}`)
	x.Edit(`serviceAccounts: [{name: app}]`).Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "example.com/slow")
	isJudged(fixture.AllProgressing)
	require.Equal(t, v1alpha1.StateActive, x.Status().State, "a rollout does not make a working tenant Pending")
	slow.Patch(`metadata: {finalizers: null}`)

	x.Ready().Pause()
	isJudged(fixture.AllHealthy)
	x.Edit(`resourceQuota: {pods: 12}`).Is(v1alpha1.Deploying, v1alpha1.ReasonPaused)
	isJudged(fixture.AllSuspended)
	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready()

	held := x.Child("ConfigMap/held").Create(`metadata: {finalizers: [example.com/slow]}`)
	x.Edit("deletionGracePeriod: 0s").Ready().Delete()
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonNamespaceTerminating)
	isJudged(fixture.AllTerminating)
	held.Patch(`metadata: {finalizers: null}`)

	moments := versions.Until(x.IsDeletedAt)
	require.Equal(t, "map[deploymentStatus:Deploying observedGeneration:-1 state:Pending]", fixture.Field(moments[0].Unstructured, "status"),
		"before any manager has seen it")
	outdated := map[v1alpha1.DeploymentStatus]bool{}
	for _, version := range moments {
		var config v1alpha1.UserConfig
		text, err := version.MarshalJSON()
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &config))
		require.Equal(t, verdictsDue(&config), checks.Judge(version.Unstructured), "%+v", config)
		if config.Generation != config.Status.ObservedGeneration {
			outdated[config.Status.DeploymentStatus] = true
		}
	}
	require.Len(t, outdated, 3, "each of Deploying, Success and Failure was seen lagging behind the spec")
}

// verdictsDue goes by deploymentStatus, which none of the tools reads.
func verdictsDue(config *v1alpha1.UserConfig) fixture.Verdicts {
	switch status := config.Status; {
	case config.DeletionTimestamp != nil:
		return fixture.AllTerminating
	case status.ObservedGeneration != config.Generation:
		return fixture.AllProgressing
	case status.DeploymentStatus == v1alpha1.Success:
		return fixture.AllHealthy
	case status.DeploymentStatus == v1alpha1.Failure:
		return fixture.AllFailed
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionPaused):
		return fixture.AllSuspended
	default:
		return fixture.AllProgressing
	}
}

func TestTheStatusListsEveryObjectInOrder(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec).Edit(`serviceAccounts: [{name: worker}, {name: app}, {name: batch}]`).Ready()
	var listed []string
	for _, resource := range x.Status().Resources {
		ref := resource.Kind + "/" + resource.Name
		found := x.Child(ref).Get()
		require.Equal(t, v1alpha1.ResourceStatus{
			APIVersion: found.GetAPIVersion(), Kind: found.GetKind(), Name: found.GetName(), UID: found.GetUID(), Status: v1alpha1.Success,
		}, resource)
		listed = append(listed, ref)
	}
	want := append([]string{"Namespace/" + x.NS, "ServiceAccount/batch", "ServiceAccount/worker"}, fixture.FullSpecObjects...)
	require.Equal(t, slices.Sorted(slices.Values(want)), listed)
}

func TestLastUpdatedMovesOnlyWithTheStatus(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec)
	before := x.Status()
	// The field holds whole seconds, so a needless write could show only in a later one.
	fixture.Eventually(t, func(c *assert.CollectT) { require.Greater(c, time.Since(before.LastUpdated.Time), time.Second) })

	x.Annotate("example.com/note", "unrelated")
	// The second repair shows that the pass which made the first has ended.
	for range 2 {
		limits := x.Child("LimitRange/zoperator")
		fixture.ComesBack(limits, func() { limits.Patch(`spec: {limits: [{type: Container, max: {cpu: "9"}}]}`) })
	}
	require.Equal(t, before, x.Status())

	after := x.Revisit().Status()
	require.True(t, after.LastUpdated.After(before.LastUpdated.Time))
	require.Equal(t, fixture.ReadyCondition(before).LastTransitionTime, fixture.ReadyCondition(after).LastTransitionTime)
}
