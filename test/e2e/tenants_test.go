//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// newTenant applies a UserConfig whose user has its name and is a developer. spec holds further fields, as YAML.
// The tenant and its namespaces go with the test.
func newTenant(t *testing.T, prefix, spec string) *v1alpha1.UserConfig {
	t.Helper()
	name := unique(prefix)
	tenant := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.UserConfigSpec{
		Identity:     v1alpha1.Identity{Username: name, Contact: "team@example.com"},
		ClusterRoles: []v1alpha1.TenantRole{"developer"},
	}}
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &tenant.Spec))
	if tenant.Spec.SelfService != nil && !requestsCountable {
		awaitRequestsCountable(t)
	}
	apply(t, tenant)
	t.Cleanup(func() {
		if err := cluster.Client.Delete(context.Background(), tenant); !meta.IsNoMatchError(err) {
			assert.NoError(t, client.IgnoreNotFound(err))
		}
		removeNamespace(t, tenant.NamespaceName())
		var namespaces corev1.NamespaceList
		require.NoError(t, cluster.Client.List(context.Background(), &namespaces, client.MatchingLabels{v1alpha1.LabelTenant: name}))
		for _, namespace := range namespaces.Items {
			removeNamespace(t, namespace.Name)
		}
	})
	return tenant
}

// requestsCountable stays true, also while the CRD is gone.
var requestsCountable bool

// awaitRequestsCountable waits for kube-controller-manager, which looks for new kinds twice a minute.
// A quota on TenantNamespaces that is made before then refuses them until its next edit, or for five minutes.
func awaitRequestsCountable(t *testing.T) {
	t.Helper()
	const key = "count/" + v1alpha1.TenantNamespaceCRD
	probe := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceDefault, Name: unique("probe")}}
	create(t, probe)
	defer remove(t, probe)
	edits := 0
	eventually(t, "quotas count TenantNamespaces", func(c *assert.CollectT) {
		edits++
		edit := client.RawPatch(client.Merge.Type(), fmt.Appendf(nil, `{"spec": {"hard": {%q: "%d"}}}`, key, edits))
		require.NoError(c, cluster.Client.Patch(t.Context(), probe, edit))
		require.Contains(c, probe.Status.Used, corev1.ResourceName(key))
	})
	requestsCountable = true
}

// teamSpec gives a tenant the further namespace dev, and lets it ask for one more.
const teamSpec = "namespaces: [{name: dev}]\nselfService: {maxNamespaces: 1}\n"

// preview is the name of the request that awaitTeams makes.
const preview = "pr-1"

// awaitTeams has each tenant's user ask for a preview, unless it has, and waits for all the namespaces.
func awaitTeams(t *testing.T, tenants ...*v1alpha1.UserConfig) {
	t.Helper()
	awaitReady(t, tenants...)
	for _, tenant := range tenants {
		user, err := cluster.As(tenant.Spec.Identity.Username)
		require.NoError(t, err)
		eventually(t, tenant.Name+" has its preview", func(c *assert.CollectT) {
			request := &v1alpha1.TenantNamespace{ObjectMeta: metav1.ObjectMeta{Namespace: tenant.NamespaceName(), Name: preview}}
			// The quota is charged even for a creation that fails as a duplicate.
			if err := user.Get(t.Context(), client.ObjectKeyFromObject(request), request); !apierrors.IsNotFound(err) {
				require.NoError(c, err)
			} else {
				require.NoError(c, user.Create(t.Context(), request))
			}
			reload(c, request)
			require.True(c, meta.IsStatusConditionTrue(request.Status.Conditions, v1alpha1.ConditionReady), "%+v", request.Status.Conditions)
		})
	}
}

// namespacesOf names the declared namespaces, and with selfService the preview's.
func namespacesOf(tenant *v1alpha1.UserConfig) []string {
	if tenant.Spec.SelfService == nil {
		return tenant.DeclaredNamespaces()
	}
	return append(tenant.DeclaredNamespaces(), tenant.DerivedNamespace(preview))
}

func awaitTenantsGone(t *testing.T, tenants ...*v1alpha1.UserConfig) {
	t.Helper()
	for _, tenant := range tenants {
		awaitGone(t, tenant)
		for _, name := range namespacesOf(tenant) {
			awaitGone(t, namespaceNamed(name))
		}
	}
}

// apply creates the tenant unless it exists. A CRD that was just installed takes a moment to be served.
func apply(t *testing.T, tenant *v1alpha1.UserConfig) {
	t.Helper()
	eventually(t, tenant.Name+" is accepted", func(c *assert.CollectT) {
		fresh := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: tenant.Name}, Spec: tenant.Spec}
		require.NoError(c, client.IgnoreAlreadyExists(cluster.Client.Create(t.Context(), fresh)))
	})
}

func awaitReady(t *testing.T, tenants ...*v1alpha1.UserConfig) {
	t.Helper()
	for _, tenant := range tenants {
		eventually(t, tenant.Name+" is ready", func(c *assert.CollectT) {
			reload(c, tenant)
			require.Equal(c, tenant.Generation, tenant.Status.ObservedGeneration)
			require.True(c, meta.IsStatusConditionTrue(tenant.Status.Conditions, v1alpha1.ConditionReady), "%+v", tenant.Status.Conditions)
		})
	}
}

// userCan asks the API server whether the tenant's user may do something in each of the tenant's namespaces.
func userCan(ctx context.Context, tenant *v1alpha1.UserConfig, action string) (bool, error) {
	user, err := cluster.As(tenant.Spec.Identity.Username)
	if err != nil {
		return false, err
	}
	for _, namespace := range namespacesOf(tenant) {
		if allowed, err := user.Can(ctx, action, namespace); !allowed || err != nil {
			return false, err
		}
	}
	return true, nil
}
