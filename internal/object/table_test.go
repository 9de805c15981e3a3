package object

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/yaml"
)

func TestTheManagersRoleCoversTheTableWithNoWildcard(t *testing.T) {
	content, err := os.ReadFile("../../config/rbac/role.yaml")
	require.NoError(t, err)
	var role rbacv1.ClusterRole
	require.NoError(t, yaml.Unmarshal(content, &role))
	for _, rule := range role.Rules {
		require.NotContains(t, slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), "*")
	}
	for _, kind := range All {
		for _, verb := range []string{"get", "list", "watch", "create", "update", "patch", "delete"} {
			allowed, _ := validation.Covers(role.Rules, []rbacv1.PolicyRule{{APIGroups: []string{kind.Group}, Resources: []string{kind.Resource}, Verbs: []string{verb}}})
			require.Equal(t, verb != "delete" || !kind.HoldsData, allowed, "%s %s", verb, kind.Resource)
		}
		require.False(t, kind.InAddons && kind.WriteGroup != Content, "an add-on must not hold a %s", kind.Name())
	}
}
