package live

import (
	"context"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live/internal/wire"
	"github.com/zoperator/zoperator/controllers/render"
)

// widenersNamed is how many NetworkPolicies a warning names.
const widenersNamed = 3

// egressWideners looks through the namespace's other NetworkPolicies, which no cache holds, since members can make any number.
func (p *Pass) egressWideners(ctx context.Context) (names []string, unchecked bool) {
	kind := kinds.NetworkPolicy
	err := p.cluster.scan(ctx, resourceOf(kind, p.namespace), metav1.ListOptions{FieldSelector: "metadata.name!=" + render.GuardrailName}, func(item wire.Object) bool {
		other := &networkingv1.NetworkPolicy{}
		if !decodeListed(item, other) {
			unchecked = true
		} else if len(other.Spec.Egress) > 0 && slices.Contains(other.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
			names = append(names, other.Name)
			p.await(kinds.Ref{Kind: kind, Name: other.Name}, other)
		}
		return len(names) == widenersNamed
	})
	unchecked = unchecked || err != nil
	p.recheck = p.recheck || unchecked
	return names, unchecked
}
