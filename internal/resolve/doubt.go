package resolve

import "slices"

// certainGrants leaves out the members of a profile that could not be read or recorded,
// and the accounts of a deleted tenant whose end is unclear. It returns nil if that is nobody.
func (ns Namespace) certainGrants(in Input) *Grants {
	declared := ns.declared
	if ns.Undecodable != "" && ns.Config.Quarantined() {
		return &Grants{} // What was lost may be a responder's expiry.
	}
	if ns.ProfileProblem != nil {
		declared = ns.grantsOf(ns.profiles.certain().merge(ns.own, ns.Name))
	} else if len(in.Neighbours) == 0 {
		return nil
	}
	certain := ns.inForce(declared).without(func(grant Grant) bool {
		neighbour := in.Neighbours[grant.Subject.Namespace]
		return neighbour.EndUnclear && neighbour.Owner.DeletionTimestamp != nil
	})
	if !slices.ContainsFunc(ns.Grants.List, certain.Set().Lacks) {
		return nil
	}
	return &certain
}

// Given returns the namespace with its grants settled against the present access, and whether any was in
// doubt. A grant that rests on something that could not be read is kept as far as it exists, and never made.
func (ns Namespace) Given(present Grants) (settled Namespace, inDoubt bool) {
	if ns.certain == nil {
		return ns, false
	}
	certain := ns.certain.Set()
	kept := present.Within(ns.Grants.without(certain.Has)).without(func(grant Grant) bool { return grant.Role == RolePermissions })
	isKept := kept.Set().Has
	grants := ns.Grants.without(func(grant Grant) bool { return !certain.Has(grant) && !isKept(grant) })
	grants.List = slices.Concat(grants.List, kept.without(ns.Grants.Set().Has).List)
	ns.Grants, ns.certain = grants, nil
	return ns, true
}
