package admissionpolicy

import (
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// AppliedPolicy returns the rule that keeps members from making, changing or deleting an object with the mark and the label of an
// applied one. So such an object can be believed. Its controller may still write its status, with whatever rights.
func AppliedPolicy(revision string) Denial {
	match := labelled(Applied.Label(), guarding("*", "*", "*/status"))
	match.ObjectSelector.MatchLabels = map[string]string{v1alpha1.LabelApplied: "true"}
	// Some controllers copy labels and annotations to what they make, which then has another's mark.
	marked := func(object string) string {
		return fmt.Sprintf(`%s != null && dyn(%[1]s).metadata.?labels[?'%[3]s'].orValue('') == 'true' &&
			dyn(%[1]s).metadata.?annotations[?'%[2]s'].orValue('').split(' ')[0] == request.kind.kind + '.' + request.kind.group + '/' + namespaceObject.metadata.name + '/' + dyn(%[1]s).metadata.name`,
			object, v1alpha1.AnnotationObject, v1alpha1.LabelApplied)
	}
	var v variables
	v.add("revision", "'%s'", revision)
	v.exemptClusterWide()
	v.add("statusAlone", `request.?subResource.orValue('') == 'status' && dyn(object).metadata.?labels == dyn(oldObject).metadata.?labels &&
		dyn(object).metadata.?annotations == dyn(oldObject).metadata.?annotations && dyn(object).metadata.?finalizers == dyn(oldObject).metadata.?finalizers &&
		dyn(object).metadata.?ownerReferences == dyn(oldObject).metadata.?ownerReferences`)
	v.add("problem", `variables.statusAlone ? '' :
		%s ? 'this ' + request.kind.kind + ' is kept by the operator; ask a platform admin to change its template, its add-on or the UserConfig' :
		%s ? 'the label %s is kept by the operator; remove it' : ''`, marked("oldObject"), marked("object"), v1alpha1.LabelApplied)
	applied := denial(Applied.Name(), match, v, Applied.canaryValidation()).exempting()
	// Nearly every write is the manager's own apply, which this spares the rest. Its canary is a dry run.
	applied.Policy.Spec.MatchConditions = []admissionv1.MatchCondition{{Name: "may-be-a-member", Expression: oneLine(`request.dryRun || request.operation == 'DELETE' ||
		!authorizer.group(request.resource.group).resource(request.resource.resource).subresource(request.?subResource.orValue(''))
		.check(request.operation == 'CREATE' ? 'create' : 'patch').allowed()`)}}
	return applied
}
