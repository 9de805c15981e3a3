package plan

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// The warnings about a takeover.
const (
	TakeoverUnsafe      = "TakeoverUnsafe"
	FormerTenantUnknown = "FormerTenantUnknown"
)

// withTakeovers gives each tenant that the plan leaves the status that the manager would write first.
func withTakeovers(before, after World, records tenancy.Records) World {
	after.Tenants = maps.Clone(after.Tenants)
	for name, tenant := range after.Tenants {
		next := *tenant
		if before.Namespaces == nil && tenant.Spec.TakesOverFrom == nil {
			continue
		} else if old := before.Tenants[name]; old != nil {
			next.Status = old.Status
		}
		if settled := tenancy.WithTakeovers(&next, records); !settled.SameTakeovers(&tenant.Status) {
			next.Status = tenant.Status
			next.Status.TakenOver, next.Status.TakesBackFrom, after.Tenants[name] = settled.TakenOver, settled.TakesBackFrom, &next
		}
	}
	return after
}

// records goes by a cluster's namespaces. With no cluster to ask, it assumes that each tenant has those that it declares.
func (w World) records() tenancy.Records {
	all := sync.OnceValue(func() map[string][]*corev1.Namespace {
		byTenant := map[string][]*corev1.Namespace{}
		for _, namespace := range w.Namespaces {
			for _, had := range append(tenancy.TakenFrom(namespace), tenancy.Former{Tenant: namespace.Annotations[v1alpha1.AnnotationOwner]}) {
				byTenant[had.Tenant] = append(byTenant[had.Tenant], namespace)
			}
		}
		if w.Namespaces != nil {
			return byTenant
		}
		for owner, tenant := range w.Tenants {
			for i, name := range tenant.DeclaredNamespaces() {
				namespace := standIn(name, tenant)
				if record := tenancy.Read(namespace); i > 0 {
					record.Entry.Name = tenant.Spec.Namespaces[i-1].Name
					record.WriteTo(namespace)
				}
				byTenant[owner] = append(byTenant[owner], namespace)
			}
		}
		return byTenant
	})
	return func(tenant string) []*corev1.Namespace { return all()[tenant] }
}

// leftBehind names the namespaces of the tenant's former tenants that nobody has after the plan.
func (p *planner) leftBehind(tenant *v1alpha1.UserConfig) []string {
	return tenancy.LeftBehind(tenant, p.records, func(namespace *corev1.Namespace) bool {
		record := tenancy.Read(namespace)
		return len(p.declarers[namespace.Name]) == 0 && (record.Request == nil || p.after.Tenants[record.Owner] == nil)
	})
}

// addUnknownFormers is for names that the plan adds, since files do not show whom a tenant took over from long ago.
func (w *warnings) addUnknownFormers(p *planner, c transition) {
	for _, former := range c.next.Spec.TakesOverFrom {
		if (c.old == nil || !slices.Contains(c.old.Spec.TakesOverFrom, former)) && p.before.Tenants[former] == nil && p.records(former) == nil {
			w.add(FormerTenantUnknown, "takesOverFrom names %s, which is no tenant and has left no namespace, so nothing is taken from it", former)
		}
	}
}

// addUnsafeTakeover tells what is lost if the former tenant lets go before the new one is applied.
func (w *warnings) addUnsafeTakeover(was state, formerStays bool) {
	if was.Config == nil {
		return
	}
	deleted := was.Spec.DeletionPolicyFor(was.Claim.Origin) == v1alpha1.DeletionPolicyDelete && (!formerStays || was.Record.Entry.DeletionPolicy == v1alpha1.DeletionPolicyDelete)
	const remedy = "First give it a deletionGracePeriod above 0s, in a change of its own"
	if period, _ := cmp.Or(was.Spec.DeletionGracePeriod, v1alpha1.DefaultGracePeriod).Parse(); deleted && period == 0 {
		w.add(TakeoverUnsafe, "if the change to %s is applied first, the namespace is DELETED at once. %s", was.Config.Name, remedy)
	} else if was.Owned && !formerStays {
		w.add(TakeoverUnsafe, "%s has owner references, so its service accounts, secrets and add-ons go with it and are made anew. %s", was.Config.Name, remedy)
	}
}

// takerOf names the one tenant that takes a namespace over from its owner, if the plan leaves one.
func (p *planner) takerOf(namespace, owner string) string {
	takers, former := p.declarers[namespace], p.after.Tenants[owner]
	if len(takers) != 1 || !slices.Contains(p.after.Tenants[takers[0]].FormerTenants(), owner) {
		return ""
	}
	if former = cmp.Or(former, p.before.Tenants[owner]); former != nil && former.Quarantined() {
		return ""
	}
	return takers[0]
}

// addTakenOver has the namespaces that the tenant takes begin as their former tenants leave them.
func (s *source) addTakenOver(tenant *v1alpha1.UserConfig, stateOf func(*side, resolve.Namespace) state) {
	p := s.planner
	for _, owner := range tenant.FormerTenants() {
		if p.before.Tenants[owner] == nil {
			continue
		}
		former, _ := p.applyFormer(owner, stateOf)
		for name, m := range former.moves {
			if p.takerOf(name, owner) == tenant.Name {
				s.moves[name], s.applied[name] = m, former.applied[name]
			}
		}
	}
}
