package admissionpolicy

import (
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	// EgressRestricted is the value of AnnotationEgress.
	EgressRestricted = "restricted"
	// GuardRefusal begins each of the guard's refusals, but for the canary's.
	GuardRefusal = "the tenant's guard refuses this: "
	// mostSubjects keeps the comparison of two bindings within the cost that the API server allows an expression.
	mostSubjects = 500
	// longestSharedRoles is how much of a Namespace's annotations the list may take.
	longestSharedRoles = 4 << 10
)

// SharedRoles returns the value of AnnotationSharedRoles. If not all are known, it protects every Role. No name has a slash.
func SharedRoles(names []string, partial bool) string {
	list := strings.Join(names, "/")
	if partial || len(list) > longestSharedRoles {
		return "*"
	}
	return list
}

// GuardPolicy returns the admission policy that keeps members with more than the role admin inside their namespace,
// and its bindings. The canary meets the last one, so that its refusal shows the others to be loaded too.
func GuardPolicy(revision string) (*admissionv1.ValidatingAdmissionPolicy, []*admissionv1.ValidatingAdmissionPolicyBinding) {
	namespaces := guarding("", "namespaces", "namespaces/status", "namespaces/finalize")
	namespaces.Operations, namespaces.Scope = []admissionv1.OperationType{admissionv1.Update, admissionv1.Delete}, new(admissionv1.ClusterScope)
	everything := guarding("*", "*/*")
	everything.Operations = []admissionv1.OperationType{admissionv1.OperationAll}

	// A namespaceSelector would go by the new version alone, and so miss the removal of its own label.
	ofNamespace := labelled(v1alpha1.LabelGuard, namespaces)
	ofNamespace.NamespaceSelector, ofNamespace.ObjectSelector = ofNamespace.ObjectSelector, ofNamespace.NamespaceSelector
	bind := func(name string, match *admissionv1.MatchResources) *admissionv1.ValidatingAdmissionPolicyBinding {
		return &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: objectMeta(name), Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: Guard.Name(), MatchResources: match, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		}}
	}
	ofLock := labelled(v1alpha1.LabelLocked, everything)
	ofLock.ExcludeResourceRules = []admissionv1.NamedRuleWithOperations{Guard.canaryRule()}
	bindings := []*admissionv1.ValidatingAdmissionPolicyBinding{
		bind(Guard.Name()+"-namespace", ofNamespace),
		bind(Guard.Name()+"-lock", ofLock),
		bind(Guard.Name(), labelled(v1alpha1.LabelGuard,
			guarding("", "resourcequotas", "resourcequotas/status", "limitranges"),
			guarding("rbac.authorization.k8s.io", "roles", "rolebindings"),
			guarding("networking.k8s.io", "networkpolicies"),
			Guard.canaryRule(),
		)),
	}
	anywhere := labelled(v1alpha1.LabelGuard, namespaces, everything)
	anywhere.NamespaceSelector = &metav1.LabelSelector{}
	return &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: objectMeta(Guard.Name()), Spec: admissionv1.ValidatingAdmissionPolicySpec{
		FailurePolicy:    new(admissionv1.Fail),
		MatchConstraints: anywhere,
		Variables:        guardVariables(revision),
		Validations: []admissionv1.Validation{Guard.canaryValidation(), {
			Expression:        "variables.problem == '' || variables.exempt",
			MessageExpression: `"` + GuardRefusal + `" + variables.problem`,
			Message:           GuardRefusal + "it reaches beyond the namespace",
			Reason:            new(metav1.StatusReasonForbidden),
		}},
	}}, bindings
}

func guarding(group string, resources ...string) admissionv1.NamedRuleWithOperations {
	rule := matching(group, resources...)
	rule.Operations = append(rule.Operations, admissionv1.Delete)
	return rule
}

// guardVariables end in problem, which is empty for a request that anyone may make.
func guardVariables(revision string) variables {
	var v variables
	v.add("revision", "'%s'", revision)
	v.add("resource", "request.resource.group + '/' + request.resource.resource")
	// A deletecollection has no request.name.
	v.add("name", "dyn(object == null ? oldObject : object).metadata.name")

	v.exemptClusterWide()
	v.add("locked", `namespaceObject.metadata.?labels[?'%s'].orValue('') == 'true' &&
		request.userInfo.username.startsWith('system:serviceaccount:' + namespaceObject.metadata.name + ':')`, v1alpha1.LabelLocked)
	v.add("confines", `variables.resource in ['/resourcequotas', '/limitranges', 'networking.k8s.io/networkpolicies',
		'rbac.authorization.k8s.io/roles', 'rbac.authorization.k8s.io/rolebindings']`)
	v.add("subjects", "dyn(object).?subjects.orValue([])")
	v.add("oldSubjects", "oldObject == null ? [] : dyn(oldObject).?subjects.orValue([])")
	v.add("strangers", `variables.subjects.filter(s, !(s.kind == 'ServiceAccount' && s[?'namespace'].orValue('') in ['', namespaceObject.metadata.name]) &&
		!(variables.oldSubjects.size() <= %d && s in variables.oldSubjects)).map(s, s.kind + ' ' + (s[?'namespace'].orValue('') == '' ? '' : s['namespace'] + '/') + s.name)`, mostSubjects)
	v.add("ofBinding", `variables.subjects == variables.oldSubjects ? '' :
		variables.subjects.size() > %d ? 'a RoleBinding may have at most %[1]d subjects' :
		variables.strangers == [] ? '' :
		'a RoleBinding may name only service accounts of this namespace, and not the ' + %s.replace('\\n', ' ') + '; ask a platform admin to add it to the members of the UserConfig'`,
		mostSubjects, shortened("string(variables.strangers[0])"))
	v.add("ofNetworkPolicy", `namespaceObject.metadata.?annotations[?'%s'].orValue('') != '%s' || dyn(object).spec.?egress.orValue([]).size() == 0 ||
		oldObject != null && dyn(object).spec == dyn(oldObject).spec ? '' :
		'egress is restricted here, so a NetworkPolicy may have no spec.egress; ask a platform admin to add the peer to the networkPolicy of the UserConfig'`,
		v1alpha1.AnnotationEgress, EgressRestricted)
	v.add("sharedRoles", "namespaceObject.metadata.?annotations[?'%s'].orValue('')", v1alpha1.AnnotationSharedRoles)
	v.add("ofRole", `variables.sharedRoles != '*' && !(variables.name in variables.sharedRoles.split('/')) ||
		oldObject != null && dyn(object).?rules == dyn(oldObject).?rules ? '' :
		variables.sharedRoles == '*' ? 'no Role can be written, since the RoleBindings of the namespace could not all be checked; ask a platform admin to delete some' :
		'a RoleBinding gives this Role to someone outside the namespace, so only a platform admin can write its rules'`)
	// The label is refused so that nothing a member makes is sent to the manager's caches.
	v.add("problem", `variables.resource == '/namespaces' ? 'only a platform admin can change or delete the Namespace' :
		variables.locked ? 'the namespace is frozen, in quarantine, dropped, retained or being deleted, so its service accounts can only read' :
		!variables.confines ? '' :
		variables.name == 'zoperator' || variables.name.startsWith('zoperator-') ?
			'a ' + request.kind.kind + ' named zoperator or zoperator-* is kept by the operator; ' +
			(oldObject == null ? 'choose another name' : 'ask a platform admin to change the UserConfig') :
		object == null ? '' :
		dyn(object).metadata.?labels[?'%s'].orValue('') == '%s' ? 'the label %[1]s=%[2]s is kept by the operator; remove it' :
		request.kind.kind == 'Role' ? variables.ofRole :
		request.kind.kind == 'RoleBinding' ? variables.ofBinding :
		request.kind.kind == 'NetworkPolicy' ? variables.ofNetworkPolicy : ''`, v1alpha1.LabelManagedBy, v1alpha1.ManagedBy)
	return v
}

// exemptClusterWide adds the variable exempt, which holds for whoever may make the request in every namespace.
func (v *variables) exemptClusterWide() {
	// A policy sees an operation, not a verb. A check with no namespace is answered by cluster-wide rights alone.
	v.add("verbs", `{'CREATE': ['create', 'create'], 'UPDATE': ['update', 'patch'], 'DELETE': ['delete', 'deletecollection'], 'CONNECT': ['create', 'get']}[request.operation]`)
	const holds = "authorizer.group(request.resource.group).resource(request.resource.resource).subresource(request.?subResource.orValue('')).check(variables.verbs[%d]).allowed()"
	v.add("exempt", holds+" || "+holds, 0, 1)

}
