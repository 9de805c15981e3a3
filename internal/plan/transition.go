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

// transition takes one tenant from before the plan to after it.
type transition struct {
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
	was, will state
	// observed is what it holds once was has been applied.
	observed diff.Observed
	// leaves says that the plan deletes its tenant.
	leaves bool
	// takenBy names the tenant that takes it over, whose plan shows what changes in it.
	takenBy string
}

var quotaRef = object.Ref{Kind: object.ResourceQuota, Name: render.GuardrailName}

// follow resolves the former tenant, takes that to be applied, and resolves the next one against the result.
func (p *planner) follow(name string, stateOf func(*side, resolve.Namespace) state) transition {
	c := transition{old: p.before.Tenants[name], next: p.after.Tenants[name]}
	source, config := p.applyFormer(name, stateOf)
	if source.declarers = p.declarers; c.next == nil {
		config.DeletionTimestamp, config.Finalizers = new(metav1.NewTime(p.Now)), []string{v1alpha1.Finalizer}
		stateOf = unrendered
	} else {
		source.addTakenOver(c.next, stateOf)
		next := *c.next
		next.UID, next.Generation, next.Status.Namespaces = config.UID, next.Status.ObservedGeneration, config.Status.Namespaces
		source.Listed, source.side, config = p.after.listed, &p.after, &next
	}
	c.outcome = source.resolve(config)
	var gone []move
	if c.next != nil {
		if gone = source.takeOutGone(c.outcome); gone != nil {
			c.outcome = source.resolve(config)
		}
	}
	for _, ns := range c.outcome.Namespaces() {
		m := source.moves[ns.Name]
		if ns.Claim.Verdict == tenancy.Conflict && m.was.Config != nil && m.was.Config.Name != name {
			m = move{}
		}
		if m.leaves = c.next == nil; m.leaves {
			m.takenBy = p.takerOf(ns.Name, name)
		}
		if m.will = stateOf(source.side, *ns); ns.Share != nil && ns.Share.Present != nil && m.observed.Ours(quotaRef) == nil {
			m.observed = m.withQuota(ns.Share.Present)
		}
		c.moves = append(c.moves, m)
	}
	c.moves = append(c.moves, gone...)
	return c
}

// applyFormer returns the cluster and the tenant as they are once its former spec has been applied. A new tenant has none.
func (p *planner) applyFormer(name string, stateOf func(*side, resolve.Namespace) state) (*source, *v1alpha1.UserConfig) {
	s := &source{Listed: p.before.listed, planner: p, side: &p.before, tenant: name, moves: map[string]move{}, applied: map[string]*corev1.Namespace{}}
	old := p.before.Tenants[name]
	config := new(*cmp.Or(old, p.after.Tenants[name]))
	if old != nil {
		config.UID = uidOf(old)
		listed := s.apply(s.resolve(config), stateOf)
		config.Generation, config.Status.Namespaces = old.Status.ObservedGeneration, slices.Concat(listed, old.Status.Namespaces)
	}
	return s, config
}

// withQuota adds a quota that the former tenant did not declare, since a share is written only over the quota that it was judged against.
func (m move) withQuota(quota *corev1.ResourceQuota) diff.Observed {
	objects := map[object.Ref]diff.Found{}
	maps.Copy(objects, m.observed.Objects)
	objects[quotaRef] = diff.Found{Object: quota}
	return diff.Observed{Objects: objects}
}

// deletes reports whether it is this plan that has the namespace deleted, at once or later.
func (m move) deletes() bool {
	if m.drops() && m.will.Mode.Defers() {
		return m.will.EntryPolicy == v1alpha1.DeletionPolicyDelete && m.will.AwaitedBy == "" // The pause only puts it off.
	}
	return m.will.goes() && (m.leaves || !m.was.goes())
}

func (m move) drops() bool { return m.will.Dropped && m.was.Config != nil && !m.was.Dropped }
