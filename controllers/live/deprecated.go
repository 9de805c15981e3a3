package live

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
)

// Names of release 0.1.0, for programs written against it. Each runs the steps of package diff for one object.

// Gate holds back the write to an object that differs. The zero Gate is open.
type Gate struct {
	// Reason is what the object waits for.
	Reason string
	// LetsRevoke lets through a write that only takes access away.
	LetsRevoke bool
}

// Result is what became of one object.
type Result struct {
	kinds.Ref
	kinds.Health
	// Object is the live object, if there is one and it is ours.
	Object kinds.Object
	// UID and ServerChanges are as in the status.
	UID           types.UID
	ServerChanges string
	// Written reports that the object was created, changed or deleted.
	Written bool
	// Gone reports that a pruned object needs no further thought.
	Gone bool
	// Err is the failure of a request.
	Err error
}

// Passing reports whether the result is an error that trying again may cure.
func (r Result) Passing() bool { return r.Err != nil && !diff.Refused(r.Err) }

// Terminating is the health of a namespace that is being deleted, with what holds it up.
func Terminating(namespace *corev1.Namespace) kinds.Health { return diff.Terminating(namespace, nil) }

// Profile returns a TenantProfile, or nil if there is none. It must not be changed.
func (p *Pass) Profile(ctx context.Context, name string) (*v1alpha1.TenantProfile, error) {
	return readShared[v1alpha1.TenantProfile](ctx, p, &p.cluster.profiles, "TenantProfile", name)
}

func (p *Pass) observing(ref kinds.Ref, found diff.Found) diff.Observed {
	return diff.Observed{Objects: map[kinds.Ref]diff.Found{ref: found}, Known: p.known, Secrets: map[string]diff.Found{}}
}

func (p *Pass) take(ctx context.Context, observed diff.Observed, steps ...diff.Step) Result {
	results, _ := p.Run(ctx, steps, observed)
	return Result(results[0])
}

// Apply brings one object inside the namespace in line, and judges its health.
func (p *Pass) Apply(ctx context.Context, want render.Object, gate Gate) Result {
	observed := p.observing(want.Ref, p.look(ctx, want.Ref))
	p.observeDeclared(ctx, want, observed)
	p.observeWorkloads(ctx, []render.Object{want}, observed)
	return p.put(ctx, want, observed, gate)
}

// Put makes current, which is ours or nil, into what is wanted.
func (p *Pass) Put(ctx context.Context, want render.Object, current kinds.Object, gate Gate) Result {
	want.DeliversSecret = false
	return p.put(ctx, want, p.observing(want.Ref, diff.Found{Object: current}), gate)
}

func (p *Pass) put(ctx context.Context, want render.Object, observed diff.Observed, gate Gate) Result {
	step, revokes := diff.Put(want, observed), gate.Reason == "" || gate.LetsRevoke
	if step.Action != diff.Apply {
		return p.take(ctx, observed, step)
	}
	step.Held = gate.Reason
	step, first := diff.CheckSecrets(step, want, observed, time.Now())
	if current := observed.Ours(want.Ref); current != nil && want.Kind.Narrow != nil && revokes {
		narrowed := diff.Step{Ref: want.Ref, Action: diff.Apply, Body: kinds.Copy(want.Body)}
		if want.Kind.Narrow(current, narrowed.Body); gate.Reason == "" {
			step.Fallback = &narrowed
		} else {
			first = &narrowed
		}
	}
	if first != nil && revokes {
		return p.take(ctx, observed, *first, step)
	}
	return p.take(ctx, observed, step)
}

// Ours returns the object of that name if it is the tenant's, and else nil.
func (p *Pass) Ours(ctx context.Context, ref kinds.Ref) (kinds.Object, error) {
	found := p.look(ctx, ref)
	return p.observing(ref, found).Ours(ref), found.Err
}

// Hold leaves an object as it is, and reports it with the given health.
func (p *Pass) Hold(ctx context.Context, ref kinds.Ref, health kinds.Health) Result {
	observed := p.observing(ref, p.look(ctx, ref))
	return p.take(ctx, observed, diff.Put(render.Object{Ref: ref, Problem: &health}, observed))
}

// Prune removes an object that is no longer declared, if it is ours.
func (p *Pass) Prune(ctx context.Context, ref kinds.Ref, gate Gate) Result {
	observed := p.observing(ref, p.look(ctx, ref))
	step := diff.Prune(ref, observed)
	if gate.Reason != "" {
		step.Held = "is no longer declared; " + gate.Reason
	}
	return p.take(ctx, observed, step)
}

// Disown takes our owner reference off an object, so that it outlives its UserConfig.
func (p *Pass) Disown(ctx context.Context, ref kinds.Ref) Result {
	switch current, err := p.Ours(ctx, ref); {
	case err != nil:
		return p.Failure(ref, "read", err)
	case current == nil:
		return Result{Ref: ref, Gone: true}
	default:
		return p.Edit(ctx, ref, current, func(object kinds.Object) {
			kinds.SetOwner(object, nil)
			kinds.Untrack(object)
		})
	}
}

// Edit applies change to a copy of one of the tenant's objects, and writes it if that made a difference.
func (p *Pass) Edit(ctx context.Context, ref kinds.Ref, current kinds.Object, change func(kinds.Object)) Result {
	return p.take(ctx, p.observing(ref, diff.Found{Object: current}), diff.Change(ref, change))
}

// DeleteNamespace deletes that very version of a namespace.
func (p *Pass) DeleteNamespace(ctx context.Context, namespace *corev1.Namespace) Result {
	ref := kinds.Ref{Kind: kinds.Namespace, Name: namespace.Name}
	result := p.take(ctx, p.observing(ref, diff.Found{Object: namespace}), diff.Step{Ref: ref, Action: diff.Delete})
	if result.Err == nil {
		result.Health = Terminating(namespace)
	}
	return result
}

// Failure is the result for an object that a request to verb it failed for.
func (p *Pass) Failure(ref kinds.Ref, verb string, err error) Result {
	return Result{Ref: ref, Health: diff.Failure(verb, err, p.Patient), UID: p.known[ref].UID, ServerChanges: p.known[ref].ServerChanges, Err: err}
}
