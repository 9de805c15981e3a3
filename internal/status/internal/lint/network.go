package lint

import (
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// privateRanges are where clusters take their pods' addresses from.
var privateRanges = prefixesOf([]string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fd00::/8"})

// fewestPodBits is the size of the range that one node usually has for its pods.
const fewestPodBits = 8

func prefixesOf(cidrs []string) (prefixes []netip.Prefix) {
	for _, cidr := range cidrs {
		if prefix, err := netip.ParsePrefix(cidr); err == nil {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

func holds(outer, inner netip.Prefix) bool {
	return outer.Overlaps(inner) && outer.Bits() <= inner.Bits()
}

func (f *findings) addNetwork(rules []v1alpha1.NetworkRule) {
	for _, rule := range rules {
		if rule.AllowTrafficFrom != nil {
			f.addPeers("allowTrafficFrom", rule.AllowTrafficFrom, true)
		}
		if peers := rule.AllowTrafficTo; peers != nil {
			// Other tenants' own policies still keep this one out, so a port to anywhere is no mistake.
			f.addPeers("allowTrafficTo", peers, len(peers.Ports) == 0)
			f.addNamedPorts(peers)
		}
	}
}

func (f *findings) addPeers(field string, peers *v1alpha1.NetworkPeers, podsMatter bool) {
	if len(peers.Namespaces) > 0 && len(peers.Pods) > 0 {
		f.add(v1alpha1.WarningPeersNotCombined, "a rule's %s has both namespaces and pods, which do not narrow each other. It allows all pods of the namespaces with %s, "+
			"and cuts the tenant's own pods off from each other, except for those with %s. For some pods of another namespace, use workloads; if you mean both, write two rules",
			field, describe(peers.Namespaces[0]), describe(peers.Pods[0]))
	}
	except := prefixesOf(peers.Except)
	for _, cidr := range prefixesOf(peers.CIDRs) {
		// One private range alone may well be an office's.
		private := slices.DeleteFunc(slices.Clone(privateRanges), func(private netip.Prefix) bool { return !holds(cidr, private) || cidr.Bits() == private.Bits() })
		// Only the admin knows the pods' range, so any private exception of a fitting size is taken for it.
		spared := slices.ContainsFunc(except, func(left netip.Prefix) bool {
			return left.Addr().BitLen()-left.Bits() >= fewestPodBits && slices.ContainsFunc(private, left.Overlaps)
		})
		if slices.ContainsFunc(except, func(left netip.Prefix) bool { return holds(left, cidr) }) {
			f.add(v1alpha1.WarningFieldUnused, "a rule's %s allows nothing of %s, since except leaves all of it out. Narrow except, or remove the range", field, cidr)
		} else if podsMatter && len(private) > 0 && !spared {
			f.add(v1alpha1.WarningRangeIncludesPods, "a rule's %s has the range %s. With network plugins such as Calico, that takes in every other tenant's pods. "+
				"Put the cluster's pod range in except; to allow everyone on some ports, use anywhere", field, cidr)
		}
	}
}

func describe(selector v1alpha1.Selector) string {
	set := labels.Set{}
	for key, value := range selector {
		set[key] = string(value)
	}
	return set.String()
}

func (f *findings) addNamedPorts(peers *v1alpha1.NetworkPeers) {
	if len(peers.CIDRs) == 0 || len(peers.Pods)+len(peers.Namespaces)+len(peers.Workloads)+len(peers.Siblings) > 0 {
		return
	}
	for _, port := range peers.Ports {
		if port.Name != "" {
			f.add(v1alpha1.WarningFieldUnused, "the port name %s allows nothing outside the cluster, such as at %s, since only pods name their ports. Give the port's number", port.Name, peers.CIDRs[0])
		}
	}
}

// addRequestedSiblings leaves out a profile's rules, which are written for many tenants.
func (f *findings) addRequestedSiblings(config *v1alpha1.UserConfig, tenant *resolve.Tenant) {
	if config.Spec.SelfService != nil || hasRequested(tenant) {
		return
	}
	rules := slices.Clone(config.Spec.NetworkPolicy)
	for i := range config.Spec.Namespaces {
		rules = append(rules, config.Spec.Namespaces[i].NetworkPolicy...)
	}
	for _, rule := range rules {
		for _, peers := range []*v1alpha1.NetworkPeers{rule.AllowTrafficFrom, rule.AllowTrafficTo} {
			if peers != nil && slices.Contains(peers.Siblings, v1alpha1.SiblingsRequested) {
				f.add(v1alpha1.WarningFieldUnused, "a network rule names the siblings requested, but the tenant has no selfService, so there are none. Add selfService, or remove them")
			}
		}
	}
}

func hasRequested(tenant *resolve.Tenant) bool {
	return slices.ContainsFunc(tenant.Further, func(ns resolve.Namespace) bool { return ns.Record.Request != nil })
}
