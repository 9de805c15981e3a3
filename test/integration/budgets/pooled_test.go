package budgets

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const pooled = fixture.Developers + "\nbudgetSharing: Pooled\n"

func isShort(x *fixture.Tenant, want map[string]string) {
	x.T.Helper()
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, want, status.Budget.Short)
	})
}

func TestAJobThatNeedsTheWholeBudgetGetsItFromIdleSiblings(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, pooled+"budget: {example.com/gpu: 8}\nnamespaces: [{name: dev}, {name: prod}]\nselfService: {maxNamespaces: 1}")
	dev, preview := x.Further("dev"), x.Ask("pr-1", "").Ready().For
	train := func(in *fixture.Tenant) fixture.Object {
		return in.Child("Job/train").By(in.Developer().May("create jobs.batch")).
			Create("spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: none, resources: {limits: {example.com/gpu: 8}}}]}}}")
	}
	first := train(preview)
	comesToRun(preview, 1)
	require.Equal(t, []string{"0", "0", "0", "8"}, shares(gpu, x, dev, x.Further("prod"), preview))

	// The second waits, and the tenant stays ready.
	train(dev)
	isShort(x, map[string]string{gpu: "8"})
	x.Warns(v1alpha1.WarningBudgetShort, gpu).Ready()
	first.Delete(client.PropagationPolicy(metav1.DeletePropagationBackground))
	comesToRun(dev, 1)
	isShort(x, nil)
	x.HasNoWarning()
}

func TestARollingUpdateGetsItsReserveWhileDevHasTakenAllElse(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, pooled+`budget: {requests.cpu: "12"}
		namespaces: [{name: dev}, {name: prod, reserved: {cpu: 5}}, {name: qa, resourceQuota: {requests.cpu: 1}}]`)
	dev, prod, qa := x.Further("dev"), x.Further("prod"), x.Further("qa")
	history := x.Env.WatchHistory(t, x.Object, prod.Child("ResourceQuota/zoperator"))
	const one = "requests: {cpu: 1}"
	shop := deploy(prod, 4, one)
	comesToRun(prod, 4)
	prod.RunPods()
	deploy(qa, 3, one)
	comesToRun(qa, 1)
	greedy := deploy(dev, 20, one)
	comesToRun(dev, 6)
	isShort(x, map[string]string{"requests.cpu": "14"})

	shop.Patch("spec: {template: {metadata: {annotations: {version: two}}}}")
	fixture.Eventually(t, func(c *assert.CollectT) {
		prod.RunPods()
		pods := podsIn(c, prod)
		require.Len(c, pods, 4)
		require.False(c, slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Annotations["version"] == "" }))
	})
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		cpu := func(amount string) map[string]string { return map[string]string{"requests.cpu": amount} }
		require.Contains(c, status.Budget.Namespaces, v1alpha1.ShareStatus{Namespace: prod.NS, Hard: cpu("5"), Used: cpu("4"), Reserved: cpu("5")})
		require.Equal(c, cpu("14"), status.Budget.Short)
	})
	require.Regexp(t, `(?s)\(budget\) +requests.cpu +11 +12 +92% +14 short.*--prod +requests.cpu +4 +5 +80% +5 reserved`, x.Env.MustZoperator(t, "usage", x.Name))
	require.Regexp(t, `requests.cpu +11 of 12 +0 left in the pool, 5 reserved for `+prod.NS+`\n`, x.Env.MustZoperator(t, "status", x.Name, "--as=dana", "--as-group=developers"))
	fixture.Reports(t, x.Env.Manager, `name="`+x.Name+`".*(reserved|short)`,
		fmt.Sprintf(`zoperator_namespace_quota{name=%q,resource="requests.cpu",tenant_namespace=%q,type="reserved"} 5`, x.Name, prod.NS),
		fmt.Sprintf(`zoperator_tenant_budget{name=%q,resource="requests.cpu",type="short"} 14`, x.Name))

	// Nothing tells of a workload that has ceased to wait.
	scale(greedy, 6)
	isShort(x, nil)
	for _, moment := range history.Until() {
		if moment.GetKind() == "UserConfig" {
			require.Equal(t, "Success", fixture.Field(moment.Unstructured, "status.deploymentStatus"), "a loan made the tenant unready")
		} else if moment.GetNamespace() == prod.NS {
			require.NotRegexp(t, `cpu:([0-4]|[0-4]?[0-9]{1,3}m)]`, fixture.Field(moment.Unstructured, "spec.hard"), "the reserve was lent")
		}
	}
}

func TestAStatefulSetBorrowsStorageAndIdleRoomIsSpreadAgain(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, pooled+"budget: {requests.storage: 90Gi, requests.memory: 3Gi}\nnamespaces: [{name: dev}, {name: prod}]")
	dev, prod := x.Further("dev"), x.Further("prod")
	set := prod.Child("StatefulSet/db").Create(`spec: {replicas: 2, podManagementPolicy: Parallel, selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: none, resources: {requests: {memory: 1536Mi}}}]}},
		volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 42Gi}}}}]}`)
	comesToRun(prod, 2)
	require.ErrorContains(t, tryPod(dev, "", "requests: {memory: 1Mi}"), "exceeded quota")
	scale(set, 0)
	fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, tryPod(dev, "", "requests: {memory: 1Gi}")) })
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, map[string]string{"requests.storage": "84Gi", "requests.memory": "0"}, status.Budget.Used)
	})
	require.Equal(t, []string{"1Gi", "1Gi", "1Gi"}, shares("requests.memory", x, dev, prod))
	x.StaysQuiet()
	planned := x.Env.Plan(t, fixture.AsJSON(t, x.Get().Object), "--live")
	require.True(t, planned.Valid)
	require.False(t, slices.ContainsFunc(planned.Tenants, func(one plan.Tenant) bool { return one.Name == x.Name && one.Action != plan.Unchanged }), "the plan divides as the manager does")
}

func TestAControllerThatWasRefusedWithNoManagerIsNudged(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, pooled+"budget: {pods: 10}\nnamespaces: [{name: dev}]")
	e.Manager.Kill()
	deploy(x, 9, "")
	comesToRun(x, 5)
	e.RunManager(t)
	comesToRun(x, 9)
	require.Contains(t, e.MustKubectl(t, "get", "replicasets", "-n", x.NS, "-o", "yaml"), v1alpha1.AnnotationNudged)

	// A pause holds the limits.
	dev := x.Pause().Further("dev")
	untouched := fixture.Untouched(dev.Child("ResourceQuota/zoperator"))
	scale(x.Child("Deployment/web"), 10)
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, "9", status.Budget.Used["pods"])
	}).Revisit()
	untouched()
	x.Annotate(v1alpha1.AnnotationPaused, "null")
	comesToRun(x, 10)
}

func TestForgedEventsAndScalingMoveOnlyTheirOwnTeamsLimitsAndOnlySoOften(t *testing.T) {
	e := fixture.Shared(t)
	const spec = pooled + "budget: {pods: 12}\nnamespaces: [{name: dev}, {name: prod, reserved: {pods: 4}}]"
	x, other := e.Tenant(t, spec), e.Tenant(t, spec)
	dev, web := x.Further("dev"), deploy(x, 0, "")
	quotaWrites := func(of *fixture.Tenant) int {
		return len(slices.DeleteFunc(e.Writes(), func(write harness.Request) bool {
			return write.Resource != "resourcequotas" || !strings.HasPrefix(write.Namespace, of.Name)
		}))
	}
	forge := func(in *fixture.Tenant, name string, pods int) {
		require.NoError(t, e.Client.Create(t.Context(), &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: in.NS, Name: name}, Type: corev1.EventTypeWarning, LastTimestamp: metav1.Now(),
			InvolvedObject: corev1.ObjectReference{Kind: "Database", Namespace: in.NS, Name: other.NS, UID: types.UID("forged")},
			Message:        fmt.Sprintf("%s: exceeded quota: zoperator, requested: pods=%d, used: pods=0, limited: pods=0", other.NS, pods),
		}))
	}
	others, own, began := quotaWrites(other), quotaWrites(x), time.Now()
	forge(dev, "first", 8)
	dev.Child("ResourceQuota/zoperator").ComesToHave("status.hard.pods", "8")
	for i := range 400 {
		forge([]*fixture.Tenant{x, dev}[i%2], fmt.Sprintf("x%06d", i), []int{1, 8, 999}[i%3])
		if i > 200 {
			scale(web, i/10%2*8)
		}
	}
	// Each of the two namespaces can cause a move, of two writes, for its Events and for its use once a second.
	require.Less(t, float64(quotaWrites(x)-own), 8*(time.Since(began).Seconds()+1))
	require.Equal(t, "4", hard(x.Further("prod"), "pods"))
	require.Equal(t, others, quotaWrites(other))
}

func TestTwoJobsThatWereRefusedDifferentKeysDoNotTakeTheRoomFromEachOther(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, pooled+"budget: {example.com/gpu: 1, requests.cpu: 12}\nnamespaces: [{name: dev}, {name: prod}]")
	e.Manager.Kill()
	for name, cpu := range map[string]int{"dev": 8, "prod": 3} {
		x.Further(name).Child("Job/train").Create(fmt.Sprintf(
			"spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: none, resources: {limits: {example.com/gpu: 1, cpu: %d}}}]}}}", cpu))
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.Contains(c, e.MustKubectl(t, "get", "events", "-n", x.Further(name).NS), "exceeded quota")
		})
	}
	e.RunManager(t)
	isShort(x, map[string]string{gpu: "1"})
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.Len(c, append(podsIn(c, x.Further("dev")), podsIn(c, x.Further("prod"))...), 1)
	})
}

func TestADroppedNamespaceAndOneThatIsNeverStillLendWhatTheyDoNotUse(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, pooled+"budget: {pods: 12}\nresourceQuota: {configmaps: 9999}\nnamespaces: [{name: ci}, {name: old}]")
	ci, old := x.Further("ci"), x.Further("old")
	kept := deploy(old, 8, "")
	comesToRun(old, 8)
	x.Edit("namespaces: [{name: ci}]")
	old.IsListed(v1alpha1.NamespaceDropped)
	scale(old.Child(kept.Kind+"/"+kept.Name), 2)
	comesToRun(old, 2)

	deploy(x, 0, "")
	rounds := 0
	fixture.Eventually(t, func(c *assert.CollectT) {
		ci.Child(fmt.Sprint("ConfigMap/build-", rounds)).Create("{}")
		if rounds++; rounds == 5 {
			scale(x.Child("Deployment/web"), 10)
		}
		require.Equal(c, 10, len(podsIn(c, x)))
	})
	require.Equal(t, "2", hard(old, "pods"))
	x.Ready()
}

func TestANewReserveGetsItsRoomAsTheBorrowersPodsEnd(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, pooled+"budget: {pods: 10}")
	deploy(x, 10, "")
	comesToRun(x, 10)
	prod := x.Edit("namespaces: [{name: prod, reserved: {pods: 4}}]").Warns(v1alpha1.WarningBudgetShort).Ready().Further("prod")
	deploy(prod, 4, "")
	require.Len(t, podsIn(t, x), 10, "nothing is evicted")
	// No more than these, since Kubernetes can miscount pods that go while others come.
	for _, pod := range podsIn(t, x)[:4] {
		require.NoError(t, x.API.Delete(t.Context(), &pod))
	}
	comesToRun(prod, 4)
	comesToRun(x, 6)
	x.Edit("budget: {pods: 4}").Warns(v1alpha1.WarningShareIsZero, x.NS)
}
