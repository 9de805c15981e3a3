package cluster

import (
	"context"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=list

// mostEvents is far more than one object gets in the hour that Events are kept.
const mostEvents = 500

// varying is what differs between two tries of one failure, and would have the status rewritten for each.
var varying = regexp.MustCompile(`^\(combined from similar events\): |(pods) "[^"]*"`)

// lastWarning returns the message of an object's latest warning from since on, if it has one and that can be read.
// Events are not watched, so the pass asks to be made again.
func (p *Pass) lastWarning(ctx context.Context, object types.UID, since time.Time) string {
	p.recheck = true
	warnings := fields.SelectorFromSet(fields.Set{"type": corev1.EventTypeWarning, "involvedObject.uid": string(object)})
	last := &corev1.Event{}
	_ = p.cluster.scan(ctx, eventsIn(p.namespace), metav1.ListOptions{FieldSelector: warnings.String(), Limit: mostEvents}, func(item wire.Object) bool {
		if event := (&corev1.Event{}); decodeListed(item, event) && !event.LastTimestamp.Time.Before(since) && later(event, last) {
			last = event
		}
		return false
	})
	return varying.ReplaceAllString(last.Message[:min(len(last.Message), 4<<10)], "$1")
}

// later breaks ties by name, which ends in the time of the first occurrence.
func later(a, b *corev1.Event) bool {
	if a.LastTimestamp.Equal(&b.LastTimestamp) {
		return a.Name > b.Name
	}
	return b.LastTimestamp.Before(&a.LastTimestamp)
}
