//go:build e2e

package e2e

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// patience is far above any step's usual time, for a machine that is busy with other work.
const patience = 3 * time.Minute

func eventually(t *testing.T, what string, check func(*assert.CollectT)) {
	t.Helper()
	started := time.Now()
	require.EventuallyWithT(t, check, patience, 200*time.Millisecond, what)
	if waited := time.Since(started); waited > 5*time.Second {
		t.Logf("Waited %s until %s", waited.Round(time.Second), what)
	}
}

func reload(t require.TestingT, object client.Object) {
	require.NoError(t, cluster.Client.Get(context.Background(), client.ObjectKeyFromObject(object), object))
}

func create(t *testing.T, object client.Object) {
	t.Helper()
	require.NoError(t, cluster.Client.Create(t.Context(), object))
}

func patch(t *testing.T, object client.Object, merge string) {
	t.Helper()
	require.NoError(t, cluster.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(merge))))
}

// remove also works in a cleanup, when the test's context has ended.
func remove(t *testing.T, object client.Object, options ...client.DeleteOption) {
	t.Helper()
	require.NoError(t, client.IgnoreNotFound(cluster.Client.Delete(context.Background(), object, options...)))
}

// removeNamespace also deletes a tenant's.
func removeNamespace(t *testing.T, name string) {
	t.Helper()
	allow := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"`+v1alpha1.AnnotationAllowDeletion+`": "true"}}}`))
	require.NoError(t, client.IgnoreNotFound(cluster.Client.Patch(context.Background(), namespaceNamed(name), allow)))
	remove(t, namespaceNamed(name))
}

func awaitGone(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		eventually(t, object.GetName()+" is gone", func(c *assert.CollectT) {
			err := cluster.Client.Get(context.Background(), client.ObjectKeyFromObject(object), object)
			require.True(c, apierrors.IsNotFound(err), "error: %v; finalizers: %v", err, object.GetFinalizers())
		})
	}
}

func namespaceNamed(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func unique(prefix string) string { return prefix + "-" + rand.String(5) }

// newNamespace returns a namespace that enforces Pod Security "restricted", and goes with the test.
func newNamespace(t *testing.T, name string) string {
	t.Helper()
	awaitGone(t, namespaceNamed(name))
	namespace := namespaceNamed(name)
	namespace.Labels = map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}
	create(t, namespace)
	t.Cleanup(func() { remove(t, namespace) })
	return name
}

func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	printed, err := cluster.Kubectl(context.Background(), "", args...)
	require.NoError(t, err)
	return printed
}

// run runs a program in the checkout, and requires that it succeeds.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = toolbox.Root()
	printed, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s %v\n%s", program, args, printed)
	return string(printed)
}

func toolPath(t *testing.T, name string) string {
	t.Helper()
	path, err := toolbox.Path(context.Background(), name)
	require.NoError(t, err)
	return path
}

// startArgoCD takes the name of the one application that the test will make.
func startArgoCD(t *testing.T, application string) fixture.ArgoCD {
	t.Cleanup(func() {
		kubectl(t, "patch", "--namespace=argocd", "application/"+application, "--type=merge", `--patch={"metadata": {"finalizers": null}}`)
		kubectl(t, "delete", "namespace/argocd", "crd/applications.argoproj.io", "crd/appprojects.argoproj.io", "crd/applicationsets.argoproj.io")
	})
	return (&fixture.Env{Cluster: cluster}).StartArgoCD(t)
}

// showOnFailure prints what explains most failures, before the test's own cleanups remove it.
func showOnFailure(t *testing.T, namespace string) {
	if !t.Failed() {
		return
	}
	for _, args := range [][]string{
		{"get", "pods,subscriptions,installplans,clusterserviceversions", "--all-namespaces"},
		{"get", "userconfigs,tenantnamespaces", "--all-namespaces", "--output=wide"},
		{"get", "events", "--namespace", namespace},
		{"logs", "--namespace", namespace, "--selector=control-plane=controller-manager", "--tail=60"},
	} {
		printed, err := cluster.Kubectl(context.Background(), "", args...)
		t.Logf("kubectl %v (error: %v)\n%s", args, err, printed)
	}
}
