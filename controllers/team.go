package controllers

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
)

// Each namespace of a team has a key of its own in the queue. The tenant's pass leaves it a part, and it leaves the tenant's pass a report.

const (
	// namespacesAtOnce is how many workers one tenant may have, if that is at most a quarter of them.
	namespacesAtOnce = 5
	// passTimeout is how long the tenant's pass waits for a namespace's.
	passTimeout = 5 * time.Second
)

type team struct {
	// outdatedAt is when something that all its namespaces go by last changed.
	outdatedAt time.Time
	// stale says that the caches have misled one of them since the last status.
	stale bool
	// audit gathers the changes to access of the latest assignments. It is nil if the tenant's last pass made none.
	audit *trail
	// spec sums up the inputs of that pass.
	spec string
	// ownAudit gathers those of the passes that go by no assignment.
	ownAudit *trail
	// priority is that of those assignments, and of all that they wait for.
	priority int
	// workers counts those that it has, and waiting names the namespaces that found none.
	workers int
	waiting []string
}

func (s *remembered) hasTask(key reconcile.Request) bool { return s.get(key).task != nil }

// takeBack ends the passes that a tenant's namespaces have of their own, and returns home's last result.
// It says until when to wait for those under way, which wake the tenant when they end, and names those that are overdue.
func (s *remembered) takeBack(tenant, home string) (last *namespaceResult, wait time.Time, overdue []string) {
	s.withTenant(tenant, func(t *tenantMemory) {
		for namespace, known := range t.namespaces {
			switch task := known.task; {
			case task == nil:
			case !task.withdraw():
				if known.task = nil; namespace == home {
					last = task.result
				}
			case task.overdue():
				overdue = append(overdue, namespace)
			default:
				wait = resolve.Earlier(wait, task.started.Add(passTimeout))
			}
		}
	})
	return last, wait, overdue
}

// outdate has the tenant's next pass assign each of its namespaces anew.
func (s *remembered) outdate(tenant string) {
	s.withTenant(tenant, func(t *tenantMemory) { t.outdatedAt = time.Now() })
}

// busy returns the namespaces that the tenant's pass must leave alone, with the limits that they may write.
func (s *remembered) busy(tenant string) map[string]corev1.ResourceList {
	limits := map[string]corev1.ResourceList{}
	s.withTenant(tenant, func(t *tenantMemory) {
		for namespace, known := range t.namespaces {
			if task := known.task; task != nil && (task.assignment != nil || task.assigned || task.overdue()) {
				limits[namespace] = task.limits
			}
		}
	})
	return limits
}

// atWork reports whether any assignment is neither done nor overdue. The tenant's pass waits for those, and so is not made once for each.
func (t *tenantMemory) atWork() bool {
	for _, known := range t.namespaces {
		if task := known.task; task != nil && (task.assignment != nil || task.assigned) && !task.overdue() {
			return true
		}
	}
	return false
}

// teamReports returns the latest report of each namespace, and those that need an assignment. The reports are nil if the
// status is to wait for those. It waits only once, or requests that keep coming could hold it up.
func (r *UserConfigReconciler) teamReports(in inputs, tenant *resolve.Tenant) (reports []namespaceResult, outdated []*resolve.Namespace) {
	namespaces, waited := tenant.Namespaces(), false
	parts, known := make([]resolve.Part, len(namespaces)), make([]*namespaceResult, len(namespaces))
	for i, ns := range namespaces {
		parts[i] = ns.Part()
	}
	r.remembered.withTenant(in.Config.Name, func(t *tenantMemory) {
		for i, ns := range namespaces {
			task := t.of(ns.Name).task
			_, busy := in.Team.Busy[ns.Name]
			switch {
			case busy:
			case task == nil, task.part == nil, task.spec != in.spec, !task.part.Equal(parts[i]), !task.assignedAt.After(t.outdatedAt), !task.assignedAt.After(task.outdatedAt):
				outdated = append(outdated, ns)
			default:
				task.part = &parts[i]
				t.of(ns.Name).survey.note(ns)
			}
			// The queue keeps one timer for a key, and this pass may have used up the one that was for this.
			if task != nil && task.running() && !busy && time.Since(task.started) >= namespaceTurn {
				r.queue.add(in.Config.Name, priorityNormal, max(time.Until(task.started.Add(passTimeout)), time.Millisecond))
			}
			// The last failure of a namespace that always takes long would otherwise never show.
			if task != nil && task.result != nil && task.result.spec == in.spec && (!busy || task.result.retry) {
				known[i] = task.result
			}
		}
		waited = t.audit != nil && t.spec == in.spec
	})
	if len(outdated) > 0 && !waited {
		return nil, outdated
	}
	for i, ns := range namespaces {
		if known[i] != nil {
			reports = append(reports, namespaceResult{Report: known[i].Report})
		} else {
			_, busy := in.Team.Busy[ns.Name]
			reports = append(reports, namespaceResult{Report: status.Unfinished(ns.InFull(in.Input), busy)})
		}
	}
	return reports, outdated
}

// assign hands namespaces their parts, and queues them.
func (r *UserConfigReconciler) assign(in inputs, namespaces []*resolve.Namespace, reported bool) {
	var former *trail
	priority := priorityBegun
	if in.Config.Generation > max(in.Config.Status.ObservedGeneration, 1) {
		priority = priorityEdit
	}
	r.remembered.withTenant(in.Config.Name, func(t *tenantMemory) {
		former, t.audit, t.spec, t.stale = t.audit, nil, in.spec, t.stale && !reported
		if t.priority = priorityNormal; len(namespaces) > 0 {
			t.priority = priority
		}
		for _, ns := range namespaces {
			if t.ownAudit == nil {
				t.ownAudit = &trail{installation: r.installation, ended: true}
			}
			known := t.of(ns.Name)
			if known.task == nil {
				known.task = &task{audit: t.ownAudit}
			}
			task := known.task
			task.part, task.spec, task.assignedAt, task.assignment, t.audit = new(ns.Part()), in.spec, in.Now, &assignment{in, ns}, in.audit
			task.assignment.in.from.objects, task.stale, task.limits = in.from.server && task.stale, false, task.part.Limits()
		}
	})
	if former != nil {
		former.end()
	}
	for _, ns := range namespaces {
		r.queue.addKey(keyFor(in.Config.Name, ns.Name), priority, 0)
	}
	if len(namespaces) > 0 {
		r.queue.add(in.Config.Name, priorityNormal, passTimeout)
	}
}
