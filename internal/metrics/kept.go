package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var (
	keptDesc = prometheus.NewDesc("zoperator_namespace_kept",
		"1 for each namespace that is retained, orphaned, dropped or in a grace period.", []string{"name", "tenant_namespace", "state"}, nil)
	deletionDesc = prometheus.NewDesc("zoperator_namespace_deletion_timestamp_seconds",
		"When a namespace's grace period ends, and it is deleted with all its data.", []string{"name", "tenant_namespace"}, nil)
)

func (c *Collector) collectKept(out *scrape) {
	for _, name := range c.cluster.CachedNames(object.Namespace) {
		namespace, cached := c.cluster.Cached(object.Namespace, "", name).(*corev1.Namespace)
		if !cached {
			continue
		}
		if kept, isKept := tenancy.AsKept(namespace); isKept {
			if out.gauge(keptDesc, 1, kept.Tenant, name, kept.State); !kept.DeleteAfter.IsZero() {
				out.gauge(deletionDesc, float64(kept.DeleteAfter.Unix()), kept.Tenant, name)
			}
		}
	}
}
