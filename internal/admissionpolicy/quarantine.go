package admissionpolicy

import (
	"github.com/zoperator/zoperator/api/v1alpha1"
)

// QuarantinePolicy returns the rules that keep RoleBindings and NetworkPolicies closed in a quarantine.
// They bind admins too, since a GitOps tool that heals drift has an admin's rights. They refuse no deletion.
func QuarantinePolicy(revision string) Denial {
	match := labelled(Quarantine.Label(), matching("rbac.authorization.k8s.io", "rolebindings"), matching("networking.k8s.io", "networkpolicies"), Quarantine.canaryRule())
	var v variables
	v.add("revision", "'%s'", revision)
	v.add("subjects", "dyn(object).?subjects.orValue([])")
	v.add("oldSubjects", "oldObject == null ? [] : dyn(oldObject).?subjects.orValue([])")
	v.add("opening", `request.kind.kind == 'RoleBinding' ?
			(variables.subjects == variables.oldSubjects || variables.subjects == [] ||
			variables.oldSubjects.size() <= %d && variables.subjects.size() <= %[1]d && variables.subjects.all(s, s in variables.oldSubjects) ? '' : 'no RoleBinding can gain a subject') :
		request.kind.kind != 'NetworkPolicy' || oldObject != null && dyn(object).spec == dyn(oldObject).spec ? '' :
		oldObject != null && request.name == 'zoperator' ? 'the NetworkPolicy zoperator cannot be changed' :
		dyn(object).spec.?ingress.orValue([]).size() + dyn(object).spec.?egress.orValue([]).size() > 0 ? 'no NetworkPolicy can allow traffic' : ''`, mostSubjects)
	// The manager has no fixed user name: it may run anywhere, and the CLI does its work in an uninstall. A restore may bring a closed object.
	v.add("exempt", `(dyn(request).?options.?fieldManager.orValue('') == '%s' || oldObject == null && variables.opening == '') &&
		authorizer.group('rbac.authorization.k8s.io').resource('roles').check('escalate').allowed()`, v1alpha1.FieldManager)
	// While a quarantine is being lifted, members can read its key.
	v.add("broken", `variables.opening != '' ? variables.opening :
		dyn(object).metadata.?annotations[?'%s'].orValue('') != (oldObject == null ? '' : dyn(oldObject).metadata.?annotations[?'%[1]s'].orValue('')) ?
			'only the operator writes the annotation %[1]s' : ''`, v1alpha1.AnnotationSaved)
	v.add("wayOut", `namespaceObject.metadata.?annotations[?'%s'].orValue('') == 'true' ?
		'Make someone a responder, or run zoperator quarantine ' + namespaceObject.metadata.?annotations[?'%s'].orValue('NAME') + ' --lift' :
		'It reopens once its tenant declares it and is not paused'`, v1alpha1.AnnotationQuarantined, v1alpha1.AnnotationOwner)
	v.add("problem", `variables.broken == '' ? '' :
		'the namespace was closed by a quarantine, so ' + variables.broken + '. ' + variables.wayOut + '. If no UserConfig serves the namespace, remove its label %s'`, v1alpha1.LabelClosed)
	return denial(Quarantine.Name(), match, v, Quarantine.canaryValidation()).exempting()
}
