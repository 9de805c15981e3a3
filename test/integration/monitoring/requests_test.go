package monitoring

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestGitOpsToolsAgreeWithEveryVersionOfARequestsStatus(t *testing.T) {
	e := fixture.Shared(t)
	checks, x := e.HealthChecks(t), e.Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 1, maxLifetime: 1d}")
	request := x.Request("judged")
	versions := e.WatchHistory(t, request.Object)
	isJudged := func(want fixture.Verdicts, saying string) {
		t.Helper()
		found := request.Get()
		require.Equal(t, want, checks.Judge(found))
		_, shown := checks.ArgoCD(found)
		require.Contains(t, shown, saying)
	}

	x.Ask(request.Name, "lifetime: 2d").Is(v1alpha1.ReasonLifetimeTooLong)
	isJudged(fixture.AllFailed, "maxLifetime")
	request.Patch(`{metadata: {finalizers: [example.com/slow]}, spec: {lifetime: 1h}}`)
	request.Ready()
	isJudged(fixture.AllHealthy, "in place")
	request.Expire().Is(v1alpha1.ReasonExpired)
	isJudged(fixture.AllFailed, "Its lifetime is over")
	request.Delete()
	isJudged(fixture.AllTerminating, "")
	request.Patch(`metadata: {finalizers: null}`)

	moments := versions.Until(request.IsDeletedAt)
	_, shown := checks.ArgoCD(moments[0].Unstructured)
	require.Contains(t, shown, "only in the home namespace", "before any manager has answered")
	outdated := map[string]bool{}
	for _, version := range moments {
		var seen v1alpha1.TenantNamespace
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(version.Object, &seen))
		require.Equal(t, requestVerdictsDue(&seen), checks.Judge(version.Unstructured), "%+v", seen)
		if seen.Generation != seen.Status.ObservedGeneration {
			outdated[reasonOf(&seen)] = true
		}
	}
	require.Equal(t, map[string]bool{"NotObserved": true, v1alpha1.ReasonLifetimeTooLong: true, v1alpha1.ReasonResourcesCreated: true, v1alpha1.ReasonExpired: true},
		outdated, "each answer was seen lagging behind the request")
}

func reasonOf(request *v1alpha1.TenantNamespace) string {
	return meta.FindStatusCondition(request.Status.Conditions, v1alpha1.ConditionReady).Reason
}

// requestVerdictsDue goes by the reason, from which none of the tools takes its verdict.
func requestVerdictsDue(request *v1alpha1.TenantNamespace) fixture.Verdicts {
	switch reason := reasonOf(request); {
	case request.DeletionTimestamp != nil:
		return fixture.AllTerminating
	case request.Status.ObservedGeneration != request.Generation, reason == v1alpha1.ReasonProgressing:
		return fixture.AllProgressing
	case reason == v1alpha1.ReasonResourcesCreated:
		return fixture.AllHealthy
	default:
		return fixture.AllFailed
	}
}
