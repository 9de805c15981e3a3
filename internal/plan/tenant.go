package plan

import (
	"slices"

	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

func (p *planner) tenant(name string) Tenant {
	c := p.follow(name, p.stage)
	home := p.namespace(c.moves[0])
	tenant := Tenant{Name: name, Namespace: home.Namespace, Action: Delete, Deletion: home.Deletion, Guarded: home.Guarded, GuardBegins: home.GuardBegins, Objects: home.Objects, Access: home.Access}
	for _, m := range c.moves[1:] {
		if further := p.namespace(m); further.Action != Unchanged {
			tenant.Namespaces = append(tenant.Namespaces, further)
		}
	}
	if c.next == nil {
		return tenant
	}
	tenant.Settings, tenant.Budget = append(compareSettings(c.old, c.next), inheritedDeletion(c)...), divisionOf(c.outcome)
	if budget := c.outcome.Budget; budget != nil && budget.Problem != nil && c.old != nil {
		// No quota is raised then, so no object shows the edit.
		tenant.Settings = append(tenant.Settings, compareValues("", sharesOf(c.old), sharesOf(c.next))...)
	}
	switch tenant.Warnings = p.warnings(c, len(tenant.Objects)+len(tenant.Namespaces) > 0); {
	case c.old == nil:
		tenant.Action = Create
	case len(tenant.Settings)+len(tenant.Objects)+len(tenant.Access)+len(tenant.Namespaces) > 0:
		tenant.Action = Update
	default:
		tenant.Action = Unchanged
	}
	return tenant
}

func (p *planner) namespace(m move) Namespace {
	was, will := m.was, m.will
	planned := Namespace{Name: will.Short, Namespace: will.Name, Action: Unchanged}
	if will.Claim.Verdict == tenancy.Conflict || m.leaves && !will.Claim.Held() {
		return planned
	}
	planned.Access, planned.Guarded = compareAccess(was.Grants, will.grants(was.Grants)), will.Record.Guarded && !m.deletes()
	planned.GuardBegins = planned.Guarded && !will.Previous.Guarded
	switch {
	case m.deletes():
		planned.Action, planned.Deletion, planned.Objects = Delete, &Deletion{DeletesNamespace: true}, each(Delete, was.objects())
		if will.Mode != resolve.Deleting {
			planned.Deletion.GracePeriod = string(will.spec().DeletionGracePeriod)
		}
	case m.leaves:
		planned.Action, planned.Deletion, planned.Objects = Release, &Deletion{}, each(Release, was.objects())
	case m.drops():
		access := slices.DeleteFunc(slices.Clone(was.objects()), func(object render.Object) bool { return object.Kind.Stage != kinds.Access })
		planned.Action, planned.Objects = Drop, each(Delete, access)
	case will.Dropped:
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
	for _, object := range objects {
		planned = append(planned, Object{Action: action, Kind: object.Kind.Name(), Name: object.Name})
	}
	return planned
}

// deletedNamespaces names those that go with all in them.
func (t Tenant) deletedNamespaces() (names []string) {
	if t.Deletion != nil && t.Deletion.DeletesNamespace {
		names = append(names, t.Namespace)
	}
	for _, further := range t.Namespaces {
		if further.Action == Delete {
			names = append(names, further.Namespace)
		}
	}
	return names
}
