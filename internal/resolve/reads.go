package resolve

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// plainSubresources are known only to be read by a get. With others, such as exec, proxy or a virtual machine's console, it opens a session.
var plainSubresources = []string{"log", "status", "scale"}

// readsOf returns the part of the rules that changes nothing, in a form that a Role can hold.
func readsOf(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	var reads []rbacv1.PolicyRule
	for _, rule := range rules {
		if slices.Contains(rule.Verbs, rbacv1.VerbAll) {
			rule.Verbs = readVerbs
		}
		rule.Verbs = slices.DeleteFunc(slices.Clone(rule.Verbs), func(verb string) bool { return !slices.Contains(readVerbs, verb) })
		rule.Resources = slices.DeleteFunc(slices.Clone(rule.Resources), func(name string) bool {
			resource, subresource, has := strings.Cut(name, "/")
			return resource == rbacv1.ResourceAll || has && !slices.Contains(plainSubresources, subresource)
		})
		if len(rule.Verbs) > 0 && len(rule.Resources) > 0 {
			reads = append(reads, rule)
		}
	}
	return reads
}

// readsWithin returns the rules of the frozen custom roles that both g and allowed give. A Role that is
// yet to be made gets all that is allowed, since whoever arrives in it has the whole ClusterRole now.
func (g Grants) readsWithin(allowed Grants) map[v1alpha1.TenantRole][]rbacv1.PolicyRule {
	if len(allowed.Reads) == 0 {
		return nil
	}
	within := make(map[v1alpha1.TenantRole][]rbacv1.PolicyRule, len(allowed.Reads))
	for role, rules := range allowed.Reads {
		switch present, exists := g.Reads[role]; {
		case !exists && len(g.Of(role)) == 0:
			within[role] = rules
		case covers(rules, present):
			within[role] = present
		default:
			within[role] = intersect(present, rules)
		}
	}
	return within
}

func intersect(present, allowed []rbacv1.PolicyRule) (common []rbacv1.PolicyRule) {
	if covers(present, allowed) {
		return allowed
	}
	for _, rule := range slices.Concat(present, allowed) {
		for _, single := range validation.BreakdownRule(rule) {
			if one := []rbacv1.PolicyRule{single}; covers(present, one) && covers(allowed, one) && !covers(common, one) {
				common = append(common, single)
			}
		}
	}
	return common
}
