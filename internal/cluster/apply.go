package cluster

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
)

// smallerRoleTimeout is how long a role outlasts its revocation while the request for a smaller one hangs.
const smallerRoleTimeout = 3 * time.Second

// Run takes the steps. It returns each object's result, and whether the namespace is fit to be left.
func (p *Pass) Run(ctx context.Context, steps []diff.Step, observed diff.Observed) (results []diff.Result, finished bool) {
	var stale atomic.Bool
	send := func(request diff.Request) (object.Object, error) {
		// What a stale cache showed is no ground for further writes. The pass is made again without it.
		if stale.Load() && !p.Uncached {
			return nil, ErrStale
		}
		stored, err := p.send(ctx, request)
		if errors.Is(err, ErrStale) {
			stale.Store(true)
		}
		return stored, err
	}
	p.usage = usage{collected: sets.Set[types.UID]{}}
	for _, step := range steps {
		if step.Kind == object.ConfigMap && step.Action == diff.Delete {
			p.usage.names = append(p.usage.names, step.Name)
		}
	}
	run := diff.NewRun(steps, observed, p.WillRetry)
	urgent := len(steps)
	if first := slices.IndexFunc(steps, func(step diff.Step) bool { return !step.Urgent }); first >= 0 {
		urgent = first
	}
	takeAtOnce(steps[:urgent], func(index int) { run.Take(index, send) })
	for index := urgent; index < len(steps); index++ {
		run.Take(index, send)
	}
	results, p.Closure.Complete = run.Results(), run.OthersClosed()
	for i, result := range results {
		if since := result.CauseInEventsSince; !since.IsZero() && result.Object != nil {
			if cause := p.lastWarning(ctx, result.Object.GetUID(), since); cause != "" {
				results[i].Message += ": " + cause
			}
		}
	}
	return results, run.Finished()
}

// takeAtOnce takes steps side by side, so that a request that hangs holds up no other.
// A panic is passed on to the caller, whose controller survives it.
func takeAtOnce(steps []diff.Step, take func(index int)) {
	done := make([]chan struct{}, len(steps))
	var group sync.WaitGroup
	var panicked atomic.Pointer[string]
	for index, step := range steps {
		done[index] = make(chan struct{})
		group.Go(func() {
			defer close(done[index])
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			timeout, cancel := context.WithTimeout(context.Background(), smallerRoleTimeout)
			defer cancel()
			for _, earlier := range slices.Concat(step.Needs, step.After) {
				select {
				case <-done[earlier]:
				case <-timeout.Done():
				}
			}
			take(index)
		})
	}
	if group.Wait(); panicked.Load() != nil {
		panic(*panicked.Load())
	}
}
