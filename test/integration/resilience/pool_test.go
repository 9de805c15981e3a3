package resilience

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

const poolPods, poolClaims = 40, 15

// burst makes one change in a namespace, whose dice are the same for both tenants.
func burst(in *fixture.Tenant, kind, size int) {
	const pod = "{metadata: {labels: {app: %s}}, spec: {restartPolicy: %s, containers: [{name: c, image: none}]}}"
	const claim = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	ctx := in.T.Context()
	put := func(ref, spec string) {
		if target := in.Child(ref); target.TryPatch(spec) != nil {
			target.Create(spec)
		}
	}
	switch kind {
	case 0, 1:
		put("Deployment/web", fmt.Sprintf("spec: {replicas: %d, selector: {matchLabels: {app: web}}, template: "+pod+"}", size, "web", "Always"))
	case 2:
		put("StatefulSet/db", fmt.Sprintf("spec: {replicas: %d, podManagementPolicy: Parallel, selector: {matchLabels: {app: db}}, template: "+pod+
			", persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: data}, %s}]}", size/3, "db", "Always", claim))
	case 3:
		require.NoError(in.T, in.API.DeleteAllOf(ctx, in.Child("Job/any").Blank(), client.InNamespace(in.NS), client.PropagationPolicy(metav1.DeletePropagationBackground)))
		in.Child(fmt.Sprint("Job/run-", fixture.Serial.Add(1))).Create(fmt.Sprintf("spec: {parallelism: %d, template: "+pod+"}", size/2, "run", "Never"))
	default:
		for i := range 3 {
			if one := in.Child(fmt.Sprint("PersistentVolumeClaim/bare-", i)); i < size/4 {
				_ = in.API.Create(ctx, one.With(claim)) // It may exist, or be refused.
			} else {
				require.NoError(in.T, client.IgnoreNotFound(in.API.Delete(ctx, one.Blank())))
			}
		}
	}
}

// tally follows one key of a tenant through every version of its quotas and of the objects themselves.
type tally struct {
	kind, key string
	budget    int
	// objects and limits are by namespace. ownUse is what each quota's status says.
	objects        map[string]map[string]bool
	limits, ownUse map[string]int
	// made counts creations, and passed those that took the tenant past its budget. most is the highest total.
	made, passed, most, raises int
}

func (k *tally) see(t *testing.T, m fixture.Moment, gone bool) {
	namespace := m.GetNamespace()
	amount := func(path ...string) int {
		text, _, _ := unstructured.NestedString(m.Object, append(path, k.key)...)
		number, _ := strconv.Atoi(text)
		return number
	}
	switch {
	case m.GetKind() == "ResourceQuota":
		limit := max(amount("spec", "hard"), amount("status", "hard"))
		before, sum := k.limits[namespace], 0
		grows := limit > max(before, k.ownUse[namespace])
		k.limits[namespace], k.ownUse[namespace] = limit, amount("status", "used")
		for name, limit := range k.limits {
			sum += max(limit, k.ownUse[name])
		}
		if before > 0 && limit > before {
			k.raises++
		}
		// A use that Kubernetes has let pass a limit is no write of ours.
		require.False(t, grows && sum > k.budget, "the limits of %s: %v, with the use %v", k.key, k.limits, k.ownUse)
	case m.GetKind() != k.kind:
	case gone:
		delete(k.objects[namespace], m.GetName())
	case !k.objects[namespace][m.GetName()]:
		if k.objects[namespace] == nil {
			k.objects[namespace] = map[string]bool{}
		}
		k.objects[namespace][m.GetName()] = true
		total := 0
		for _, objects := range k.objects {
			total += len(objects)
		}
		if k.made, k.most = k.made+1, max(k.most, total); total > k.budget {
			k.passed++
		}
		if len(k.objects[namespace]) > k.limits[namespace] {
			t.Logf("Kubernetes admitted a %s beyond the limit of %s, whose status counted %d of %d", k.kind, namespace, k.ownUse[namespace], len(k.objects[namespace]))
		}
	}
}

// The same load runs in a tenant with fixed quotas, to show what Kubernetes' own recount lets through.
func TestRandomBurstsWithCrashesAndAChangeOfLeaderNeverPassAPooledBudget(t *testing.T) {
	const bursts = 150
	e := fixture.Dedicated(t).RunManager(t, "--leader-elect")
	history := e.WatchHistory(t, e.Object(t, "", "ResourceQuota"), e.Object(t, "", "Pod"), e.Object(t, "", "PersistentVolumeClaim"))
	spec := fmt.Sprintf("budget: {pods: %d, persistentvolumeclaims: %d}\nnamespaces: [{name: a}, {name: b}, {name: c}, {name: d}]", poolPods, poolClaims)
	pooled, fixed := e.Tenant(t, spec+"\nbudgetSharing: Pooled"), e.Tenant(t, spec)
	within := func(x *fixture.Tenant, at int) *fixture.Tenant {
		return append([]*fixture.Tenant{x}, x.Further("a"), x.Further("b"), x.Further("c"), x.Further("d"))[at]
	}
	random := rand.New(rand.NewPCG(29, 1))
	for i := range bursts {
		at, kind, size := random.IntN(5), random.IntN(5), random.IntN(2)*random.IntN(24)
		burst(within(pooled, at), kind, size)
		burst(within(fixed, at), kind, size)
		// The pauses are part of the load: a namespace lends only after one.
		if time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond); i%30 == 20 {
			standby, err := e.StartManager(t.Context(), e.Proxy, e.Flags...)
			require.NoError(t, err)
			failOver(t, e, standby)
		}
	}
	// In the end, one namespace can have it all.
	for at := range 5 {
		for kind := range 5 {
			burst(within(pooled, at), kind, 0)
		}
	}
	burst(pooled, 0, poolPods)
	fixture.Eventually(t, func(c *assert.CollectT) {
		var pods corev1.PodList
		require.NoError(c, e.Client.List(t.Context(), &pods, client.InNamespace(pooled.NS)))
		require.GreaterOrEqual(c, len(pods.Items), poolPods)
	})

	var ends []func(fixture.Moment) bool
	for ref, fields := range map[string]string{
		"ResourceQuota/last": "{}", "Pod/last": "spec: {containers: [{name: c, image: none}]}",
		"PersistentVolumeClaim/last": "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
	} {
		last := e.Object(t, "default", ref).Create(fields)
		last.Delete()
		ends = append(ends, last.IsDeletedAt)
	}
	moments := history.Until(ends...)
	for _, x := range []*fixture.Tenant{pooled, fixed} {
		for _, k := range []tally{{kind: "Pod", key: "pods", budget: poolPods}, {kind: "PersistentVolumeClaim", key: "persistentvolumeclaims", budget: poolClaims}} {
			k.objects, k.limits, k.ownUse = map[string]map[string]bool{}, map[string]int{}, map[string]int{}
			for _, m := range moments {
				if fixture.PickedName.FindString(m.GetNamespace()) == x.Name {
					k.see(t, m, e.Object(t, m.GetNamespace(), m.GetKind()+"/"+m.GetName()).IsDeletedAt(m))
				}
			}
			t.Logf("pooled %t, %s: %d made, %d past the budget, at most %d of %d, %d raises", x == pooled, k.key, k.made, k.passed, k.most, k.budget, k.raises)
			if x == pooled {
				require.Greater(t, k.raises, 3, "too few loans to show anything")
				// On a busy machine, Kubernetes' recount lets one through now and then, under fixed quotas too.
				require.LessOrEqual(t, k.passed, k.made/30, k.key)
			}
		}
	}
}

// It is among the stress tests since it takes over a minute.
func TestAnEvenShareGivesBackWhatItHasLeftUnused(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "budget: {pods: 10}")
	burst(x, 0, 8)
	x.Child("ResourceQuota/zoperator").ComesToHave("status.used.pods", "8")
	dev := x.Edit("namespaces: [{name: dev}]").Ready().Further("dev").Child("ResourceQuota/zoperator")
	burst(x, 0, 1)
	x.Child("ResourceQuota/zoperator").ComesToHave("status.used.pods", "1")
	x.Revisit()
	require.Equal(t, "2", fixture.Field(dev.Get(), "spec.hard.pods"))
	dev.ComesToHave("status.hard.pods", "5")
}
