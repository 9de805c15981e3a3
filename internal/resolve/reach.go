package resolve

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// podRunners are the rights with which a subject can get at the token of a namespace's service account.
var podRunners = []rbacv1.PolicyRule{
	{APIGroups: []string{""}, Resources: []string{"pods", "replicationcontrollers", "pods/ephemeralcontainers"}, Verbs: []string{"create", "update", "patch"}},
	{APIGroups: []string{""}, Resources: []string{"pods/exec", "pods/attach"}, Verbs: []string{"create", "get"}},
	{APIGroups: []string{""}, Resources: []string{"serviceaccounts/token", "secrets"}, Verbs: []string{"create"}},
	{APIGroups: []string{""}, Resources: []string{"serviceaccounts"}, Verbs: []string{"impersonate"}},
	{APIGroups: []string{"apps"}, Resources: []string{"deployments", "statefulsets", "daemonsets", "replicasets"}, Verbs: []string{"create", "update", "patch"}},
	{APIGroups: []string{"batch"}, Resources: []string{"jobs", "cronjobs"}, Verbs: []string{"create", "update", "patch"}},
}

// ReachesAccounts reports whether the rules let a subject act as service accounts of the namespace that it has them in.
func ReachesAccounts(rules []rbacv1.PolicyRule) bool {
	shares := func(inRule, wanted []string) bool {
		return slices.ContainsFunc(inRule, func(entry string) bool { return entry == "*" || slices.Contains(wanted, entry) })
	}
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return slices.ContainsFunc(podRunners, func(wanted rbacv1.PolicyRule) bool {
			return shares(rule.APIGroups, wanted.APIGroups) && shares(rule.Resources, wanted.Resources) && shares(rule.Verbs, wanted.Verbs)
		})
	})
}

// ReachesAccounts is that for one of the grants' roles. A ClusterRole that is not known may.
func (g Grants) ReachesAccounts(role v1alpha1.TenantRole, known *ClusterRoles) bool {
	if name, frozen := ClusterRoleOf(role); name != "" && !frozen {
		return known == nil || known.partial && known.byName[name] == nil || ReachesAccounts(known.Rules(name))
	}
	return ReachesAccounts(g.RulesOf(role)) || ReachesAccounts(clusterRoleRules()[role])
}
