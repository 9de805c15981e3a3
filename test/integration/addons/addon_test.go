package addons

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAnAddonRollsOnAChangeAndKeepsTheOldConfigUntilThen(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.CoreDNS(t)
	x := e.Pick(t).Apply("namespace: {podSecurity: restricted}\naddons: [{name: " + addon.Name + ", channel: stable}]")
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "Deployment/coredns").Runs("1.14.7", v1alpha1.Deploying)
	first := x.RunPods().OnlyConfigMap()
	require.Regexp(t, "^coredns-[a-z0-9]{10}$", first.Name)

	x.Edit("addons: [{name: "+addon.Name+`, channel: stable, config: {coredns: {hosts: "192.0.2.7 db # {{ $x }} *a &b\n"}}}]`).Runs("1.14.7", v1alpha1.Deploying)
	require.Len(t, x.Listed("ConfigMap"), 2)
	first.Get()
	second := x.RunPods().OnlyConfigMap()
	first.IsAbsent()
	require.Equal(t, "192.0.2.7 db # {{ $x }} *a &b\n", fixture.Field(second.Get(), "data.hosts"))
	require.Contains(t, fixture.Field(x.Child("Deployment/coredns").Get(), "spec.template.spec.volumes"), second.Name)

	addon.Patch("spec: {channels: {stable: 1.15.0}}")
	x.Runs("1.15.0", v1alpha1.Deploying).RunPods()
	require.EqualValues(t, 1, e.Metric(t, fmt.Sprintf(`zoperator_addons{addon=%q,status="Success",version="1.15.0"}`, addon.Name)))

	require.Empty(t, x.Edit("addons: null").Ready().Status().Addons)
	second.IsAbsent()
	x.Child("Deployment/coredns").IsAbsent()
}

func TestARolloutThatMissesItsDeadlineIsAFailureWithItsCause(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Workload("Deployment", "web", "progressDeadlineSeconds: 1")))
	x := e.Pick(t).Apply("namespace: {podSecurity: restricted}\n" + addon.At("v1", ""))
	x.Fails(v1alpha1.ReasonAddonFailed, "Deployment/web", "Progress deadline exceeded", "violates PodSecurity").Runs("v1", v1alpha1.Failure)
}

func TestATenantsCorefileIsMigratedOrTheVersionStays(t *testing.T) {
	e := fixture.Shared(t)
	content := fixture.Files{"kustomization.yaml": "configMapGenerator: [{name: coredns, literals: [Corefile=.]}]"}
	var versions []fixture.Fields
	for _, version := range []string{"1.4.0", "1.5.0", "9.9.9"} {
		versions = append(versions, fixture.Fields{"version": version, "files": content})
	}
	addon := e.NewShared(t, "TenantAddon").Create(fixture.AsJSON(t, fixture.Fields{"spec": fixture.Fields{"versions": versions}}))
	const written = ".:53 {\n    proxy . /etc/resolv.conf\n}\n"
	config := fmt.Sprintf("config: {coredns: {Corefile: %q}}", written)
	x := e.Tenant(t, addon.At("1.4.0", config))
	corefile := func() string { return fixture.Field(x.OnlyConfigMap().Get(), "data.Corefile") }

	x.Edit(addon.At("1.5.0", config)).Ready()
	require.Contains(t, corefile(), "forward . /etc/resolv.conf")
	stillUntouched := fixture.Untouched(x.OnlyConfigMap())
	x.Edit(addon.At("9.9.9", config)).Fails(v1alpha1.ReasonAddonInvalid, "cannot be migrated from 1.4.0 to 9.9.9").Runs("1.5.0", v1alpha1.Failure)
	stillUntouched()
	x.Edit(addon.At("1.4.0", config)).Ready()
	require.Equal(t, written, corefile())
}

func TestAnAddonThatCannotBeRenderedAppliesNothingAndPrunesNothing(t *testing.T) {
	e := fixture.Shared(t)
	service := fixture.Manifest("v1", "Service", "new", "spec: {ports: [{port: 80}]}")
	also := func(more fixture.Files) fixture.Files {
		all := fixture.Holding(service)
		maps.Copy(all, more)
		return all
	}
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	broken := map[string]fixture.Files{
		"is remote":                      also(fixture.Files{"kustomization.yaml": "resources: [all.yaml, " + e.Config.Host + "/base.yaml]"}),
		"is outside the add-on":          also(fixture.Files{"kustomization.yaml": "resources: [all.yaml, ../tenant]"}),
		"generators is not allowed":      also(fixture.Files{"kustomization.yaml": "resources: [all.yaml]\ngenerators: [plugin.yaml]"}),
		"RoleBinding/all: a RoleBinding": fixture.Holding(service, fixture.Manifest("rbac.authorization.k8s.io/v1", "RoleBinding", "all", "roleRef: {}")),
		"Namespace/more: a Namespace is": fixture.Holding(service, fixture.Manifest("v1", "Namespace", "more", "")),
		`in the namespace "default"`:     also(fixture.Files{"kustomization.yaml": "resources: [all.yaml]\nnamespace: default"}),
		"also declared by the tenant":    fixture.Holding(service, fixture.Manifest("v1", "ServiceAccount", "app", "")),
		"with YAML aliases expanded":     fixture.Holding(service, bomb),
		`unknown field "spec.replica"`:   fixture.Holding(service, fixture.Workload("Deployment", "web", "replica: 2")),
	}
	versions := []fixture.Files{fixture.ConfigOnly}
	for _, saying := range fixture.SortedKeys(broken) {
		versions = append(versions, broken[saying])
	}
	addon := e.Addon(t, versions...)
	x := e.Tenant(t, "serviceAccounts: [{name: app}]\n"+addon.At("v1", ""))
	before := x.ChildWrites()

	for i, saying := range fixture.SortedKeys(broken) {
		x.Edit(addon.At(fmt.Sprintf("v%d", i+2), "")).Fails(v1alpha1.ReasonAddonInvalid, "TenantAddon/"+addon.Name, saying).Runs("v1", v1alpha1.Failure)
	}
	x.Edit(addon.At("v0", "")).Fails(v1alpha1.ReasonAddonInvalid, `has no version "v0"`)
	twin := e.Addon(t, fixture.ConfigOnly)
	x.Edit(fmt.Sprintf("addons: [{name: %s, version: v1}, {name: %s, version: v1}]", addon.Name, twin.Name)).Fails(v1alpha1.ReasonAddonInvalid, "also in the add-on")
	x.Edit(addon.At("v1", "")).Ready()
	addon.Delete()
	x.Fails(v1alpha1.ReasonAddonInvalid, "does not exist")
	require.Equal(t, before, x.ChildWrites())
}

func TestAnAutoscalersReplicaCountIsNotDrift(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Workload("Deployment", "web", "replicas: 1")))
	x := e.Pick(t).Apply(addon.At("v1", "")).RunPods()
	deployment := x.Child("Deployment/web")
	deployment.Patch("spec: {replicas: 2}")
	deployment.ComesToHave("spec.replicas", "1")

	// The real autoscaler scales up to its minimum without any metrics.
	x.Child("HorizontalPodAutoscaler/own").Create("spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 3, maxReplicas: 4}")
	deployment.ComesToHave("spec.replicas", "3")
	x.RunPods().StaysQuiet()
	x.Edit(addon.At("v1", `patches: [{target: {kind: Deployment}, patch: "[{op: add, path: /spec/minReadySeconds, value: 1}]"}]`)).RunPods()
	var live appsv1.Deployment
	require.NoError(t, x.API.Get(t.Context(), client.ObjectKey{Namespace: x.NS, Name: "web"}, &live))
	require.EqualValues(t, []int32{3, 1}, []int32{*live.Spec.Replicas, live.Spec.MinReadySeconds})
}

const certificateCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: certificates.cert-manager.io},
 spec: {group: cert-manager.io, scope: Namespaced, names: {kind: Certificate, plural: certificates},
 versions: [{name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

func TestEveryAddonKindIsQuietAtRestComesBackAndGoesButForClaims(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	job := "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: none}]}}}"
	addon := e.Addon(t, fixture.Holding(
		fixture.Workload("Deployment", "a", "replicas: 0"), fixture.Workload("StatefulSet", "a", "replicas: 0"), fixture.Workload("DaemonSet", "a", ""),
		fixture.Manifest("batch/v1", "Job", "a", job), fixture.Manifest("batch/v1", "CronJob", "a", `spec: {schedule: "0 0 1 1 *", jobTemplate: {`+job+`}}`),
		fixture.Manifest("v1", "Service", "a", "spec: {type: NodePort, ports: [{port: 80}]}"), fixture.Manifest("v1", "ConfigMap", "plain", "data: {a: b}"),
		fixture.Manifest("v1", "ServiceAccount", "a", "automountServiceAccountToken: false"),
		fixture.Manifest("v1", "PersistentVolumeClaim", "a", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"),
		fixture.Manifest("policy/v1", "PodDisruptionBudget", "a", "spec: {maxUnavailable: 1}"),
		fixture.Manifest("autoscaling/v2", "HorizontalPodAutoscaler", "a", "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2}"),
		fixture.Manifest("networking.k8s.io/v1", "Ingress", "a", "spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}"),
		fixture.Manifest("cert-manager.io/v1", "Certificate", "a", "spec: {secretName: a}"),
	))
	spec := "ownerReferences: true\nexceptions: [CatchAllRoutes]\n" + addon.At("v1", "")
	x := e.Pick(t).Apply(spec).Fails(v1alpha1.ReasonComponentMissing, "install cert-manager")
	_, err := e.Kubectl(t.Context(), certificateCRD, "create", "-f", "-")
	require.NoError(t, err)
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "PersistentVolumeClaim/a")
	require.Contains(t, fixture.ResourceStatus(x.Status(), "Certificate/a").Message, "waiting for cert-manager")
	e.MustKubectl(t, "patch", "certificate/a", "-n", x.NS, "--subresource=status", "--type=merge", "-p", `{"status": {"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}]}}`)
	e.Object(t, "", "PersistentVolume/a").Create("spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /none}}")
	require.Regexp(t, "^plain-", x.Ready().OnlyConfigMap().Name)

	twin := e.Pick(t).Apply(spec).Runs("v1", v1alpha1.Deploying)
	twin.Revisit().Delete()
	twin.Goes()
	require.EqualValues(t, 1, e.Metric(t, "zoperator_addon_renderings_total"), "one rendering serves both tenants and every pass")
	x.StaysQuiet()
	e.Idle(t, 1)
	before := e.Writes()
	e.RestartManager(t)
	e.Idle(t, 1)
	require.Equal(t, before, e.Writes())

	for ref, damage := range map[string]string{
		"Deployment/a": "spec: {template: {spec: {hostname: other}}}", "StatefulSet/a": "spec: {revisionHistoryLimit: 1}", "Service/a": "spec: {sessionAffinity: ClientIP}",
		"DaemonSet/a": "spec: {minReadySeconds: 9}", "CronJob/a": "spec: {suspend: true}", "Ingress/a": "spec: {tls: [{secretName: b}]}", "Certificate/a": "spec: {isCA: true}",
		"PodDisruptionBudget/a": "spec: {maxUnavailable: 9}", "HorizontalPodAutoscaler/a": "spec: {minReplicas: 2}", "ConfigMap/" + x.OnlyConfigMap().Name: "data: {c: d}",
	} {
		target := x.Child(ref)
		was := fixture.Field(target.Get(), "spec") + fixture.Field(target.Get(), "data")
		target.Patch(damage)
		target.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
			require.Equal(c, was, fixture.Field(found, "spec")+fixture.Field(found, "data"), ref)
		})
	}

	claim := x.Child("PersistentVolumeClaim/a")
	stillUntouched := fixture.Untouched(claim)
	require.Len(t, x.Edit("addons: null").Ready().Status().Resources, 3)
	require.Empty(t, claim.Get().GetOwnerReferences())
	x.Edit(addon.At("v1", "")).Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, v1alpha1.Success, fixture.ResourceStatus(status, "PersistentVolumeClaim/a").Status)
	})
	stillUntouched()
}
