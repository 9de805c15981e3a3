package status

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// mostShares is for namespaces times keys.
const mostShares = 1024

func budgetOf(tenant resolve.Tenant) *v1alpha1.BudgetStatus {
	budget := tenant.Budget
	if budget == nil {
		return nil
	}
	status := &v1alpha1.BudgetStatus{Hard: asText(budget.Hard), Used: asText(budget.Used), Short: asText(budget.Short)}
	keys, namespaces := quotamath.ResourceNames(budget.Hard), tenant.Namespaces()
	if len(keys)*len(namespaces) > mostShares {
		return status
	}
	for _, ns := range namespaces {
		if quota := ns.Share.Present; quota != nil {
			status.Namespaces = append(status.Namespaces, v1alpha1.ShareStatus{
				Namespace: ns.Name, Hard: asText(quotamath.Mask(quota.Status.Hard, keys)), Used: asText(quotamath.Mask(quota.Status.Used, keys)), Reserved: asText(ns.Share.Reserved),
			})
		}
	}
	return status
}

func asText(list corev1.ResourceList) map[string]string {
	if len(list) == 0 {
		return nil
	}
	text := make(map[string]string, len(list))
	for key, amount := range list {
		text[string(key)] = amount.String()
	}
	return text
}

// addShares names no amount in use, or each pod would change the status.
func (w *warnings) addShares(tenant resolve.Tenant) {
	if tenant.Budget == nil {
		return
	}
	var below, uncapped, starved []string
	for _, ns := range tenant.Namespaces() {
		for _, key := range ns.Share.Starved {
			starved = append(starved, fmt.Sprintf("%s (%s)", ns.Name, key))
		}
		for key := range tenant.Budget.Hard {
			switch due, has := ns.Share.Due[key]; {
			case !has && ns.Dropped && ns.Live.DeletionTimestamp == nil:
				uncapped = append(uncapped, fmt.Sprintf("%s (%s)", ns.Name, key))
			case has && ns.Share.Present != nil && due.Cmp(ns.Share.Present.Status.Used[key]) < 0:
				below = append(below, fmt.Sprintf("%s (%s: %s)", ns.Name, key, &due))
			}
		}
	}
	if slices.Sort(below); len(below) > 0 {
		w.add(v1alpha1.WarningShareBelowUse, "these namespaces use more than their share: %s. What runs there goes on, and nothing more is admitted. "+
			"Raise the share, or remove workloads", list(below))
	}
	if short := slices.Sorted(maps.Keys(asText(tenant.Budget.Short))); len(short) > 0 {
		w.add(v1alpha1.WarningBudgetShort, "the budget for %s does not cover all that runs, is promised to a namespace or waits for room; zoperator usage shows who holds it. "+
			"Nothing is evicted. Raise the budget, scale workloads down, or delete a dropped namespace", list(short))
	}
	if slices.Sort(starved); len(starved) > 0 {
		w.add(v1alpha1.WarningShareIsZero, "the other shares leave nothing of the budget for these namespaces: %s. "+
			"Raise the budget, or lower a share. If none is what you want, say 0 in resourceQuota", list(starved))
	}
	if slices.Sort(uncapped); len(uncapped) > 0 {
		w.add(v1alpha1.WarningBudgetNotEnforced, "these dropped namespaces have no quota for a key of the budget, so what runs there is not counted: %s. "+
			"Declare it in an entry again, or delete the namespace", list(uncapped))
	}
}
