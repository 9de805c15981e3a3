//go:build compat

package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func podWith(fields string) string {
	return "spec: {terminationGracePeriodSeconds: 0, containers: [{name: c, image: none, resources: {requests: {cpu: 1}}}], " + fields + "}"
}

// recreating stops its pod before it makes another, so a refusal would leave it with none.
func recreating(app, podFields string) string {
	return fmt.Sprintf("spec: {strategy: {type: Recreate}, selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, %s}}", app, podWith(podFields))
}

// withScheduler adds the real scheduler, and a node with that many cores. It has no kubelet, so its pods never start.
func withScheduler(t *testing.T, e *fixture.Env, cores int) {
	_, err := e.Run(t.Context(), "kube-scheduler", nil, "--kubeconfig", e.Kubeconfig, "--leader-elect=false", "--secure-port=0")
	require.NoError(t, err)
	room := fmt.Sprintf("{cpu: %d, pods: 100}", cores)
	node := e.Object(t, "", "Node/one").Create("status: {capacity: " + room + ", allocatable: " + room + "}")
	heartbeat := func() error {
		status := fmt.Sprintf(`{"status": {"conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": %q}]}}`, time.Now().UTC().Format(time.RFC3339))
		return e.Client.Status().Patch(t.Context(), node.Blank(), client.RawPatch(client.Merge.Type(), []byte(status)))
	}
	go func() {
		for heartbeat() == nil {
			time.Sleep(time.Second)
		}
	}()
	node.ComesToHave("spec.taints", "<nil>")
}

func podsIn(c require.TestingT, x *fixture.Tenant) []corev1.Pod {
	var pods corev1.PodList
	require.NoError(c, x.API.List(x.T.Context(), &pods, client.InNamespace(x.NS)))
	return pods.Items
}

// rollsOut waits until each Deployment has one pod, on the node, of its present template, and none of the former pods.
func rollsOut(x *fixture.Tenant, former []corev1.Pod) {
	x.T.Helper()
	fixture.Eventually(x.T, func(c *assert.CollectT) {
		var all appsv1.DeploymentList
		require.NoError(c, x.API.List(x.T.Context(), &all, client.InNamespace(x.NS)))
		pods := podsIn(c, x)
		for _, one := range all.Items {
			require.Equal(c, []int64{one.Generation, 1, 1}, []int64{one.Status.ObservedGeneration, int64(one.Status.Replicas), int64(one.Status.UpdatedReplicas)}, one.Name)
			require.True(c, slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
				return pod.Labels["app"] == one.Name && pod.Spec.NodeName != "" && !slices.ContainsFunc(former, func(old corev1.Pod) bool { return old.UID == pod.UID })
			}), one.Name)
		}
	})
}

func TestNoTenantsPodEvictsAnothers(t *testing.T) {
	e := fixture.Dedicated(t)
	e.Object(t, "", "PriorityClass/high").Create("value: 1000")
	e.Object(t, "", "PriorityClass/patient").Create("{value: 1000, preemptionPolicy: Never}")
	withScheduler(t, e.RunManager(t), 1)
	calm, pushy := e.Tenant(t, ""), e.Tenant(t, fixture.Developers)
	calm.Child("ServiceAccount/default").Appears()
	pushy.Child("ServiceAccount/default").Appears()
	victim, dana := calm.Child("Pod/db").Create(podWith("")), pushy.Developer().May("create pods")
	victim.ComesToHave("spec.nodeName", "one")

	for _, class := range []string{"system-node-critical", "system-cluster-critical", "high"} {
		require.ErrorContains(t, dana.Create(t.Context(), pushy.Child("Pod/pushy").With(podWith("priorityClassName: "+class))), "Preemption")
	}
	require.Error(t, dana.Create(t.Context(), pushy.Child("Pod/pushy").With(podWith("priorityClassName: patient, preemptionPolicy: PreemptLowerPriority"))))
	require.Error(t, dana.Create(t.Context(), pushy.Child("Pod/pushy").With(podWith("priority: 1000"))))
	for name, fields := range map[string]string{"usual": "", "patient": "priorityClassName: patient"} {
		waiting := pushy.Child("Pod/" + name).By(dana).Create(podWith(fields))
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.Contains(c, fixture.Field(waiting.Get(), "status.conditions"), "Insufficient cpu")
		})
		waiting.Delete()
	}
	require.Nil(t, victim.Get().GetDeletionTimestamp())

	pushy.Edit("exceptions: [Preemption]").Ready()
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, dana.Create(t.Context(), pushy.Child("Pod/pushy").With(podWith("priorityClassName: high"))))
	})
	victim.Goes()
}

func TestAnUpgradeToTheBaselineStopsNothingThatRuns(t *testing.T) {
	e := fixture.Dedicated(t)
	runRelease(t, e, toolbox.SecondRelease)
	withScheduler(t, e, 100)
	needs := map[string][2]string{
		"ExternalIPs":     {"Service", "spec: {externalIPs: [192.0.2.10], ports: [{port: 443}]}"},
		"ExternalNames":   {"Service", "spec: {type: ExternalName, externalName: db.example.com}"},
		"CatchAllRoutes":  {"Ingress", "spec: {rules: [{}]}"},
		"Preemption":      {"Deployment", recreating("old", "priorityClassName: system-node-critical")},
		"AllNodes":        {"Deployment", recreating("old", "nodeName: one, tolerations: [{operator: Exists}]")},
		"StaticVolumes":   {"Deployment", recreating("old", "volumes: [{name: v, nfs: {server: nfs.invalid, path: /}}]")},
		"OpenIngress":     {"NetworkPolicy", "spec: {podSelector: {}, ingress: [{ports: [{port: 5432}]}]}"},
		"LongLivedTokens": {"Secret", "{type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: default}}}"},
	}
	tenants := map[string]*fixture.Tenant{}
	running := func(x *fixture.Tenant, objects ...[2]string) *fixture.Tenant {
		x.Child("ServiceAccount/default").Appears()
		x.Child("Deployment/web").Create(recreating("web", ""))
		for _, obj := range objects {
			x.Child(obj[0] + "/old").Create(obj[1])
		}
		rollsOut(x, nil)
		return x
	}
	for exception, obj := range needs {
		tenants[exception] = running(e.Tenant(t, ""), obj)
	}
	adopted := func() *fixture.Tenant {
		x := e.Pick(t)
		x.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + x.Name + "}}")
		return x.Apply("").Ready()
	}
	empty, busy, privileged := adopted(), running(adopted()), running(adopted(), [2]string{"Deployment", recreating("old", "hostPID: true")})
	paused, orphan := running(e.Tenant(t, ""), needs["AllNodes"]).Pause(), running(e.Tenant(t, "deletionPolicy: Orphan"), needs["Preemption"])
	orphan.Delete()
	orphan.Goes()
	plain, operated := running(e.Tenant(t, "")), running(e.Tenant(t, ""))
	operated.Child("Pod/db").Create(podWith("nodeName: one"))
	e.Object(t, "", "PersistentVolume/data").Create("spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /none}}")
	plain.Child("PersistentVolumeClaim/data").Create("spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}").ComesToHave("status.phase", "Bound")
	for _, x := range []*fixture.Tenant{plain, operated} {
		x.Child("Ingress/web").Create("spec: {rules: [{host: both.example.com}]}")
	}

	foretold := map[string]string{}
	for _, tenant := range e.Plan(t, fixture.AsJSON(t, plain.Manifest("")), "--live").Tenants {
		foretold[tenant.Name] = fixture.AsJSON(t, tenant.Warnings)
	}
	upgrade(t, e)
	inherits := func(x *fixture.Tenant, exceptions ...string) {
		t.Helper()
		x.Space().Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
			require.Equal(c, "true", found.GetLabels()[v1alpha1.LabelBaseline])
		})
		x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
			require.Equal(c, exceptions, status.Namespaces[0].Exceptions)
			require.Equal(c, len(exceptions), strings.Count(fixture.AsJSON(t, status.Warnings), v1alpha1.WarningExceptionInherited))
		})
		require.Equal(t, len(exceptions), strings.Count(foretold[x.Name], v1alpha1.WarningExceptionInherited), foretold[x.Name])
	}
	for exception, x := range tenants {
		inherits(x.Ready(), exception)
		x.Warns(v1alpha1.WarningExceptionInherited, exception, needs[exception][0]+"/old")
	}
	inherits(plain)
	inherits(empty)
	inherits(operated, "AllNodes")
	inherits(paused, "AllNodes")
	inherits(busy, "NoIsolation")
	inherits(privileged, "NoIsolation", "PodSecurity")
	plain.Warns(v1alpha1.WarningHostnameOverlap, operated.NS)
	empty.Child("NetworkPolicy/zoperator").Appears()
	busy.Child("NetworkPolicy/zoperator").IsAbsent()
	for x, level := range map[*fixture.Tenant]string{empty: "baseline", busy: "baseline", privileged: ""} {
		require.Equal(t, level, x.Space().Get().GetLabels()[object.PodSecurityEnforce])
	}

	for _, x := range append(slices.Collect(maps.Values(tenants)), busy, privileged, paused, orphan, plain) {
		fixture.Eventually(t, func(c *assert.CollectT) {
			canary := x.Child("ConfigMap/zoperator-baseline-canary").With("{}")
			require.ErrorContains(c, x.API.Create(t.Context(), canary, client.DryRunAll), "baseline is in force")
		})
		before := podsIn(t, x)
		e.MustKubectl(t, "delete", "pods", "--all", "--namespace", x.NS)
		rollsOut(x, before)
		before = podsIn(t, x)
		e.MustKubectl(t, "rollout", "restart", "deployments", "--namespace", x.NS)
		rollsOut(x, before)
	}

	alias := orphan.Child("Service/db").With(needs["ExternalNames"][1])
	require.ErrorContains(t, e.Client.Create(t.Context(), alias), "ExternalNames")
	orphan.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationExceptions + ": ExternalNames}}")
	fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, e.Client.Create(t.Context(), alias)) })

	for exception, x := range tenants {
		old := x.Child(needs[exception][0] + "/old")
		old.Delete()
		old.Create(needs[exception][1]).Delete(client.PropagationPolicy("Background"))
		key := v1alpha1.AnnotationPrefixInherited + exception
		fixture.Eventually(t, func(c *assert.CollectT) {
			end, err := time.Parse(time.RFC3339, x.Revisit().Space().Get().GetAnnotations()[key])
			require.NoError(c, err)
			require.WithinDuration(c, time.Now().Add(24*time.Hour), end, 10*time.Minute)
		})
		x.Space().Patch(fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, time.Now().UTC().Format(time.RFC3339)))
		x.HasNoWarning()
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.ErrorContains(c, x.API.Create(t.Context(), old.With(needs[exception][1]), client.DryRunAll), "add "+exception)
		})
	}
}
