package loss

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/internal/amounts"
)

// Limits names each cap of a quota, and each bound or default of a limit range, that goes or changes.
func Limits(namespace string, before, after Contents) (losses []Loss) {
	had, has := limitsIn(before), limitsIn(after)
	for _, name := range slices.Sorted(maps.Keys(had)) {
		was := had[name]
		switch now, stays := has[name]; {
		case !stays:
			losses = append(losses, Loss{Namespace: namespace, What: fmt.Sprintf("%s of %s goes", name, &was)})
		case now.Cmp(was) != 0:
			losses = append(losses, Loss{Namespace: namespace, What: fmt.Sprintf("%s changes from %s to %s", name, &was, &now)})
		}
	}
	return losses
}

// limitsIn takes the strictest of several, by the words for each.
func limitsIn(contents Contents) map[string]resource.Quantity {
	const lower, higher = -1, 1
	found := map[string]resource.Quantity{}
	add := func(name string, amount resource.Quantity, stricter int) {
		if present, seen := found[name]; !seen || amount.Cmp(present) == stricter {
			found[name] = amount
		}
	}
	for _, quota := range only[*corev1.ResourceQuota](contents) {
		for key, amount := range quota.Spec.Hard {
			add("The quota on "+amounts.Canonical(string(key))+scopesOf(quota.Spec), amount, lower)
		}
	}
	for _, limits := range only[*corev1.LimitRange](contents) {
		for _, item := range limits.Spec.Limits {
			// Kubernetes fills these in when it stores the object.
			if item.Type == corev1.LimitTypeContainer {
				item.Default = amounts.Overlaid(item.Max, item.Default)
				item.DefaultRequest = amounts.Overlaid(item.Min, item.Default, item.DefaultRequest)
			}
			for bound, list := range map[string]corev1.ResourceList{
				"min": item.Min, "max": item.Max, "default": item.Default, "defaultRequest": item.DefaultRequest, "maxLimitRequestRatio": item.MaxLimitRequestRatio,
			} {
				for key, amount := range list {
					add(fmt.Sprintf("A %s's %s %s", item.Type, bound, key), amount, map[bool]int{true: higher, false: lower}[bound == "min"])
				}
			}
		}
	}
	return found
}

func scopesOf(spec corev1.ResourceQuotaSpec) (text string) {
	for _, scope := range slices.Sorted(slices.Values(spec.Scopes)) {
		text += " for " + string(scope)
	}
	if spec.ScopeSelector != nil {
		for _, term := range spec.ScopeSelector.MatchExpressions {
			text += fmt.Sprintf(" for %s %s %v", term.ScopeName, term.Operator, term.Values)
		}
	}
	return text
}

// Lists names what a namespace's allow-lists come to allow. They go by a policy's fields.
func Lists(namespace string, before, after map[string][]string) (losses []Loss) {
	for _, field := range slices.Sorted(maps.Keys(before)) {
		now, stays := after[field]
		more := slices.DeleteFunc(slices.Clone(now), func(entry string) bool { return slices.Contains(before[field], entry) })
		if !stays {
			losses = append(losses, Loss{Namespace: namespace, What: fmt.Sprintf("policy.%s goes, which allowed only [%s]", field, strings.Join(before[field], ", "))})
		} else if len(more) > 0 {
			losses = append(losses, Loss{Namespace: namespace, What: fmt.Sprintf("policy.%s also allows %s", field, strings.Join(more, ", "))})
		}
	}
	return losses
}
