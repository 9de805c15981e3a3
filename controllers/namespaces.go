package controllers

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
)

// A request that hangs in one of a tenant's namespaces must hold up no other, and no status.
const (
	// namespacesAtOnce times the 32 workers, plus mostSlow, stays below the manager's 240 or so seats in the API server.
	namespacesAtOnce = 5
	// turnTimeout is how long a namespace keeps its turn. The next one then starts beside it.
	turnTimeout = time.Second
	// passTimeout is how long a pass waits for a namespace. The work there then goes on by itself, and asks for a pass when it ends.
	passTimeout = 5 * time.Second
	// mostSlow bounds the namespaces, of all tenants, that have outlasted their turn.
	mostSlow = 64
	// newTeamsAtOnce is enough for etcd to batch their writes. More would only wait, with their objects in memory.
	newTeamsAtOnce = 12
)

// paceIfNewTeam waits for a place, which lasts until done is called or for turnTimeout.
func (r *UserConfigReconciler) paceIfNewTeam(name string) (done func()) {
	if config := r.cluster.CachedTenant(name); config == nil || hasFinalizer(config) || config.DeletionTimestamp != nil || len(config.Spec.Namespaces) == 0 {
		return func() {}
	}
	r.newTeams <- struct{}{}
	done = sync.OnceFunc(func() { <-r.newTeams })
	time.AfterFunc(turnTimeout, done)
	return done
}

// reconcileNamespaces returns what came of each of the tenant's namespaces, in their order.
func (r *UserConfigReconciler) reconcileNamespaces(ctx context.Context, in inputs, tenant *resolve.Tenant) []namespaceResult {
	in.audit = &trail{installation: r.installation, config: in.Config}
	defer in.audit.end()
	fresh := &tenantFreshness{installation: r.installation, in: in, confirmed: in.confirmed}
	if len(tenant.Further) == 0 && len(in.Team.Busy) == 0 {
		return []namespaceResult{r.reconcileNamespace(ctx, in, tenant.Home, fresh)}
	}
	namespaces := tenant.Namespaces()
	turns, answers := make(chan struct{}, namespacesAtOnce), make([]chan namespaceResult, len(namespaces))
	for i, ns := range namespaces {
		answers[i] = make(chan namespaceResult, 1)
		if _, busy := in.Team.Busy[ns.Name]; busy {
			answers[i] <- r.meanwhile(in, *ns)
			continue
		}
		turns <- struct{}{}
		go r.oversee(ctx, in, *ns, fresh, func() { <-turns }, answers[i])
	}
	all := make([]namespaceResult, len(namespaces))
	for i, answer := range answers {
		all[i] = <-answer
	}
	return all
}

// oversee serves a namespace, and answers once: with what came of it, or, if that takes too long, with what is known meanwhile.
func (r *UserConfigReconciler) oversee(ctx context.Context, in inputs, ns resolve.Namespace, fresh *tenantFreshness, yield func(), answer chan<- namespaceResult) {
	r.remembered.with(in.Config.Name, ns.Name, func(known *namespaceMemory) {
		if known.running, known.passedOver, known.share = true, false, nil; ns.Share != nil {
			known.share = ns.Share.Hard
		}
	})
	done := make(chan namespaceResult, 1)
	go func() { done <- r.reconcileRecovering(ctx, in, ns, fresh) }()
	var slow chan<- struct{}
	var overdue <-chan time.Time
	for turn := time.After(turnTimeout); ; {
		select {
		case <-turn:
			slow = r.slow
		case slow <- struct{}{}:
			defer func() { <-r.slow }()
			yield()
			// A tenant that is going waits, since only what this very pass has seen can release it.
			if slow, yield = nil, func() {}; ns.Staying() {
				overdue = time.After(passTimeout - turnTimeout)
			}
		case <-overdue:
			answer <- r.meanwhile(in, ns)
			r.endLate(in.Config.Name, ns.Name, <-done)
			return
		case result := <-done:
			r.remembered.with(in.Config.Name, ns.Name, func(known *namespaceMemory) { known.running, known.late = false, nil })
			yield()
			answer <- result
			return
		}
	}
}

// reconcileRecovering keeps a panic from ending the manager, as a controller's own goroutine would.
func (r *UserConfigReconciler) reconcileRecovering(ctx context.Context, in inputs, ns resolve.Namespace, fresh *tenantFreshness) (result namespaceResult) {
	defer func() {
		if cause := recover(); cause != nil {
			err := fmt.Errorf("in the namespace %s: %v", ns.Name, cause)
			log.FromContext(ctx).Error(err, "Observed a panic", "stack", string(debug.Stack()))
			result = namespaceResult{Report: status.Unfinished(ns), followUp: followUp{retry: true, failures: err}}
		}
	}()
	return r.reconcileNamespace(ctx, in, ns, fresh)
}

// meanwhile repeats the last failure of a namespace that always takes long, which would otherwise never show.
func (r *UserConfigReconciler) meanwhile(in inputs, ns resolve.Namespace) namespaceResult {
	result := namespaceResult{Report: status.Unfinished(ns)}
	r.remembered.with(in.Config.Name, ns.Name, func(known *namespaceMemory) {
		if late := known.late; late != nil && late.generation == in.Config.Generation && late.Entry.UID == result.Entry.UID {
			result.Report, result.followUp = late.Report, late.followUp
		}
	})
	return result
}

func (r *UserConfigReconciler) endLate(tenant, namespace string, result namespaceResult) {
	news := true
	r.remembered.with(tenant, namespace, func(known *namespaceMemory) {
		if known.running = false; result.stale {
			known.late = nil
			return
		}
		news = known.passedOver || result.retry || known.late == nil || !equality.Semantic.DeepEqual(known.late.Report, result.Report)
		known.late = &result
	})
	if news {
		r.queue.add(tenant, priorityNormal, 0)
	}
}
