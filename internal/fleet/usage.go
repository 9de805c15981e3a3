package fleet

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quotamath "k8s.io/apiserver/pkg/quota/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/render"
)

// The scopes of a Use.
const (
	ScopeQuota  = "quota"
	ScopeBudget = "budget"
	// ScopeNone is a namespace that has no quota.
	ScopeNone = "none"
)

// Use is one key of a namespace's quota or of a tenant's budget. Its JSON form is public.
type Use struct {
	Tenant string `json:"tenant"`
	Scope  string `json:"scope"`
	// Namespace is empty for a budget.
	Namespace string `json:"namespace,omitempty"`
	Resource  string `json:"resource,omitempty"`
	// Used is nil while Kubernetes has not counted the key.
	Used *resource.Quantity `json:"used,omitempty"`
	Hard *resource.Quantity `json:"hard,omitempty"`
	// Reserved is for a namespace, and Short for a budget. Both are as in the status.
	Reserved *resource.Quantity `json:"reserved,omitempty"`
	Short    *resource.Quantity `json:"short,omitempty"`
	// Labels has those of the Namespace that were asked for. A budget has home's.
	Labels map[string]string `json:"labels,omitempty"`
}

// Usage returns each tenant's budget, and then the quota of each of its namespaces.
func Usage(ctx context.Context, api client.Reader, selection Selection, labelKeys []string) ([]Use, error) {
	tenants, err := Tenants(ctx, api, selection)
	if err != nil {
		return nil, err
	}
	quotas := map[string]*corev1.ResourceQuota{}
	if err := paging.Each(ctx, api, &corev1.ResourceQuotaList{}, func(quota *corev1.ResourceQuota) {
		quotas[quota.Namespace] = quota
	}, client.MatchingFields{"metadata.name": render.GuardrailName}); err != nil {
		return nil, err
	}
	labels, err := namespaceLabels(ctx, api, labelKeys)
	if err != nil {
		return nil, err
	}
	uses := []Use{}
	for _, tenant := range tenants {
		for _, use := range usageOf(tenant, quotas) {
			use.Labels = labels[cmp.Or(use.Namespace, tenant.Status.Namespace)]
			uses = append(uses, use)
		}
	}
	return uses, nil
}

// namespaceLabels returns those labels of each Namespace.
func namespaceLabels(ctx context.Context, api client.Reader, keys []string) (map[string]map[string]string, error) {
	labels := map[string]map[string]string{}
	if len(keys) == 0 {
		return labels, nil
	}
	err := paging.Each(ctx, api, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		maps.DeleteFunc(namespace.Labels, func(key, _ string) bool { return !slices.Contains(keys, key) })
		labels[namespace.Name] = namespace.Labels
	})
	return labels, err
}

func usageOf(tenant *v1alpha1.UserConfig, quotas map[string]*corev1.ResourceQuota) (uses []Use) {
	var total corev1.ResourceList
	for _, namespace := range heldBy(tenant) {
		if quota := quotas[namespace]; quota == nil || len(quota.Spec.Hard) == 0 {
			uses = append(uses, Use{Tenant: tenant.Name, Scope: ScopeNone, Namespace: namespace})
		} else {
			uses = append(uses, rows(Use{Tenant: tenant.Name, Scope: ScopeQuota, Namespace: namespace}, quota.Spec.Hard, quota.Status.Used)...)
			total = quotamath.Add(total, quota.Status.Used)
		}
	}
	budget := tenant.Status.Budget
	if budget == nil {
		return uses
	}
	uses = append(rows(Use{Tenant: tenant.Name, Scope: ScopeBudget}, Amounts(budget.Hard), total), uses...)
	reserves := map[string]map[string]string{}
	for _, share := range budget.Namespaces {
		reserves[share.Namespace] = share.Reserved
	}
	for i := range uses {
		if use := &uses[i]; use.Scope == ScopeBudget {
			use.Short = amountOf(budget.Short[use.Resource])
		} else {
			use.Reserved = amountOf(reserves[use.Namespace][use.Resource])
		}
	}
	return uses
}

// Amounts parses what the manager has written.
func Amounts[T ~string](texts map[string]T) corev1.ResourceList {
	list := corev1.ResourceList{}
	for key, text := range texts {
		if amount := amountOf(string(text)); amount != nil {
			list[corev1.ResourceName(key)] = *amount
		}
	}
	return list
}

func amountOf(text string) *resource.Quantity {
	if amount, err := resource.ParseQuantity(text); err == nil {
		return &amount
	}
	return nil
}

// heldBy leaves out a namespace that is declared, but is someone else's or is yet to be made.
func heldBy(tenant *v1alpha1.UserConfig) (namespaces []string) {
	if tenant.Status.Namespace != "" {
		namespaces = append(namespaces, tenant.Status.Namespace)
	}
	for _, listed := range tenant.Status.Namespaces {
		if listed.UID != "" && !slices.Contains(namespaces, listed.Namespace) {
			namespaces = append(namespaces, listed.Namespace)
		}
	}
	return namespaces
}

func rows(row Use, hard, used corev1.ResourceList) (uses []Use) {
	for _, key := range slices.Sorted(maps.Keys(hard)) {
		row.Resource, row.Hard, row.Used = string(key), new(hard[key]), nil
		if amount, counted := used[key]; counted {
			row.Used = &amount
		}
		uses = append(uses, row)
	}
	return uses
}
