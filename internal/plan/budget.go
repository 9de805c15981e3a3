package plan

import (
	"maps"
	"slices"

	"github.com/zoperator/zoperator/internal/resolve"
)

// divisionOf is empty unless the tenant has a budget that can be divided.
func divisionOf(tenant resolve.Tenant) (division []Division) {
	budget := tenant.Budget
	if budget == nil || budget.Problem != nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(budget.Hard)) {
		one, selfService := Division{Resource: string(key), Hard: new(budget.Hard[key]).String(), Pooled: budget.Pooled}, budget.SetAside[key].DeepCopy()
		for _, ns := range tenant.Namespaces() {
			switch share, has := ns.Share.Due[key]; {
			case !has:
			case ns.Record.Request != nil:
				selfService.Add(share)
			default:
				one.Shares = append(one.Shares, Share{Name: ns.Short, Namespace: ns.Name, Amount: share.String(), Dropped: ns.Dropped})
				added := &one.Shares[len(one.Shares)-1]
				if reserved, has := ns.Share.Reserved[key]; has {
					added.Reserved = reserved.String()
				}
				if ceiling, has := ns.Share.Ceiling[key]; has && budget.Pooled {
					added.Ceiling = ceiling.String()
				}
			}
		}
		if !selfService.IsZero() {
			one.SelfService = selfService.String()
		}
		division = append(division, one)
	}
	return division
}
