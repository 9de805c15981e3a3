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

// These roles are Roles in the namespace, beside the ClusterRoles.
const (
	// RolePermissions stands for spec.permissions.
	RolePermissions v1alpha1.TenantRole = "permissions"
	// RoleFrozenAdmin is what an admin reads beyond a viewer.
	RoleFrozenAdmin v1alpha1.TenantRole = "frozen-admin"
	// RoleFrozenOwner is what an owner reads beyond an admin.
	RoleFrozenOwner v1alpha1.TenantRole = "frozen-owner"
	// RoleSelfService may ask for namespaces.
	RoleSelfService v1alpha1.TenantRole = "self-service"
	// RoleFrozenSelfService only reads the requests.
	RoleFrozenSelfService v1alpha1.TenantRole = "frozen-self-service"
)

// ladder holds the ClusterRoles. Each allows all that those before it do.
var ladder = []v1alpha1.TenantRole{v1alpha1.RoleViewer, v1alpha1.RoleTester, v1alpha1.RoleDeveloper, v1alpha1.RoleAdmin, v1alpha1.RoleOwner}

var frozenAdminRules = []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets", "serviceaccounts"}, Verbs: readVerbs}}

// frozenOwnerRules relies on owner's file, which begins with the rules of admin's.
var frozenOwnerRules = sync.OnceValue(func() []rbacv1.PolicyRule {
	rules := clusterRoleRules()
	return readsOf(rules[v1alpha1.RoleOwner][len(rules[v1alpha1.RoleAdmin]):])
})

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
	case RoleFrozenOwner:
		return frozenOwnerRules()
	case RoleSelfService:
		return selfServiceRules
	case RoleFrozenSelfService:
		return readsOf(selfServiceRules)
	default:
		return g.Reads[role]
	}
}

// frozenForm returns the roles that hold a role's reads.
func frozenForm(role v1alpha1.TenantRole) []v1alpha1.TenantRole {
	switch role {
	case RolePermissions, RoleFrozenAdmin, RoleFrozenOwner:
		return []v1alpha1.TenantRole{role}
	case RoleSelfService, RoleFrozenSelfService:
		return []v1alpha1.TenantRole{RoleFrozenSelfService}
	case v1alpha1.RoleAdmin:
		return []v1alpha1.TenantRole{RoleFrozenAdmin, v1alpha1.RoleViewer}
	case v1alpha1.RoleOwner:
		return []v1alpha1.TenantRole{RoleFrozenOwner, RoleFrozenAdmin, v1alpha1.RoleViewer}
	}
	if name, _ := ClusterRoleOf(role); name != "" {
		_, frozen := CustomRoles(name)
		return []v1alpha1.TenantRole{frozen}
	}
	return []v1alpha1.TenantRole{v1alpha1.RoleViewer}
}

// thawed returns the least role that a frozen one is a part of, and any other role as it is.
func thawed(role v1alpha1.TenantRole) v1alpha1.TenantRole {
	switch role {
	case RoleFrozenAdmin:
		return v1alpha1.RoleAdmin
	case RoleFrozenOwner:
		return v1alpha1.RoleOwner
	case RoleFrozenSelfService:
		return RoleSelfService
	}
	if name, frozen := ClusterRoleOf(role); frozen {
		role, _ = CustomRoles(name)
	}
	return role
}

// rightsOf returns the rules of all the subject's roles.
func (g Grants) rightsOf(subject rbacv1.Subject) (rules []rbacv1.PolicyRule) {
	for _, grant := range g.of(subject).List {
		rules = slices.Concat(rules, g.RulesOf(grant.Role), clusterRoleRules()[grant.Role])
	}
	return rules
}

// LargestRoleIn returns the largest of the tenant roles that the rules allow in full, with that role's rules. It is empty if there is none.
func LargestRoleIn(rules []rbacv1.PolicyRule) (v1alpha1.TenantRole, []rbacv1.PolicyRule) {
	for _, role := range slices.Backward(ladder) {
		if covers(rules, clusterRoleRules()[role]) {
			return role, clusterRoleRules()[role]
		}
	}
	return "", nil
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
