package importer

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
)

// pool is a GlobalResourceQuota or a ResourcePool.
type pool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selectors          []metav1.LabelSelector `json:"selectors"`
		NamespaceSelectors []metav1.LabelSelector `json:"namespaceSelectors"`
		Quota              quotaSpec              `json:"quota"`
		// Defaults is what each namespace of a ResourcePool has without a claim, beside the pool.
		Defaults v1alpha1.Quota `json:"defaults"`
	} `json:"spec"`
	// namespaces names all that it selects, of any tenant.
	namespaces []string
}

// poolsByNamespace leaves out those that Capsule makes of a Tenant's rules.
func (s *Source) poolsByNamespace() map[string][]*pool {
	found, names := map[string][]*pool{}, slices.Sorted(maps.Keys(s.namespaces))
	pools := slices.DeleteFunc(slices.Clone(s.pools), func(p *pool) bool { return p.Labels[capsule.LabelRuleQuota] != "" })
	all := make([]labels.Set, len(names))
	for i, name := range names {
		all[i] = labelsOf(s.namespaces[name], capsule.TenantOf(s.namespaces[name]))
	}
	for _, p := range pools {
		for _, selector := range slices.Concat(p.Spec.Selectors, p.Spec.NamespaceSelectors) {
			parsed, err := metav1.LabelSelectorAsSelector(&selector)
			for i, name := range names {
				if err == nil && parsed.Matches(all[i]) && !slices.Contains(found[name], p) {
					found[name], p.namespaces = append(found[name], p), append(p.namespaces, name)
				}
			}
		}
	}
	return found
}

func (d *draft) takeQuotas(s *Source, spec tenantSpec) {
	d.spec.Budget = v1alpha1.Quota{}
	for i, quota := range spec.Quotas.Items {
		switch where := fmt.Sprintf("spec.resourceQuotas.items[%d]", i); spec.Quotas.Scope {
		case "", "Tenant", "Namespace":
			d.takeQuota(d.namespaces, where, quota, spec.Quotas.Scope != "Namespace")
		default:
			d.differs("spec.resourceQuotas.scope", "%q is neither Tenant nor Namespace, so the quotas are left out", spec.Quotas.Scope)
		}
	}
	for i, rule := range spec.Rules {
		where := fmt.Sprintf("spec.rules[%d]", i)
		for j, quota := range rule.Quotas {
			d.takeQuota(d.selected(where, rule.Selector), fmt.Sprintf("%s.quota[%d]", where, j), quota.quotaSpec, true)
		}
	}
	var pools []*pool
	among := map[*pool][]*namespace{}
	for _, ns := range d.namespaces {
		for _, p := range s.poolsOf()[ns.Name] {
			if among[p] = append(among[p], ns); len(among[p]) == 1 {
				pools = append(pools, p)
			}
		}
	}
	for _, p := range pools {
		d.takePool(among[p], p)
	}
	if len(d.spec.Budget) > 0 {
		d.spec.BudgetSharing = v1alpha1.SharingPooled
	}
}

// takeQuota is told whether the namespaces share the quota, or have it each.
func (d *draft) takeQuota(among []*namespace, where string, quota quotaSpec, shared bool) {
	switch hard := (v1alpha1.Quota{}); {
	case len(among) == 0:
		return
	case quota.scoped():
		d.merge(hard, where, quota.Hard, lower)
		d.addGuardrail(among, corev1.SchemeGroupVersion.WithKind("ResourceQuota"), quotaSpec{hard, quota.Scopes, quota.ScopeSelector})
	case shared && len(among) == len(d.namespaces):
		d.merge(d.spec.Budget, where, quota.Hard, lower)
		return
	default:
		for _, ns := range among {
			d.merge(ns.quota, where, quota.Hard, lower)
		}
	}
	if shared && len(among) > 1 {
		d.differs(where, "%s shared %s, and now each may use all of that: a budget has no scopes, and covers all of a tenant's namespaces", namesOf(among), amountsText(quota.Hard))
	}
}

func amountsText(quota v1alpha1.Quota) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(quota)) {
		parts = append(parts, fmt.Sprintf("%.80s=%.40s", key, quota[key]))
	}
	return listed(parts)
}

func (d *draft) takePool(among []*namespace, p *pool) {
	where, quota := p.Kind+"/"+p.Name, p.Spec.Quota
	if len(p.namespaces) > len(among) {
		others := slices.DeleteFunc(slices.Clone(p.namespaces), func(name string) bool {
			return slices.ContainsFunc(among, func(ns *namespace) bool { return ns.Name == name })
		})
		d.differs(where, "is shared with %s, and this tenant now has all of %s to itself. Lower its budget, or what the others have", listed(others), amountsText(quota.Hard))
	}
	hard, defaults := v1alpha1.Quota{}, v1alpha1.Quota{}
	d.merge(hard, where, quota.Hard, lower)
	d.merge(defaults, where, p.Spec.Defaults, lower)
	for key, text := range defaults {
		if hard[key] == "" {
			d.takeQuota(among, where, quotaSpec{Hard: v1alpha1.Quota{key: text}}, false)
			continue
		}
		sum, _ := amountOf(key, hard[key])
		each, _ := amountOf(key, text)
		each.Mul(int64(len(among)))
		sum.Add(each)
		hard[key] = v1alpha1.Quantity(sum.String())
	}
	d.takeQuota(among, where, quotaSpec{hard, quota.Scopes, quota.ScopeSelector}, true)
	if p.Kind == capsule.ResourcePool.Kind {
		d.differs(where, "its claims have no equal: a namespace borrows what it needs of %s, and has no room set aside unless you give it reserved", amountsText(hard))
	}
}

// takeLimitRanges keeps one that limitRange cannot say as it is.
func (d *draft) takeLimitRanges(spec tenantSpec) {
	all := newBounds()
	for i, limits := range spec.Limits.Items {
		if where := fmt.Sprintf("spec.limitRanges.items[%d]", i); new(draft).addLimits(newBounds(), where, limits) {
			d.addLimits(all, where, limits)
		} else {
			d.addGuardrail(d.namespaces, corev1.SchemeGroupVersion.WithKind("LimitRange"), d.parsableLimits(where, limits))
		}
	}
	for _, ns := range d.namespaces {
		ns.limits = all.limitRange()
	}
}

func (d *draft) parsableLimits(where string, spec limitsSpec) (parsable limitsSpec) {
	only := func(amounts v1alpha1.Quota) v1alpha1.Quota {
		kept := v1alpha1.Quota{}
		d.merge(kept, where, amounts, first)
		return kept
	}
	for _, one := range spec.Limits {
		parsable.Limits = append(parsable.Limits, limit{one.Type, only(one.Min), only(one.Max), only(one.Default), only(one.DefaultRequest), only(one.Ratio)})
	}
	return parsable
}
