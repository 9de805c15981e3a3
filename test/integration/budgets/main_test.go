// Package budgets tests quotas, and budgets that are divided or pooled.
package budgets

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }

// tryPod makes a dry run of a pod with those fields beside its containers.
func tryPod(in *fixture.Tenant, fields string, containers ...string) error {
	in.Child("ServiceAccount/default").Appears()
	var list string
	for i, resources := range containers {
		list += fmt.Sprintf("{name: c%d, image: none, resources: {%s}},", i, resources)
	}
	return in.API.Create(in.T.Context(), in.Child("Pod/try").With("spec: {containers: ["+list+"], "+fields+"}"), client.DryRunAll)
}

func podsIn(t require.TestingT, in *fixture.Tenant) []corev1.Pod {
	var pods corev1.PodList
	require.NoError(t, in.API.List(in.T.Context(), &pods, client.InNamespace(in.NS)))
	return pods.Items
}

func comesToRun(in *fixture.Tenant, pods int) {
	in.T.Helper()
	fixture.Eventually(in.T, func(c *assert.CollectT) { require.Equal(c, pods, len(podsIn(c, in)), "pods in %s", in.NS) })
}

// deploy makes a Deployment as the member, whose pods have those resources.
func deploy(in *fixture.Tenant, replicas int, resources string) fixture.Object {
	in.T.Helper()
	return in.Child("Deployment/web").By(in.Developer().May("create deployments.apps")).
		Create(fmt.Sprintf("spec: {replicas: %d, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: none, resources: {%s}}]}}}", replicas, resources))
}

func scale(deployment fixture.Object, replicas int) {
	deployment.T.Helper()
	deployment.Patch(fmt.Sprintf("spec: {replicas: %d}", replicas))
}
