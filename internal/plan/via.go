package plan

import (
	"cmp"
	"slices"
	"sync"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/reach"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// actors are those who can act as a namespace's service accounts, before the plan and after it.
type actors struct{ was, will []reach.Actor }

// lender resolves a tenant once, and only if another namespace has one of its accounts as a member.
func (p *planner) lender(namespace string) actors {
	tenant := tenancy.Read(p.before.Namespaces[namespace]).Owner
	if holder, held := p.holders[namespace]; held && p.before.Tenants[tenant] == nil {
		tenant = holder.Name
	}
	if tenant = cmp.Or(p.takerOf(namespace, tenant), tenant); p.before.Tenants[tenant] == nil && p.after.Tenants[tenant] == nil {
		return actors{}
	}
	all, _ := p.lenders.LoadOrStore(tenant, sync.OnceValue(func() map[string]actors {
		found := map[string]actors{}
		for _, m := range p.follow(tenant, unrendered).moves {
			if m.was.Mode.Defers() || m.was.Mode.LacksSpec() {
				m = m.fromPresent(p.before.present[m.will.Name])
			}
			after := m.will.grants(m.was.Grants)
			if m.will.Mode.Defers() {
				after = m.will.Tightened(m.was.Grants)
			}
			if m.will.Claim.Verdict != tenancy.Conflict {
				found[m.will.Name] = actors{actorsOf(m.was.Grants, m.was.ClusterRoles), actorsOf(after, m.will.ClusterRoles)}
			}
		}
		return found
	}))
	return all.(func() map[string]actors)()[namespace]
}

func actorsOf(grants resolve.Grants, roles *resolve.ClusterRoles) (found []reach.Actor) {
	for _, grant := range grants.List {
		if grants.ReachesAccounts(grant.Role, roles) {
			found = append(found, reach.Actor{Subject: grant.Subject, Until: grant.Until})
		}
	}
	return found
}

// withVia returns the rights that the grants give, and then those that others have only through the service accounts among their holders.
func withVia(grants resolve.Grants, actorsIn func(string) []reach.Actor) []right {
	direct := rightsOf(grants)
	all := slices.Clone(direct)
	for _, own := range direct {
		for _, actor := range reach.Through(own.subject, own.until, actorsIn) {
			lasting := resolve.Grants{List: slices.DeleteFunc(slices.Clone(grants.List), func(grant resolve.Grant) bool {
				return grant.Subject != actor.Subject || !actor.EndsBy(grant.Until)
			})}
			if own.role != "" && lasting.Set().Covers(resolve.Grant{Subject: actor.Subject, Role: v1alpha1.TenantRole(own.role)}) || own.role == "" && hasAlready(direct, own, actor) {
				continue
			}
			borrowed := own
			borrowed.subject, borrowed.until, borrowed.via = actor.Subject, actor.Until, reach.Name(own.subject)
			all = append(all, borrowed)
		}
	}
	return all
}

func hasAlready(direct []right, wanted right, actor reach.Actor) bool {
	return slices.ContainsFunc(direct, func(own right) bool {
		return own.subject == actor.Subject && own.resource == wanted.resource && own.verb == wanted.verb && actor.EndsBy(own.until)
	})
}

// access lists what is gained and lost in a namespace. What a pause puts off comes last, and is marked.
func (p *planner) access(m move) []Access {
	// The namespace's own actors follow from the grants at hand, which spares resolving its tenant again.
	rights := func(grants resolve.Grants, roles *resolve.ClusterRoles, side func(actors) []reach.Actor) []right {
		own := sync.OnceValue(func() []reach.Actor { return actorsOf(grants, roles) })
		return withVia(grants, func(namespace string) []reach.Actor {
			if namespace == m.will.Name {
				return own()
			}
			return side(p.lender(namespace))
		})
	}
	after := func(grants resolve.Grants) []right {
		return rights(grants, m.will.ClusterRoles, func(a actors) []reach.Actor { return a.will })
	}
	was := rights(m.was.Grants, m.was.ClusterRoles, func(a actors) []reach.Actor { return a.was })
	if !m.will.Mode.Defers() {
		return compareRights(was, after(m.will.grants(m.was.Grants)))
	}
	meanwhile := after(m.will.Tightened(m.was.Grants))
	held := compareRights(meanwhile, after(m.will.Grants))
	for i := range held {
		held[i].Held = true
	}
	return append(compareRights(was, meanwhile), held...)
}
