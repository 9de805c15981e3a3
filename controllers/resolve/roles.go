package resolve

import (
	"slices"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	tenantroles "github.com/zoperator/zoperator/config/tenant-roles"
)

// These roles are Roles in the namespace, beside the four ClusterRoles.
const (
	// RolePermissions stands for spec.permissions.
	RolePermissions v1alpha1.TenantRole = "permissions"
	// RoleFrozenAdmin is what an admin reads beyond a viewer.
	RoleFrozenAdmin v1alpha1.TenantRole = "frozen-admin"
	// RoleSelfService may ask for namespaces.
	RoleSelfService v1alpha1.TenantRole = "self-service"
	// RoleFrozenSelfService only reads the requests.
	RoleFrozenSelfService v1alpha1.TenantRole = "frozen-self-service"
)

// ladder holds the ClusterRoles. Each allows all that those before it do.
var ladder = []v1alpha1.TenantRole{v1alpha1.RoleViewer, v1alpha1.RoleTester, v1alpha1.RoleDeveloper, v1alpha1.RoleAdmin}

var frozenAdminRules = []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets", "serviceaccounts"}, Verbs: readVerbs}}

var selfServiceRules = []rbacv1.PolicyRule{{APIGroups: []string{v1alpha1.GroupVersion.Group}, Resources: []string{"tenantnamespaces"}, Verbs: editVerbs}}

var clusterRoleRules = sync.OnceValue(func() map[v1alpha1.TenantRole][]rbacv1.PolicyRule {
	rules := map[v1alpha1.TenantRole][]rbacv1.PolicyRule{}
	for _, name := range ladder {
		content, err := tenantroles.Files.ReadFile(string(name) + ".yaml")
		utilruntime.Must(err)
		var role rbacv1.ClusterRole
		utilruntime.Must(yaml.Unmarshal(content, &role))
		rules[name] = role.Rules
	}
	return rules
})

// RulesOf returns the rules of a role that is a Role in the namespace, and nil for a ClusterRole.
func (g Grants) RulesOf(role v1alpha1.TenantRole) []rbacv1.PolicyRule {
	switch role {
	case RolePermissions:
		return g.Rules
	case RoleFrozenAdmin:
		return frozenAdminRules
	case RoleSelfService:
		return selfServiceRules
	case RoleFrozenSelfService:
		return readsOf(selfServiceRules)
	default:
		return nil
	}
}

// Covers reports whether the grant's subject may do all that the grant's role allows, by whichever role.
// It does not judge RolePermissions, whose rules vary.
func (g Grants) Covers(grant Grant) bool {
	least := slices.Index(ladder, grant.Role)
	if grant.Role == RoleFrozenAdmin {
		least = len(ladder) - 1
	}
	return slices.ContainsFunc(g.List, func(own Grant) bool {
		if own.Subject != grant.Subject {
			return false
		}
		thawed := own.Role == RoleSelfService && grant.Role == RoleFrozenSelfService
		return own.Role == grant.Role || thawed || least >= 0 && slices.Index(ladder, own.Role) >= least
	})
}

// rightsOf returns the rules of all the subject's roles.
func (g Grants) rightsOf(subject rbacv1.Subject) (rules []rbacv1.PolicyRule) {
	for _, grant := range g.List {
		if grant.Subject == subject {
			rules = slices.Concat(rules, g.RulesOf(grant.Role), clusterRoleRules()[grant.Role])
		}
	}
	return rules
}

func covers(rights, rules []rbacv1.PolicyRule) bool {
	covered, _ := validation.Covers(rights, rules)
	return covered
}

// keepVerbs returns the rules with only the verbs that pass, which it offers one at a time.
func keepVerbs(rules []rbacv1.PolicyRule, passes func(single []rbacv1.PolicyRule) bool) (kept []rbacv1.PolicyRule) {
	for _, rule := range rules {
		single := rule
		rule.Verbs = slices.DeleteFunc(slices.Clone(rule.Verbs), func(verb string) bool {
			single.Verbs = []string{verb}
			return !passes([]rbacv1.PolicyRule{single})
		})
		if len(rule.Verbs) > 0 {
			kept = append(kept, rule)
		}
	}
	return kept
}
