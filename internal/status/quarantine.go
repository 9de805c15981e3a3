package status

import (
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// quarantined goes by what the bindings and the NetworkPolicy hold, and not by what was asked for.
func (p Pass) quarantined() bool {
	if !p.Home.Config.Quarantined() {
		return false
	}
	if !p.Home.Claim.Held() && !p.recorded() {
		return true // Nothing in it is the tenant's.
	}
	left, known := p.accessLeft()
	given := p.Home.Grants.Set()
	if !known || !p.templatesFollowed() || slices.ContainsFunc(left.List, func(grant resolve.Grant) bool { return !given.Covers(grant) }) {
		return false
	}
	policy := p.Observed.Ours(render.NetworkPolicyRef)
	if i := slices.IndexFunc(p.Results, func(result diff.Result) bool { return result.Ref == render.NetworkPolicyRef }); i >= 0 {
		policy = p.Results[i].Object
	}
	return render.IsClosed(policy) && p.Closure.Complete || p.Home.Terminating()
}

// templatesFollowed reports whether the objects of templates are seen to give no more than the tenant's grants.
func (p Pass) templatesFollowed() bool {
	for ref := range p.Home.Previous.Templated {
		if !diff.FollowsRevocations(p.Home, ref) {
			continue
		}
		live := p.Observed.Ours(ref)
		if i := slices.IndexFunc(p.Results, func(result diff.Result) bool { return result.Ref == ref }); i >= 0 {
			live = p.Results[i].Object
		}
		if tighter, err := render.Tightened(p.Home, ref, live); tighter != nil || err != nil || p.Observed.Objects[ref].Err != nil {
			return false
		}
	}
	return true
}

// openings names what a quarantine does not close.
func (p Pass) openings() (found warnings) {
	if p.Home.Config.Quarantined() && p.Home.Terminating() {
		found.add(v1alpha1.WarningQuarantineIncomplete, "the namespace %s is being deleted, so its NetworkPolicy goes too, and a pod that has not stopped keeps its traffic", p.Home.Name)
	}
	if names := p.Closure.PlatformBindings; len(names) > 0 {
		found.add(v1alpha1.WarningQuarantineIncomplete, "service accounts of namespaces that are no tenant's keep their access through these RoleBindings: %s. Delete any that you distrust", list(names))
	}
	return found
}
