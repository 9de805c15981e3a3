package status

import (
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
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
	if !known || slices.ContainsFunc(left.List, func(grant resolve.Grant) bool { return !p.Home.Grants.Covers(grant) }) {
		return false
	}
	policy := p.Observed.Ours(render.NetworkPolicyRef)
	if i := slices.IndexFunc(p.Results, func(result diff.Result) bool { return result.Ref == render.NetworkPolicyRef }); i >= 0 {
		policy = p.Results[i].Object
	}
	return render.IsClosed(policy) || p.Home.Mode == resolve.Terminating
}

// addOpenings names what a quarantine cannot close.
func (w *warnings) addOpenings(ns resolve.Namespace, observed diff.Observed) {
	if ns.Config.Quarantined() && ns.Mode == resolve.Terminating {
		w.add(v1alpha1.WarningQuarantineIncomplete, "the namespace %s is being deleted, so its NetworkPolicy goes too, and a pod that has not stopped keeps its traffic", ns.Name)
	}
	var open, unknown []string
	for _, kind := range []*kinds.Kind{kinds.RoleBinding, kinds.NetworkPolicy} {
		found := observed.Openings[kind]
		if found == nil {
			continue
		}
		for _, name := range found.Names {
			open = append(open, kinds.Ref{Kind: kind, Name: name}.String())
		}
		if found.Partial {
			unknown = append(unknown, kind.Resource)
		}
	}
	if len(open) > 0 {
		w.add(v1alpha1.WarningQuarantineIncomplete, "these are not the operator's, so they still give access or allow traffic: %s. Save a copy of each, and delete it", list(open))
	}
	if len(unknown) > 0 {
		w.add(v1alpha1.WarningQuarantineIncomplete, "the namespace's %s could not all be read, so more of them may give access or allow traffic. List them with kubectl", strings.Join(unknown, " and "))
	}
}
