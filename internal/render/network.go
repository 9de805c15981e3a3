package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// networkPolicy leaves out a rule whose peers come to nothing, since one with no peer allows everyone.
func networkPolicy(in input) []Object {
	if in.Mode.Closes() {
		return []Object{newObject(object.NetworkPolicy, GuardrailName, noTraffic())}
	}
	rules := in.Spec.NetworkPolicy
	if rules == nil && lacksDefault(in.Namespace, v1alpha1.ExceptionNoIsolation) {
		return nil
	}
	var from, to []v1alpha1.NetworkPeers
	for _, rule := range rules {
		if rule.AllowTrafficFrom != nil {
			from = append(from, *rule.AllowTrafficFrom)
		}
		if rule.AllowTrafficTo != nil {
			to = append(to, *rule.AllowTrafficTo)
		}
	}
	spec := networkingv1.NetworkPolicySpec{PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}}
	for _, allowed := range withOwnPods(from) {
		if peers := peers(in, allowed); len(peers) > 0 || allowed.Anywhere {
			spec.Ingress = append(spec.Ingress, networkingv1.NetworkPolicyIngressRule{From: peers, Ports: ports(allowed.Ports)})
		}
	}
	if len(to) > 0 {
		spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		for _, allowed := range append(withOwnPods(to), dns...) {
			if peers := peers(in, allowed); len(peers) > 0 || allowed.Anywhere {
				spec.Egress = append(spec.Egress, networkingv1.NetworkPolicyEgressRule{To: peers, Ports: ports(allowed.Ports)})
			}
		}
	}
	return []Object{newObject(object.NetworkPolicy, GuardrailName, &networkingv1.NetworkPolicy{Spec: spec})}
}

// AllowsIngress reports whether a stored NetworkPolicy has ingress rules that count.
func AllowsIngress(policy *networkingv1.NetworkPolicy) bool {
	return len(policy.Spec.Ingress) > 0 && slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress)
}

// AllowsEgress is the same for egress. Policies add up, so such a one widens what another restricts.
func AllowsEgress(policy *networkingv1.NetworkPolicy) bool {
	return len(policy.Spec.Egress) > 0 && slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
}

// RestrictsEgress reports whether pods reach only what the rules allow.
func RestrictsEgress(rules []v1alpha1.NetworkRule) bool {
	return slices.ContainsFunc(rules, func(rule v1alpha1.NetworkRule) bool { return rule.AllowTrafficTo != nil })
}

// Port 53 is open to any address, since a resolver may be a pod, a node-local
// cache or outside the cluster. OpenShift's pods listen on 5353.
var dns = []v1alpha1.NetworkPeers{
	{Anywhere: true, Ports: []v1alpha1.NetworkPort{{Port: 53, Protocol: "UDP"}, {Port: 53}}},
	{
		Namespaces: []v1alpha1.Selector{{corev1.LabelMetadataName: "openshift-dns"}},
		Ports:      []v1alpha1.NetworkPort{{Port: 5353, Protocol: "UDP"}, {Port: 5353}},
	},
}

// withOwnPods allows all of the tenant's own pods, unless a rule narrows them.
func withOwnPods(rules []v1alpha1.NetworkPeers) []v1alpha1.NetworkPeers {
	if slices.ContainsFunc(rules, func(rule v1alpha1.NetworkPeers) bool { return len(rule.Pods) > 0 }) {
		return rules
	}
	return append(rules, v1alpha1.NetworkPeers{Pods: []v1alpha1.Selector{{}}})
}

func peers(in input, allowed v1alpha1.NetworkPeers) []networkingv1.NetworkPolicyPeer {
	var list []networkingv1.NetworkPolicyPeer
	for _, labels := range allowed.Pods {
		list = append(list, networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{MatchLabels: overlay(labels, nil)}})
	}
	for _, labels := range allowed.Namespaces {
		list = append(list, networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{MatchLabels: overlay(labels, nil)}})
	}
	for _, workload := range allowed.Workloads {
		list = append(list, networkingv1.NetworkPolicyPeer{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: overlay(workload.Namespace, nil)},
			PodSelector:       &metav1.LabelSelector{MatchLabels: overlay(workload.Pod, nil)},
		})
	}
	for _, short := range allowed.Siblings {
		if selector := sibling(in, short); selector != nil {
			list = append(list, networkingv1.NetworkPolicyPeer{NamespaceSelector: selector})
		}
	}
	for _, cidr := range allowed.CIDRs {
		if block := blockOf(cidr, allowed.Except); block != nil {
			list = append(list, networkingv1.NetworkPolicyPeer{IPBlock: block})
		}
	}
	return list
}

// sibling selects by the tenant's label too, so that a namespace which only has the name is never let in.
func sibling(in input, short string) *metav1.LabelSelector {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelTenant: in.Config.Name}}
	if short != v1alpha1.SiblingsRequested {
		if selector.MatchLabels[corev1.LabelMetadataName] = in.Sibling(short); in.Sibling(short) == "" {
			return nil
		}
		return selector
	}
	if selector.MatchLabels[v1alpha1.LabelRequested] = "true"; len(in.Siblings.Strangers) > 0 {
		selector.MatchExpressions = []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: in.Siblings.Strangers},
		}
	}
	return selector
}

func ports(declared []v1alpha1.NetworkPort) []networkingv1.NetworkPolicyPort {
	var list []networkingv1.NetworkPolicyPort
	for _, port := range declared {
		target := intstr.FromInt32(port.Port)
		if port.Name != "" {
			target = intstr.FromString(port.Name)
		}
		list = append(list, networkingv1.NetworkPolicyPort{
			Protocol: new(cmp.Or(corev1.Protocol(port.Protocol), corev1.ProtocolTCP)),
			Port:     &target,
			EndPort:  port.EndPort,
		})
	}
	return list
}
