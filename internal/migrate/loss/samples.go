package loss

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// samples are the ends and ports of the connections to try.
type samples struct {
	locals, pods []labels.Set
	remotes      []remote
	ports        []port
}

// remote is an address, or stands for all namespaces that the policies select alike.
type remote struct {
	Namespace
	name    string
	address netip.Addr
	own     bool
}

func (s samples) tooManyFor(policies []policy) bool {
	size := len(s.locals) * len(s.pods) * len(s.remotes) * len(s.ports)
	return size == 0 || size > mostChecks/max(1, sizeOf(policies))
}

func samplesFor(namespace string, policies []policy, cluster []Namespace) (s samples) {
	// An ordinary port comes first, since the first that differs is the one that is named.
	s.ports = []port{{corev1.ProtocolTCP, intstr.FromInt32(80)}, {corev1.ProtocolUDP, intstr.FromInt32(1)}, {corev1.ProtocolSCTP, intstr.FromInt32(1)}}
	addresses := []netip.Addr{netip.MustParseAddr("203.0.113.1"), netip.MustParseAddr("2001:db8::1")}
	var selectors, locals, pods []labels.Selector
	for _, one := range policies {
		locals, selectors = append(locals, one.pods), append(selectors, one.namespaceSelectors()...)
		for _, r := range one.rules {
			for _, other := range r.peers {
				pods, addresses = append(pods, other.pods), append(addresses, edgesOf(other.block)...)
			}
			for _, declared := range r.ports {
				s.ports = addPorts(s.ports, declared)
			}
		}
	}
	s.locals, s.pods = podsToldApartBy(locals), podsToldApartBy(pods)
	seen := map[string]bool{}
	for _, ns := range cluster {
		kind := fmt.Sprint(ns.Name == namespace)
		for _, selector := range selectors {
			kind += fmt.Sprint(selector.Matches(ns.Before), selector.Matches(ns.After))
		}
		if name := "namespaces such as " + ns.Name; !seen[kind] {
			if ns.Name == namespace {
				name = "its own pods"
			}
			seen[kind], s.remotes = true, append(s.remotes, remote{Namespace: ns, name: name, own: ns.Name == namespace})
		}
	}
	slices.SortFunc(addresses, netip.Addr.Compare)
	for _, address := range slices.Compact(addresses) {
		s.remotes = append(s.remotes, remote{name: address.String(), address: address})
	}
	return s
}

// podsToldApartBy returns one pod's labels for each combination of the selectors that can match, or nil if those are too many.
func podsToldApartBy(selectors []labels.Selector) []labels.Set {
	type term struct {
		selector int
		labels.Requirement
	}
	terms := map[string][]term{}
	for i, selector := range selectors {
		requirements, _ := selector.Requirements()
		for _, one := range requirements {
			terms[one.Key()] = append(terms[one.Key()], term{i, one})
		}
	}
	// Each pod has, for each selector, whether the keys so far have ruled it out.
	pods, ruledOut, steps := []labels.Set{{}}, [][]byte{make([]byte, len(selectors))}, 0
	for _, key := range slices.Sorted(maps.Keys(terms)) {
		choices := []labels.Set{{}, {key: "other"}}
		for _, one := range terms[key] {
			for _, value := range one.ValuesUnsorted() {
				choices = append(choices, labels.Set{key: value})
			}
		}
		if steps += len(pods) * len(choices) * (len(selectors) + len(terms[key]) + len(terms)); steps > mostChecks {
			return nil
		}
		earlier, earlierRuledOut, seen := pods, ruledOut, map[string]bool{}
		pods, ruledOut = nil, nil
		for i, pod := range earlier {
			for _, choice := range choices {
				out := slices.Clone(earlierRuledOut[i])
				for _, one := range terms[key] {
					if !one.Matches(choice) {
						out[one.selector] = 1
					}
				}
				if !seen[string(out)] {
					seen[string(out)], pods, ruledOut = true, append(pods, labels.Merge(pod, choice)), append(ruledOut, out)
				}
			}
		}
	}
	return pods
}

// edgesOf returns the first address of each range, and the first beyond it.
func edgesOf(block *networkingv1.IPBlock) (edges []netip.Addr) {
	if block == nil {
		return nil
	}
	for _, cidr := range append([]string{block.CIDR}, block.Except...) {
		prefix, err := netip.ParsePrefix(cidr)
		if err != nil {
			continue
		}
		bytes := prefix.Addr().AsSlice()
		for bit := prefix.Bits(); bit < 8*len(bytes); bit++ {
			bytes[bit/8] |= 0x80 >> (bit % 8)
		}
		last, _ := netip.AddrFromSlice(bytes)
		if edges = append(edges, prefix.Masked().Addr()); last.Next().IsValid() {
			edges = append(edges, last.Next())
		}
	}
	return edges
}

// addPorts adds the first of a range, and the first beyond it.
func addPorts(ports []port, declared networkingv1.NetworkPolicyPort) []port {
	protocol, first := ptr.Deref(declared.Protocol, corev1.ProtocolTCP), ptr.Deref(declared.Port, intstr.FromInt32(1))
	for _, one := range []port{{protocol, first}, {protocol, intstr.FromInt32(min(ptr.Deref(declared.EndPort, first.IntVal)+1, 65535))}} {
		if !slices.Contains(ports, one) {
			ports = append(ports, one)
		}
	}
	return ports
}

// differences words the first connection with the remote that is opened, and the first that is closed.
func (s samples) differences(direction networkingv1.PolicyType, had, has []policy, r remote) []string {
	found := map[bool]string{}
	for _, local := range s.locals {
		for _, pod := range s.pods {
			for _, to := range s.ports {
				now := allows(has, local, endpoint{r.address, r.own, r.After, pod}, to)
				if found[now] == "" && now != allows(had, local, endpoint{r.address, r.own, r.Before, pod}, to) {
					found[now] = describeConnection(direction, now, local, pod, to)
				}
			}
		}
	}
	return slices.Sorted(maps.Values(found))
}

func describeConnection(direction networkingv1.PolicyType, opened bool, local, pod labels.Set, to port) string {
	text := fmt.Sprintf("%s is %s, such as on %s %s", direction, map[bool]string{true: "opened", false: "closed"}[opened], to.protocol, &to.port)
	if len(local) > 0 {
		text += fmt.Sprintf(" for pods with %s", local)
	}
	if text += map[bool]string{true: ", from", false: ", to"}[direction == networkingv1.PolicyTypeIngress]; len(pod) > 0 {
		text += fmt.Sprintf(" pods with %s in", pod)
	}
	return text
}
