package budgets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const (
	gpu   = "requests.example.com/gpu"
	small = `resourceQuota: {cpu: "2", requests.example.com/gpu: 0}, limitRange: {limits: [{type: Container, max: {cpu: "4"}, default: {cpu: 100m}}]}`
)

func TestALaterLayersKeyWinsAndAnEarlierLayersLimitsStay(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, `{profiles: [`+e.Profile(t, small).Name+`], resourceQuota: {requests.cpu: "4"}, limitRange: {claims: {max: 5Gi}}}`).HasNoWarning()
	require.NoError(t, tryPod(x, "", "limits: {cpu: 4}"))
	require.ErrorContains(t, tryPod(x, "", "limits: {cpu: 3}", "limits: {cpu: 2}"), "limited: requests.cpu=4")
	require.ErrorContains(t, tryPod(x, "", "limits: {cpu: 5}, requests: {cpu: 1}"), "maximum cpu usage per Container is 4")
	claim := x.Child("PersistentVolumeClaim/big").With("spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 6Gi}}}")
	require.ErrorContains(t, x.API.Create(t.Context(), claim), "maximum storage usage per PersistentVolumeClaim is 5Gi")

	x.Edit("limitRange: {limits: [{type: Container}], claims: {min: 0, max: null}}").Ready()
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, tryPod(x, "", "limits: {cpu: 5}, requests: {cpu: 1}"))
		require.NoError(c, x.API.Create(t.Context(), claim, client.DryRunAll))
	})
}

func TestABudgetThatNoNamespaceCanUseIsAnError(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, small).Name
	x := e.Pick(t).Apply("{profiles: ["+profile+"], budget: {requests.example.com/gpu: 8}}").Fails(v1alpha1.ReasonSpecInvalid, gpu, "is 0 in profile "+profile)
	x.Edit("namespaces: [{name: train, resourceQuota: {example.com/gpu: 8}}]").Ready()
	require.Equal(t, []string{"0", "8"}, shares(gpu, x, x.Further("train")))
}

func TestWhatCannotBeDividedEvenlyIsHandedOutHomeLast(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "{namespaces: [{name: dev}, {name: prod}], budget: {requests.example.com/gpu: 2}}")
	require.Equal(t, []string{"0", "1", "1"}, shares(gpu, x, x.Further("dev"), x.Further("prod")))
}

func TestAMisspeltKeyLimitsWhatItMeans(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "{resourceQuota: {example.com/gpu: 1}, budget: {count/deployments: 1}, "+fixture.Developers+"}").HasNoWarning()
	require.ErrorContains(t, tryPod(x, "", "limits: {example.com/gpu: 8}"), "limited: "+gpu+"=1")
	require.NoError(t, tryPod(x, "", "limits: {example.com/gpu: 1}"))
	second := deploy(x, 0, "").Get()
	second.SetName("second")
	second.SetResourceVersion("")
	require.ErrorContains(t, x.API.Create(t.Context(), second), "limited: count/deployments.apps=1")
	require.Regexp(t, `resourceQuota.requests.example.com/gpu +spec +"1"`, x.Env.MustZoperator(t, "explain", x.Name))
}

func TestEachReadingIsAKeyThatKubernetesCounts(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "resourceQuota: {limits.example.com/gpu: 1, count/deployment.apps: 0, fast.storageclass.storage.k8s.io/storage: 1Gi}").HasNoWarning()
	for kind, fields := range map[string]string{
		"Pod":                   "spec: {containers: [{name: c, image: none, resources: {limits: {example.com/gpu: 4}}}]}",
		"Deployment":            "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: none}]}}}",
		"PersistentVolumeClaim": "spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 4Gi}}}",
	} {
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.ErrorContains(c, x.API.Create(t.Context(), x.Child(kind+"/probe").With(fields), client.DryRunAll), "exceeded quota")
		})
	}
}

func TestPodLevelResourcesGetRoundNoQuotaAndNoMax(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `resourceQuota: {limits.cpu: "1"}`)
	const tiny = "resources: {requests: {memory: 1Mi}}"
	require.ErrorContains(t, tryPod(x, tiny, ""), "the quota caps limits.cpu")
	require.ErrorContains(t, tryPod(x, tiny, "limits: {cpu: 100m}", ""), "the quota caps limits.cpu")
	require.ErrorContains(t, tryPod(x, "resources: {limits: {cpu: 2}}", ""), "exceeded quota")
	require.NoError(t, tryPod(x, tiny, "limits: {cpu: 100m}"))
	require.NoError(t, tryPod(x, "resources: {limits: {cpu: 500m}}", "", ""))

	x.Edit("resourceQuota: null, budget: {memory: 1Gi}, " + fixture.Limit("max: {cpu: 100m}")).Ready()
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.ErrorContains(c, tryPod(x, "resources: {limits: {cpu: 301m, memory: 1Mi}}", "", "", ""), "at a max of 100m each")
	})
	require.ErrorContains(t, tryPod(x, "resources: {limits: {cpu: 100m}}", ""), "the quota caps requests.memory")
	require.NoError(t, tryPod(x, "resources: {limits: {cpu: 300m, memory: 1Mi}}", "", "", ""))
}

func TestAnAutomaticShareNeverFallsBelowItsUse(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "budget: {pods: 10}\n"+fixture.Developers)
	deploy(x, 8, "")
	comesToRun(x, 8)
	dev := x.Edit("namespaces: [{name: dev}]").Ready().HasNoWarning().Further("dev")
	require.Equal(t, []string{"8", "2"}, shares("pods", x, dev))
	deploy(dev, 5, "")
	comesToRun(dev, 2)
	x.Child("Pod/" + podsIn(t, x)[0].Name).Delete()
	comesToRun(x, 8)
	x.Revisit()
	require.Equal(t, []string{"8", "2"}, shares("pods", x, dev))

	x.Edit("budget: {pods: 7}").Warns(v1alpha1.WarningBudgetShort, "pods").Ready()
	require.Equal(t, map[string]string{"pods": "3"}, x.Status().Budget.Short)
	require.Equal(t, []string{"8", "2"}, shares("pods", x, dev))
}
