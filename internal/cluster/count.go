package cluster

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
)

// countTimeout is how long a pass waits for a new quota to be counted, which spares it a second pass for the grants.
const countTimeout = time.Second

// countWaiters holds a channel for each namespace in which a pass waits for that.
type countWaiters struct{ byNamespace sync.Map }

func (w *countWaiters) wake(namespace string) {
	if waiter, found := w.byNamespace.Load(namespace); found {
		signal(waiter.(chan struct{}))
	}
}

// counted returns the quota with its count if the watch shows that in time, and otherwise as it was made.
func (c *Cluster) counted(ctx context.Context, made *corev1.ResourceQuota) *corev1.ResourceQuota {
	store, changed := c.store(object.ResourceQuota), make(chan struct{}, 1)
	if !store.watched() {
		return made
	}
	c.countWaiters.byNamespace.Store(made.Namespace, changed)
	defer c.countWaiters.byNamespace.CompareAndDelete(made.Namespace, changed)
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	for {
		present, _ := store.get(made.Namespace, made.Name).(*corev1.ResourceQuota)
		if present != nil && diff.IsCountOf(made, present) {
			return present
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return made
		}
	}
}
