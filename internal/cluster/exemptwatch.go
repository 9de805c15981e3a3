package cluster

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

// othersOnly spares the watch the manager's own objects.
const othersOnly = v1alpha1.LabelManagedBy + "!=" + v1alpha1.ManagedBy

// followExemptObjects starts the kind's watch with the first guarded namespace, so a cluster with none pays nothing. It reports whether the watch runs.
func (c *Cluster) followExemptObjects(ctx context.Context, kind *object.Kind) bool {
	all := &c.exemptObjects
	if c.objectWatches.ctx == nil {
		return false
	}
	all.mu.Lock()
	if all.following == nil {
		all.following, all.inspections = map[*object.Kind]chan struct{}{}, map[inspected]*inspection{}
	}
	begun := all.following[kind]
	if begun == nil {
		begun = make(chan struct{})
		all.following[kind] = begun
		go c.watchExemptObjects(c.objectWatches.ctx, kind, sync.OnceFunc(func() { close(begun) }))
	}
	all.mu.Unlock()
	select {
	case <-begun:
		return true
	case <-time.After(time.Second):
	case <-ctx.Done():
	}
	return false
}

// watchExemptObjects has no first list. Whenever it has to begin anew, every namespace is looked through again.
func (c *Cluster) watchExemptObjects(ctx context.Context, kind *object.Kind, begun func()) {
	resource := resourceOf(kind, "")
	source := &toolscache.ListWatch{WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		options.LabelSelector = othersOnly
		return c.wire.Watch(ctx, resource, options, func(change watch.EventType, item wire.Object) (watch.Event, error) {
			entry, err := c.noticeExemptObject(kind, change, item)
			return watch.Event{Type: change, Object: entry}, err
		})
	}}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		now, err := c.wire.List(ctx, metadataOf(kind, ""), metav1.ListOptions{Limit: 1}, func(wire.Object) error { return nil })
		if err != nil {
			return
		}
		events, err := watchtools.NewRetryWatcherWithContext(ctx, now.ResourceVersion, source)
		if err != nil {
			return
		}
		defer events.Stop()
		c.reinspect(kind)
		begun()
		for event := range events.ResultChan() {
			if event.Type == watch.Error {
				return
			}
		}
	}, 5*time.Second)
}

func (c *Cluster) noticeExemptObject(kind *object.Kind, change watch.EventType, item wire.Object) (entry *packed, err error) {
	obj := kind.New()
	decoded := change != watch.Bookmark && decodeListed(item, obj)
	if !decoded {
		if obj, err = item.Metadata(); err != nil {
			return nil, err
		}
	}
	c.exemptObjects.mu.Lock()
	defer c.exemptObjects.mu.Unlock()
	key, opened := inspected{kind, obj.GetNamespace()}, ""
	if change != watch.Deleted {
		opened = opensGuard(obj)
	}
	switch known := c.exemptObjects.inspections[key]; {
	case known == nil, change == watch.Bookmark:
	case known.found[obj.GetName()] != opened, !decoded && !known.partial, change == watch.Deleted && (known.found == nil || !decoded):
		delete(c.exemptObjects.inspections, key)
		c.listener.ObjectChanged(key.namespace)
	}
	return named(kind, obj), nil
}

func (c *Cluster) reinspect(kind *object.Kind) {
	c.exemptObjects.mu.Lock()
	defer c.exemptObjects.mu.Unlock()
	for key := range c.exemptObjects.inspections {
		if key.kind == kind {
			delete(c.exemptObjects.inspections, key)
			c.listener.ObjectChanged(key.namespace)
		}
	}
}
