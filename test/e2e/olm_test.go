//go:build e2e

package e2e

import (
	"context"
	_ "embed"
	"path/filepath"
	"strings"
	"testing"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zoperator/zoperator/hack/toolbox"
)

const (
	// olmNamespace is where catalogs that all namespaces see live.
	olmNamespace = "olm"
	catalogName  = "zoperator-e2e"
)

//go:embed testdata/olm.yaml
var olmManifests string

// installOLM leaves a cluster that has OLM as it is.
func installOLM(ctx context.Context) error {
	if err := cluster.Client.List(ctx, &operatorsv1alpha1.SubscriptionList{}); !meta.IsNoMatchError(err) {
		return err
	}
	source, err := toolbox.Source(ctx, "olm", toolbox.OLMModule)
	if err != nil {
		return err
	}
	if err := cluster.Install(ctx, "--filename", filepath.Join(source, "deploy", "chart", "crds")); err != nil {
		return err
	}
	manifests := strings.NewReplacer("$OLM_IMAGE", shipped.olm, "$OPM_IMAGE", shipped.opm).Replace(olmManifests)
	_, err = cluster.Kubectl(ctx, manifests, "apply", "--server-side", "--filename=-")
	return err
}

// serveCatalog returns once OLM is connected to that image of the catalog, and to no other.
func serveCatalog(t *testing.T, image string) {
	t.Helper()
	serveCatalogBy(t, image, nil)
}

// publishCatalog moves the catalog's polled tag to that version, as make catalog-push does, and returns the tag.
func publishCatalog(t *testing.T, to version) string {
	t.Helper()
	polled, err := registry.PushAs(t.Context(), to.catalog, "zoperator-catalog:latest")
	require.NoError(t, err)
	return polled
}

func serveCatalogBy(t *testing.T, image string, updates *operatorsv1alpha1.UpdateStrategy) {
	t.Helper()
	source := &operatorsv1alpha1.CatalogSource{ObjectMeta: metav1.ObjectMeta{Namespace: olmNamespace, Name: catalogName}}
	require.NoError(t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		_, err := controllerutil.CreateOrUpdate(t.Context(), cluster.Client, source, func() error {
			source.Spec.SourceType, source.Spec.Image, source.Spec.UpdateStrategy = operatorsv1alpha1.SourceTypeGrpc, image, updates
			source.Spec.GrpcPodConfig = &operatorsv1alpha1.GrpcPodConfig{SecurityContextConfig: operatorsv1alpha1.Restricted}
			return nil
		})
		return err
	}))
	eventually(t, "the catalog is served", func(c *assert.CollectT) {
		var pods corev1.PodList
		require.NoError(c, cluster.Client.List(t.Context(), &pods, client.InNamespace(olmNamespace), client.MatchingLabels{"olm.catalogSource": catalogName}))
		require.Len(c, pods.Items, 1)
		require.Equal(c, image, pods.Items[0].Spec.Containers[0].Image)
		require.True(c, podReady(&pods.Items[0]))
		reload(c, source)
		require.NotNil(c, source.Status.GRPCConnectionState)
		require.Equal(c, "READY", source.Status.GRPCConnectionState.LastObservedState)
	})
}
