package resolve

import (
	"testing"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func rulesFrom(t *testing.T, text string) (rules []rbacv1.PolicyRule) {
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &rules))
	return rules
}

func TestOnlyPlainReadsAreLeftOfAFrozenRole(t *testing.T) {
	for rule, reads := range map[string]string{
		"{resources: [a], verbs: ['*']}":                                 "[{resources: [a], verbs: [get, list, watch]}]",
		"{resources: [a], resourceNames: [n1], verbs: [get, update]}":    "[{resources: [a], resourceNames: [n1], verbs: [get]}]",
		"{resources: ['*', '*/scale', a/log, a/status], verbs: [get]}":   "[{resources: [a/log, a/status], verbs: [get]}]",
		"{resources: [a/exec, a/proxy, a/console, a/*], verbs: [get]}":   "null",
		"{resources: [a], verbs: [create, impersonate, bind, escalate]}": "null",
		"{nonResourceURLs: [/metrics], verbs: [get]}":                    "null",
	} {
		require.Equal(t, rulesFrom(t, reads), readsOf(rulesFrom(t, "["+rule+"]")), rule)
	}
}

func TestAFrozenCustomRoleGainsNothingByBeingTightened(t *testing.T) {
	_, role := CustomRoles("db")
	holding := func(rules string) Grants {
		return Grants{List: []Grant{{Role: role}}, Reads: map[v1alpha1.TenantRole][]rbacv1.PolicyRule{role: rulesFrom(t, rules)}}
	}
	const ab, bc = "[{apiGroups: [g], resources: [a, b], verbs: [get]}]", "[{apiGroups: [g], resources: [b, c], verbs: [get, list]}]"
	const b, anyGroup = "[{apiGroups: [g], resources: [b], verbs: [get]}]", "[{apiGroups: ['*'], resources: [b], verbs: [get]}]"
	for _, c := range [][3]string{{ab, ab, ab}, {b, ab, b}, {ab, b, b}, {ab, bc, b}, {anyGroup, ab, b}, {ab, anyGroup, b}, {"null", ab, "null"}} {
		require.Equal(t, rulesFrom(t, c[2]), holding(c[0]).Within(holding(c[1])).RulesOf(role), "%s within %s", c[0], c[1])
	}
}
