package roles

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAnOwnerCanGrantAllOfKubernetesAdminThatStaysInTheNamespace(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, withOwner)
	owner := ownerOf(x)
	tryToGrant := func(rules ...rbacv1.PolicyRule) error {
		return owner.Create(t.Context(), &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: x.NS, Name: "chart"}, Rules: rules}, client.DryRunAll)
	}
	var wanted []rbacv1.PolicyRule
	// These three make up admin as Kubernetes ships it.
	for _, part := range []string{"view", "edit", "admin"} {
		var stock rbacv1.ClusterRole
		require.NoError(t, x.API.Get(t.Context(), client.ObjectKey{Name: "system:aggregate-to-" + part}, &stock))
		for _, rule := range stock.Rules {
			for _, one := range validation.BreakdownRule(rule) {
				verb, resource := one.Verbs[0], one.Resources[0]
				if verb == "impersonate" || strings.HasSuffix(resource, "/proxy") || strings.HasPrefix(resource, "endpoint") && !slices.Contains([]string{"get", "list", "watch"}, verb) {
					assert.ErrorContains(t, tryToGrant(one), "not currently held")
				} else {
					wanted = append(wanted, one)
				}
			}
		}
	}
	require.Greater(t, len(wanted), 300)
	require.NoError(t, tryToGrant(wanted...))
	owner.MayNot("update endpoints", "create endpointslices.discovery.k8s.io", "get services/proxy", "impersonate serviceaccounts")

	x.Edit("frozen: true").Ready()
	owner.MayNot("create events", "get pods/exec", "update replicationcontrollers").May("list pods/log")
}
