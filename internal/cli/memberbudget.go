package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/internal/fleet"
)

// memberBudget is one key of a budget, as far as the member's namespaces show it. Used, Left and Elsewhere add up to Hard, unless the team is over it.
type memberBudget struct {
	Resource string            `json:"resource"`
	Pooled   bool              `json:"pooled,omitempty"`
	Hard     resource.Quantity `json:"hard"`
	Used     resource.Quantity `json:"used"`
	Left     resource.Quantity `json:"left"`
	// Elsewhere is what those namespaces do not hold. It is others', or set aside, or more than their resourceQuota allows.
	Elsewhere resource.Quantity `json:"elsewhere"`
	// Reserved is by namespace.
	Reserved map[string]string `json:"reserved,omitempty"`
}

func budgetSeenIn(found []visible, described []memberNamespace) (keys []memberBudget) {
	first := slices.IndexFunc(found, func(one visible) bool { return one.budget != nil })
	if first < 0 {
		return nil
	}
	hard := fleet.Amounts(found[first].budget.Hard)
	for _, key := range slices.Sorted(maps.Keys(hard)) {
		seen := memberBudget{Resource: string(key), Pooled: found[first].budget.Pooled, Hard: hard[key], Elsewhere: hard[key].DeepCopy(), Reserved: map[string]string{}}
		for i, one := range found {
			used, free := described[i].Quota.Used[key], described[i].Quota.Hard[key].DeepCopy()
			if free.Sub(used); free.Sign() > 0 {
				seen.Left.Add(free)
			}
			if seen.Used.Add(used); one.budget != nil && one.budget.Reserved[seen.Resource] != "" {
				seen.Reserved[one.namespace] = string(one.budget.Reserved[seen.Resource])
			}
		}
		seen.Elsewhere.Sub(seen.Used)
		if seen.Elsewhere.Sub(seen.Left); seen.Elsewhere.Sign() < 0 {
			seen.Elsewhere = resource.Quantity{}
		}
		keys = append(keys, seen)
	}
	return keys
}

func (b memberBudget) cells() []string {
	notes := []string{b.Left.String() + " left"}
	if b.Pooled {
		notes[0] += " in the pool"
	}
	for _, namespace := range slices.Sorted(maps.Keys(b.Reserved)) {
		notes = append(notes, b.Reserved[namespace]+" reserved for "+namespace)
	}
	if !b.Elsewhere.IsZero() {
		notes = append(notes, b.Elsewhere.String()+" outside the quotas that you can see")
	}
	return []string{b.Resource, fmt.Sprintf("%s of %s", &b.Used, &b.Hard), strings.Join(notes, ", ")}
}
