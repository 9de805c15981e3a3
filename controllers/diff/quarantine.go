package diff

import (
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/internal/policy"
)

// closeTraffic does not wait for the record, as no revocation does. A closed NetworkPolicy is found again without it.
func (r revocation) closeTraffic() {
	if r.verdict(kinds.Traffic) != resolve.Remove || r.ns.Live == nil || !r.ns.Claim.Held() || render.IsClosed(r.observed.Ours(render.NetworkPolicyRef)) {
		return
	}
	step := Put(render.ClosedNetworkPolicy(r.ns), r.observed)
	if index := r.addRevocation(step); step.Action == Report {
		r.steps[index].incidental = false
	}
}

// guardrailsOfResponders returns the steps that their grants need. Those are not the tenant's
// guardrails, which a quarantine holds as they are, and which would keep the responders out.
func (b *builder) guardrailsOfResponders() []int {
	needs := []int{b.recorded}
	if b.ns.Record.Guarded {
		proof := b.add(Step{Ref: b.namespaceRef(), Needs: []int{b.recorded}, incidental: true, proof: &Proof{Level: policy.Guard}})
		if b.ns.Grants.NeedGuard() {
			needs = append(needs, proof)
		}
	}
	return needs
}
