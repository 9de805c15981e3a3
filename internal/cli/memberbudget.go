package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/internal/fleet"
)

// memberBudget is one key of a budget, as far as the member's namespaces show it. Used, Left, Kept and Elsewhere add up to Hard, unless the team is over it.
type memberBudget struct {
	Resource string            `json:"resource"`
	Pooled   bool              `json:"pooled,omitempty"`
	Hard     resource.Quantity `json:"hard"`
	Used     resource.Quantity `json:"used"`
	Left     resource.Quantity `json:"left"`
	// Kept is the part of the reserves that is not in use. Only a pool tells it from Left.
	Kept resource.Quantity `json:"kept"`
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
			seen.add(one, described[i].Quota.Used[key], described[i].Quota.Hard[key])
		}
		for _, part := range []resource.Quantity{seen.Used, seen.Left, seen.Kept} {
			seen.Elsewhere = beyond(seen.Elsewhere, part)
		}
		keys = append(keys, seen)
	}
	return keys
}

func (b *memberBudget) add(in visible, used, limit resource.Quantity) {
	free := beyond(limit, used)
	b.Used.Add(used)
	if in.budget != nil && in.budget.Reserved[b.Resource] != "" {
		b.Reserved[in.namespace] = string(in.budget.Reserved[b.Resource])
		if lendable := beyond(limit, fleet.Amounts(in.budget.Reserved)[corev1.ResourceName(b.Resource)]); b.Pooled && lendable.Cmp(free) < 0 {
			b.Kept.Add(beyond(free, lendable))
			free = lendable
		}
	}
	b.Left.Add(free)
}

// beyond is never negative.
func beyond(amount, less resource.Quantity) resource.Quantity {
	amount = amount.DeepCopy()
	if amount.Sub(less); amount.Sign() < 0 {
		amount.Set(0)
	}
	return amount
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
