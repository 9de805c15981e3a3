// Package refusal works out what a namespace's controllers wait for, from its Events and its workloads. It is pure.
// Members can write both, so all that it keeps is bounded.
package refusal

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve/division"
)

const (
	// Marker is in the API server's refusal, before the amounts of the keys that had no room.
	Marker = "exceeded quota: " + render.GuardrailName + ", requested: "
	// FailedCreate is the reason of a workload's Event for any refusal, which takes the place of an earlier one for quota.
	FailedCreate = "FailedCreate"

	mostObjects, mostRefusals, mostKeys, longestKey = 256, 32, 16, 317
	// othersCountFor is how long a refusal counts whose object is no workload that we know, such as an operator's resource.
	othersCountFor = time.Minute
)

// Finder takes a namespace's Events, and then its workloads.
type Finder struct {
	// Keys are the budget's, and Defaults the namespace's for a container.
	Keys     []corev1.ResourceName
	Defaults corev1.LimitRangeItem
	latest   map[types.UID]*refused
}

// refused is an object's latest refusal.
type refused struct {
	kind, event string
	at          time.Time
	// each is nil if the cause was not our quota.
	each    corev1.ResourceList
	missing int32
}

func (r *refused) compare(other *refused) int {
	// An Event's name ends in the time of its first occurrence.
	return cmp.Or(r.at.Compare(other.at), cmp.Compare(r.event, other.event))
}

// AddEvent keeps the objects with the latest Events.
func (f *Finder) AddEvent(event *corev1.Event) {
	one := &refused{kind: event.InvolvedObject.Kind, event: event.Name, at: event.LastTimestamp.Time, each: requested(event.Message)}
	if event.Series != nil {
		one.at = event.Series.LastObservedTime.Time
	} else if one.at.IsZero() {
		one.at = event.EventTime.Time
	}
	uid := event.InvolvedObject.UID
	if known := f.latest[uid]; len(uid)+len(one.kind) > longestKey || known != nil && known.compare(one) > 0 {
		return
	}
	if f.latest == nil {
		f.latest = map[types.UID]*refused{}
	}
	if f.latest[uid] = one; len(f.latest) > mostObjects {
		delete(f.latest, slices.MinFunc(slices.Collect(maps.Keys(f.latest)), func(a, b types.UID) int { return f.latest[a].compare(f.latest[b]) }))
	}
}

// requested is nil for any other message.
func requested(message string) corev1.ResourceList {
	_, rest, _ := strings.Cut(message, Marker)
	list, _, whole := strings.Cut(rest, ", used: ")
	if !whole || strings.Count(list, ",") >= mostKeys {
		return nil
	}
	each := corev1.ResourceList{}
	for entry := range strings.SplitSeq(list, ",") {
		key, text, _ := strings.Cut(entry, "=")
		amount, err := amounts.Parse("", string(corev1.ResourceCPU), v1alpha1.Quantity(text))
		if err != nil || len(key) > longestKey {
			return nil
		}
		each[corev1.ResourceName(strings.Clone(key))] = amount
	}
	return each
}

// Names reports whether an object of that kind was refused for quota.
func (f *Finder) Names(kind string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.latest)), func(one *refused) bool { return one.kind == kind && one.each != nil })
}

// AddWorkload returns what one of its pods needs, if it was refused for quota. It may change the workload.
func (f *Finder) AddWorkload(workload object.Object) (each corev1.ResourceList, lacksPods bool) {
	missing := MissingPods(workload)
	if one := f.latest[workload.GetUID()]; one != nil && one.each != nil && missing > 0 {
		// A refusal names only the keys that had no room. Two workloads would take the others from each other for ever.
		one.each = amounts.Overlaid(f.podOf(workload), one.each)
		each, one.missing = one.each, missing
	}
	return each, missing > 0
}

func (f *Finder) podOf(workload object.Object) corev1.ResourceList {
	template := object.LiveTemplate(workload)
	if template == nil {
		return nil
	}
	for _, containers := range [][]corev1.Container{template.Spec.InitContainers, template.Spec.Containers} {
		for i := range containers {
			containers[i].Resources = amounts.WithDefaults(containers[i].Resources, f.Defaults)
		}
	}
	return quotamath.RemoveZeros(quotamath.Mask(amounts.OfPod(&corev1.Pod{Spec: template.Spec}), f.Keys))
}

// Demand has the refusals in an order that lasts. The use changed last at that time, which may have been the refused object's creation.
func (f *Finder) Demand(used corev1.ResourceList, changedAt, now time.Time) (demand division.Demand) {
	for _, one := range slices.SortedFunc(maps.Values(f.latest), func(a, b *refused) int { return cmp.Compare(a.event, b.event) }) {
		if !MakesPods(one.kind) && now.Sub(one.at).Abs() < othersCountFor && !one.at.Before(changedAt.Truncate(time.Second)) {
			one.missing = 1
		}
		if one.each != nil && one.missing > 0 && len(demand.Refusals) < mostRefusals {
			demand.Base, demand.Refusals = used, append(demand.Refusals, division.Refusal{Each: one.each, Count: int64(one.missing)})
		}
	}
	return demand
}

// Fits reports whether a quota has room for one more.
func Fits(each, used, hard corev1.ResourceList) bool {
	fits, _ := quotamath.LessThanOrEqual(quotamath.Mask(quotamath.Add(used, each), quotamath.ResourceNames(each)), hard)
	return fits
}
