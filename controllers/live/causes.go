package live

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zoperator/zoperator/controllers/kinds"
)

// lastWarning returns the message of an object's latest warning from since on, if any.
func (c *Cluster) lastWarning(object kinds.Object, since time.Time) string {
	var last *corev1.Event
	for _, item := range c.warnings.byIndex(toolscache.NamespaceIndex, object.GetNamespace()) {
		event := item.(*corev1.Event)
		if event.InvolvedObject.UID == object.GetUID() && !event.LastTimestamp.Time.Before(since) && (last == nil || later(event, last)) {
			last = event
		}
	}
	if last == nil {
		return ""
	}
	return last.Message
}

// later breaks ties by name, which ends in the time of the first occurrence.
func later(a, b *corev1.Event) bool {
	if a.LastTimestamp.Equal(&b.LastTimestamp) {
		return a.Name > b.Name
	}
	return b.LastTimestamp.Before(&a.LastTimestamp)
}
