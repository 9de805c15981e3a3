package cluster

import (
	"context"
	"sync"
	"time"
)

// readTimeout is how long a caller waits for another's read to end before it starts its own.
const readTimeout = 250 * time.Millisecond

// sharedRead lets passes that need the same answer share a request. Each gets one that was sent after it asked.
type sharedRead[T any] struct {
	mu sync.Mutex
	// sent is the latest to be sent, and next the one that callers are gathering for.
	sent, next *round[T]
}

type round[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func (s *sharedRead[T]) after(ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	return s.ask(ctx, read).answer(ctx)
}

// ask is for a caller that has other work to do before it needs the answer.
func (s *sharedRead[T]) ask(ctx context.Context, read func(context.Context) (T, error)) *round[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = &round[T]{done: make(chan struct{})}
		// The request outlives the caller that began it, since others wait for it.
		go s.send(context.WithoutCancel(ctx), s.sent, s.next, read)
	}
	return s.next
}

func (r *round[T]) answer(ctx context.Context) (value T, _ error) {
	select {
	case <-r.done:
		return r.value, r.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

func (s *sharedRead[T]) send(ctx context.Context, earlier, next *round[T], read func(context.Context) (T, error)) {
	defer close(next.done)
	if earlier != nil {
		select {
		case <-earlier.done:
		case <-time.After(readTimeout):
		}
	}
	s.mu.Lock()
	s.sent, s.next = next, nil
	s.mu.Unlock()
	next.value, next.err = read(ctx)
}
