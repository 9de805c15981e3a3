package cluster

import (
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/resolve/division"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	// stillFor is how long a namespace's use must have been unchanged for its pooled limits to move. One that never is may borrow after overdueAfter, and lend after churningAfter.
	stillFor, overdueAfter, churningAfter = time.Second, 3 * time.Second, 10 * time.Second
	// peakSpan is the time that one sample of a namespace's use stands for.
	peakSpan = resolve.PeakWindow / 6
)

// activities follows the use of the namespaces whose tenants have a budget. To lose it costs a few reads.
type activities struct {
	mu          sync.Mutex
	byNamespace map[string]*activity
	// unread has the namespaces with an Event of a refusal that is yet to be read.
	unread map[string]bool
	// wanted is signalled once a tenant is pooled.
	wanted chan struct{}
	wake   func(tenant string)
}

type activity struct {
	tenant string
	pooled bool
	// version, hard and used are those of the quota's status as last seen.
	version    string
	hard, used corev1.ResourceList
	// changedAt is when the use last changed, and restlessSince when it did so after being still.
	changedAt, restlessSince time.Time
	peaks                    []peak
	// untold says that the tenant's pass has yet to be woken for that change, and raised that controllers are yet to be nudged.
	untold, raised bool
	toldAt         time.Time
	demand         division.Demand
	// readAt is when the demand was read, and recheck how long it is then good for.
	readAt  time.Time
	recheck time.Duration
}

type peak struct {
	since time.Time
	most  corev1.ResourceList
}

// Activity returns what is known of a tenant's namespaces that have those quotas, and follows them from then on.
func (c *Cluster) Activity(tenant *v1alpha1.UserConfig, quotas map[string]*corev1.ResourceQuota) map[string]resolve.Activity {
	if len(quotas) == 0 {
		return nil
	}
	all, now := &c.activities, time.Now()
	all.mu.Lock()
	defer all.mu.Unlock()
	found := make(map[string]resolve.Activity, len(quotas))
	for namespace, quota := range quotas {
		a := all.byNamespace[namespace]
		if a == nil || a.tenant != tenant.Name {
			if !c.heldBy(tenant, namespace) {
				continue
			}
			a = &activity{used: quota.Status.Used, hard: quota.Status.Hard}
			all.byNamespace[namespace] = a
		}
		joins := tenant.Spec.Pooled() && !a.pooled
		a.tenant, a.pooled = tenant.Name, tenant.Spec.Pooled()
		// The watch may be yet to report what the pass has read.
		if changed := a.note(quota, now); joins || changed && a.pooled {
			signal(all.wanted)
			all.wake(a.tenant)
		}
		one := resolve.Activity{Restless: a.restless(now), Overdue: a.overdue(now), Churning: now.Sub(a.restlessSince) >= churningAfter, Demand: a.demand}
		for _, sample := range a.recentPeaks(now) {
			one.Peak = quotamath.Max(one.Peak, sample.most)
		}
		found[namespace] = one
	}
	return found
}

// heldBy is needed since a tenant can name another's namespace.
func (c *Cluster) heldBy(tenant *v1alpha1.UserConfig, namespace string) bool {
	return tenancy.Read(c.CachedNamespace(namespace)).Owner == tenant.Name
}

func (all *activities) quotaChanged(_, item any) {
	entry, isPacked := item.(*packed)
	if !isPacked || entry.name != render.GuardrailName {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if a := all.byNamespace[entry.namespace]; a != nil {
		if quota, decoded := unpack(entry).(*corev1.ResourceQuota); decoded && a.note(quota, time.Now()) && a.pooled {
			all.wake(a.tenant)
		}
	}
}

func (all *activities) forget(namespace string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byNamespace, namespace)
	delete(all.unread, namespace)
}

// note reports whether the quota is news: its use has changed, or a limit has been raised.
func (a *activity) note(quota *corev1.ResourceQuota, now time.Time) bool {
	if order, err := resourceversion.CompareResourceVersion(quota.ResourceVersion, a.version); err == nil && order <= 0 {
		return false
	}
	notRaised, _ := quotamath.LessThanOrEqual(quota.Status.Hard, a.hard)
	changed := !quotamath.Equals(quotamath.RemoveZeros(quota.Status.Used), quotamath.RemoveZeros(a.used))
	if changed {
		if !a.restless(now) {
			a.restlessSince = now
		}
		if a.peaks = a.recentPeaks(now); len(a.peaks) == 0 || now.Sub(a.peaks[len(a.peaks)-1].since) > peakSpan {
			a.peaks = append(a.peaks, peak{since: now})
		}
		last := &a.peaks[len(a.peaks)-1]
		a.changedAt, a.untold, last.most = now, true, quotamath.Max(last.most, a.used)
	}
	a.version, a.hard, a.used, a.raised = quota.ResourceVersion, quota.Status.Hard, quota.Status.Used, a.pooled && (a.raised || !notRaised)
	return changed || !notRaised
}

func (a *activity) recentPeaks(now time.Time) []peak {
	a.peaks = slices.DeleteFunc(a.peaks, func(sample peak) bool { return now.Sub(sample.since) > resolve.PeakWindow+peakSpan })
	return a.peaks
}

func (a *activity) restless(now time.Time) bool { return now.Sub(a.changedAt) < stillFor }

func (a *activity) overdue(now time.Time) bool { return now.Sub(a.restlessSince) >= overdueAfter }
