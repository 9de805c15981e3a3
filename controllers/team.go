package controllers

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
)

// Each namespace of a team has a key of its own in the queue. The tenant's pass leaves it a part, and it leaves the tenant's pass a report.

const (
	// namespacesAtOnce is how many workers one tenant may have.
	namespacesAtOnce = 5
	// passTimeout is how long the tenant's pass waits for a namespace's.
	passTimeout = 5 * time.Second
)

type team struct {
	// outdatedAt is when something that all its namespaces go by last changed.
	outdatedAt time.Time
	// stale says that the caches have misled one of them since the last status.
	stale bool
	// audit is that of the assignments that no status has followed yet, if any.
	audit *trail
	// workers counts those that it has, and waiting names the namespaces that found none.
	workers int
	waiting []string
}

// task is what a namespace's passes and its tenant's know of each other.
type task struct {
	// part was decided from inputs that spec sums up, and that were loaded at assignedAt. It is nil once it is withdrawn.
	part       *resolve.Part
	spec       string
	assignedAt time.Time
	// outdatedAt is when a pass last found that it needs a new part, and stale that the caches were the cause.
	outdatedAt time.Time
	stale      bool
	// assignment waits for the next pass, which then need not load anything.
	assignment *assignment
	// started is zero unless a pass is under way. That one is assigned if it goes by an assignment, and again asks for another.
	started         time.Time
	assigned, again bool
	limits          corev1.ResourceList
	result          *namespaceResult
}

// assignment is a namespace as its tenant's pass has outlined it.
type assignment struct {
	in inputs
	ns *resolve.Namespace
}

func (t *task) running() bool { return !t.started.IsZero() }

func (t *task) overdue() bool { return t.running() && time.Since(t.started) >= passTimeout }

// withdraw lets no further pass begin, and reports whether one is under way.
func (t *task) withdraw() (running bool) {
	t.part, t.assignment = nil, nil
	return t.running()
}

func (s *remembered) hasPart(key reconcile.Request) bool { return s.get(key).task != nil }

// takeBack ends a namespace's own passes, unless one is under way. It returns the result of the last.
func (s *remembered) takeBack(tenant, namespace string) (last *namespaceResult, running bool) {
	s.withTenant(tenant, func(t *tenantMemory) {
		if known := t.of(namespace); known.task != nil {
			if last, running = known.task.result, known.task.withdraw(); !running {
				known.task = nil
			}
		}
	})
	return last, running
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
	spec, namespaces, waited := in.spec, tenant.Namespaces(), false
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
			case task == nil, task.part == nil, task.spec != spec, !task.part.Equal(parts[i]), !task.assignedAt.After(t.outdatedAt), !task.assignedAt.After(task.outdatedAt):
				outdated = append(outdated, ns)
			default:
				task.part = &parts[i]
				t.of(ns.Name).survey.note(ns)
			}
			// The last failure of a namespace that always takes long would otherwise never show.
			if task != nil && task.result != nil && task.result.spec == spec && (!busy || task.result.retry) {
				known[i] = task.result
			}
		}
		waited = t.audit != nil && t.of(tenant.Home.Name).task != nil && t.of(tenant.Home.Name).task.spec == spec
	})
	if len(outdated) > 0 && !waited {
		return nil, outdated
	}
	for i, ns := range namespaces {
		if known[i] != nil {
			reports = append(reports, namespaceResult{Report: known[i].Report})
		} else {
			reports = append(reports, namespaceResult{Report: status.Unfinished(ns.InFull(in.Input))})
		}
	}
	return reports, outdated
}

// assign queues namespaces ahead of all tenants' passes, so that few assignments wait in memory.
func (r *UserConfigReconciler) assign(in inputs, namespaces []*resolve.Namespace, reported bool) {
	var former *trail
	r.remembered.withTenant(in.Config.Name, func(t *tenantMemory) {
		former, t.audit, t.stale = t.audit, nil, t.stale && !reported
		for _, ns := range namespaces {
			known := t.of(ns.Name)
			if known.task == nil {
				known.task = &task{}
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
		r.queue.addKey(keyFor(in.Config.Name, ns.Name), priorityEdit, 0)
	}
	if len(namespaces) > 0 {
		r.queue.add(in.Config.Name, priorityNormal, passTimeout)
	}
}

// begin gives a namespace one of its tenant's workers, and returns its task as it was. It returns nil if the namespace has to wait, or has no part.
func (s *remembered) begin(key reconcile.Request) (begun *task) {
	s.withTenant(key.Name, func(t *tenantMemory) {
		known := t.namespaces[key.Namespace]
		switch {
		case known == nil || known.task == nil || known.task.part == nil:
		case known.task.running():
			known.task.again = true
		case t.workers < namespacesAtOnce:
			begun, t.workers = new(*known.task), t.workers+1
			known.task.started, known.task.assigned, known.task.assignment = time.Now(), begun.assignment != nil, nil
		case !slices.Contains(t.waiting, key.Namespace):
			t.waiting = append(t.waiting, key.Namespace)
		}
	})
	return begun
}

// nextInLine takes back the worker that begin gave, if it gave one. It returns the namespace that may have a free one, if any.
func (s *remembered) nextInLine(tenant string, had bool) (next string) {
	s.withTenant(tenant, func(t *tenantMemory) {
		if had {
			t.workers--
		}
		if len(t.waiting) > 0 && t.workers < namespacesAtOnce {
			next, t.waiting = t.waiting[0], t.waiting[1:]
		}
	})
	return next
}
