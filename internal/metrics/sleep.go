package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

var (
	asleepDesc = prometheus.NewDesc("zoperator_namespace_asleep_until_timestamp_seconds",
		"When a sleeping namespace wakes.", []string{"name", "tenant_namespace"}, nil)
	freedDesc = prometheus.NewDesc("zoperator_namespace_sleep_freed",
		"What the pods that were stopped in a sleeping namespace had requested.", []string{"name", "tenant_namespace", "resource"}, nil)
)

func collectSleep(out *scrape, tenant *v1alpha1.UserConfig) {
	for _, listed := range tenant.Status.Namespaces {
		if listed.Sleep == nil {
			continue
		}
		out.gauge(asleepDesc, float64(listed.Sleep.Until.Unix()), tenant.Name, listed.Namespace)
		for key, text := range listed.Sleep.Freed {
			if amount, err := resource.ParseQuantity(text); err == nil {
				out.gauge(freedDesc, amount.AsApproximateFloat64(), tenant.Name, listed.Namespace, key)
			}
		}
	}
}
