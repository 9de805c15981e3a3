package loss

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// Rights names what each subject can no longer do in a namespace. It does not know who is in a group.
func Rights(namespace string, before, after Contents, clusterRoles map[string][]rbacv1.PolicyRule) []Loss {
	return rightsBeyond(namespace, before, after, clusterRoles, "These lose ")
}

// Gains names what each subject can newly do there.
func Gains(namespace string, before, after Contents, clusterRoles map[string][]rbacv1.PolicyRule) []Loss {
	return rightsBeyond(namespace, after, before, clusterRoles, "These gain ")
}

func rightsBeyond(namespace string, before, after Contents, clusterRoles map[string][]rbacv1.PolicyRule, words string) (losses []Loss) {
	had, has := rolesBySubject(namespace, before), rolesBySubject(namespace, after)
	rulesOf := func(contents Contents, roles []rbacv1.RoleRef) (rules []rbacv1.PolicyRule) {
		for _, ref := range roles {
			if ref.Kind == "ClusterRole" {
				rules = append(rules, clusterRoles[ref.Name]...)
			}
		}
		for _, role := range only[*rbacv1.Role](contents) {
			if slices.Contains(roles, rbacv1.RoleRef{Kind: "Role", Name: role.Name}) {
				rules = append(rules, role.Rules...)
			}
		}
		return rules
	}
	for _, subject := range slices.Sorted(maps.Keys(had)) {
		gone := slices.DeleteFunc(had[subject], func(ref rbacv1.RoleRef) bool { return slices.Contains(has[subject], ref) })
		if _, lost := validation.Covers(rulesOf(after, has[subject]), rulesOf(before, gone)); len(lost) > 0 {
			losses = append(losses, Loss{namespace, subject, words + describeRules(lost)})
		}
	}
	return losses
}

func rolesBySubject(namespace string, contents Contents) map[string][]rbacv1.RoleRef {
	roles := map[string][]rbacv1.RoleRef{}
	for _, binding := range only[*rbacv1.RoleBinding](contents) {
		for _, subject := range binding.Subjects {
			name := subject.Kind + " " + subject.Name
			if in, account, err := serviceaccount.SplitUsername(subject.Name); err == nil && subject.Kind == rbacv1.UserKind {
				name = rbacv1.ServiceAccountKind + " " + in + "/" + account
			} else if subject.Kind == rbacv1.ServiceAccountKind {
				name = subject.Kind + " " + cmp.Or(subject.Namespace, namespace) + "/" + subject.Name
			}
			roles[name] = append(roles[name], rbacv1.RoleRef{Kind: binding.RoleRef.Kind, Name: binding.RoleRef.Name})
		}
	}
	return roles
}

// describeRules takes rules of one verb and one resource each.
func describeRules(rules []rbacv1.PolicyRule) string {
	verbs := map[string][]string{}
	for _, rule := range rules {
		resource := strings.Join(slices.Concat(rule.Resources, rule.NonResourceURLs), "")
		if group := strings.Join(rule.APIGroups, ""); group != "" {
			resource += "." + group
		}
		verbs[resource] = append(verbs[resource], rule.Verbs...)
	}
	const most = 4
	var parts []string
	for _, resource := range slices.Sorted(maps.Keys(verbs))[:min(len(verbs), most)] {
		parts = append(parts, strings.Join(slices.Compact(slices.Sorted(slices.Values(verbs[resource]))), ", ")+" on "+resource)
	}
	if len(verbs) > most {
		parts = append(parts, fmt.Sprintf("and rights on %d more resources", len(verbs)-most))
	}
	return strings.Join(parts, "; ")
}
