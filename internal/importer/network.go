package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// direction is what some NetworkPolicies say about ingress, or about egress.
type direction struct {
	isolated bool
	allowed  []v1alpha1.NetworkPeers
	// ownPods says that all traffic among the namespace's own pods is allowed, and all that all traffic is.
	ownPods, all bool
	// ownPorts says that the namespace's own pods are all allowed on some ports.
	ownPorts bool
}

func (a *direction) add(b direction) {
	a.isolated, a.ownPods, a.all, a.allowed = a.isolated || b.isolated, a.ownPods || b.ownPods, a.all || b.all, append(a.allowed, b.allowed...)
	a.ownPorts = a.ownPorts || b.ownPorts
}

// takeNetworkPolicies takes a policy whole or not at all. What policies allow adds up, so one that is kept beside ours acts as before.
func (d *draft) takeNetworkPolicies(policies []networkingv1.NetworkPolicySpec) {
	var ingress, egress direction
	var taken []int
	keep := func(index int, cause string) {
		d.differs(fmt.Sprintf("spec.networkPolicies.items[%d]", index), "%s. To keep it, remove metadata.ownerReferences from the NetworkPolicy capsule-%s-%d in each namespace", cause, d.name, index)
		if selectsByCapsulesLabel(policies[index]) {
			d.differs(fmt.Sprintf("spec.networkPolicies.items[%d]", index), "selects by the label %s, which a namespace loses when it moves. First add a peer that selects by %s", tenantLabel, v1alpha1.LabelTenant)
		}
	}
	for i, policy := range policies {
		if in, out, err := d.directionsOf(policy); err != nil {
			keep(i, err.Error()+", which no rule can say")
		} else {
			ingress.add(in)
			egress.add(out)
			taken = append(taken, i)
		}
	}
	if !ingress.isolated {
		for _, i := range taken {
			keep(i, "restricts egress alone, and any networkPolicy would restrict ingress too")
		}
		return
	}
	d.spec.NetworkPolicy = []v1alpha1.NetworkRule{}
	for _, peers := range d.rulesOf(ingress, "from") {
		d.spec.NetworkPolicy = append(d.spec.NetworkPolicy, v1alpha1.NetworkRule{AllowTrafficFrom: &peers})
	}
	// With no rule, egress is open, unless a policy that is kept isolates it.
	if !egress.isolated || egress.all && len(taken) == len(policies) {
		return
	}
	rules := d.rulesOf(egress, "to")
	if len(rules) == 0 {
		rules = []v1alpha1.NetworkPeers{{Anywhere: true, Ports: []v1alpha1.NetworkPort{{Port: 53, Protocol: "UDP"}}}} // It takes a rule to close egress.
	}
	for _, peers := range rules {
		d.spec.NetworkPolicy = append(d.spec.NetworkPolicy, v1alpha1.NetworkRule{AllowTrafficTo: &peers})
	}
	if !egress.all {
		d.differs("spec.networkPolicies", "egress to port 53 of any address is allowed too, for DNS")
	}
}

func selectsByCapsulesLabel(policy networkingv1.NetworkPolicySpec) bool {
	var peers []networkingv1.NetworkPolicyPeer
	for _, rule := range policy.Ingress {
		peers = append(peers, rule.From...)
	}
	for _, rule := range policy.Egress {
		peers = append(peers, rule.To...)
	}
	return slices.ContainsFunc(peers, func(peer networkingv1.NetworkPolicyPeer) bool {
		selector := ptr.Deref(peer.NamespaceSelector, metav1.LabelSelector{})
		return selector.MatchLabels[tenantLabel] != "" ||
			slices.ContainsFunc(selector.MatchExpressions, func(term metav1.LabelSelectorRequirement) bool { return term.Key == tenantLabel })
	})
}

// rulesOf minds that a namespace's own pods are allowed, unless a rule lists some of them.
func (d *draft) rulesOf(traffic direction, preposition string) (rules []v1alpha1.NetworkPeers) {
	for _, peers := range traffic.allowed {
		if traffic.ownPods || traffic.ownPorts {
			peers.Pods = nil
		}
		if peers.Anywhere || len(peers.Pods)+len(peers.Namespaces)+len(peers.Workloads)+len(peers.CIDRs) > 0 {
			rules = append(rules, peers)
		}
	}
	if !traffic.ownPods && !slices.ContainsFunc(rules, func(peers v1alpha1.NetworkPeers) bool { return len(peers.Pods) > 0 }) {
		d.differs("spec.networkPolicies", "all traffic %s a namespace's own pods is allowed too", preposition)
	}
	return rules
}

func (d *draft) directionsOf(policy networkingv1.NetworkPolicySpec) (ingress, egress direction, err error) {
	if !selectsAll(&policy.PodSelector) {
		return ingress, egress, errors.New("applies only to some pods")
	}
	types := policy.PolicyTypes
	ingress.isolated = len(types) == 0 || slices.Contains(types, networkingv1.PolicyTypeIngress)
	egress.isolated = len(types) == 0 && len(policy.Egress) > 0 || slices.Contains(types, networkingv1.PolicyTypeEgress)
	for _, rule := range policy.Ingress {
		err = cmp.Or(err, d.allow(&ingress, rule.From, rule.Ports))
	}
	for _, rule := range policy.Egress {
		err = cmp.Or(err, d.allow(&egress, rule.To, rule.Ports))
	}
	return ingress, egress, err
}

func (d *draft) allow(traffic *direction, peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) error {
	if !traffic.isolated {
		return nil
	}
	rule, anyPort := v1alpha1.NetworkPeers{Ports: portsOf(ports), Anywhere: len(peers) == 0}, len(ports) == 0
	if rule.Anywhere && anyPort {
		traffic.all, traffic.ownPods = true, true
		for _, protocol := range []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP} {
			rule.Ports = append(rule.Ports, portsOf([]networkingv1.NetworkPolicyPort{{Protocol: &protocol}})...)
		}
	}
	for _, peer := range peers {
		switch block := peer.IPBlock; {
		case block == nil:
			ownPods, err := d.addPods(&rule, peer)
			traffic.ownPorts = traffic.ownPorts || ownPods && peer.NamespaceSelector == nil
			if traffic.ownPods = traffic.ownPods || ownPods && anyPort; err != nil {
				return err
			}
		// An exception would also narrow the rule's other ranges.
		case len(block.Except) > 0:
			traffic.allowed = append(traffic.allowed, v1alpha1.NetworkPeers{CIDRs: []string{block.CIDR}, Except: block.Except, Ports: rule.Ports})
		default:
			rule.CIDRs = append(rule.CIDRs, block.CIDR)
		}
	}
	traffic.allowed = append(traffic.allowed, rule)
	return nil
}

// addPods reports whether the peer has all of the namespace's own pods.
func (d *draft) addPods(rule *v1alpha1.NetworkPeers, peer networkingv1.NetworkPolicyPeer) (ownPods bool, err error) {
	pods, namespaces := ptr.Deref(peer.PodSelector, metav1.LabelSelector{}), peer.NamespaceSelector
	switch {
	case len(pods.MatchExpressions) > 0 || namespaces != nil && len(namespaces.MatchExpressions) > 0:
		return false, errors.New("has a peer with matchExpressions")
	case namespaces == nil && selectsAll(&pods):
		return true, nil
	case namespaces == nil:
		rule.Pods = append(rule.Pods, selectorOf(pods.MatchLabels))
		return false, nil
	case selectsAll(namespaces):
		return false, errors.New("has a peer in every namespace")
	}
	for _, selector := range d.namespaceSelectors(namespaces.MatchLabels) {
		if selectsAll(&pods) {
			rule.Namespaces = append(rule.Namespaces, selector)
		} else {
			rule.Workloads = append(rule.Workloads, v1alpha1.Workload{Namespace: selector, Pod: selectorOf(pods.MatchLabels)})
		}
	}
	return selectsAll(&pods) && maps.Equal(namespaces.MatchLabels, map[string]string{tenantLabel: d.name}), nil
}

// namespaceSelectors puts our label in the place of Capsule's. Another Tenant is selected by both, since it may move in earlier or later.
func (d *draft) namespaceSelectors(labels map[string]string) []v1alpha1.Selector {
	old, moved := selectorOf(labels), selectorOf(labels)
	name, found := old[tenantLabel]
	if !found {
		return []v1alpha1.Selector{old}
	}
	delete(moved, tenantLabel)
	if moved[v1alpha1.LabelTenant] = name; string(name) == d.name {
		return []v1alpha1.Selector{moved}
	}
	return []v1alpha1.Selector{old, moved}
}

func selectsAll(selector *metav1.LabelSelector) bool {
	return len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

func selectorOf(labels map[string]string) v1alpha1.Selector {
	selector := v1alpha1.Selector{}
	for key, value := range labels {
		selector[key] = v1alpha1.LabelValue(value)
	}
	return selector
}

func portsOf(ports []networkingv1.NetworkPolicyPort) (taken []v1alpha1.NetworkPort) {
	for _, port := range ports {
		one := v1alpha1.NetworkPort{Protocol: string(ptr.Deref(port.Protocol, "")), EndPort: port.EndPort}
		switch {
		case port.Port == nil:
			one.Port, one.EndPort = 1, new(int32(65535))
		case port.Port.Type == intstr.String:
			one.Name = port.Port.StrVal
		default:
			one.Port = port.Port.IntVal
		}
		taken = append(taken, one)
	}
	return taken
}
