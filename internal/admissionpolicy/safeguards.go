package admissionpolicy

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// DeletionRefusal begins the refusal to delete a tenant's Namespace.
const DeletionRefusal = "this namespace holds the data of the tenant "

// Safeguards returns the admission policies that keep one mistake from deleting data or lifting a tenant's confinement, and that of sleep.
// An uninstall removes them first.
func Safeguards() []Denial { return []Denial{DeletionPolicy(), profiles(), quarantineLift(), sleep()} }

func clusterScoped(operation admissionv1.OperationType, group, resource string) admissionv1.NamedRuleWithOperations {
	rule := matching(group, resource)
	rule.Operations, rule.Scope = []admissionv1.OperationType{operation}, new(admissionv1.ClusterScope)
	return rule
}

func everywhere(rules ...admissionv1.NamedRuleWithOperations) *admissionv1.MatchResources {
	match := labelled("", rules...)
	match.NamespaceSelector = &metav1.LabelSelector{}
	return match
}

// DeletionPolicy returns the safeguard that keeps namespaces from being deleted.
func DeletionPolicy() Denial {
	var v variables
	v.add("name", "dyn(oldObject).metadata.name")
	v.add("annotations", "dyn(oldObject).metadata.?annotations.orValue({})")
	// A copy of a tenant's Namespace has the original's mark, and so no record.
	v.add("ofNamespace", `!('%s' in variables.annotations) || variables.annotations[?'%s'].orValue('') != 'Namespace//' + variables.name ||
		variables.annotations[?'%s'].orValue('') == 'true' || has(dyn(oldObject).metadata.deletionTimestamp) ? '' :
		'%[4]s' + variables.annotations['%[1]s'] + '. To delete it with all in it, first run: kubectl annotate namespace ' +
		variables.name + ' %[3]s=true'`, v1alpha1.AnnotationOwner, v1alpha1.AnnotationObject, v1alpha1.AnnotationAllowDeletion, DeletionRefusal)
	// The option shows on the object for only a moment, so a manager that is down would miss it.
	v.add("orphans", "dyn(request).?options.?propagationPolicy.orValue('') == 'Orphan' || dyn(request).?options.?orphanDependents.orValue(false) == true")
	v.add("ofUserConfig", `!variables.orphans || dyn(oldObject).spec.?deletionPolicy.orValue('Delete') != 'Delete' &&
		dyn(oldObject).spec.?namespaces.orValue([]).all(entry, entry.?deletionPolicy.orValue('') != 'Delete') ? '' :
		'--cascade=orphan would not keep the namespaces. First set spec.deletionPolicy to Retain or Orphan, and take Delete out of each entry of spec.namespaces'`)
	v.add("problem", "request.resource.resource == 'namespaces' ? variables.ofNamespace : variables.ofUserConfig")
	return denial("zoperator-deletion", everywhere(
		clusterScoped(admissionv1.Delete, "", "namespaces"), clusterScoped(admissionv1.Delete, v1alpha1.GroupVersion.Group, "userconfigs")), v)
}

func profiles() Denial {
	var v variables
	v.add("problem", `dyn(oldObject).spec.?default.orValue(false) == false ? '' :
		'this is a default profile, and tenants that are made while it is missing would lack its guardrails. To withdraw it, first set spec.default to false'`)
	return denial("zoperator-profiles", everywhere(clusterScoped(admissionv1.Delete, v1alpha1.GroupVersion.Group, "tenantprofiles")), v)
}

func quarantineLift() Denial {
	var v variables
	// The command of release 0.2.0 left no other trace than its field manager.
	v.add("lifts", `!has(dyn(oldObject).spec.quarantine) ? false :
		dyn(oldObject).spec.quarantine.?setByCommand.orValue(false) == true ? dyn(object).spec.?quarantine.?setByCommand.orValue(false) != true :
		!has(dyn(object).spec.quarantine) && dyn(oldObject).metadata.?managedFields.orValue([]).exists(entry, entry.?manager.orValue('') == '%s')`, v1alpha1.QuarantineFieldManager)
	v.add("problem", `!variables.lifts || dyn(request).?options.?fieldManager.orValue('') == '%s' ? '' :
		'spec.quarantine was set by zoperator quarantine, and this would undo that. Apply the change in place of replacing the object, or run: zoperator quarantine ' +
		dyn(object).metadata.name + ' --lift'`, v1alpha1.QuarantineFieldManager)
	return denial("zoperator-quarantine-lift", everywhere(clusterScoped(admissionv1.Update, v1alpha1.GroupVersion.Group, "userconfigs")), v)
}
