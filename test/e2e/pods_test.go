//go:build e2e

package e2e

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// shellPod is busybox with the label app=name. It answers HTTP on 8080, and on 9090, which it names metrics, with the files in /tmp.
func shellPod(namespace, name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": name}},
		Spec: corev1.PodSpec{
			TerminationGracePeriodSeconds: new(int64(0)),
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Containers: []corev1.Container{{
				Name: "shell", Image: shipped.shell, Ports: []corev1.ContainerPort{{Name: "metrics", ContainerPort: 9090}},
				Command: []string{"sh", "-c", "hostname >/tmp/index.html && httpd -h /tmp -p 9090 && exec httpd -f -h /tmp -p 8080"},
				SecurityContext: &corev1.SecurityContext{
					AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				},
			}},
		},
	}
}

func startPod(t *testing.T, namespace, name string) *corev1.Pod {
	t.Helper()
	pod := shellPod(namespace, name)
	// A new namespace refuses pods until it has its default account and its quota is counted.
	eventually(t, "the pod is admitted", func(c *assert.CollectT) { require.NoError(c, cluster.Client.Create(t.Context(), pod)) })
	return pod
}

// awaitPods also fills in each pod's address.
func awaitPods(t *testing.T, pods ...*corev1.Pod) {
	t.Helper()
	for _, pod := range pods {
		eventually(t, pod.Name+" runs", func(c *assert.CollectT) {
			reload(c, pod)
			require.True(c, podReady(pod), "%+v", pod.Status)
		})
	}
}

func podReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

// inPod runs a shell command in a pod, and returns its output.
func inPod(ctx context.Context, pod *corev1.Pod, command string) (string, error) {
	return cluster.Kubectl(ctx, "", "exec", "--namespace", pod.Namespace, pod.Name, "--", "sh", "-c", command)
}
