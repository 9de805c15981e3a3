//go:build compat

package compat

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// flux is the real kustomize-controller. The test plays the source controller: it serves each commit as an archive.
type flux struct {
	t              *testing.T
	e              *fixture.Env
	archives, host string
}

func startFlux(t *testing.T, e *fixture.Env, flags ...string) flux {
	for plural, kind := range map[string]string{"gitrepositories": "GitRepository", "ocirepositories": "OCIRepository", "buckets": "Bucket"} {
		_, err := e.Kubectl(t.Context(), fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]s.source.toolkit.fluxcd.io},
 spec: {group: source.toolkit.fluxcd.io, scope: Namespaced, names: {kind: %[1]s, plural: %[2]s},
 versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, kind, plural), "create", "-f", "-")
		require.NoError(t, err)
	}
	source, err := toolbox.Source(t.Context(), "flux", toolbox.FluxModule)
	require.NoError(t, err)
	require.NoError(t, e.Install(t.Context(), "--filename", filepath.Join(source, "config", "crd", "bases")))
	process, err := e.Run(t.Context(), "kustomize-controller", []string{"KUBECONFIG=" + e.Kubeconfig, "RUNTIME_NAMESPACE=default", "TMPDIR=" + t.TempDir()},
		append([]string{"--metrics-addr=0", "--health-addr=0", "--requeue-dependency=1s"}, flags...)...)
	require.NoError(t, err)
	t.Cleanup(func() {
		if process.Kill(); t.Failed() {
			t.Logf("The end of the log of kustomize-controller:\n%s", process.Log()[max(0, len(process.Log())-3000):])
		}
	})
	archives := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(archives)))
	t.Cleanup(server.Close)
	require.Contains(t, server.URL, harness.Loopback)
	return flux{t, e, archives, server.URL}
}

func (f flux) apply(manifest string) {
	_, err := f.e.Kubectl(f.t.Context(), manifest, "apply", "--namespace=default", "-f", "-")
	require.NoError(f.t, err)
}

// archive serves these manifests in a folder. It returns the revision, and the status of a source that has fetched it.
func (f flux) archive(folder string, manifests ...*unstructured.Unstructured) (revision, status string) {
	files := fstest.MapFS{}
	for _, manifest := range manifests {
		files[path.Join(folder, manifest.GetName()+".yaml")] = &fstest.MapFile{Data: []byte(fixture.AsJSON(f.t, manifest.Object)), Mode: 0o644}
	}
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressed)
	require.NoError(f.t, errors.Join(writer.AddFS(files), writer.Close(), compressed.Close()))
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(archive.Bytes()))
	require.NoError(f.t, os.WriteFile(filepath.Join(f.archives, digest), archive.Bytes(), 0o644))
	return digest, fmt.Sprintf(`status: {artifact: {url: "%s/%s", digest: %[2]q, revision: %[2]q}}`, f.host, digest)
}

// commit makes these manifests the content of the source of that name, and returns the revision.
func (f flux) commit(name string, manifests ...*unstructured.Unstructured) string {
	revision, status := f.archive("", manifests...)
	f.apply(fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: %s}, spec: {}, %s}`, name, status))
	return revision
}

// follow makes a Kustomization for the source of that name.
func (f flux) follow(name, more string) fixture.Object {
	f.apply(fmt.Sprintf(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s},
		spec: {interval: 1h, retryInterval: 1s, timeout: 30s, prune: true, sourceRef: {kind: GitRepository, name: %[1]s}, %s}}`, name, more))
	return f.e.Object(f.t, "default", "Kustomization/"+name)
}

func reports(kustomization fixture.Object, reason string, saying ...string) {
	kustomization.T.Helper()
	kustomization.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		conditions := fixture.Field(found, "status.conditions")
		for _, words := range append(saying, reason) {
			require.Contains(c, conditions, words)
		}
	})
}

func TestFluxWaitsForATenantsHealthAndPrunesIt(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t, "--owner-references")
	f := startFlux(t, e)
	for _, health := range []string{"kstatus", "expressions"} {
		t.Run(health, func(t *testing.T) {
			f.t = t
			x, kept := e.Pick(t), e.Pick(t)
			content, keeper := x.Child("ConfigMap/content"), kept.Manifest("deletionGracePeriod: 1d")
			tenants := f.follow(health, "wait: true")
			if health == "expressions" {
				e.MustKubectl(t, "patch", "--namespace=default", "kustomization", health, "--type=merge", "--patch", fluxExpressions(t))
			}
			profile := e.NewShared(t, "TenantProfile")
			f.commit(health, x.Manifest("profile: "+profile.Name), keeper)
			f.commit(health+"-apps", content.With("data: {a: b}"))
			apps := f.follow(health+"-apps", "dependsOn: [{name: "+health+"}]")

			x.Fails(v1alpha1.ReasonProfileUnavailable)
			reports(tenants, "HealthCheckFailed", "UserConfig/"+x.Name+" status: 'Failed'")
			reports(apps, "DependencyNotReady")
			content.IsAbsent()

			profile.Create("spec: {resourceQuota: {pods: 1}}")
			content.Appears()
			require.Equal(t, v1alpha1.StateActive, x.Status().State)
			survives := kept.KeepData()
			apps.Delete()

			pruned := f.commit(health, keeper)
			tenants.ComesToHave("status.lastAppliedRevision", pruned)
			x.Space().Goes()
			kept.User().May("list pods")
			tenants.Delete()
			kept.Goes()
			tenants.Goes()
			survives()
		})
	}
}

// fluxExpressions returns the spec of config/flux, as a patch for a Kustomization of any name.
func fluxExpressions(t *testing.T) string {
	component, err := os.ReadFile(filepath.Join(toolbox.Root(), "config", "flux", "health.yaml"))
	require.NoError(t, err)
	return string(component[strings.Index(string(component), "spec:"):])
}
