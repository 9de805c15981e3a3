package admissionpolicy

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
)

// Mutator returns the admission policy that adds to a new pod the keys of policy.nodeSelector that it lacks, and its binding.
func Mutator() (*admissionv1.MutatingAdmissionPolicy, *admissionv1.MutatingAdmissionPolicyBinding) {
	const name = "zoperator-node-selector"
	pods := matching("", "pods")
	pods.Operations, pods.APIVersions = []admissionv1.OperationType{admissionv1.Create}, []string{"v1"}
	var v variables
	v.add("missing", `namespaceObject.metadata.?annotations[?'%s'].orValue('').split(',').filter(entry, entry != '').map(entry, entry.split('='))
		.filter(entry, !object.spec.?nodeSelector[?entry[0]].hasValue())`, Deny.annotation("nodeSelector"))
	// nodeSelector is atomic, so an apply configuration could not add to it.
	const patch = `(has(object.spec.nodeSelector) || variables.missing == [] ? [] : [JSONPatch{op: 'add', path: '/spec/nodeSelector', value: {}}]) + ` +
		`variables.missing.map(entry, JSONPatch{op: 'add', path: '/spec/nodeSelector/' + jsonpatch.escapeKey(entry[0]), value: entry[1]})`
	mutator := &admissionv1.MutatingAdmissionPolicy{ObjectMeta: objectMeta(name), Spec: admissionv1.MutatingAdmissionPolicySpec{
		FailurePolicy:      new(admissionv1.Fail),
		ReinvocationPolicy: admissionv1.NeverReinvocationPolicy,
		MatchConstraints:   labelled(Deny.Label(), pods),
		Variables:          v,
		Mutations:          []admissionv1.Mutation{{PatchType: admissionv1.PatchTypeJSONPatch, JSONPatch: &admissionv1.JSONPatch{Expression: patch}}},
	}}
	return mutator, &admissionv1.MutatingAdmissionPolicyBinding{ObjectMeta: objectMeta(name), Spec: admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: name}}
}
