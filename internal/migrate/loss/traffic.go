package loss

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Namespace is one of the cluster's, with its labels before the move and after it.
type Namespace struct {
	Name          string
	Before, After labels.Set
}

// mostChecks keeps a member's policies from holding a move up.
const mostChecks = 50_000_000

// Traffic names the connections of a namespace's pods that a move opens or closes. It tries one of each kind that the policies tell apart.
func Traffic(namespace string, before, after Contents, cluster []Namespace) (losses []Loss) {
	for _, direction := range []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress} {
		had, has := policiesOf(before, direction), policiesOf(after, direction)
		come := changed(has, had, cluster)
		if len(come)+len(changed(had, has, cluster)) == 0 {
			continue
		}
		tried := samplesFor(namespace, slices.Concat(had, come), cluster)
		if tried.tooManyFor(slices.Concat(had, has)) {
			losses = append(losses, Loss{Namespace: namespace, What: fmt.Sprintf("The %s rules are too many to compare", direction)})
			continue
		}
		for _, remote := range tried.remotes {
			for _, what := range tried.differences(direction, had, has, remote) {
				losses = append(losses, Loss{namespace, remote.name, what})
			}
		}
	}
	return losses
}

// policy is one direction of a NetworkPolicy.
type policy struct {
	source *networkingv1.NetworkPolicy
	pods   labels.Selector
	rules  []rule
}

type rule struct {
	peers []peer
	ports []networkingv1.NetworkPolicyPort
}

// peer has a block, or else pods. With no namespaces, those are of the policy's own.
type peer struct {
	block            *networkingv1.IPBlock
	namespaces, pods labels.Selector
}

func selectorOf(selector *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

func policiesOf(contents Contents, direction networkingv1.PolicyType) (policies []policy) {
	for _, source := range only[*networkingv1.NetworkPolicy](contents) {
		spec, ingress := source.Spec, direction == networkingv1.PolicyTypeIngress
		if !slices.Contains(spec.PolicyTypes, direction) && (len(spec.PolicyTypes) > 0 || !ingress && len(spec.Egress) == 0) {
			continue
		}
		one := policy{source: source, pods: selectorOf(&spec.PodSelector)}
		if ingress {
			for _, r := range spec.Ingress {
				one.rules = append(one.rules, rule{peersOf(r.From), r.Ports})
			}
		} else {
			for _, r := range spec.Egress {
				one.rules = append(one.rules, rule{peersOf(r.To), r.Ports})
			}
		}
		policies = append(policies, one)
	}
	return policies
}

func peersOf(declared []networkingv1.NetworkPolicyPeer) (peers []peer) {
	for _, one := range declared {
		next := peer{block: one.IPBlock, pods: selectorOf(one.PodSelector)}
		if one.NamespaceSelector != nil {
			next.namespaces = selectorOf(one.NamespaceSelector)
		}
		peers = append(peers, next)
	}
	return peers
}

func sizeOf(policies []policy) (size int) {
	for _, one := range policies {
		size++
		for _, r := range one.rules {
			size += 1 + len(r.peers) + len(r.ports)
		}
	}
	return size
}

// changed returns the policies that the others lack, and those that come to select other namespaces.
func changed(these, others []policy, cluster []Namespace) []policy {
	return slices.DeleteFunc(slices.Clone(these), func(one policy) bool {
		stays := slices.ContainsFunc(others, func(other policy) bool { return equality.Semantic.DeepEqual(one.source.Spec, other.source.Spec) })
		return stays && !slices.ContainsFunc(one.namespaceSelectors(), func(selector labels.Selector) bool {
			return slices.ContainsFunc(cluster, func(ns Namespace) bool { return selector.Matches(ns.Before) != selector.Matches(ns.After) })
		})
	})
}

func (p policy) namespaceSelectors() (selectors []labels.Selector) {
	for _, r := range p.rules {
		for _, one := range r.peers {
			if one.namespaces != nil {
				selectors = append(selectors, one.namespaces)
			}
		}
	}
	return selectors
}

// endpoint is the other end of a connection: an address, or else a pod.
type endpoint struct {
	address        netip.Addr
	own            bool
	namespace, pod labels.Set
}

type port struct {
	protocol corev1.Protocol
	port     intstr.IntOrString
}

func allows(policies []policy, local labels.Set, remote endpoint, to port) bool {
	isolated := false
	for _, one := range policies {
		if !one.pods.Matches(local) {
			continue
		}
		isolated = true
		for _, r := range one.rules {
			if (len(r.peers) == 0 || slices.ContainsFunc(r.peers, remote.is)) && (len(r.ports) == 0 || slices.ContainsFunc(r.ports, to.isIn)) {
				return true
			}
		}
	}
	return !isolated
}

func (e endpoint) is(p peer) bool {
	switch within := func(cidr string) bool {
		prefix, err := netip.ParsePrefix(cidr)
		return err == nil && prefix.Contains(e.address)
	}; {
	case p.block != nil || e.address.IsValid():
		return p.block != nil && within(p.block.CIDR) && !slices.ContainsFunc(p.block.Except, within)
	case p.namespaces == nil:
		return e.own && p.pods.Matches(e.pod)
	default:
		return p.namespaces.Matches(e.namespace) && p.pods.Matches(e.pod)
	}
}

func (p port) isIn(declared networkingv1.NetworkPolicyPort) bool {
	first := ptr.Deref(declared.Port, intstr.FromInt32(1))
	last := ptr.Deref(declared.EndPort, map[bool]int32{true: 65535, false: first.IntVal}[declared.Port == nil])
	switch {
	case ptr.Deref(declared.Protocol, corev1.ProtocolTCP) != p.protocol:
		return false
	case p.port.Type == intstr.String:
		return p.port == first || first == intstr.FromInt32(1) && last == 65535
	default:
		return first.Type == intstr.Int && first.IntVal <= p.port.IntVal && p.port.IntVal <= last
	}
}
