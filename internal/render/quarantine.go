package render

import (
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
)

// NetworkPolicyRef names the one NetworkPolicy that a namespace can have.
var NetworkPolicyRef = object.Ref{Kind: object.NetworkPolicy, Name: GuardrailName}

func noTraffic() *networkingv1.NetworkPolicy {
	return &networkingv1.NetworkPolicy{Spec: networkingv1.NetworkPolicySpec{
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
	}}
}

// ClosedNetworkPolicy renders the namespace's NetworkPolicy as a quarantine has it.
func ClosedNetworkPolicy(ns resolve.Namespace) Object {
	obj := newObject(object.NetworkPolicy, GuardrailName, noTraffic())
	input{Namespace: ns}.stamp(obj)
	return obj
}

// IsClosed reports whether the object is a NetworkPolicy that isolates every pod, and allows nothing. No spec renders to that.
func IsClosed(obj object.Object) bool {
	policy, ok := obj.(*networkingv1.NetworkPolicy)
	return ok && equality.Semantic.DeepEqual(policy.Spec, noTraffic().Spec)
}

// OpensQuarantine reports whether the object is someone else's RoleBinding or NetworkPolicy that allows anything.
func OpensQuarantine(obj object.Object) bool {
	switch obj := obj.(type) {
	case *rbacv1.RoleBinding:
		ours := IsAccess(object.Ref{Kind: object.RoleBinding, Name: obj.Name}) && object.RoleBinding.Marked(obj)
		return !ours && len(obj.Subjects) > 0
	case *networkingv1.NetworkPolicy:
		ours := obj.Name == GuardrailName && object.NetworkPolicy.Marked(obj)
		return !ours && (AllowsIngress(obj) || AllowsEgress(obj))
	default:
		return false
	}
}
