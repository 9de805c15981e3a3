package provisioning

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheSamplesBecomeActive(t *testing.T) {
	e := fixture.Shared(t)
	e.MustKubectl(t, "apply", "-k", filepath.Join(toolbox.Root(), "config", "samples"))
	e.Named(t, "payments").Ready()
	first := e.Named(t, "tenant-1").Ready()

	require.Equal(t, map[string]string{
		v1alpha1.LabelTenant: "tenant-1", v1alpha1.LabelNamespace: "home", v1alpha1.LabelBaseline: "true",
		"app.kubernetes.io/managed-by":                  "userconfig-operator",
		"userconfig.myoperator.01cloud.io/name":         "tenant-1",
		"group.userconfig.myoperator.01cloud.io/viewer": "true",
		"pod-security.kubernetes.io/enforce":            "baseline",
		"kubernetes.io/metadata.name":                   "tenant-1-namespace",
	}, first.Space().Get().GetLabels())
	require.Regexp(t, `tenant-1 +tenant-1-namespace +Active +True +ResourcesCreated`, e.MustKubectl(t, "get", "ucfg", "tenant-1"))
	first.User().May("create deployments.apps", "list pods").MayNot("get secrets")
}

func TestANewTenantCostsOneWriteForEachObjectAndTwoMore(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	// A tenant that has to wait, as the first ones do for the baseline and the quota controller, says so in a further status.
	var x *fixture.Tenant
	fixture.Eventually(t, func(c *assert.CollectT) {
		earlier := len(e.Proxy.Requests(func(harness.Request) bool { return true }))
		x = e.Tenant(t, fixture.FullSpec)
		x.HasEvent(v1alpha1.ReasonResourcesCreated, "in place")
		e.Idle(t, 2)

		var sent []string
		for _, r := range e.Proxy.Requests(func(harness.Request) bool { return true })[earlier:] {
			if r.IsWrite() || r.Resource == "events" && r.Verb != "watch" && r.Verb != "list" || r.Verb == "get" && r.Namespace == x.NS {
				sent = append(sent, strings.TrimSuffix(r.Verb+" "+r.Resource+"/"+r.Subresource, "/"))
			}
		}
		require.Equal(c, []string{
			"patch userconfigs", "create namespaces", "create resourcequotas", "create limitranges", "create networkpolicies",
			"create serviceaccounts", "create rolebindings", "create roles", "create rolebindings", "update userconfigs/status", "create events",
		}, sent, "a new tenant needs no reads")
	})

	updated, written := x.Status().LastUpdated, len(e.Writes())
	e.RestartManager(t)
	e.Idle(t, 1)
	require.Len(t, e.Writes(), written, "a restart writes nothing")
	require.Equal(t, updated, x.Status().LastUpdated)
}

func TestTheQuotaAndTheLimitRangeActOnPods(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `
		resourceQuota: {pods: 1}
		limitRange: {limits: [{type: Container, max: {cpu: "1"}, default: {cpu: 500m}, defaultRequest: {cpu: 100m}}]}`)
	x.Child("ServiceAccount/default").Appears()
	x.Child("ResourceQuota/zoperator").Becomes(func(c *assert.CollectT, quota *unstructured.Unstructured) {
		require.Equal(c, "0", fixture.Field(quota, "status.used.pods"))
	})
	create := func(name, container string) error {
		return x.API.Create(t.Context(), x.Child("Pod/"+name).With(`spec: {containers: [{name: c, image: none, `+container+`}]}`))
	}

	require.ErrorContains(t, create("greedy", `resources: {limits: {cpu: 2}}`), "maximum cpu usage per Container is 1")
	require.ErrorContains(t, create("host", `ports: [{containerPort: 80, hostPort: 80}]`), "violates PodSecurity")
	require.NoError(t, create("plain", ""))
	require.Contains(t, fixture.Field(x.Child("Pod/plain").Get(), "spec.containers"), "resources:map[limits:map[cpu:500m] requests:map[cpu:100m]]")
	require.ErrorContains(t, create("second", ""), "exceeded quota")
}

func TestNamespaceSettingsComeAndGo(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	x.Apply(`namespace: {name: ` + x.Name + `-own, labels: {cost-centre: "42"}, annotations: {example.com/note: "a, b: {c}"}, podSecurity: restricted}`).Ready()
	x.Patch(`metadata: {labels: {mine: "yes"}, annotations: {mine: "yes"}}`)
	namespace := x.Revisit().Space().Get()
	require.Subset(t, namespace.GetLabels(), map[string]string{"cost-centre": "42", "pod-security.kubernetes.io/enforce": "restricted"})
	require.Equal(t, "a, b: {c}", namespace.GetAnnotations()["example.com/note"])
	require.NotContains(t, namespace.GetLabels(), "mine")
	require.NotContains(t, namespace.GetAnnotations(), "mine")

	namespace = x.Edit(`namespace: {labels: null, annotations: null, podSecurity: null}`).Ready().Space().Get()
	require.NotContains(t, namespace.GetLabels(), "cost-centre")
	require.NotContains(t, namespace.GetAnnotations(), "example.com/note")
	require.Equal(t, "baseline", namespace.GetLabels()["pod-security.kubernetes.io/enforce"])
}

func TestTheDefaultServiceAccountGetsPullSecretsAndIsNeverDeleted(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `serviceAccounts: [{name: default, imagePullSecrets: [registry]}]`)
	before := x.Child("ServiceAccount/default").Get()
	require.Equal(t, "[map[name:registry]]", fixture.Field(before, "imagePullSecrets"))

	after := x.Edit(`serviceAccounts: null`).Ready().Child("ServiceAccount/default").Get()
	require.Equal(t, before.GetUID(), after.GetUID())
	require.NotContains(t, after.Object, "imagePullSecrets")
	require.Empty(t, after.GetLabels())
}
