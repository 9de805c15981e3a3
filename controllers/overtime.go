package controllers

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"
)

// overtime lets a pass that takes long go on without its worker, so that hanging requests cannot take all workers.
type overtime struct {
	after time.Duration
	// places bounds such passes, since a request that hangs ties up the API server too.
	places chan struct{}
}

// run returns when the pass has ended, or has got a place. It reports which.
func (o overtime) run(ctx context.Context, pass func()) (ended bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer logPanic(ctx, new(error))
		pass()
	}()
	select {
	case <-done:
		return true
	case <-time.After(o.after):
	}
	select {
	case <-done:
		return true
	case o.places <- struct{}{}:
		go func() { <-done; <-o.places }()
		return false
	}
}

// logPanic, when deferred, turns a panic into an error. Outside a controller's own goroutine it would end the manager.
func logPanic(ctx context.Context, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
		log.FromContext(ctx).Error(*err, "Observed a panic", "stack", string(debug.Stack()))
	}
}
