package verify

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// budget adds up the quotas' statuses, which are what the API server enforces.
func (t *trial) budget() Check {
	const name = "budget"
	budget := t.tenant.Budget
	if budget.Problem != nil {
		return failed(name, budget.Problem.Message)
	}
	var findings []string
	for _, key := range slices.Sorted(maps.Keys(budget.Hard)) {
		var sum resource.Quantity
		for _, ns := range t.tenant.Namespaces() {
			var enforced corev1.ResourceList
			if quota := t.world.Quotas[ns.Name]; quota != nil {
				enforced = quota.Status.Hard
			}
			switch amount, limited := enforced[key]; {
			case !ns.Claim.Held():
			case limited:
				sum.Add(amount)
			case ns.Live.DeletionTimestamp == nil:
				findings = append(findings, fmt.Sprintf("no quota limits %s in %s", key, ns.Name))
			}
		}
		if most := budget.Hard[key]; sum.Cmp(most) > 0 {
			findings = append(findings, fmt.Sprintf("the quotas of %s come to %s, above the budget of %s", key, &sum, &most))
		}
	}
	return judged(name, findings, nil, "every namespace has a quota for each key, and together they are within the budget")
}
