package live

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"

	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live/internal/wire"
)

// A tripwire watches one object that the label-filtered caches cannot see,
// such as a foreign one that is in a tenant's way, until it comes, changes or goes.
type tripwire struct {
	kinds.Ref
	namespace string
	// version is empty for an object that is absent.
	version string
}

// tripwirePause is the least time between two looks at one object.
const tripwirePause = 500 * time.Millisecond

type tripwires struct {
	// looking bounds how many objects are fetched at once, however many change.
	looking chan struct{}
	// ctx is nil while the cluster is not watched.
	ctx   context.Context
	mu    sync.Mutex
	armed map[string]map[tripwire]context.CancelFunc
}

// Await replaces what a tenant waits for with what its latest pass, if any, was held up by.
func (c *Cluster) Await(tenant string, pass *Pass) {
	var wanted []tripwire
	if pass != nil {
		wanted = pass.awaited
	}
	t := &c.tripwires
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx == nil {
		return
	}
	for trip, disarm := range t.armed[tenant] {
		if !slices.Contains(wanted, trip) {
			disarm()
			delete(t.armed[tenant], trip)
		}
	}
	if len(wanted) == 0 {
		delete(t.armed, tenant)
		return
	}
	if t.armed == nil {
		t.armed = map[string]map[tripwire]context.CancelFunc{}
	}
	if t.armed[tenant] == nil {
		t.armed[tenant] = map[tripwire]context.CancelFunc{}
	}
	for _, trip := range wanted {
		if t.armed[tenant][trip] == nil {
			ctx, disarm := context.WithCancel(t.ctx)
			t.armed[tenant][trip] = disarm
			go c.follow(ctx, trip)
		}
	}
}

// follow reports every change of the object until it is disarmed. It holds nothing of the object meanwhile.
func (c *Cluster) follow(ctx context.Context, trip tripwire) {
	resource, named := metadataOf(trip.Kind, trip.namespace), fields.OneTermEqualSelector("metadata.name", trip.Name).String()
	backoff := wait.Backoff{Duration: tripwirePause, Factor: 2, Jitter: 0.1, Steps: math.MaxInt, Cap: 30 * time.Second}
	// It returns only when ctx ends.
	_ = backoff.DelayWithReset(clock.RealClock{}, 10*time.Second).Until(ctx, true, false, func(ctx context.Context) (bool, error) {
		version, listed, err := c.versionOf(ctx, resource, named)
		if err == nil && version != trip.version {
			trip.version = version
			c.listener.NamespaceChanged(trip.namespace)
		}
		if err == nil {
			_ = c.wire.AwaitEvent(ctx, resource, metav1.ListOptions{FieldSelector: named, ResourceVersion: listed})
		}
		return false, nil
	})
}

// versionOf returns the resource version of the named object, if it exists, and one to watch from.
func (c *Cluster) versionOf(ctx context.Context, resource wire.Resource, named string) (version, listed string, err error) {
	select {
	case c.tripwires.looking <- struct{}{}:
		defer func() { <-c.tripwires.looking }()
	case <-ctx.Done():
		return "", "", ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list, err := c.wire.List(ctx, resource, metav1.ListOptions{FieldSelector: named}, func(item wire.Object) error {
		metadata, err := item.Metadata()
		version = metadata.ResourceVersion
		return err
	})
	return version, list.ResourceVersion, err
}
