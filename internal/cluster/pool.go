package cluster

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/refusal"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/resolve"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=list;watch

// A namespace's refusals are read at most once in firstRecheck. Nothing tells of a workload that has ceased
// to wait, so while there are any they are read again, at intervals that grow to longestRecheck.
const firstRecheck, longestRecheck = time.Second, 30 * time.Second

// WatchPools names each pooled tenant that is due for TendPool. It watches Events only once there is such a tenant.
func (c *Cluster) WatchPools(ctx context.Context, wake func(tenant string)) {
	all := &c.activities
	all.mu.Lock()
	defer all.mu.Unlock()
	all.wake = wake
	go func() {
		select {
		case <-all.wanted:
			keepTrying(ctx, time.Second, longestRecheck, c.followRefusals)
		case <-ctx.Done():
		}
	}()
}

// followRefusals returns when the Events must be listed again. It keeps only their namespaces.
func (c *Cluster) followRefusals(ctx context.Context) {
	see := func(item wire.Object) error {
		if !bytes.Contains(item.Data, []byte(refusal.Marker)) {
			return nil
		}
		event, err := item.Metadata()
		all := &c.activities
		all.mu.Lock()
		defer all.mu.Unlock()
		if all.unread[event.Namespace] = true; all.byNamespace[event.Namespace] != nil && all.byNamespace[event.Namespace].pooled {
			all.wake(all.byNamespace[event.Namespace].tenant)
		}
		return err
	}
	options := metav1.ListOptions{FieldSelector: "type=Warning"}
	listed, err := c.wire.List(ctx, eventsIn(""), options, see)
	if err != nil {
		if ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Could not watch Events, so a pooled budget lends only to a namespace whose room is nearly gone")
		}
		return
	}
	options.ResourceVersion = listed.ResourceVersion
	c.eachChange(ctx, eventsIn(""), options, func(change watch.EventType, _ metav1.Object, item wire.Object) {
		if change != watch.Deleted {
			_ = see(item) // Its metadata has been decoded once.
		}
	})
}

// TendPool reads the demand of those of a tenant's namespaces that are due, and nudges the controllers that now have room.
// It reports whether the tenant's limits may need to move, and when to call it again.
func (c *Cluster) TendPool(ctx context.Context, tenant *v1alpha1.UserConfig) (news bool, next time.Time, failures error) {
	all := &c.activities
	for _, namespace := range append(c.FurtherNamespaces(tenant), tenant.NamespaceName()) {
		seen, due, again := all.take(tenant.Name, namespace)
		news, next = news || seen.untold, resolve.Earlier(next, again)
		if !due || !c.heldBy(tenant, namespace) {
			continue
		}
		demand, err := c.readDemand(ctx, tenant, namespace, seen)
		all.mu.Lock()
		if a := all.byNamespace[namespace]; a != nil && err != nil {
			all.unread[namespace], a.raised = true, a.raised || seen.raised
		} else if a != nil {
			if a.recheck = min(2*a.recheck, longestRecheck); !reflect.DeepEqual(a.demand, demand) {
				a.demand, a.recheck, news = demand, 2*firstRecheck, true
			}
			if len(demand.Refusals) > 0 {
				next = resolve.Earlier(next, a.readAt.Add(a.recheck))
			}
		}
		all.mu.Unlock()
		failures = errors.Join(failures, err)
	}
	return news, next, failures
}

// take returns a copy of a namespace's activity, with untold set only if it is time to tell. It says whether to read its demand now, or when to ask again.
func (all *activities) take(tenant, namespace string) (seen activity, due bool, again time.Time) {
	all.mu.Lock()
	defer all.mu.Unlock()
	a, now := all.byNamespace[namespace], time.Now()
	if a == nil || a.tenant != tenant {
		return seen, false, again
	}
	if a.restless(now) {
		// A workload's status lags its pods, so a read in a burst would count some twice.
		if again = a.changedAt.Add(stillFor); !a.overdue(now) && !a.raised {
			return seen, false, resolve.Earlier(again, a.restlessSince.Add(overdueAfter))
		}
	}
	readAfter := a.readAt.Add(a.recheck)
	if waits := len(a.demand.Refusals) > 0; a.raised {
		readAfter = now
	} else if all.unread[namespace] || waits && a.changedAt.After(a.readAt) {
		readAfter = a.readAt.Add(firstRecheck)
	} else if !waits {
		readAfter = time.Time{}
	}
	seen, due = *a, !readAfter.IsZero() && !readAfter.After(now)
	// One that stays restless is told of once a second, and again when it is still.
	if seen.untold = a.untold && (!a.restless(now) || a.overdue(now) && now.Sub(a.toldAt) >= stillFor); seen.untold {
		a.untold, a.toldAt = a.restless(now), now
	}
	if !due {
		return seen, false, resolve.Earlier(again, readAfter)
	}
	delete(all.unread, namespace)
	a.raised, a.readAt = false, now
	return seen, true, again
}
