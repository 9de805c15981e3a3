package resolve

import (
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zoperator/zoperator/internal/object"
)

// Tightened returns what the present access comes to once all that must go has gone.
// Nobody has a right in it that they lack now.
func (ns Namespace) Tightened(present Grants) Grants {
	switch verdict := ns.Mode.Verdict(object.Access); {
	case verdict == Hold:
		return present
	case verdict == Remove, ns.Config == nil:
		return Grants{}
	// To put off an expiry is a grant, so the binding's own time holds.
	case verdict == Tighten:
		return ns.unexpired(present.Within(ns.Grants))
	default:
		return present.Within(ns.Grants)
	}
}

// Within returns the rights that both g and allowed give. A subject whose role goes gets a smaller one
// that allowed gives it, and a subject keeps its role while a larger one is on its way.
func (g Grants) Within(allowed Grants) Grants {
	within := Grants{Reads: g.readsWithin(allowed)}
	held, permitted, demoted := g.Set(), allowed.Set(), map[rbacv1.Subject]bool{}
	for _, grant := range g.List {
		if grant.Role != RolePermissions && !permitted.Covers(grant) {
			demoted[grant.Subject] = true
		}
	}
	// In allowed's order, so that a later write of allowed itself finds nothing to change.
	for _, grant := range allowed.List {
		if until, has := held[grant.key()]; has {
			grant.Until = Earlier(grant.Until, until)
		} else if !demoted[grant.Subject] || grant.Role != RolePermissions && !held.Covers(grant) {
			continue
		}
		within.List = append(within.List, grant)
	}
	ownerless := len(allowed.Of(RolePermissions)) == 0
	for _, grant := range g.List {
		stays := permitted.Covers(grant) || grant.Role == RolePermissions && ownerless && len(allowed.rightsOf(grant.Subject)) > 0
		if stays && !permitted.Has(grant) {
			within.List = append(within.List, grant)
		}
	}
	holders := within.Of(RolePermissions)
	replaces := slices.ContainsFunc(holders, func(holder Grant) bool { return demoted[holder.Subject] })
	if within.Rules = g.rulesWithin(allowed, holders, replaces); len(within.Rules) > 0 {
		return within
	}
	// A Role with no rules needs no holder, but one who is bound to a Role that had none loses nothing.
	return within.without(func(grant Grant) bool { return grant.Role == RolePermissions && (len(g.Rules) > 0 || !held.Has(grant)) })
}

// rulesWithin returns the rules for RolePermissions that each holder has now and is allowed to keep.
// They go beyond the Role's present ones only where it replaces a ClusterRole.
func (g Grants) rulesWithin(allowed Grants, holders []Grant, replaces bool) []rbacv1.PolicyRule {
	stillHolders := !slices.ContainsFunc(holders, Grants{List: allowed.Of(RolePermissions)}.Set().Lacks)
	if !replaces && len(g.Rules) == 0 || stillHolders && !replaces && equality.Semantic.DeepEqual(g.Rules, allowed.Rules) {
		return g.Rules
	}
	bound := g.Of(RolePermissions)
	var bounds [][]rbacv1.PolicyRule
	for _, holder := range holders {
		bounds = append(bounds, g.rightsOf(holder.Subject), allowed.rightsOf(holder.Subject))
	}
	if len(holders) == 0 {
		bounds = append(bounds, allowed.Rules)
	}
	// Whoever is about to leave the binding must gain nothing in the meantime.
	if !replaces || slices.ContainsFunc(bound, Grants{List: holders}.Set().Lacks) {
		bounds = append(bounds, g.Rules)
	}
	inBounds := func(rule []rbacv1.PolicyRule) bool {
		return !slices.ContainsFunc(bounds, func(rights []rbacv1.PolicyRule) bool { return !covers(rights, rule) })
	}
	rules := keepVerbs(allowed.Rules, inBounds)
	rules = append(rules, keepVerbs(g.Rules, func(rule []rbacv1.PolicyRule) bool { return inBounds(rule) && !covers(rules, rule) })...)
	if covers(rules, g.Rules) && covers(g.Rules, rules) {
		return g.Rules
	}
	return rules
}

// NextExpiry returns when access must next be tightened with no edit, or zero for never.
func (ns Namespace) NextExpiry(present Grants) time.Time {
	if ns.Mode.Verdict(object.Access) == Tighten {
		return ns.Tightened(present).NextExpiry()
	}
	return ns.Grants.NextExpiry()
}
