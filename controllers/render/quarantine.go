package render

import (
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/resolve"
)

// NetworkPolicyRef names the one NetworkPolicy that a namespace can have.
var NetworkPolicyRef = kinds.Ref{Kind: kinds.NetworkPolicy, Name: GuardrailName}

func noTraffic() *networkingv1.NetworkPolicy {
	return &networkingv1.NetworkPolicy{Spec: networkingv1.NetworkPolicySpec{
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
	}}
}

// ClosedNetworkPolicy renders the namespace's NetworkPolicy as a quarantine has it.
func ClosedNetworkPolicy(ns resolve.Namespace) Object {
	object := newObject(kinds.NetworkPolicy, GuardrailName, noTraffic())
	input{Namespace: ns}.stamp(object)
	return object
}

// IsClosed reports whether the object is a NetworkPolicy that isolates every pod, and allows nothing. No spec renders to that.
func IsClosed(object kinds.Object) bool {
	policy, ok := object.(*networkingv1.NetworkPolicy)
	return ok && equality.Semantic.DeepEqual(policy.Spec, noTraffic().Spec)
}

// OpensQuarantine reports whether the object is someone else's RoleBinding or NetworkPolicy that allows anything.
func OpensQuarantine(object kinds.Object) bool {
	switch object := object.(type) {
	case *rbacv1.RoleBinding:
		ours := IsAccess(kinds.Ref{Kind: kinds.RoleBinding, Name: object.Name}) && kinds.RoleBinding.Marked(object)
		return !ours && len(object.Subjects) > 0
	case *networkingv1.NetworkPolicy:
		ours, types := object.Name == GuardrailName && kinds.NetworkPolicy.Marked(object), object.Spec.PolicyTypes
		return !ours && (len(object.Spec.Ingress) > 0 && slices.Contains(types, networkingv1.PolicyTypeIngress) ||
			len(object.Spec.Egress) > 0 && slices.Contains(types, networkingv1.PolicyTypeEgress))
	default:
		return false
	}
}
