package admissionpolicy

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	// SleepName is that of the admission policy which keeps namespaces asleep.
	SleepName = "zoperator-sleep"
	// SleepCanary names a ConfigMap that is refused while the namespace sleeps.
	SleepCanary = SleepName + "-canary"
	// SleepCanaryReply is that refusal, before the Namespace's resourceVersion.
	SleepCanaryReply = "the namespace is asleep at resourceVersion "
)

// sleep refuses what internal/sleep stops. CEL has no clock, but the API server sets the creationTimestamp of a new object before admission.
func sleep() Denial {
	rules := []admissionv1.NamedRuleWithOperations{matching("", "pods"), matching("batch", "jobs"), matching("", "configmaps")}
	for i := range rules {
		rules[i].Operations = []admissionv1.OperationType{admissionv1.Create}
	}
	rules[2].ResourceNames = []string{SleepCanary}
	staysAwake := func(metadata string) string {
		return metadata + ".?labels[?'" + v1alpha1.LabelStayAwake + "'].orValue('') == 'true'"
	}
	var v variables
	v.add("metadata", "dyn(object).metadata")
	v.add("annotations", "namespaceObject.metadata.?annotations.orValue({})")
	v.add("until", "variables.annotations[?'%s'].orValue('')", v1alpha1.AnnotationAsleepUntil)
	v.add("asleep", `variables.until.matches('^[0-9]{4}-[0-9-]{5}T[0-9:]{8}(Z|[+-][0-9:]{5})$') &&
		timestamp(variables.metadata.creationTimestamp) < timestamp(variables.until)`)
	v.add("isPod", "request.kind.kind == 'Pod'")
	v.add("owners", `variables.metadata.?ownerReferences.orValue([]).filter(owner, owner.?controller.orValue(false) == true && (variables.isPod ?
		owner.apiVersion == 'apps/v1' && owner.kind in ['ReplicaSet', 'StatefulSet', 'DaemonSet'] : owner.apiVersion == 'batch/v1' && owner.kind == 'CronJob'))`)
	v.add("exempt", "variables.annotations[?'%s'].orValue('').split(',')", v1alpha1.AnnotationStaysAwake)
	v.add("hash", "'-' + variables.metadata.?labels[?'pod-template-hash'].orValue('')")
	// kubectl create job --from gives its Job the CronJob as an owner, and that annotation.
	v.add("staysAwake", `%s || variables.owners.exists(owner, owner.kind + '/' + owner.name in variables.exempt ||
			owner.kind == 'ReplicaSet' && owner.name.endsWith(variables.hash) && 'Deployment/' + owner.name.substring(0, owner.name.size() - variables.hash.size()) in variables.exempt) ||
		(variables.isPod ? dyn(object).spec.?volumes.orValue([]).exists(volume, has(volume.ephemeral)) :
			%s || variables.metadata.?annotations[?'cronjob.kubernetes.io/instantiate'].orValue('') == 'manual')`,
		staysAwake("variables.metadata"), staysAwake("dyn(object).spec.template.?metadata"))
	v.add("problem", `variables.owners == [] || !variables.asleep || variables.staysAwake ? '' :
		'this namespace sleeps until ' + variables.until + '. To wake it now, run: zoperator wake ' + request.namespace + ' --for 2h'`)
	return denial(SleepName, labelled(v1alpha1.LabelAsleep, rules...), v, admissionv1.Validation{
		Expression:        "request.kind.kind != 'ConfigMap' || !variables.asleep",
		MessageExpression: "'" + SleepCanaryReply + "' + namespaceObject.metadata.resourceVersion",
		Reason:            new(metav1.StatusReasonForbidden),
	})
}
