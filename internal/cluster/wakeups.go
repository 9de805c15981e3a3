package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/sleep"
)

// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=tenantwakeups,verbs=list;watch
// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=tenantwakeups/status,verbs=patch
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=watch

func wakeupsIn(namespace string) wire.Resource {
	return wire.Resource{GroupVersionKind: v1alpha1.GroupVersion.WithKind("TenantWakeup"), Plural: "tenantwakeups", Namespace: namespace, JSON: true}
}

// Wakeup is all that is read of a TenantWakeup. It passes over what a member can make large.
type Wakeup struct {
	Metadata slimMetadata
	Spec     v1alpha1.TenantWakeupSpec
	Status   struct{ ObservedGeneration int64 }
}

// End returns when the wakeup ends, or ended.
func (w Wakeup) End() time.Time { return sleep.WakeupEnd(w.Metadata.CreationTimestamp.Time, w.Spec) }

// ReadWakeups returns when the last of a namespace's wakeups ends, and those that have no answer. It reads as many as it would of requests.
func (c *Cluster) ReadWakeups(ctx context.Context, namespace string) (end time.Time, unanswered []Wakeup, _ error) {
	count := 0
	err := c.scan(ctx, wakeupsIn(namespace), metav1.ListOptions{Limit: mostRequests}, func(item wire.Object) bool {
		var one Wakeup
		if json.Unmarshal(item.Data, &one) == nil && one.Metadata.DeletionTimestamp == nil {
			if one.End().After(end) {
				end = one.End()
			}
			if one.Status.ObservedGeneration != one.Metadata.Generation {
				unanswered = append(unanswered, one)
			}
		}
		count++
		return count == mostRequests
	})
	if errors.Is(err, errListTooLong) {
		err = nil
	}
	return end, unanswered, client.IgnoreNotFound(err)
}

// AnswerWakeup says that it has taken effect. It patches, so a member who keeps writing cannot make it fail.
func (c *Cluster) AnswerWakeup(ctx context.Context, namespace string, wakeup Wakeup) error {
	end, generation := wakeup.End(), wakeup.Metadata.Generation
	status, _ := json.Marshal(v1alpha1.TenantWakeupStatus{ObservedGeneration: generation, Until: &metav1.Time{Time: end}, Conditions: []metav1.Condition{{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonWoken, ObservedGeneration: generation, LastTransitionTime: metav1.Now(),
		Message: "It keeps the namespace awake until " + end.UTC().Format(time.RFC3339),
	}}})
	_, err := c.wire.Patch(ctx, wakeupsIn(namespace), wakeup.Metadata.Name, fmt.Appendf(nil, `{"metadata": {"uid": %q}, "status": %s}`, wakeup.Metadata.UID, status), "status")
	if errors.Is(asStale(err), ErrStale) {
		return nil // It is gone, and the watch will say so.
	}
	return err
}

// WatchWakeups names each namespace whose wakeups may have changed, and gives the empty name if that may be any.
func (c *Cluster) WatchWakeups(ctx context.Context, changed func(namespace string)) {
	resource := wakeupsIn("")
	resource.MetadataOnly = true
	go c.followNamespaces(ctx, resource, changed, func(ctx context.Context) {
		// It finds those in namespaces with no schedule, which wait only for their answer, and of which there can be any number.
		_, _ = c.wire.List(ctx, resource, metav1.ListOptions{}, func(item wire.Object) error {
			metadata, err := item.Metadata()
			if err == nil {
				changed(metadata.Namespace)
			}
			return err
		})
	})
}

// WatchWorkloads does the same for the workloads that can sleep.
func (c *Cluster) WatchWorkloads(ctx context.Context, changed func(namespace string)) {
	for _, kind := range sleepingKinds {
		resource := workloadsIn(kind, "")
		resource.MetadataOnly = true
		go c.followNamespaces(ctx, resource, changed, func(context.Context) {})
	}
}

// followNamespaces starts the function beside with each watch, and cancels it when that ends.
func (c *Cluster) followNamespaces(ctx context.Context, resource wire.Resource, changed func(namespace string), beside func(context.Context)) {
	keepTrying(ctx, 100*time.Millisecond, 5*time.Second, func(ctx context.Context) {
		version, err := c.presentVersion(ctx, resource)
		if err != nil {
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go beside(ctx)
		changed("")
		c.eachChange(ctx, resource, metav1.ListOptions{ResourceVersion: version}, func(_ watch.EventType, obj metav1.Object, _ wire.Object) { changed(obj.GetNamespace()) })
	})
}
