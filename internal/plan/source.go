package plan

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// source is the snapshot.Source of one tenant's plan: the specs of one side, and the cluster as far as the plan has changed it.
type source struct {
	snapshot.Listed
	planner *planner
	side    *side
	tenant  string
	// declarers is nil before the plan: what waits for a namespace then shows in its record.
	declarers map[string][]string
	// applied has each Namespace as the former spec leaves it, and nil for one that is deleted.
	applied map[string]*corev1.Namespace
	moves   map[string]move
}

func (s *source) resolve(config *v1alpha1.UserConfig) resolve.Tenant {
	p := s.planner
	builder := snapshot.Builder{
		Source: s, UsernamePrefix: p.UsernamePrefix, OwnerReferences: p.OwnerReferences, OperatorNamespace: tenancy.DefaultOperatorNamespace,
		Confirmed: true, Eventual: true, Now: p.Now,
	}
	in, _ := builder.Tenant(new(*config)) // No read of this source fails.
	in.Surveys = p.before.Surveys
	return resolve.Config(in)
}

// apply takes the former tenant to be applied, begins each namespace's move, and returns what the status then lists.
func (s *source) apply(former resolve.Tenant, stateOf func(*side, resolve.Namespace) state) (listed []v1alpha1.NamespaceStatus) {
	for _, ns := range former.Namespaces() {
		if !ns.Claim.Held() {
			continue
		}
		m := move{was: stateOf(s.side, *ns)}
		if s.applied[ns.Name], m.observed = m.was.applied(); !ns.IsHome() {
			listed = append(listed, m.was.listing())
		}
		s.moves[ns.Name] = m
	}
	return listed
}

// takeOutGone removes the namespaces that are taken over, or deleted at once, so that the budget is divided as it is when they have gone.
func (s *source) takeOutGone(outcome resolve.Tenant) (gone []move) {
	for _, ns := range outcome.Further {
		m := s.moves[ns.Name]
		if m.will = (state{Namespace: ns}); ns.Dropped {
			m.takenBy = s.planner.takerOf(ns.Name, s.tenant)
		}
		if m.takenBy != "" || outcome.Budget != nil && ns.Mode.Deletes() && m.deletes() {
			s.applied[ns.Name], gone = nil, append(gone, m)
		}
	}
	return gone
}

func (s *source) Namespace(name string, _ bool) (*corev1.Namespace, error) {
	if namespace, changed := s.applied[name]; changed {
		return namespace, nil
	}
	return s.planner.found(name, s.tenant), nil
}

func (s *source) Recorded(tenant *v1alpha1.UserConfig) []string {
	return s.planner.before.listed.Recorded(tenant)
}

func (s *source) Declarers(namespace string) []string { return s.declarers[namespace] }

// Quota returns it as the former tenant declares it, with the use that the cluster has counted.
func (s *source) Quota(namespace string) (*corev1.ResourceQuota, error) {
	live := s.planner.before.Quotas[namespace]
	declared, ok := s.moves[namespace].observed.Ours(quotaRef).(*corev1.ResourceQuota)
	if !ok {
		return live, nil
	}
	return &corev1.ResourceQuota{Spec: declared.Spec, Status: corev1.ResourceQuotaStatus{Used: cmp.Or(live, declared).Status.Used}}, nil
}

// Neighbours returns other namespaces as they are in the cluster, or as the plan leaves them.
func (s *source) Neighbours(tenant string, names []string) (map[string]resolve.Neighbour, error) {
	p := s.planner
	neighbours, err := p.before.listed.Neighbours(tenant, names)
	for name, neighbour := range neighbours {
		switch holder, held := p.holders[name]; {
		case neighbour.Namespace == nil && held && s.Tenants[holder.Name] != nil && tenancy.Declares(s.Tenants[holder.Name], name):
			neighbour.Namespace = standIn(name, holder.UserConfig)
		case neighbour.Namespace != nil && s.side == &p.after && p.deleted[name] != "":
			neighbour.Namespace = new(*neighbour.Namespace)
			neighbour.Namespace.DeletionTimestamp = new(metav1.NewTime(p.Now))
		}
		neighbours[name] = neighbour
	}
	return neighbours, err
}
