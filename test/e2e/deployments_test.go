//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// tolerateAll is admitted by 0.2.0. After the upgrade it needs an inherited exception from the baseline.
var tolerateAll = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}

// deployments each have one pod.
type deployments []*appsv1.Deployment

// deploy makes a Deployment in each of the tenant's namespaces.
func deploy(t *testing.T, tenant *v1alpha1.UserConfig, tolerations []corev1.Toleration) (all deployments) {
	t.Helper()
	for _, namespace := range namespacesOf(tenant) {
		pod := shellPod(namespace, "replaceable")
		pod.Spec.Tolerations = tolerations
		deployment := &appsv1.Deployment{ObjectMeta: pod.ObjectMeta, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: pod.Labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec},
		}}
		create(t, deployment)
		all = append(all, deployment)
	}
	return all
}

// awaitRunning returns the pods, once each is ready, has never restarted, and is none of the former ones.
func (all deployments) awaitRunning(t *testing.T, former sets.Set[types.UID]) sets.Set[types.UID] {
	t.Helper()
	running := sets.New[types.UID]()
	for _, deployment := range all {
		eventually(t, "a new pod runs in "+deployment.Namespace, func(c *assert.CollectT) {
			var pods corev1.PodList
			require.NoError(c, cluster.Client.List(t.Context(), &pods, client.InNamespace(deployment.Namespace), client.MatchingLabels(deployment.Labels)))
			require.Len(c, pods.Items, 1)
			pod := &pods.Items[0]
			require.NotContains(c, former, pod.UID)
			require.True(c, podReady(pod), "%+v", pod.Status)
			require.Zero(c, pod.Status.ContainerStatuses[0].RestartCount)
			running.Insert(pod.UID)
		})
	}
	return running
}

// requireUndisturbedAndReplaceable deletes the pods only once the baseline, which could refuse their successors, is in force.
func (all deployments) requireUndisturbedAndReplaceable(t *testing.T, pods sets.Set[types.UID]) {
	t.Helper()
	for _, deployment := range all {
		eventually(t, "the baseline holds in "+deployment.Namespace, func(c *assert.CollectT) {
			canary := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: deployment.Namespace, Name: "zoperator-baseline-canary"}}
			require.ErrorContains(c, cluster.Client.Create(t.Context(), canary, client.DryRunAll), "baseline is in force")
		})
	}
	require.Equal(t, pods, all.awaitRunning(t, nil))
	for _, deployment := range all {
		require.NoError(t, cluster.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(deployment.Namespace), client.MatchingLabels(deployment.Labels)))
	}
	all.awaitRunning(t, pods)
}
