package plan

import (
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// namespaceSummary is what other tenants' plans need to know of a namespace.
type namespaceSummary struct {
	namespace, tenant string
	deleted           bool
	hosts             []string
}

// findNeighbours finds, without rendering, which namespaces the plan deletes, and the host names that it leaves
// on the others. Those include the namespaces that the cluster has and no tenant holds any more.
func (p *planner) findNeighbours(tenants []string) {
	all := parallel.Map(slices.DeleteFunc(slices.Clone(tenants), p.concernsNoOther), func(name string) (summaries []namespaceSummary, _ bool) {
		for _, m := range p.follow(name, unrendered).moves {
			if seen, tells := m.summary(p.before.Namespaces[m.will.Name] != nil); tells {
				summaries = append(summaries, seen)
			}
		}
		return summaries, true
	})
	for name, namespace := range p.before.Namespaces {
		p.hosts.Set(name, tenancy.Read(namespace).Owner, admissionpolicy.Hostnames(namespace))
	}
	p.deleted = map[string]string{}
	for _, summaries := range all {
		for _, seen := range summaries {
			if p.hosts.Set(seen.namespace, seen.tenant, seen.hosts); seen.deleted {
				p.deleted[seen.namespace] = seen.tenant
			}
		}
	}
}

// concernsNoOther spares the usual tenant being resolved twice: it can lose no namespace, and neither has nor gets host names.
func (p *planner) concernsNoOther(name string) bool {
	old, next := p.before.Tenants[name], p.after.Tenants[name]
	if next == nil || old != nil && len(old.Spec.Namespaces) > 0 || len(p.before.listed.Recorded(next)) > 0 {
		return false
	}
	if home := p.before.Namespaces[next.NamespaceName()]; home != nil && len(admissionpolicy.Hostnames(home)) > 0 {
		return false
	}
	for _, name := range slices.Concat(p.before.listed.KnownProfiles.Defaults(), p.after.listed.KnownProfiles.Defaults(), next.NamedProfiles()) {
		if profile := p.after.Profiles[name]; profile == nil || profile.Spec.Policy != nil {
			return false
		}
	}
	return next.Spec.Policy == nil && !slices.ContainsFunc(next.Spec.Namespaces, func(entry v1alpha1.NamespaceEntry) bool { return entry.Policy != nil })
}

func (m move) summary(inCluster bool) (_ namespaceSummary, tells bool) {
	seen, source := namespaceSummary{namespace: m.will.Name, tenant: m.will.Config.Name, deleted: m.deletes()}, m.will
	switch {
	case seen.deleted:
		return seen, true
	case m.leaves, m.will.Claim.Verdict == tenancy.Conflict, inCluster && (m.will.Dropped || m.will.Mode.LacksSpec()):
		return seen, false
	case m.will.Dropped:
		source = m.was
	}
	seen.hosts = admissionpolicy.Lists(source.spec().Policy, seen.tenant, m.will.Short)["hostnames"]
	return seen, inCluster || len(seen.hosts) > 0
}
