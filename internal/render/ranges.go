package render

import (
	"net/netip"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// holds reports whether every address of inner is in outer. The schema admits only ranges that parse.
func holds(outer, inner string) bool {
	wide, _ := netip.ParsePrefix(outer)
	narrow, _ := netip.ParsePrefix(inner)
	return wide.Overlaps(narrow) && wide.Bits() <= narrow.Bits()
}

// blockOf gives a range only the exceptions inside it, as the API server demands. It returns nil if they leave nothing of it.
func blockOf(cidr string, except []string) *networkingv1.IPBlock {
	block := &networkingv1.IPBlock{CIDR: cidr}
	for _, left := range except {
		if holds(left, cidr) {
			return nil
		} else if holds(cidr, left) {
			block.Except = append(block.Except, left)
		}
	}
	return block
}

// UnusedExceptions lists the entries of except that take nothing from their rule's cidrs.
func UnusedExceptions(rules []v1alpha1.NetworkRule) (unused []string) {
	for _, rule := range rules {
		for _, peers := range []*v1alpha1.NetworkPeers{rule.AllowTrafficFrom, rule.AllowTrafficTo} {
			if peers == nil {
				continue
			}
			unused = append(unused, slices.DeleteFunc(slices.Clone(peers.Except), func(left string) bool {
				return slices.ContainsFunc(peers.CIDRs, func(cidr string) bool { return holds(cidr, left) || holds(left, cidr) })
			})...)
		}
	}
	return unused
}
