//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestANamespaceSleepsAndWakesUnderArgoCDAndAnAutoscaler(t *testing.T) {
	subscribe(t, orphan)
	tenant := newTenant(t, "sleeper", fixture.Day)
	awaitReady(t, tenant)
	e, namespace := &fixture.Env{Cluster: cluster}, tenant.NamespaceName()
	x := e.Named(t, tenant.Name)
	volume := e.Object(t, "", "PersistentVolume/"+tenant.Name).Create(fmt.Sprintf(
		"spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /run/%s, type: DirectoryOrCreate}}", tenant.Name))
	t.Cleanup(func() { volume.Delete() })
	workload := func(name, container, more string) string {
		return fmt.Sprintf(`spec: {selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {terminationGracePeriodSeconds: 20,
			containers: [{name: c, image: %q, securityContext: {runAsUser: 0}, command: [sh, -c, "trap 'echo goodbye >>/data/file; exit' TERM; sleep 86400 & wait"], %s}]}}, %s}`, name, shipped.shell, container, more)
	}
	web, db, agent := x.Child("Deployment/web"), x.Child("StatefulSet/db"), x.Child("DaemonSet/agent")
	application := startArgoCD(t, "team").CommitManifests("team", web.With(workload("web", "", "")), agent.With(workload("agent", "", "")),
		db.With(workload("db", "volumeMounts: [{name: data, mountPath: /data}]", `persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete},
			volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`)),
		x.Child("PodDisruptionBudget/db").With("spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}"))
	x.Child("HorizontalPodAutoscaler/web").Create("spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}")
	runs := func(count int) {
		t.Helper()
		eventually(t, fmt.Sprint(count, " pods run"), func(c *assert.CollectT) {
			var pods corev1.PodList
			require.NoError(c, cluster.Client.List(t.Context(), &pods, client.InNamespace(namespace)))
			require.Equal(c, count, len(pods.Items))
			for _, pod := range pods.Items {
				require.True(c, podReady(&pod), "%+v", pod.Status)
			}
		})
	}
	// A sync, of which self-healing is one, would have another time.
	unmoved := func() string {
		return fmt.Sprint(web.Get().GetGeneration(), db.Get().GetGeneration(), agent.Get().GetGeneration(), x.Child("PersistentVolumeClaim/data-db-0").Get().GetUID(),
			fixture.Field(application.Get(), "status.operationState.startedAt"))
	}
	runs(4)
	fixture.IsSyncedAnd(application, "Healthy")
	kubectl(t, "exec", "--namespace", namespace, "db-0", "--", "sh", "-c", "echo kept >/data/file")
	before := unmoved()

	require.Equal(t, "4", x.Edit(fixture.Night).FallsAsleep().Freed["pods"])
	runs(0)
	fixture.IsSyncedAnd(application, "Progressing")
	x.Ready()

	zoperator(t, "wake", namespace, "--as", tenant.Spec.Identity.Username)
	runs(4)
	fixture.IsSyncedAnd(application, "Healthy")
	require.Equal(t, []string{"kept", "goodbye"}, strings.Fields(kubectl(t, "exec", "--namespace", namespace, "db-0", "--", "cat", "/data/file")), "it was stopped gracefully")
	require.Equal(t, before, unmoved())
}
