package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/cluster/internal/refusal"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve/division"
	"github.com/zoperator/zoperator/internal/sleep"
)

// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=list;patch
// +kubebuilder:rbac:groups="",resources=replicationcontrollers,verbs=list;patch

// mostNudged is for one read.
const mostNudged = 64

func eventsIn(namespace string) wire.Resource {
	return wire.Resource{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Event"), Plural: "events", Namespace: namespace}
}

// hasRoomFor takes nil for a pod whose needs are not known, for which any raise may be enough.
func (a activity) hasRoomFor(pod corev1.ResourceList) bool {
	if pod == nil {
		return a.raised
	}
	return refusal.Fits(pod, a.used, a.hard)
}

// readDemand goes by the Events for what one object needs, and by the workloads for how many are missing.
func (c *Cluster) readDemand(ctx context.Context, tenant *v1alpha1.UserConfig, namespace string, seen activity) (division.Demand, error) {
	found, mayNudge := c.finderFor(tenant, namespace), !tenant.Paused() && !tenant.Quarantined()
	err := c.scan(ctx, eventsIn(namespace), metav1.ListOptions{FieldSelector: "type=Warning"}, func(item wire.Object) bool {
		event := &corev1.Event{}
		if (bytes.Contains(item.Data, []byte(refusal.Marker)) || bytes.Contains(item.Data, []byte(refusal.FailedCreate))) && decodeListed(item, event) {
			found.AddEvent(event)
		}
		return false
	})
	nudged, night := 0, sleep.On(c.CachedNamespace(namespace))
	for _, kind := range admissionpolicy.PodKinds {
		// Kubernetes drops the Events of a workload that has had many, so after a raise none is needed for a nudge.
		if !refusal.MakesPods(kind.Name) || !seen.raised && !found.Names(kind.Name) || err != nil && !errors.Is(err, errListTooLong) {
			continue
		}
		resource := workloadsIn(kind, namespace)
		var waiting []string
		err = c.scan(ctx, resource, metav1.ListOptions{}, func(item wire.Object) bool {
			if workload := blankOf(kind); decodeListed(item, workload) && (!night.Asleep(time.Now()) || !night.Holds(kind.Name, workload)) {
				each, lacksPods := found.AddWorkload(workload)
				if lacksPods && seen.hasRoomFor(each) && mayNudge && nudged < mostNudged && workload.GetAnnotations()[v1alpha1.AnnotationNudged] != seen.version {
					waiting, nudged = append(waiting, workload.GetName()), nudged+1
				}
			}
			return false
		})
		for _, name := range waiting {
			c.nudge(ctx, resource, name, seen.version)
		}
	}
	if err != nil && !errors.Is(err, errListTooLong) {
		return division.Demand{}, fmt.Errorf("in the namespace %s: %w", namespace, err)
	}
	return found.Demand(seen.used, seen.changedAt, time.Now()), nil
}

func (c *Cluster) finderFor(tenant *v1alpha1.UserConfig, namespace string) *refusal.Finder {
	found := &refusal.Finder{}
	for key := range tenant.Spec.Budget {
		read, _ := amounts.Read(key)
		found.Keys = append(found.Keys, corev1.ResourceName(read))
	}
	if limits, cached := c.Cached(object.LimitRange, namespace, render.GuardrailName).(*corev1.LimitRange); cached && len(limits.Spec.Limits) > 0 {
		found.Defaults = limits.Spec.Limits[0] // That of claims, which comes second, has none.
	}
	return found
}

// nudge ends a controller's back-off. One that cannot be nudged tries again by itself.
func (c *Cluster) nudge(ctx context.Context, resource wire.Resource, name, cause string) {
	resource.MetadataOnly = true
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, v1alpha1.AnnotationNudged, cause)
	if _, err := c.wire.Patch(ctx, resource, name, patch); client.IgnoreNotFound(err) != nil {
		log.FromContext(ctx).V(1).Info("Could not nudge a workload", "kind", resource.Kind, "namespace", resource.Namespace, "name", name, "cause", err.Error())
	}
}
