// Package amounts has the rules of config/crd/amounts.yaml in Go: for plan, and
// for the manager on a cluster where that admission policy was not in force.
package amounts

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

var (
	// wellFormed keeps within 63 bits, and has no exponent: a huge one hangs the parser.
	wellFormed = regexp.MustCompile(`^(([0-9]{1,18}|[0-9]{0,18}[.][0-9]{1,9})[num]?|([0-9]{1,9}|[0-9]{0,9}[.][0-9]{1,9})([kMG]|[KMG]i)|` +
		`([0-9]{1,6}|[0-9]{0,6}[.][0-9]{1,9})Ti?|([0-9]{1,3}|[0-9]{0,3}[.][0-9]{1,9})Pi?|[0-7]([.][0-9]{1,9})?Ei?)$`)
	divisibleKey = regexp.MustCompile(`^(requests[.]|limits[.][^/]*$|hugepages-[^/]*$|(cpu|memory|ephemeral-storage)$)|kubernetes[.]io/`)
	wholeNumber  = regexp.MustCompile(`^([0-9]{1,15}|[0-9]{1,6}([.](5|25|75))?([kMG]|[KMG]i)|[0-7]?[0-9]{1,3}([.](5|25|75))?Ti?|[0-7]Pi?)$`)
)

// Problem is a rule that a field breaks.
type Problem struct{ Field, Message string }

func (p Problem) Error() string { return p.Field + ": " + p.Message }

// CheckAt returns what is wrong with the quota and the limit range of the layer at that path, such as spec.namespaces[dev]. Either may be nil.
func CheckAt(layer string, quota v1alpha1.Quota, limitRange *v1alpha1.LimitRange) []Problem {
	if limitRange != nil && len(limitRange.Limits) > 1 {
		return []Problem{{layer + ".limitRange.limits", "must have one entry"}}
	}
	bounds := boundsOf(limitRange)
	problems := malformed(layer+".resourceQuota", quota)
	for _, bound := range bounds {
		problems = append(problems, malformed(bound.field(layer), bound.amounts)...)
	}
	claims := claimsOf(limitRange)
	if problems = append(problems, malformed(layer+".limitRange.claims", claims)...); problems != nil {
		return problems
	}
	problems = uncountable(layer+".resourceQuota", quota)
	for i, lower := range bounds {
		for _, upper := range bounds[i+1:] {
			if lower.exceeds(upper) {
				problems = append(problems, Problem{lower.field(layer), "must not be above " + upper.name})
			}
		}
	}
	if len(claims) == 2 && above(claims["min"], claims["max"]) {
		problems = append(problems, Problem{layer + ".limitRange.claims.min", "must not be above max"})
	}
	return problems
}

func claimsOf(limitRange *v1alpha1.LimitRange) map[string]v1alpha1.Quantity {
	if limitRange == nil || limitRange.Claims == nil {
		return nil
	}
	claims := map[string]v1alpha1.Quantity{"min": limitRange.Claims.Min, "max": limitRange.Claims.Max}
	maps.DeleteFunc(claims, func(_ string, amount v1alpha1.Quantity) bool { return amount == "" })
	return claims
}

// CheckQuota returns what is wrong with the quota in that field, such as spec.budget.
func CheckQuota(field string, quota v1alpha1.Quota) []Problem {
	if problems := malformed(field, quota); problems != nil {
		return problems
	}
	return uncountable(field, quota)
}

// Parse returns one amount of a quota as the API server would store it.
func Parse(field, key string, text v1alpha1.Quantity) (resource.Quantity, error) {
	if problems := CheckQuota(field, v1alpha1.Quota{key: text}); problems != nil {
		return resource.Quantity{}, problems[0]
	}
	amount := resource.MustParse(string(text))
	amount.RoundUp(resource.Milli)
	return amount, nil
}

func uncountable(field string, quota v1alpha1.Quota) (problems []Problem) {
	for _, key := range slices.Sorted(maps.Keys(quota)) {
		if !divisibleKey.MatchString(key) && !wholeNumber.MatchString(string(quota[key])) {
			problems = append(problems, Problem{field, key + " takes a whole number of at most 15 digits, such as 20 or 500Gi"})
		}
	}
	return problems
}

func malformed(field string, amounts map[string]v1alpha1.Quantity) (problems []Problem) {
	for _, key := range slices.Sorted(maps.Keys(amounts)) {
		if !wellFormed.MatchString(string(amounts[key])) {
			problems = append(problems, Problem{field + "." + key, fmt.Sprintf("%q is not an amount such as 20, 500m, 8G or 8Gi", amounts[key])})
		}
	}
	return problems
}

type bound struct {
	name    string
	amounts v1alpha1.ComputeResources
}

// boundsOf puts the lowest first.
func boundsOf(limitRange *v1alpha1.LimitRange) []bound {
	if limitRange == nil || len(limitRange.Limits) == 0 {
		return nil
	}
	limit := limitRange.Limits[0]
	return []bound{{"min", limit.Min}, {"defaultRequest", limit.DefaultRequest}, {"default", limit.Default}, {"max", limit.Max}}
}

func (b bound) field(layer string) string { return layer + ".limitRange.limits[0]." + b.name }

func (b bound) exceeds(upper bound) bool {
	for key, amount := range b.amounts {
		if most, set := upper.amounts[key]; set && above(amount, most) {
			return true
		}
	}
	return false
}

// above takes amounts that are well-formed.
func above(a, b v1alpha1.Quantity) bool {
	return new(resource.MustParse(string(a))).Cmp(resource.MustParse(string(b))) > 0
}
