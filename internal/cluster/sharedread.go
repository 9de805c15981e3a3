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

func (s *sharedRead[T]) after(ctx context.Context, read func(context.Context) (T, error)) (value T, _ error) {
	s.mu.Lock()
	if s.next == nil {
		s.next = &round[T]{done: make(chan struct{})}
		// The request outlives the caller that began it, since others wait for it.
		go s.send(context.WithoutCancel(ctx), s.sent, s.next, read)
	}
	mine := s.next
	s.mu.Unlock()
	select {
	case <-mine.done:
		return mine.value, mine.err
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
