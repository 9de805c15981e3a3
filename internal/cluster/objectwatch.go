package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
)

// An objectWatch watches one object that the label-filtered caches cannot see,
// such as a foreign one that is in a tenant's way, until it comes, changes or goes.
type objectWatch struct {
	resource wire.Resource
	name     string
	// namespace is the one that waits for it.
	namespace string
	// version is empty for an object that is absent.
	version string
}

const (
	// objectWatchPause is the least time between two looks at one object.
	objectWatchPause = 500 * time.Millisecond
	lookingAtOnce    = 2
)

type objectWatches struct {
	// looking bounds how many objects are fetched at once, however many change.
	looking chan struct{}
	// ctx is nil while the cluster is not watched.
	ctx     context.Context
	mu      sync.Mutex
	running map[string]map[objectWatch]context.CancelFunc
}

// Await replaces what a tenant waits for with what its latest pass, if any, was held up by, and the sources that it copied.
func (c *Cluster) Await(tenant string, pass *Pass) {
	var wanted []objectWatch
	if pass != nil {
		wanted = pass.awaited
	}
	t := &c.objectWatches
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx == nil {
		return
	}
	c.followSources(t.ctx, tenant, pass)
	for watch, stop := range t.running[tenant] {
		if !slices.Contains(wanted, watch) {
			stop()
			delete(t.running[tenant], watch)
		}
	}
	if len(wanted) == 0 {
		delete(t.running, tenant)
		return
	}
	if t.running[tenant] == nil {
		t.running[tenant] = map[objectWatch]context.CancelFunc{}
	}
	for _, watch := range wanted {
		if t.running[tenant][watch] == nil {
			ctx, stop := context.WithCancel(t.ctx)
			t.running[tenant][watch] = stop
			go c.follow(ctx, watch)
		}
	}
}

// follow reports every change of the object until it is stopped. It holds nothing of the object meanwhile.
func (c *Cluster) follow(ctx context.Context, watch objectWatch) {
	c.followNamed(ctx, c.objectWatches.looking, watch.resource, watch.name, func(encoded *wire.Object) {
		var version string
		if encoded != nil {
			metadata, err := encoded.Metadata()
			if err != nil {
				return
			}
			version = metadata.ResourceVersion
		}
		if version != watch.version {
			watch.version = version
			c.listener.ObjectChanged(watch.namespace)
		}
	}, func() {})
}

// followNamed shows see the object, or nil while there is none: at once, and after every change until ctx ends.
// It calls failed whenever it could not look.
func (c *Cluster) followNamed(ctx context.Context, looking chan struct{}, resource wire.Resource, name string, see func(*wire.Object), failed func()) {
	named := fields.OneTermEqualSelector("metadata.name", name).String()
	keepTrying(ctx, objectWatchPause, 30*time.Second, func(ctx context.Context) {
		if listed, err := c.lookAt(ctx, looking, resource, named, see); err == nil {
			_ = c.wire.AwaitEvent(ctx, resource, metav1.ListOptions{FieldSelector: named, ResourceVersion: listed})
		} else {
			failed()
		}
	})
}

// lookAt returns a resource version to watch from.
func (c *Cluster) lookAt(ctx context.Context, looking chan struct{}, resource wire.Resource, named string, see func(*wire.Object)) (listed string, err error) {
	select {
	case looking <- struct{}{}:
		defer func() { <-looking }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	found := false
	list, err := c.wire.List(ctx, resource, metav1.ListOptions{FieldSelector: named}, func(item wire.Object) error {
		found = true
		see(&item)
		return nil
	})
	if err == nil && !found {
		see(nil)
	}
	return list.ResourceVersion, err
}
