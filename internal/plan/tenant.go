package plan

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// tenant leaves out what the files have no part in: the present warnings of a tenant that they neither hold nor change.
func (p *planner) tenant(name string) Tenant {
	old, next := p.before.Tenants[name], p.after.Tenants[name]
	if old != nil && next != nil && old.DeletionTimestamp != nil {
		tenant := Tenant{Name: name, Namespace: old.NamespaceName(), Action: Unchanged}
		if old != next {
			tenant.Warnings = []Warning{{BeingDeleted, "is being deleted, and applying it does not stop that. Apply it again once it is gone"}}
		}
		return tenant
	}
	tenant := p.changes(name)
	if old == next && tenant.Action == Unchanged {
		tenant.Warnings = slices.DeleteFunc(tenant.Warnings, func(warning Warning) bool { return hasReason(&old.Status, warning.Code) })
	}
	return tenant
}

func hasReason(status *v1alpha1.UserConfigStatus, reason string) bool {
	return slices.ContainsFunc(status.Warnings, func(warning v1alpha1.Warning) bool { return warning.Reason == reason }) ||
		slices.ContainsFunc(status.Conditions, func(condition metav1.Condition) bool { return condition.Reason == reason })
}

// changes plans by what is declared. If that shows a change to a tenant that is paused or not ready, it starts again from what the cluster holds.
func (p *planner) changes(name string) Tenant {
	c := p.follow(name, p.rendered)
	tenant := p.word(name, c)
	unsettled := slices.ContainsFunc(c.moves, func(m move) bool { return p.before.present[m.will.Name] != nil })
	if !unsettled || tenant.Action == Unchanged && !slices.ContainsFunc(c.moves, func(m move) bool { return m.was.Mode.LacksSpec() && !m.will.Mode.LacksSpec() }) {
		return tenant
	}
	for i, m := range c.moves {
		c.moves[i] = m.fromPresent(p.before.present[m.will.Name])
	}
	return p.word(name, c)
}

func (p *planner) word(name string, c transition) Tenant {
	tenant := Tenant{Name: name, Action: Delete}
	for i, m := range c.moves {
		planned := p.namespace(m)
		if change, tightens := p.tightening(m, planned.Objects); tightens {
			tenant.tightenings = append(tenant.tightenings, change)
		}
		if i == 0 {
			tenant.Namespace, tenant.Deletion, tenant.Objects, tenant.Access = planned.Namespace, planned.Deletion, planned.Objects, planned.Access
			tenant.Guarded, tenant.GuardBegins = planned.Guarded, planned.GuardBegins
		} else if planned.Action != Unchanged {
			tenant.Namespaces = append(tenant.Namespaces, planned)
		}
	}
	if c.next == nil {
		return tenant
	}
	for _, obj := range c.moves[0].will.desired.Objects {
		if obj.Namespace != "" {
			tenant.outside = append(tenant.outside, obj.Ref)
		}
	}
	tenant.Settings, tenant.Budget = append(compareSettings(c.old, c.next), inheritedDeletion(c)...), divisionOf(c.outcome)
	schedules, rescheduled := p.sleepOf(c)
	tenant.Sleep, tenant.Settings = schedules, append(tenant.Settings, rescheduled...)
	if budget := c.outcome.Budget; budget != nil && (budget.Problem != nil || budget.Pooled) && c.old != nil {
		// No quota is raised then, and a ceiling need not be reached, so no object may show the edit.
		tenant.Settings = append(tenant.Settings, compareValues("", sharesOf(c.old), sharesOf(c.next))...)
	}
	switch tenant.Warnings = p.warnings(c, len(tenant.Objects)+len(tenant.Namespaces) > 0); {
	case c.old == nil:
		tenant.Action = Create
	case len(tenant.Settings)+len(tenant.Objects)+len(tenant.Access)+len(tenant.Namespaces) > 0:
		tenant.Action, tenant.Warnings = Update, append(tenant.Warnings, presentFailure(c.old, true)...)
	default:
		tenant.Action, tenant.Warnings = Unchanged, append(tenant.Warnings, presentFailure(c.old, false)...)
	}
	return tenant
}

func (p *planner) namespace(m move) Namespace {
	was, will := m.was, m.will
	planned := Namespace{Name: will.Short, Namespace: will.Name, Action: Unchanged}
	if will.Claim.Verdict == tenancy.Conflict || m.leaves && !will.Claim.Held() {
		return planned
	}
	if m.takenBy != "" {
		planned.Action, planned.Deletion = Release, &Deletion{TakenBy: m.takenBy}
		return planned
	}
	planned.Access, planned.Guarded = p.access(m), will.Record.Guarded && !m.deletes()
	planned.GuardBegins = planned.Guarded && !will.Previous.Guarded
	switch {
	case m.deletes():
		planned.Action, planned.Deletion, planned.Objects = Delete, &Deletion{DeletesNamespace: true, UnlessAdopted: p.unlessAdopted(m)}, each(Delete, was.objects())
		if !will.Mode.Deletes() {
			planned.Deletion.GracePeriod = string(cmp.Or(will.Record.GracePeriod, will.spec().DeletionGracePeriod, v1alpha1.DefaultGracePeriod))
			planned.Deletion.UnlessUnused = will.spec().DeletionGracePeriod == "" && will.Record.Entry.TenantGracePeriod == "" && !will.Record.Guarded
		}
	case m.leaves:
		planned.Action, planned.Deletion, planned.Objects = Release, &Deletion{}, each(Release, was.objects())
		if planned.Deletion.EndsAccess = will.Mode.Verdict(object.Access) == resolve.Remove; !will.Record.DeleteAfter.IsZero() {
			planned.Deletion.KeptWhile = will.AwaitedBy
		}
	case m.drops():
		access := slices.DeleteFunc(slices.Clone(was.objects()), func(obj render.Object) bool { return obj.Kind.WriteGroup != object.Access })
		planned.Action, planned.Objects = Drop, each(Delete, access)
	case will.Dropped && (will.Mode.Closes() || was.Mode.Closes()):
		if len(planned.Access) > 0 {
			planned.Action = Update
		}
	case will.Dropped:
		if len(planned.Access) > 0 {
			planned.Action = Drop
		}
	case was.Config == nil, was.Dropped:
		planned.Action, planned.Objects = Create, p.compareObjects(was, will, m.observed)
	default:
		if planned.Objects = p.compareObjects(was, will, m.observed); len(planned.Objects)+len(planned.Access) > 0 {
			planned.Action = Update
		}
	}
	return planned
}

func each(action Action, objects []render.Object) (planned []Object) {
	for _, obj := range objects {
		planned = append(planned, objectOf(action, obj.Ref, false))
	}
	return planned
}

// unlessAdopted reports whether a deletion rests on the assumption that the operator made the namespace.
func (p *planner) unlessAdopted(m move) bool {
	if p.before.Namespaces != nil {
		return false
	}
	if m.will.IsHome() {
		return m.will.spec().DeletionPolicy == ""
	}
	return m.will.Record.Entry.DeletionPolicy == ""
}

// addDeletions names the namespaces that go with all in them.
func (s *Summary) addDeletions(tenant Tenant) {
	for _, planned := range append([]Namespace{{Namespace: tenant.Namespace, Deletion: tenant.Deletion}}, tenant.Namespaces...) {
		if planned.Deletion == nil || !planned.Deletion.DeletesNamespace {
			continue
		}
		if s.DeletedNamespaces = append(s.DeletedNamespaces, planned.Namespace); planned.Deletion.UnlessAdopted {
			s.UnlessAdopted = append(s.UnlessAdopted, planned.Namespace)
		}
	}
}
