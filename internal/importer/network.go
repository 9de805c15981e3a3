package importer

import (
	"cmp"
	"maps"
	"net/netip"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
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

// takeNetworkPolicies takes a policy whole, or keeps it as it is in a template. What policies allow adds up, so it acts there as before.
func (d *draft) takeNetworkPolicies(policies []networkingv1.NetworkPolicySpec) {
	var ingress, egress direction
	var taken []int
	keep := func(index int) {
		d.addGuardrail(d.namespaces, networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy"), withOurLabel(policies[index]))
	}
	for i, policy := range policies {
		if in, out, sayable := d.directionsOf(policy); sayable {
			ingress.add(in)
			egress.add(out)
			taken = append(taken, i)
		} else {
			keep(i)
		}
	}
	// Any networkPolicy restricts ingress.
	if !ingress.isolated {
		for _, i := range taken {
			keep(i)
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
		d.notes("spec.networkPolicies", "egress to port 53 of any address is allowed too, for DNS")
	}
}

// withOurLabel has a policy that selects namespaces by Capsule's label select the same ones once they have moved.
func withOurLabel(policy networkingv1.NetworkPolicySpec) networkingv1.NetworkPolicySpec {
	policy = *policy.DeepCopy()
	for i := range policy.Ingress {
		policy.Ingress[i].From = peersByBothLabels(policy.Ingress[i].From)
	}
	for i := range policy.Egress {
		policy.Egress[i].To = peersByBothLabels(policy.Egress[i].To)
	}
	return policy
}

func peersByBothLabels(peers []networkingv1.NetworkPolicyPeer) (all []networkingv1.NetworkPolicyPeer) {
	for _, peer := range peers {
		selector := cmp.Or(peer.NamespaceSelector, &metav1.LabelSelector{})
		// What is left out by one label must be left out by the other.
		for _, term := range selector.MatchExpressions {
			if term.Key == capsule.LabelTenant && excludes(term) {
				term.Key = v1alpha1.LabelTenant
				selector.MatchExpressions = append(selector.MatchExpressions, term)
			}
		}
		twin := peer.DeepCopy()
		if name, found := selector.MatchLabels[capsule.LabelTenant]; found {
			delete(twin.NamespaceSelector.MatchLabels, capsule.LabelTenant)
			twin.NamespaceSelector.MatchLabels[v1alpha1.LabelTenant] = name
		}
		for i, term := range selector.MatchExpressions {
			if term.Key == capsule.LabelTenant && !excludes(term) {
				twin.NamespaceSelector.MatchExpressions[i].Key = v1alpha1.LabelTenant
			}
		}
		if all = append(all, peer); !reflect.DeepEqual(*twin, peer) {
			all = append(all, *twin)
		}
	}
	return all
}

func excludes(term metav1.LabelSelectorRequirement) bool {
	return term.Operator == metav1.LabelSelectorOpNotIn || term.Operator == metav1.LabelSelectorOpDoesNotExist
}

// masked takes a range as Kubernetes does, which ignores the address's bits beyond the length.
func (d *draft) masked(cidrs ...string) (ranges []string) {
	for _, text := range cidrs {
		if prefix, err := netip.ParsePrefix(text); err == nil && prefix != prefix.Masked() {
			d.notes("spec.networkPolicies", "the range %s is taken as %s, as Kubernetes takes it", text, prefix.Masked())
			text = prefix.Masked().String()
		}
		ranges = append(ranges, text)
	}
	return ranges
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
		d.notes("spec.networkPolicies", "all traffic %s a namespace's own pods is allowed too", preposition)
	}
	return rules
}

// directionsOf reports whether rules can say the policy.
func (d *draft) directionsOf(policy networkingv1.NetworkPolicySpec) (ingress, egress direction, sayable bool) {
	sayable = selectsAll(&policy.PodSelector)
	types := policy.PolicyTypes
	ingress.isolated = len(types) == 0 || slices.Contains(types, networkingv1.PolicyTypeIngress)
	egress.isolated = len(types) == 0 && len(policy.Egress) > 0 || slices.Contains(types, networkingv1.PolicyTypeEgress)
	for _, rule := range policy.Ingress {
		sayable = sayable && d.allow(&ingress, rule.From, rule.Ports)
	}
	for _, rule := range policy.Egress {
		sayable = sayable && d.allow(&egress, rule.To, rule.Ports)
	}
	return ingress, egress, sayable
}

func (d *draft) allow(traffic *direction, peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) (sayable bool) {
	if !traffic.isolated {
		return true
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
			ownPods, sayable := d.addPods(&rule, peer)
			traffic.ownPorts = traffic.ownPorts || ownPods && peer.NamespaceSelector == nil
			if traffic.ownPods = traffic.ownPods || ownPods && anyPort; !sayable {
				return false
			}
		// An exception would also narrow the rule's other ranges.
		case len(block.Except) > 0:
			traffic.allowed = append(traffic.allowed, v1alpha1.NetworkPeers{CIDRs: d.masked(block.CIDR), Except: d.masked(block.Except...), Ports: rule.Ports})
		default:
			rule.CIDRs = append(rule.CIDRs, d.masked(block.CIDR)...)
		}
	}
	traffic.allowed = append(traffic.allowed, rule)
	return true
}

// addPods reports whether the peer has all of the namespace's own pods.
func (d *draft) addPods(rule *v1alpha1.NetworkPeers, peer networkingv1.NetworkPolicyPeer) (ownPods, sayable bool) {
	pods, namespaces := ptr.Deref(peer.PodSelector, metav1.LabelSelector{}), peer.NamespaceSelector
	switch {
	case len(pods.MatchExpressions) > 0 || namespaces != nil && len(namespaces.MatchExpressions) > 0:
		return false, false
	case namespaces == nil && selectsAll(&pods):
		return true, true
	case namespaces == nil:
		rule.Pods = append(rule.Pods, selectorOf(pods.MatchLabels))
		return false, true
	case selectsAll(namespaces):
		return false, false
	}
	for _, selector := range d.namespaceSelectors(namespaces.MatchLabels) {
		if selectsAll(&pods) {
			rule.Namespaces = append(rule.Namespaces, selector)
		} else {
			rule.Workloads = append(rule.Workloads, v1alpha1.Workload{Namespace: selector, Pod: selectorOf(pods.MatchLabels)})
		}
	}
	return selectsAll(&pods) && maps.Equal(namespaces.MatchLabels, map[string]string{capsule.LabelTenant: d.name}), true
}

// namespaceSelectors puts our label in the place of Capsule's. Another Tenant is selected by both, since it may move in earlier or later.
func (d *draft) namespaceSelectors(labels map[string]string) []v1alpha1.Selector {
	old, moved := selectorOf(labels), selectorOf(labels)
	name, found := old[capsule.LabelTenant]
	if !found {
		return []v1alpha1.Selector{old}
	}
	delete(moved, capsule.LabelTenant)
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
