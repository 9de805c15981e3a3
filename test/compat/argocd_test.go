//go:build compat

package compat

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

// argoCD is the real repository server and application controller, with a Git repository on disk.
type argoCD struct {
	t          *testing.T
	e          *fixture.Env
	repository string
}

func startArgoCD(t *testing.T, e *fixture.Env) argoCD {
	for _, kind := range []string{"Application", "AppProject", "ApplicationSet"} {
		_, err := e.Kubectl(t.Context(), fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]ss.argoproj.io},
 spec: {group: argoproj.io, scope: Namespaced, names: {kind: %[1]s, plural: %[2]ss},
 versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
			kind, strings.ToLower(kind)), "create", "-f", "-")
		require.NoError(t, err)
	}
	require.NoError(t, e.Install(t.Context(), "--filename", filepath.Join("testdata", "argocd.yaml")))
	e.MustKubectl(t, "-n", "argocd", "patch", "configmap", "argocd-cm", "--type=merge", "--patch-file", filepath.Join(toolbox.Root(), "config", "argocd", "health.yaml"))
	e.Object(t, "argocd", "AppProject/default").Create(`spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], clusterResourceWhitelist: [{group: "*", kind: "*"}]}`)

	port := func(address string) string { return strings.TrimPrefix(address, harness.Loopback+":") }
	redis, repoServer, scratch := harness.FreeAddress(), harness.FreeAddress(), t.TempDir()
	run := func(tool, component string, args ...string) {
		process, err := e.Run(t.Context(), tool, []string{
			"ARGOCD_BINARY_NAME=" + component, "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false", "KUBECONFIG=" + e.Kubeconfig, "HOME=" + scratch, "TMPDIR=" + scratch,
		}, args...)
		require.NoError(t, err)
		t.Cleanup(func() {
			if process.Kill(); t.Failed() {
				t.Logf("The end of the log of %s %s:\n%s", tool, component, process.Log()[max(0, len(process.Log())-3000):])
			}
		})
	}
	run("redis-server", "", "--bind", harness.Loopback, "--port", port(redis), "--save", "", "--dir", scratch)
	run("argocd", "argocd-repo-server", "--disable-tls", "--redis", redis, "--address", harness.Loopback, "--port", port(repoServer),
		"--metrics-address", harness.Loopback, "--metrics-port", port(harness.FreeAddress()))
	run("argocd", "argocd-application-controller", "--namespace", "argocd", "--redis", redis, "--repo-server", repoServer, "--repo-server-plaintext",
		"--metrics-port", port(harness.FreeAddress()), "--persist-resource-health", "--app-resync", "5", "--app-resync-jitter", "0")
	a := argoCD{t, e, t.TempDir()}
	a.git("init", "--initial-branch=main")
	return a
}

func (a argoCD) git(args ...string) string {
	output, err := exec.CommandContext(a.t.Context(), "git", append([]string{"-C", a.repository, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
	require.NoError(a.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// commit puts the tenants in the application's folder, and has Argo CD sync that commit.
func (a argoCD) commit(name string, specs map[*fixture.Tenant]string) fixture.Object {
	var manifests []*unstructured.Unstructured
	for x, spec := range specs {
		manifests = append(manifests, x.Manifest(spec))
	}
	return a.commitManifests(name, manifests...)
}

func (a argoCD) commitManifests(name string, manifests ...*unstructured.Unstructured) fixture.Object {
	require.NoError(a.t, os.MkdirAll(filepath.Join(a.repository, name), 0o755))
	for _, manifest := range manifests {
		require.NoError(a.t, os.WriteFile(filepath.Join(a.repository, name, manifest.GetName()+".json"), []byte(fixture.AsJSON(a.t, manifest.Object)), 0o644))
	}
	a.git("add", "--all")
	a.git("commit", "--message", "Change "+name)
	revision, application := a.git("rev-parse", "HEAD"), a.e.Object(a.t, "argocd", "Application/"+name)
	manifest := application.With(fmt.Sprintf(`{metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}, spec: {project: default,
		source: {repoURL: "file://%s", path: %s, targetRevision: %q}, destination: {server: "https://kubernetes.default.svc"},
		syncPolicy: {automated: {prune: true, selfHeal: true}}}}`, a.repository, name, revision))
	_, err := a.e.Kubectl(a.t.Context(), fixture.AsJSON(a.t, manifest.Object), "apply", "--server-side", "--force-conflicts", "-f", "-")
	require.NoError(a.t, err)
	application.ComesToHave("status.operationState.syncResult.revision", revision)
	application.ComesToHave("status.operationState.phase", "Succeeded")
	return application
}

func isSyncedAnd(application fixture.Object, health string) {
	application.T.Helper()
	application.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Equal(c, "Synced "+health, fixture.Field(found, "status.sync.status")+" "+fixture.Field(found, "status.health.status"), fixture.Field(found, "status"))
	})
}

// eachPolicy returns tenants whose objects carry the tracking ID, and a check of what deleting their application has done.
// Each has the further namespaces of those short names.
func eachPolicy(t *testing.T, a argoCD, name string, further ...string) (application fixture.Object, endedByPolicy func()) {
	spec := fixture.FullSpec
	if len(further) > 0 {
		spec += "namespaces: [{name: " + strings.Join(further, "}, {name: ") + "}]\n"
	}
	namespacesOf := func(x *fixture.Tenant) []*fixture.Tenant {
		all := []*fixture.Tenant{x}
		for _, short := range further {
			all = append(all, x.Further(short))
		}
		return all
	}
	orphan, graced, deleted := a.e.Pick(t), a.e.Pick(t), a.e.Pick(t)
	application = a.commit(name, map[*fixture.Tenant]string{orphan: spec + "deletionPolicy: Orphan", graced: spec + "deletionGracePeriod: 1d", deleted: spec})
	isSyncedAnd(application, "Healthy")
	kept := slices.Concat(namespacesOf(orphan), namespacesOf(graced))
	var survivals []func()
	for _, in := range kept {
		require.Contains(t, in.Space().Get().GetAnnotations()[fixture.TrackingID], name+":", in.NS)
		survivals = append(survivals, in.KeepData())
	}
	return application, func() {
		application.Goes()
		for _, in := range namespacesOf(deleted) {
			in.Space().Goes()
		}
		for i, in := range kept {
			in.Goes()
			survivals[i]()
			in.Child("ResourceQuota/zoperator").Get()
			in.Child("NetworkPolicy/zoperator").Get()
			in.User().Answers(in.Name == orphan.Name, []string{"list pods"})
		}
	}
}

// previewsComeAndGo follows applications that hold a request, and in a later wave an object for its namespace.
func previewsComeAndGo(t *testing.T, a argoCD) {
	x := a.e.Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 2}")
	const firstWave = `metadata: {annotations: {argocd.argoproj.io/sync-wave: "-1"}}`
	closed := x.Request("closed")
	content := closed.For.Child("ConfigMap/content")
	application := a.commitManifests("closed", closed.With(firstWave), content.With("data: {a: b}"))
	isSyncedAnd(application, "Healthy")
	content.Get()
	application.Delete()

	forgotten := x.Request("forgotten")
	isSyncedAnd(a.commitManifests("forgotten", forgotten.With("spec: {lifetime: 1h}")), "Healthy")
	uid := forgotten.Get().GetUID()
	expired := a.commitManifests("forgotten", forgotten.With("spec: {lifetime: 1s}"))
	forgotten.For.Space().Goes()
	isSyncedAnd(expired, "Degraded")
	require.Contains(t, fixture.Field(expired.Get(), "status.resources"), "Its lifetime is over")
	require.Equal(t, uid, forgotten.Get().GetUID())

	// A longer lifetime does not bring it back. Deleting the request does, since Argo CD makes a new one.
	a.commitManifests("forgotten", forgotten.With("spec: {lifetime: 1h}"))
	forgotten.Is(v1alpha1.ReasonExpired)
	forgotten.Delete()
	forgotten.Ready()
	isSyncedAnd(expired, "Healthy")

	application.Goes()
	closed.For.Space().Goes()
}

// selfHealLiftsNoQuarantine has Argo CD sync twice during one: to undo a hand edit, and for a commit.
func selfHealLiftsNoQuarantine(t *testing.T, a argoCD) {
	x := a.e.Pick(t)
	application := a.commit("suspect", map[*fixture.Tenant]string{x: "resourceQuota: {pods: 1}"})
	isSyncedAnd(application, "Healthy")
	a.e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1")
	x.Edit("resourceQuota: {pods: 9}").ComesToHave("spec.resourceQuota.pods", "1")
	isSyncedAnd(application, "Healthy")
	isSyncedAnd(a.commit("suspect", map[*fixture.Tenant]string{x: "resourceQuota: {pods: 2}"}), "Suspended")
	x.IsQuarantined(true).User().MayNot("list pods")

	a.e.MustZoperator(t, "quarantine", x.Name, "--lift")
	isSyncedAnd(application, "Healthy")
	x.User().May("list pods")
}

func TestArgoCDSyncsTenantsReadsTheirHealthAndDeletesNoKeptNamespace(t *testing.T) {
	e := fixture.Dedicated(t)
	runRelease(t, e, "--owner-references")
	a := startArgoCD(t, e)
	migrated, migratedEnded := eachPolicy(t, a, "migrated")
	upgrade(t, e)
	e.Idle(t, 3)
	fresh, freshEnded := eachPolicy(t, a, "fresh", "dev")

	x := e.Pick(t)
	isSyncedAnd(a.commit("health", map[*fixture.Tenant]string{x: "profile: missing"}), "Degraded")
	isSyncedAnd(a.commit("health", map[*fixture.Tenant]string{x: ""}), "Healthy")
	x.Pause()
	isSyncedAnd(a.commit("health", map[*fixture.Tenant]string{x: "resourceQuota: {pods: 1}"}), "Suspended")
	previewsComeAndGo(t, a)
	selfHealLiftsNoQuarantine(t, a)

	for _, application := range []fixture.Object{migrated, fresh} {
		isSyncedAnd(application, "Healthy")
		application.Delete()
	}
	migratedEnded()
	freshEnded()
}
