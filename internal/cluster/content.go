package cluster

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"k8s.io/apimachinery/pkg/fields"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

// The kinds of content are watched outside the manager's cache. Members can make their first list as long
// as they like, and a dead conversion webhook can fail it for ever: no revocation may wait for that.

// contentTimeout is how long after the start the full passes wait for those lists. Without them they read each object live.
const contentTimeout = 20 * time.Second

func (c *Cluster) watchBuiltInContent(ctx context.Context) {
	var lists sync.WaitGroup
	for _, kind := range object.All {
		if kind.WriteGroup == object.Content && kind.Component == "" {
			lists.Go(func() { c.watchContent(ctx, kind, resourceOf(kind, ""), func() {}) })
		}
	}
	listed, done := context.WithTimeout(ctx, contentTimeout)
	c.contentListed = listed.Done()
	go func() {
		defer done()
		lists.Wait()
	}()
}

// AwaitContent returns once the caches that only a full pass reads are filled, or have had their time.
func (c *Cluster) AwaitContent() {
	if c.contentListed != nil {
		<-c.contentListed
	}
}

// watchContent returns after the first list. The watch goes on until ctx ends, and calls gone if the resource is not served, or no longer allowed.
func (c *Cluster) watchContent(ctx context.Context, kind *object.Kind, resource wire.Resource, gone func()) {
	selector, filter := managedOnly, c.filter
	if kind.Applied() {
		selector, filter = appliedOnly, c.filterApplied
	}
	informer := toolscache.NewSharedIndexInformerWithOptions(c.filtered(kind, resource, selector, fields.Everything(), filter), &packed{},
		toolscache.SharedIndexInformerOptions{ObjectDescription: kind.Name(), Indexers: toolscache.Indexers{}})
	// These fail only once the informer has started.
	_, _ = informer.AddEventHandler(c.reporter())
	_ = informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, reflector *toolscache.Reflector, err error) {
		if toolscache.DefaultWatchErrorHandler(ctx, reflector, err); apierrors.IsNotFound(err) || apierrors.IsForbidden(err) && informer.HasSynced() {
			gone()
		}
	})
	go informer.RunWithContext(ctx)
	// What a pass has read live meanwhile may have changed before the list was made.
	if toolscache.WaitFor(ctx, "", informer.HasSyncedChecker()) && c.store(kind).attach(informer.GetIndexer()) {
		c.listener.EverythingChanged()
	}
}
