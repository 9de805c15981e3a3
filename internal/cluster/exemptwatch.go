package cluster

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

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
	keepTrying(ctx, time.Second, 5*time.Second, func(ctx context.Context) {
		version, err := c.presentVersion(ctx, resource)
		if err != nil {
			return
		}
		c.reinspect(kind)
		begun()
		c.eachChange(ctx, resource, metav1.ListOptions{ResourceVersion: version, LabelSelector: othersOnly}, func(change watch.EventType, metadata metav1.Object, item wire.Object) {
			c.noticeExemptObject(kind, change, metadata, item)
		})
	})
}

func (c *Cluster) noticeExemptObject(kind *object.Kind, change watch.EventType, metadata metav1.Object, item wire.Object) {
	obj := kind.New()
	decoded := decodeListed(item, obj)
	c.exemptObjects.mu.Lock()
	defer c.exemptObjects.mu.Unlock()
	key, opened := inspected{kind, metadata.GetNamespace()}, ""
	if change != watch.Deleted && decoded {
		opened = opensGuard(obj)
	}
	switch known := c.exemptObjects.inspections[key]; {
	case known == nil:
	case known.found[metadata.GetName()] != opened, !decoded && !known.partial, change == watch.Deleted && (known.found == nil || !decoded):
		delete(c.exemptObjects.inspections, key)
		c.listener.ObjectChanged(key.namespace)
	}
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
