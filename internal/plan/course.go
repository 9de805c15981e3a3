package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// course is the way of one tenant from before the plan to after it.
type course struct {
	// old is nil for a tenant that is created, and next for one that is deleted.
	old, next *v1alpha1.UserConfig
	// outcome is the tenant as the plan leaves it.
	outcome resolve.Tenant
	// moves has one for each namespace of the outcome, with home first, and one for each that has gone by then.
	moves []move
}

// move is the way of one namespace.
type move struct {
	// was is zero unless the namespace was the tenant's.
	was, will stage
	// observed is what it holds once was has been applied.
	observed diff.Observed
	// leaves says that the plan deletes its tenant.
	leaves bool
}

var quotaRef = object.Ref{Kind: object.ResourceQuota, Name: render.GuardrailName}

// follow resolves the former tenant, takes that to be applied, and resolves the next one against the result.
func (p *planner) follow(name string, stageOf func(*side, resolve.Namespace) stage) course {
	c := course{old: p.before.Tenants[name], next: p.after.Tenants[name]}
	in, moves := p.start(c), map[string]move{}
	if c.old != nil {
		in = p.applyFormer(c.old, in, moves, stageOf)
	}
	s := &p.before
	if c.next == nil {
		in.Config.DeletionTimestamp, in.Config.Finalizers = new(metav1.NewTime(p.Now)), []string{v1alpha1.Finalizer}
		stageOf = unrendered
	} else {
		next := *c.next
		next.UID, next.Generation, next.Status.Namespaces = in.Config.UID, next.Status.ObservedGeneration, in.Config.Status.Namespaces
		s, in.Config = &p.after, &next
	}
	in.Team.Quotas, in.Team.DeclaredElsewhere = p.quotas(in, moves), p.declaredElsewhere(in)
	c.outcome = p.resolve(s, in)
	var gone []move
	if c.next != nil && c.outcome.Budget != nil {
		if gone = takeOutDeleted(in, c.outcome, moves); gone != nil {
			c.outcome = p.resolve(s, in)
		}
	}
	for _, ns := range c.outcome.Namespaces() {
		m := moves[ns.Name]
		m.leaves = c.next == nil
		if m.will = stageOf(s, *ns); ns.Share != nil && ns.Share.Present != nil && m.observed.Ours(quotaRef) == nil {
			m.observed = m.withQuota(ns.Share.Present)
		}
		c.moves = append(c.moves, m)
	}
	c.moves = append(c.moves, gone...)
	return c
}

// takeOutDeleted removes from the input the namespaces that are deleted at once, so that the budget is divided as it is when they have gone.
func takeOutDeleted(in resolve.Input, outcome resolve.Tenant, moves map[string]move) (gone []move) {
	for _, ns := range outcome.Further {
		m := moves[ns.Name]
		if m.will = (stage{Namespace: ns}); ns.Mode == resolve.Deleting && m.deletes() {
			delete(in.Team.Namespaces, ns.Name)
			gone = append(gone, m)
		}
	}
	return gone
}

// start returns what the tenant finds before the plan, with a copy of its UserConfig: the former one, if there is one.
func (p *planner) start(c course) resolve.Input {
	known := cmp.Or(c.old, c.next)
	in := resolve.Input{
		Config: new(*known), Claim: p.claim(known), Now: p.Now, UsernamePrefix: p.UsernamePrefix, OwnerReferences: p.OwnerReferences,
		Team: resolve.Team{
			Namespaces: p.furtherNamespaces(c.old, c.next), Quotas: p.before.Quotas, Confirmed: true, Eventual: true,
			OperatorNamespace: tenancy.DefaultOperatorNamespace,
		},
	}
	if c.old != nil {
		in.Config.UID = uidOf(c.old)
	}
	if c.old != nil && c.next != nil && in.Claim.Verdict != tenancy.Keep {
		in.Claim = p.claim(c.next)
	}
	if in.Claim.Verdict != tenancy.Create {
		in.Namespace = p.before.Namespaces[known.NamespaceName()]
	}
	return in
}

// applyFormer begins each namespace's move, and returns the input as it is once the manager has served the former tenant.
func (p *planner) applyFormer(old *v1alpha1.UserConfig, in resolve.Input, moves map[string]move, stageOf func(*side, resolve.Namespace) stage) resolve.Input {
	var listed []v1alpha1.NamespaceStatus
	former := p.resolve(&p.before, in)
	for _, ns := range former.Namespaces() {
		if !ns.Claim.Held() || ns.IsHome() && !p.claim(old).Held() {
			continue
		}
		m := move{was: stageOf(&p.before, *ns)}
		var stored *corev1.Namespace
		if stored, m.observed = m.was.applied(); ns.IsHome() {
			in.Namespace = stored
		} else {
			in.Team.Namespaces[ns.Name], listed = stored, append(listed, m.was.listing())
		}
		moves[ns.Name] = m
	}
	in.Config.Generation, in.Config.Status.Namespaces = old.Status.ObservedGeneration, slices.Concat(listed, old.Status.Namespaces)
	return in
}

// quotas returns each namespace's quota as the former tenant declares it, with the use that the cluster has counted.
func (p *planner) quotas(in resolve.Input, moves map[string]move) map[string]*corev1.ResourceQuota {
	if len(in.Config.Spec.Budget) == 0 {
		return nil
	}
	quotas := map[string]*corev1.ResourceQuota{}
	for _, name := range append(slices.Collect(maps.Keys(in.Team.Namespaces)), in.Config.NamespaceName()) {
		live := p.before.Quotas[name]
		if declared, ok := moves[name].observed.Ours(quotaRef).(*corev1.ResourceQuota); ok {
			quotas[name] = &corev1.ResourceQuota{Spec: declared.Spec}
			quotas[name].Status.Used = cmp.Or(live, declared).Status.Used
		} else if live != nil {
			quotas[name] = live
		}
	}
	return quotas
}

// withQuota adds a quota that the former tenant did not declare, since a share is written only over the quota that it was judged against.
func (m move) withQuota(quota *corev1.ResourceQuota) diff.Observed {
	objects := map[object.Ref]diff.Found{}
	maps.Copy(objects, m.observed.Objects)
	objects[quotaRef] = diff.Found{Object: quota}
	return diff.Observed{Objects: objects}
}

// resolve adds to the input what differs between the sides.
func (p *planner) resolve(s *side, in resolve.Input) resolve.Tenant {
	in.Config, in.ClusterRoles = new(*in.Config), s.clusterRoles
	in.Profiles, in.Team.FormerOwners, in.Surveys = s.profiles, s.Tenants, p.before.Surveys
	if p.before.Namespaces != nil {
		in.Neighbours = map[string]resolve.Neighbour{}
		for _, name := range resolve.AccountNamespaces(in) {
			in.Neighbours[name] = p.neighbour(s, name)
		}
	}
	return resolve.Config(in)
}

// neighbour returns another namespace as it is in the cluster, or as the plan leaves it.
func (p *planner) neighbour(s *side, name string) resolve.Neighbour {
	namespace := p.before.Namespaces[name]
	owner := p.before.Tenants[tenancy.Read(namespace).Owner]
	switch holder, held := p.holders[name]; {
	case namespace == nil && held && s.Tenants[holder.Name] != nil && tenancy.Declares(s.Tenants[holder.Name], name):
		namespace = standIn(name, holder.UserConfig)
	case namespace != nil && s == &p.after && p.deleted[name] != "":
		namespace = new(*namespace)
		namespace.DeletionTimestamp = new(metav1.NewTime(p.Now))
	}
	return resolve.Neighbour{Namespace: namespace, Owner: owner}
}

// deletes reports whether it is this plan that has the namespace deleted, at once or later.
func (m move) deletes() bool {
	if m.drops() && m.will.Mode == resolve.Paused {
		return m.will.EntryPolicy == v1alpha1.DeletionPolicyDelete && m.will.AwaitedBy == "" // The pause only puts it off.
	}
	return m.will.goes() && (m.leaves || !m.was.goes())
}

func (m move) drops() bool { return m.will.Dropped && m.was.Config != nil && !m.was.Dropped }
