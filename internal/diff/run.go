package diff

import (
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// Request is one write to the API server.
type Request struct {
	object.Ref
	// Verb is create, update, patch or delete. The first two apply an object of an applied kind.
	Verb string
	// Current is the version that was judged, and Changed what it is to become. Either may be nil.
	Current, Changed object.Object
	// Grants says that the write may give a subject a role, and Revokes that it takes access away.
	Grants, Revokes bool
	// AwaitsCount marks the creation of a quota that grants wait for. The answer may be the version that Kubernetes has counted.
	AwaitsCount bool
	// OnlyIfUnused marks the deletion of a ConfigMap, which must fail with an *InUse while a container may still start with it.
	OnlyIfUnused bool
	// Replacement marks the deletion of an object that is made anew. It must fail unless the API server would admit this one.
	Replacement object.Object
	// Sweep is set in place of a Verb.
	Sweep *Sweep
	// Proof is set in place of a Verb. Nothing is written then, and the error is an *Unproven.
	Proof *Proof
}

func (r Request) action() string {
	if r.Replacement != nil {
		return "replace"
	}
	return r.Verb
}

// InUse is the error for a ConfigMap that is still named. It is no failure.
type InUse struct {
	// By names a pod or a workload, as Kind/name.
	By string
}

func (e *InUse) Error() string {
	return "is no longer declared, and is kept while " + e.By + " names it"
}

// Send makes a request, and returns the object as it is stored afterwards, or nil if it is gone.
type Send func(Request) (object.Object, error)

// Run follows a list of steps as they are taken. Steps on different objects may be taken at the same time.
type Run struct {
	steps     []Step
	observed  Observed
	willRetry bool

	mu      sync.Mutex
	objects map[object.Ref]object.Object
	// outcomes has an entry for each step, which is zero until that is taken.
	outcomes []outcome
}

type outcome struct {
	Result
	// met says that the steps which need this one may go ahead.
	met bool
}

// NewRun starts from the observed objects. With willRetry, errors that may pass count as progress.
func NewRun(steps []Step, observed Observed, willRetry bool) *Run {
	r := &Run{steps: steps, observed: observed, willRetry: willRetry, objects: map[object.Ref]object.Object{}, outcomes: make([]outcome, len(steps))}
	for ref := range observed.Objects {
		r.objects[ref] = observed.Ours(ref)
	}
	return r
}

// Take takes one step, and its fallback if need be. A step that it needs and that has not been taken counts as failed.
func (r *Run) Take(index int, send Send) {
	step := r.steps[index]
	if step.recordsObjects {
		step.change = r.recordingOfObjects(step.Ref)
	}
	taken := r.attempt(step, send)
	if !taken.met && step.Fallback != nil && step.Held == "" && !errors.Is(taken.Err, ErrStale) {
		second := r.attempt(*step.Fallback, send)
		if taken.met, taken.Written = second.met, taken.Written || second.Written; second.Err != nil {
			taken.Health, taken.Err = second.Health, second.Err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes[index] = taken
}

func (r *Run) attempt(step Step, send Send) outcome {
	r.mu.Lock()
	current, obstacle := r.objects[step.Ref], r.obstacle(step)
	r.mu.Unlock()
	result := Result{Ref: step.Ref}
	if step.err != nil {
		result.Health, result.Err = failureOf(step.Ref, "read", step.err, r.willRetry), step.err
		return outcome{Result: result}
	}
	if step.proof != nil {
		return r.prove(step, current, obstacle, send)
	}
	if step.sweep != nil {
		return r.sweep(step, obstacle, send)
	}
	if isUnread(current) && step.needsContent() {
		result.Health = step.Kind.Health(current)
		return outcome{Result: result}
	}
	requests := r.requestsFor(step, current)
	// The record alone is no record while there is no Namespace to hold it.
	if obstacle != nil && (len(requests) > 0 || current == nil && step.Action == Edit) {
		result.Health = *obstacle
		return outcome{Result: result}
	}
	for _, request := range requests {
		if request.Verb == "create" && current != nil {
			break // A finalizer holds the former object.
		}
		stored, err := send(request)
		if used, ok := errors.AsType[*InUse](err); ok {
			result.Health = noted(used.Error())
			return outcome{Result: result}
		} else if err != nil {
			result.Health, result.Err = failureOf(step.Ref, request.action(), err, r.willRetry), err
			return outcome{Result: result}
		}
		current, result.Written = stored, true
		r.mu.Lock()
		r.objects[step.Ref] = stored
		r.mu.Unlock()
	}
	if step.Action == Apply && result.Written && current != nil && !isUnread(current) && !step.Kind.Applied() {
		result.ServerChanges = difference(current, step.Kind.Merge(current, step.Body))
	}
	result.Health, result.Gone = step.judge(current)
	return outcome{Result: result, met: result.OK() || step.Kind == object.Namespace && step.Action == Delete}
}

// obstacle returns what a step waits for, or nil.
func (r *Run) obstacle(step Step) *object.Health {
	if step.Held != "" {
		return new(object.Waiting("%s", step.Held))
	}
	unmet := slices.Concat(
		slices.DeleteFunc(slices.Clone(step.Needs), func(index int) bool { return r.outcomes[index].met }),
		slices.DeleteFunc(slices.Clone(step.needsGone), func(index int) bool { return r.outcomes[index].Gone }),
	)
	switch {
	case len(unmet) == 0:
		return nil
	case step.meanwhile != nil:
		return step.meanwhile
	default:
		return new(object.Waiting("waiting for %s", r.steps[unmet[0]].Ref))
	}
}

// requestsFor returns none for a step that has nothing to do.
func (r *Run) requestsFor(step Step, current object.Object) []Request {
	request := func(verb string, current, changed object.Object) Request {
		return Request{
			Ref: step.Ref, Verb: verb, Current: current, Changed: changed,
			Grants: step.Grants, Revokes: step.Revokes, AwaitsCount: step.awaitsCount && verb == "create", OnlyIfUnused: step.onlyIfUnused,
		}
	}
	var deletion []Request
	if current != nil && current.GetDeletionTimestamp() == nil {
		deletion = []Request{request("delete", current, nil)}
	}
	switch {
	case step.Action == Delete:
		return deletion
	case step.Action == Apply && current == nil:
		return []Request{request("create", nil, r.whole(step))}
	case step.Action == Report, current == nil, step.Action == Apply && r.observed.settled(step.Ref, current, step.Body):
		return nil
	case step.Action == Apply && step.Kind.Applied():
		return []Request{request("update", current, r.whole(step))}
	case step.Action == Apply && step.Kind.Immutable(current, step.Body):
		creation := request("create", nil, step.Kind.Merge(nil, step.Body))
		// A binding that is made anew has been emptied first, so nothing is lost with it.
		if deletion != nil && step.Kind.WriteGroup != object.Access {
			deletion[0].Replacement = creation.Changed
		}
		return append(deletion, creation)
	}
	switch changed, differs := step.changed(current); {
	case !differs:
		return nil
	case step.Action == Patch, step.Action == Release && step.Body == nil:
		return []Request{request("patch", current, changed)}
	default:
		return []Request{request("update", current, changed)}
	}
}

// whole returns the object to create, or to apply. Its owner's UID is known only once the Namespace has been made.
func (r *Run) whole(step Step) object.Object {
	body := step.Kind.Merge(nil, step.Body)
	r.mu.Lock()
	defer r.mu.Unlock()
	if owner := r.objects[step.owner]; step.Namespace != "" && owner != nil {
		body.SetOwnerReferences([]metav1.OwnerReference{ownerReference(owner)})
	}
	return body
}

// changed returns what the step makes of an object that exists, and whether that differs.
func (s Step) changed(current object.Object) (object.Object, bool) {
	changed := object.Copy(current)
	if s.Body != nil {
		changed = s.Kind.Merge(current, s.Body)
	} else {
		s.change(changed)
	}
	return changed, !object.Equal(current, changed)
}

// judge returns the object's health once the step is done, and whether it needs no further thought.
func (s Step) judge(current object.Object) (health object.Health, gone bool) {
	switch {
	case s.health != nil && s.Action != Apply:
		return *s.health, false
	case s.Action == Release, s.Action == Delete && current == nil:
		return object.Healthy, true
	case s.Action != Apply && s.Action != Delete:
		return object.Healthy, false
	case current.GetDeletionTimestamp() != nil:
		return beingDeleted(current), false
	}
	if health = s.Kind.Health(current); health.Status == v1alpha1.Deploying && s.waitsByDesign != "" {
		health = noted(s.waitsByDesign)
	} else if s.asleep && !isUnread(current) {
		health = noted("sleeps with its namespace, and is not checked until that wakes")
	}
	if health.OK() && s.health != nil {
		health = *s.health
	}
	if health.OK() && s.awaitsCount && !isCounted(current) {
		health = object.Waiting("waiting for Kubernetes to count it; if this lasts, check kube-controller-manager")
	}
	return health, false
}
