//go:build compat

package compat

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
	require.NoError(a.t, os.MkdirAll(filepath.Join(a.repository, name), 0o755))
	for x, spec := range specs {
		require.NoError(a.t, os.WriteFile(filepath.Join(a.repository, name, x.Name+".json"), []byte(fixture.AsJSON(a.t, x.Manifest(spec).Object)), 0o644))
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
func eachPolicy(t *testing.T, a argoCD, name string) (application fixture.Object, endedByPolicy func()) {
	orphan, graced, deleted := a.e.Pick(t), a.e.Pick(t), a.e.Pick(t)
	application = a.commit(name, map[*fixture.Tenant]string{
		orphan: fixture.FullSpec + "deletionPolicy: Orphan", graced: fixture.FullSpec + "deletionGracePeriod: 1d", deleted: fixture.FullSpec,
	})
	isSyncedAnd(application, "Healthy")
	require.Contains(t, orphan.Space().Get().GetAnnotations()[fixture.TrackingID], name+":")
	survivals := []func(){orphan.KeepData(), graced.KeepData()}
	return application, func() {
		application.Goes()
		deleted.Space().Goes()
		for i, x := range []*fixture.Tenant{orphan, graced} {
			x.Goes()
			survivals[i]()
			x.Child("ResourceQuota/zoperator").Get()
			x.Child("NetworkPolicy/zoperator").Get()
		}
		orphan.User().May("list pods")
		graced.User().MayNot("list pods")
	}
}

func TestArgoCDSyncsTenantsReadsTheirHealthAndDeletesNoKeptNamespace(t *testing.T) {
	e := fixture.Dedicated(t)
	runRelease(t, e, "--owner-references")
	a := startArgoCD(t, e)
	migrated, migratedEnded := eachPolicy(t, a, "migrated")
	upgrade(t, e)
	e.Idle(t, 3)
	fresh, freshEnded := eachPolicy(t, a, "fresh")

	x := e.Pick(t)
	isSyncedAnd(a.commit("health", map[*fixture.Tenant]string{x: "profile: missing"}), "Degraded")
	isSyncedAnd(a.commit("health", map[*fixture.Tenant]string{x: ""}), "Healthy")
	x.Pause()
	isSyncedAnd(a.commit("health", map[*fixture.Tenant]string{x: "resourceQuota: {pods: 1}"}), "Suspended")

	for _, application := range []fixture.Object{migrated, fresh} {
		isSyncedAnd(application, "Healthy")
		application.Delete()
	}
	migratedEnded()
	freshEnded()
}
