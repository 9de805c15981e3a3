package resolve

import (
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// needsGuard reports whether the grant goes beyond what the roles up to admin allow.
func needsGuard(grant Grant) bool {
	name, _ := ClusterRoleOf(grant.Role)
	return name != "" || grant.Role == v1alpha1.RoleOwner || grant.Role == RoleFrozenOwner
}

// NeedGuard reports whether any of the grants does.
func (g Grants) NeedGuard() bool { return slices.ContainsFunc(g.List, needsGuard) }

// guarded never turns back: a binding or a NetworkPolicy that a member has made outlives the member's grant.
func (ns Namespace) guarded() bool {
	switch {
	case ns.Previous.Guarded || ns.Mode.Verdict(object.Access) != Write:
		return ns.Previous.Guarded
	// A restore may bring what the members made before the quarantine.
	case ns.Config.Quarantined() && ns.ClusterRoles.extend(ns.declaredGrants(ns.Spec)).At(ns.Now).NeedGuard():
		return true
	default:
		return ns.Grants.NeedGuard()
	}
}

// Locked reports whether the namespace's own service accounts must write nothing in it. Members can have bound them only under the guard.
func (ns Namespace) Locked() bool {
	return ns.Record.Guarded && ns.Config != nil && (ns.Spec.Frozen || ns.Config.Quarantined() || ns.Dropped || ns.Mode.Verdict(object.Access) == Remove)
}
