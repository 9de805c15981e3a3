package cluster

import (
	"context"
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/clock"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
)

// keepTrying calls try until ctx ends. The pauses grow, unless a try has lasted.
func keepTrying(ctx context.Context, first, longest time.Duration, try func(context.Context)) {
	backoff := wait.Backoff{Duration: first, Factor: 2, Jitter: 0.1, Steps: math.MaxInt, Cap: longest}
	_ = backoff.DelayWithReset(clock.RealClock{}, 10*time.Second).Until(ctx, true, false, func(ctx context.Context) (bool, error) {
		try(ctx)
		return false, nil
	})
}

// presentVersion returns a resource version from which a watch shows only what is new.
func (c *Cluster) presentVersion(ctx context.Context, resource wire.Resource) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resource.MetadataOnly = true
	list, err := c.wire.List(ctx, resource, metav1.ListOptions{Limit: 1}, func(wire.Object) error { return nil })
	return list.ResourceVersion, err
}

// eachChange shows see every change after the options' version, and keeps none. It returns once it may have missed one.
func (c *Cluster) eachChange(ctx context.Context, resource wire.Resource, options metav1.ListOptions, see func(watch.EventType, metav1.Object, wire.Object)) {
	for options.AllowWatchBookmarks = true; ; {
		events, err := c.wire.Watch(ctx, resource, options, func(change watch.EventType, item wire.Object) (watch.Event, error) {
			metadata, err := item.Metadata()
			if err == nil && change != watch.Bookmark {
				see(change, metadata, item)
			}
			return watch.Event{Type: change, Object: &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: metadata.ResourceVersion}}}, err
		})
		if err != nil {
			return
		}
		from := options.ResourceVersion
		for event := range events.ResultChan() {
			if event.Type == watch.Error {
				events.Stop()
				return
			}
			options.ResourceVersion = event.Object.(metav1.Object).GetResourceVersion()
		}
		// A watch that works has had a bookmark at least.
		if options.ResourceVersion == from {
			return
		}
	}
}
