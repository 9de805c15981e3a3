package metrics

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var (
	quotaDesc = prometheus.NewDesc("zoperator_tenant_quota",
		"The quota of a tenant's home namespace, how much of it is used, and its reserve.", []string{"name", "resource", "type"}, nil)
	// Prometheus gives the label "namespace" to the manager's own.
	furtherQuotaDesc = prometheus.NewDesc("zoperator_namespace_quota",
		"The quota of a tenant's further namespace, how much of it is used, and its reserve.", []string{"name", "tenant_namespace", "resource", "type"}, nil)
	budgetDesc = prometheus.NewDesc("zoperator_tenant_budget",
		"A tenant's budget, how much of it all its namespaces use together, and how much more it would need.", []string{"name", "resource", "type"}, nil)
)

func (c *Collector) collectQuotas(out *scrape, tenant *v1alpha1.UserConfig) {
	c.collectQuota(out, quotaDesc, tenant, tenant.Status.Namespace, tenant.Name)
	// A set, since one repeated series would fail the whole scrape.
	further := sets.Set[string]{}
	for _, listed := range tenant.Status.Namespaces {
		// Home has no UID there, and neither has a namespace that is someone else's.
		if listed.UID != "" {
			further.Insert(listed.Namespace)
		}
	}
	for namespace := range further {
		c.collectQuota(out, furtherQuotaDesc, tenant, namespace, tenant.Name, namespace)
	}
}

// collectQuota takes the labels that come before resource and type.
func (c *Collector) collectQuota(out *scrape, desc *prometheus.Desc, tenant *v1alpha1.UserConfig, namespace string, labels ...string) {
	quota, ok := c.cluster.Cached(object.ResourceQuota, namespace, render.GuardrailName).(*corev1.ResourceQuota)
	if !ok {
		return
	}
	for kind, amounts := range map[string]corev1.ResourceList{"hard": quota.Spec.Hard, "used": quota.Status.Used} {
		for key, amount := range amounts {
			out.gauge(desc, amount.AsApproximateFloat64(), append(labels, string(key), kind)...)
		}
	}
	if tenant.Status.Budget == nil {
		return
	}
	live, _ := c.cluster.Cached(object.Namespace, "", namespace).(*corev1.Namespace)
	for key, text := range cmp.Or(tenancy.Read(live).Budget, &tenancy.Budget{}).Reserved {
		if amount, err := amounts.Parse("", key, text); err == nil {
			out.gauge(desc, amount.AsApproximateFloat64(), append(labels, key, "reserved")...)
		}
	}
}

func collectBudget(out *scrape, tenant *v1alpha1.UserConfig) {
	budget := tenant.Status.Budget
	if budget == nil {
		return
	}
	byType := map[string]map[string]string{"hard": budget.Hard, "used": budget.Used, "short": budget.Short}
	if tenant.Spec.Pooled() {
		byType["pooled"] = budget.Hard
	}
	for kind, amounts := range byType {
		for key, text := range amounts {
			if amount, err := resource.ParseQuantity(text); err == nil {
				out.gauge(budgetDesc, amount.AsApproximateFloat64(), tenant.Name, key, kind)
			}
		}
	}
}
