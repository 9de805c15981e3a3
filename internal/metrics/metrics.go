// Package metrics exports the operator's Prometheus metrics.
//
// Series about tenants are read from the caches at each scrape and are kept
// nowhere, so none can outlive its tenant.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/version"
)

var (
	build     = version.Running()
	buildDesc = prometheus.NewDesc("zoperator_build_info",
		"1, with the build of this manager in the labels.", []string{"version", "revision", "go_version"}, nil)
	stateDesc = prometheus.NewDesc("zoperator_userconfig_state",
		"1 for the state that a tenant is in, and 0 for the others.", []string{"name", "state"}, nil)
	conditionDesc = prometheus.NewDesc("zoperator_userconfig_condition",
		"1 for each condition that a tenant has, with its present status.", []string{"name", "type", "status"}, nil)
	warningDesc = prometheus.NewDesc("zoperator_userconfig_warning",
		"1 for each reason among a tenant's warnings.", []string{"name", "reason"}, nil)
	objectsDesc = prometheus.NewDesc("zoperator_managed_objects",
		"The number of managed objects.", []string{"kind", "status"}, nil)
	addonsDesc = prometheus.NewDesc("zoperator_addons",
		"The number of tenants that have an add-on, by its version and health.", []string{"addon", "version", "status"}, nil)
	renderingsDesc = prometheus.NewDesc("zoperator_addon_renderings_total",
		"How often Kustomize has been run. Tenants with the same inputs share one run.", nil, nil)
)

// Collector holds all of the operator's metrics.
type Collector struct {
	cluster     *cluster.Cluster
	elected     <-chan struct{}
	renderings  func() int64
	drift       *prometheus.CounterVec
	timeToReady prometheus.Histogram
}

// New returns a Collector that reports tenants once elected is closed.
func New(cluster *cluster.Cluster, elected <-chan struct{}, renderings func() int64) *Collector {
	collector := &Collector{
		cluster:    cluster,
		elected:    elected,
		renderings: renderings,
		drift: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "zoperator_drift_corrections_total",
			Help: "Managed objects that were put back after someone changed or deleted them.",
		}, []string{"kind"}),
		timeToReady: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name:    "zoperator_time_to_ready_seconds",
			Help:    "Time from a UserConfig's creation, which is known to the second, until it was first ready.",
			Buckets: []float64{1, 2, 5, 10, 30, 60, 120, 300, 600, 1800},
		}),
	}
	// A counter that first appears at 1 shows no increase.
	for _, kind := range object.All {
		collector.drift.WithLabelValues(kind.Name())
	}
	return collector
}

// DriftCorrected counts one object put back.
func (c *Collector) DriftCorrected(kind *object.Kind) { c.drift.WithLabelValues(kind.Name()).Inc() }

// FirstReady records how long a tenant took.
func (c *Collector) FirstReady(took time.Duration) { c.timeToReady.Observe(took.Seconds()) }

// Describe implements prometheus.Collector.
func (c *Collector) Describe(out chan<- *prometheus.Desc) {
	c.drift.Describe(out)
	c.timeToReady.Describe(out)
	for _, desc := range []*prometheus.Desc{
		buildDesc, stateDesc, conditionDesc, warningDesc, quotaDesc, furtherQuotaDesc, budgetDesc, keptDesc, deletionDesc, objectsDesc, addonsDesc, renderingsDesc,
		asleepDesc, freedDesc,
	} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (c *Collector) Collect(registry chan<- prometheus.Metric) {
	c.drift.Collect(registry)
	c.timeToReady.Collect(registry)
	registry <- prometheus.MustNewConstMetric(renderingsDesc, prometheus.CounterValue, float64(c.renderings()))
	out := newScrape(registry)
	out.gauge(buildDesc, 1, build.Version, build.Revision, build.GoVersion)
	select {
	case <-c.elected:
	default:
		return
	}
	c.collectKept(out)
	objects, addons := map[[2]string]float64{}, map[[3]string]float64{}
	for _, tenant := range c.cluster.CachedTenants() {
		collectStatus(out, tenant)
		c.collectQuotas(out, tenant)
		collectBudget(out, tenant)
		collectSleep(out, tenant)
		for _, resource := range tenant.Status.Resources {
			objects[[2]string{resource.Kind, string(resource.Status)}]++
		}
		for _, addon := range tenant.Status.Addons {
			addons[[3]string{addon.Name, addon.Version, string(addon.Status)}]++
		}
	}
	for labels, count := range addons {
		out.gauge(addonsDesc, count, labels[:]...)
	}
	for labels, count := range objects {
		out.gauge(objectsDesc, count, labels[:]...)
	}
}

func collectStatus(out *scrape, tenant *v1alpha1.UserConfig) {
	for _, state := range []v1alpha1.State{v1alpha1.StatePending, v1alpha1.StateActive, v1alpha1.StateError} {
		value := 0.0
		if tenant.Status.State == state {
			value = 1
		}
		out.gauge(stateDesc, value, tenant.Name, string(state))
	}
	for _, condition := range tenant.Status.Conditions {
		out.gauge(conditionDesc, 1, tenant.Name, condition.Type, string(condition.Status))
	}
	reasons := sets.Set[string]{}
	for _, warning := range tenant.Status.Warnings {
		reasons.Insert(warning.Reason)
	}
	for reason := range reasons {
		out.gauge(warningDesc, 1, tenant.Name, reason)
	}
}
