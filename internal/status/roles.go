package status

import (
	"errors"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
)

var writeVerbs = []string{"create", "update", "patch", "delete", "deletecollection"}

// tooWide lists the rights that a tenant should not have, each with the words for it.
var tooWide = []struct {
	words            string
	groups           []string
	resources, verbs []string
}{
	{"write the Namespace", []string{""}, []string{"namespaces", "namespaces/status", "namespaces/finalize", "*/status", "*/finalize"}, writeVerbs},
	{"change or delete the namespace as an OpenShift project, which the guard does not stop", []string{"project.openshift.io"}, []string{"projects"}, writeVerbs},
	{"write quotas", []string{""}, []string{"resourcequotas", "resourcequotas/status", "*/status"}, writeVerbs},
	{"write secret stores, with which it can borrow the identity of External Secrets", []string{"external-secrets.io"}, []string{"secretstores"}, writeVerbs},
	{"give itself any other right in the namespace", []string{rbacv1.GroupName}, []string{"roles", "clusterroles"}, []string{"bind", "escalate"}},
}

func sharesAny(inRule, wanted []string) bool {
	return slices.ContainsFunc(inRule, func(entry string) bool { return entry == "*" || slices.Contains(wanted, entry) })
}

func (w *warnings) addRoles(ns resolve.Namespace) {
	for _, name := range ns.CustomClusterRoles() {
		var powers []string
		for _, right := range tooWide {
			if slices.ContainsFunc(ns.ClusterRoles.Rules(name), func(rule rbacv1.PolicyRule) bool {
				return sharesAny(rule.APIGroups, right.groups) && sharesAny(rule.Resources, right.resources) && sharesAny(rule.Verbs, right.verbs)
			}) {
				powers = append(powers, right.words)
			}
		}
		if powers != nil {
			w.add(v1alpha1.WarningRoleTooWide, "the ClusterRole %s can %s. The guard protects only the Namespace and the operator's guardrails and bindings. "+
				"Use a narrower ClusterRole, or the role owner", name, strings.Join(powers, "; it can "))
		}
	}
	if ignored := ns.IgnoredExtensions(); ignored != nil {
		w.add(v1alpha1.WarningExtensionIgnored, "the ClusterRoles %s look like extensions, but are not granted. An extension needs the label %s<role>: \"true\", "+
			"with viewer, tester, developer, admin or owner for the role, and a name of at most 128 letters, digits and -_.:", list(ignored), v1alpha1.LabelPrefixAggregateTo)
	}
}

func (w *warnings) addExemptObjects(observed diff.Observed) {
	switch found := observed.EgressWideners; {
	case found == nil:
	case len(found.Names) > 0:
		w.add(v1alpha1.WarningEgressWidened, "pods can reach more than networkPolicy allows, since these NetworkPolicies have egress rules: %s. "+
			"Delete those rules, and add the peers that are needed to networkPolicy", list(found.Names))
	case found.Partial:
		w.add(v1alpha1.WarningEgressWidened, "pods may reach more than networkPolicy allows: the namespace's other NetworkPolicies could not all be read. Delete those that are very large")
	}
	if found := observed.SharedRoles; found != nil && admissionpolicy.SharedRoles(found.Names, found.Partial) == "*" {
		w.add(v1alpha1.WarningRolesClosed, "members can write no Role, since the namespace's RoleBindings could not all be read, or give too many Roles to people. "+
			"Delete those that are not needed, and make those people members")
	}
}

// MissingClusterRoles returns the failure of a namespace whose members name a ClusterRole that does not exist, or nil.
func MissingClusterRoles(ns resolve.Namespace) *object.Health {
	missing := slices.DeleteFunc(ns.CustomClusterRoles(), func(name string) bool { return !ns.ClusterRoles.Missing(name) })
	if len(missing) == 0 {
		return nil
	}
	return new(object.Failed(v1alpha1.ReasonClusterRoleMissing,
		"the ClusterRole %s does not exist, so its members get nothing from it. Create it, or correct members[].clusterRole. "+
			"A tenant role, such as owner, goes in members[].role", list(missing)))
}

// guarded reports whether the Namespace has the guard's label, and no proof of the guard has failed.
func (p Pass) guarded() bool {
	namespace := p.namespace()
	return namespace != nil && namespace.Labels[v1alpha1.LabelGuard] == "true" && !slices.ContainsFunc(p.Results, func(result diff.Result) bool {
		unproven, failed := errors.AsType[*diff.Unproven](result.Err)
		return failed && unproven.Level == admissionpolicy.Guard
	})
}
