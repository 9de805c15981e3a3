package controllers

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/internal/resolve"
)

// A pass over a namespace goes into overtime after namespaceTurn, if fewer than mostNamespacesInOvertime have.
const namespaceTurn, mostNamespacesInOvertime = time.Second, 64

// task is what a namespace's passes and its tenant's know of each other.
type task struct {
	// part is nil once it is withdrawn.
	part *resolve.Part
	// spec sums up the inputs that the part was decided from, and assignedAt is when they were loaded.
	spec       string
	assignedAt time.Time
	// limits is the most that the last assignment may write to the quota.
	limits corev1.ResourceList
	// outdatedAt is when a pass last found that it needs a new part.
	outdatedAt time.Time
	// stale says that the caches misled that pass.
	stale bool
	// assignment waits for the next pass, which then need not load anything.
	assignment *assignment
	// started is zero unless a pass is under way.
	started time.Time
	// assigned says that the pass under way goes by an assignment.
	assigned bool
	// audit is its team's ownAudit.
	audit *trail
	// again says that an event came meanwhile.
	again  bool
	result *namespaceResult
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

// runTask makes a pass over one namespace of a team.
func (r *UserConfigReconciler) runTask(ctx context.Context, key reconcile.Request) {
	most := min(namespacesAtOnce, max(r.options.MaxConcurrentReconciles/4, 1))
	task := r.remembered.begin(key, most)
	if task != nil && !r.overtime.run(ctx, func() { r.finishTask(ctx, key, task) }) {
		r.queue.add(key.Name, priorityNormal, passTimeout-namespaceTurn) // The status must say that it takes long.
	}
	if next, priority := r.remembered.nextInLine(key.Name, task != nil, most); next != "" {
		r.queue.addKey(keyFor(key.Name, next), priority, 0)
	}
}

func (r *UserConfigReconciler) finishTask(ctx context.Context, key reconcile.Request, begun *task) {
	// An event since the tenant's pass has the same key as the assignment, and must not be lost in it.
	again := begun.assignment != nil && versionOf(r.cluster.CachedNamespace(key.Namespace)) != versionOf(begun.assignment.ns.Live)
	var result namespaceResult
	var stale, news bool
	var priority int
	next, err := withFreshFacts(fromCache, func(from source) (_ followUp, err error) {
		stale = from.server
		result, err = r.reconcileNamespace(ctx, key, begun, from)
		return result.followUp, err
	})
	r.remembered.withTenant(key.Name, func(t *tenantMemory) {
		task := t.of(key.Namespace).task
		news = task.assigned || task.overdue() || task.part == nil || err != nil || task.result == nil || !reflect.DeepEqual(task.result.Report, result.Report)
		again, task.again, task.started, task.assigned = again || task.again, false, time.Time{}, false
		switch {
		case errors.Is(err, errNeedsPart):
			task.outdatedAt, task.stale = time.Now(), task.stale || stale
		case err == nil:
			task.result = &result
		default:
			task.result = nil
		}
		t.stale, news, priority = t.stale || stale && err != nil, news && !t.atWork(), t.priority
	})
	if news {
		r.queue.add(key.Name, priority, 0)
	}
	if !errors.Is(err, errNeedsPart) {
		r.requeue(key, next, err)
	}
	if again {
		r.queue.addKey(key, priority, 0)
	}
}

func versionOf(namespace *corev1.Namespace) string {
	if namespace == nil {
		return ""
	}
	return namespace.ResourceVersion
}

// begin gives a namespace one of its tenant's workers, and returns its task as it was. It returns nil if the namespace has to wait, or has no part.
func (s *remembered) begin(key reconcile.Request, most int) (begun *task) {
	s.withTenant(key.Name, func(t *tenantMemory) {
		known := t.namespaces[key.Namespace]
		switch {
		case known == nil || known.task == nil || known.task.part == nil:
		case known.task.running():
			known.task.again = true
		case t.workers < most:
			begun, t.workers = new(*known.task), t.workers+1
			known.task.started, known.task.assigned, known.task.assignment = time.Now(), begun.assignment != nil, nil
		case !slices.Contains(t.waiting, key.Namespace):
			t.waiting = append(t.waiting, key.Namespace)
		}
	})
	return begun
}

// nextInLine takes back the worker that begin gave, if it gave one. It returns the namespace that may have a free one, if any.
func (s *remembered) nextInLine(tenant string, had bool, most int) (next string, priority int) {
	s.withTenant(tenant, func(t *tenantMemory) {
		if had {
			t.workers--
		}
		if len(t.waiting) > 0 && t.workers < most {
			next, priority, t.waiting = t.waiting[0], t.priority, t.waiting[1:]
		}
	})
	return next, priority
}
