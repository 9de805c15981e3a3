package addons

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestStatusAndPlanWarnOfAPatchThatMatchesNothingUntilItIsCorrected(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.ConfigOnly)
	patching := func(name string) string {
		return addon.At("v1", `patches: [{target: {name: `+name+`}, patch: "[{op: add, path: /data/c, value: d}]"}]`)
	}
	x := e.Tenant(t, patching("setings")).Warns(v1alpha1.WarningAddonPatchUnused, "TenantAddon/"+addon.Name, "patches[0]", "setings")
	x.StaysQuiet()

	twin := e.Pick(t)
	planned := e.Plan(t, fixture.AsJSON(t, twin.Manifest(patching("setings"))), "--live").Tenants
	warnings := planned[slices.IndexFunc(planned, func(tenant plan.Tenant) bool { return tenant.Name == twin.Name })].Warnings
	require.Len(t, warnings, 1)
	require.Equal(t, x.Status().Warnings[0].Message, warnings[0].Message)

	x.Edit(patching("settings")).Ready().HasNoWarning()
}

func TestPackPrintsWarningsApartFromTheAddon(t *testing.T) {
	file := fixture.WriteFile(t, "kustomization.yaml", "configMapGenerator: [{name: ca, options: {disableNameSuffixHash: true}}]")
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "1"), os.DirFS(filepath.Dir(file))))
	stdout, stderr, exit := fixture.Shared(t).Zoperator(t, "", "addon", "pack", dir, "--name", "ca")
	require.Zero(t, exit, stderr)
	require.Contains(t, stderr, v1alpha1.WarningAddonFieldIgnored+": version 1: kustomization.yaml: disableNameSuffixHash")
	require.NotContains(t, stdout, v1alpha1.WarningAddonFieldIgnored)
}

func TestAWorkloadThatNamesTheNamespaceFindsItsConfigAndServesThatTenantAlone(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	workload := fixture.Workload("Deployment", "web, namespace: "+x.NS, "replicas: 0")
	addon := e.Addon(t, fixture.Holding(
		fixture.Manifest("v1", "ConfigMap", "settings", "data: {a: b}"),
		strings.Replace(workload, "image: none", "image: none, envFrom: [{configMapRef: {name: settings}}]", 1),
	))
	x.Apply(addon.At("v1", "")).Ready()
	require.Contains(t, fixture.Field(x.Child("Deployment/web").Get(), "spec.template.spec.containers"), x.OnlyConfigMap().Name)
	e.Pick(t).Apply(addon.At("v1", "")).Fails(v1alpha1.ReasonAddonInvalid, "Deployment/web is in the namespace")
}

func TestObjectsAsKubectlExportsThemRunBesideTheirOriginalsAndAreQuiet(t *testing.T) {
	e := fixture.Shared(t)
	const job = "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: none}]}}}"
	const catchAll = "exceptions: [CatchAllRoutes]\n"
	source, x := e.Tenant(t, catchAll), e.Pick(t)
	for _, name := range []string{"-first", "-second"} {
		e.Object(t, "", "PersistentVolume/"+source.Name+name).
			Create("spec: {storageClassName: " + source.Name + ", accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /none}}")
	}
	originals := map[string]string{
		"Deployment":              fixture.Workload("Deployment", "a", "replicas: 0"),
		"StatefulSet":             fixture.Workload("StatefulSet", "a", "replicas: 0, volumeClaimTemplates: ["+claimTemplate+"]"),
		"DaemonSet":               fixture.Workload("DaemonSet", "a", ""),
		"Job":                     job,
		"CronJob":                 `spec: {schedule: "0 0 1 1 *", jobTemplate: {` + job + `}}`,
		"Service":                 "spec: {type: NodePort, ports: [{port: 80}]}",
		"ConfigMap":               "data: {a: b}",
		"ServiceAccount":          "{}",
		"PersistentVolumeClaim":   "spec: {storageClassName: " + source.Name + ", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
		"PodDisruptionBudget":     "spec: {maxUnavailable: 1}",
		"HorizontalPodAutoscaler": "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2}",
		"Ingress":                 "spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}",
	}
	for kind, fields := range originals {
		source.Child(kind + "/a").Create(fields)
	}
	source.Child("PersistentVolumeClaim/a").ComesToHave("status.phase", "Bound")
	// The original has had a rollout, so its revision is not that of a new Deployment.
	source.Child("Deployment/a").ComesToHave("status.observedGeneration", "1")
	source.Child("Deployment/a").Patch("spec: {template: {metadata: {labels: {round: two}}}}")
	source.Child("Deployment/a").Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Equal(c, "2", found.GetAnnotations()["deployment.kubernetes.io/revision"])
	})
	exported := e.MustKubectl(t, "get", strings.Join(fixture.SortedKeys(originals), ","), "a", "-n", source.NS, "-o", "yaml", "--show-managed-fields")
	addon := e.Addon(t, fixture.Files{"kustomization.yaml": "resources: [all.yaml]\nnamespace: " + x.NS, "all.yaml": exported})

	x.Apply(catchAll+addon.At("v1", "")).RunPods().Warns(v1alpha1.WarningAddonFieldIgnored, "was exported")
	x.Child("Deployment/a").Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Equal(c, "1", found.GetAnnotations()["deployment.kubernetes.io/revision"])
	})
	x.StaysQuiet()
	x.Child("PersistentVolumeClaim/a").ComesToHave("status.phase", "Bound")
}

func TestAServiceKeepsItsAddressAndPortOnceTheyAreNoLongerAskedFor(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Manifest("v1", "Service", "a", "spec: {type: NodePort, ports: [{port: 80, protocol: TCP}]}")))
	x := e.Tenant(t, addon.At("v1", ""))
	spec := fixture.AsJSON(t, x.Child("Service/a").Get().Object["spec"])
	pinned := func(metadata string) string {
		return addon.At("v1", "patches: [{patch: '"+fixture.Manifest("v1", "Service", "a"+metadata, "spec: "+spec)+"'}]")
	}
	x.Edit(pinned("")).Ready().HasNoWarning()
	x.Edit(pinned(", uid: exported")).Ready().Warns(v1alpha1.WarningAddonFieldIgnored, "clusterIP, nodePort").StaysQuiet()
	require.JSONEq(t, spec, fixture.AsJSON(t, x.Child("Service/a").Get().Object["spec"]))
}

const claimTemplate = "{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"

func TestAStatefulSetThatWouldDeleteClaimsKeepsThemAndItsPods(t *testing.T) {
	e := fixture.Shared(t)
	const deleting = "persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}"
	version := func(replicas string) fixture.Files {
		return fixture.Holding(fixture.Workload("StatefulSet", "db", "replicas: "+replicas+", "+deleting+", volumeClaimTemplates: ["+claimTemplate+"]"))
	}
	addon := e.Addon(t, version("2"), version("1"))
	x := e.Pick(t).Apply(addon.At("v1", "")).RunPods().Warns(v1alpha1.WarningAddonFieldIgnored, "StatefulSet/db", "whenScaled")
	set, pod, claim := x.Child("StatefulSet/db"), x.Child("Pod/db-0"), x.Child("PersistentVolumeClaim/data-db-1")
	revision, podUID := fixture.Field(set.Get(), "status.updateRevision"), pod.Get().GetUID()

	// This is the StatefulSet as 0.1.0 wrote it.
	set.Patch("spec: {" + deleting + "}")
	set.ComesToHave("spec.persistentVolumeClaimRetentionPolicy.whenScaled", "Retain")
	x.Edit(addon.At("v2", "")).RunPods()
	x.Child("Pod/db-1").Goes()
	require.Equal(t, revision, fixture.Field(set.Get(), "status.updateRevision"))
	require.Equal(t, podUID, pod.Get().GetUID())
	require.Empty(t, claim.Get().GetOwnerReferences())
	require.Nil(t, claim.Get().GetDeletionTimestamp())
}

func TestAPatchWithAnEmptyTargetIsRefusedAndChangesNothing(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Manifest("v1", "ServiceAccount", "a", ""), fixture.Manifest("v1", "ServiceAccount", "b", "")))
	x := e.Tenant(t, addon.At("v1", ""))
	patching := func(target string) string {
		return addon.At("v1", `patches: [{`+target+`patch: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, labels: {patched: here}}}"}]`)
	}
	untouched := fixture.Untouched(x.Child("ServiceAccount/b"))
	x.Edit(patching("target: {}, ")).Fails(v1alpha1.ReasonAddonInvalid, "patches[0]", "target is empty")
	x.Edit(patching("")).Ready().Child("ServiceAccount/a").ComesToHave("metadata.labels.patched", "here")
	untouched()
	x.Edit(patching("target: {name: '.*'}, ")).Ready().Child("ServiceAccount/b").ComesToHave("metadata.labels.patched", "here")
}
