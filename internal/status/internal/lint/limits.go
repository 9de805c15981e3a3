package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// bound is one field of a limit.
type bound struct {
	field   string
	amounts v1alpha1.ComputeResources
}

// hardLimits are a namespace's quota, with its share of the budget.
type hardLimits map[string]resource.Quantity

var computeKeys = []string{
	"cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory",
	"ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage",
}

func hardLimitsOf(ns *resolve.Namespace) hardLimits {
	hard := hardLimits{}
	for key, text := range ns.Spec.ResourceQuota {
		if amount, valid := parse(text); valid {
			hard[key] = amount
		}
	}
	if ns.Share != nil {
		for key, amount := range ns.Share.Most() {
			hard[string(key)] = amount
		}
	}
	return hard
}

func (f *findings) addLimits(ns *resolve.Namespace) {
	hard, limitRange := hardLimitsOf(ns), ns.Spec.LimitRange
	var limit v1alpha1.Limit
	if limitRange != nil && len(limitRange.Limits) > 0 {
		if limit = limitRange.Limits[0]; len(limit.Min)+len(limit.Max)+len(limit.Default)+len(limit.DefaultRequest) == 0 && !replacesLimits(ns) {
			f.add(v1alpha1.WarningFieldUnused, "limitRange.limits has no amount, and so limits nothing. Give it a default or a max, or remove it")
		}
	}
	f.addShadowedKeys(hard)
	// A quota of zero says that no pod is wanted.
	if !slices.ContainsFunc(append([]string{"pods", "count/pods"}, computeKeys[:6]...), hard.isZero) {
		f.addDefaults(hard, limit)
	}
	if total, limited := hard["requests.storage"]; limited && !total.IsZero() && limitRange != nil && limitRange.Claims != nil {
		if least, valid := parse(limitRange.Claims.Min); valid && least.Cmp(total) > 0 {
			f.add(v1alpha1.WarningDefaultAboveQuota, "no claim is admitted: limitRange.claims.min is %s, above the quota of %s on requests.storage. Lower it, or raise the quota", &least, &total)
		}
	}
}

func (h hardLimits) isZero(key string) bool {
	amount, limited := h[key]
	return limited && amount.IsZero()
}

func replacesLimits(ns *resolve.Namespace) bool {
	return len(slices.DeleteFunc(ns.Origins(), func(origin resolve.Origin) bool {
		return origin.Spec.LimitRange == nil || origin.Spec.LimitRange.Limits == nil
	})) > 1
}

// addDefaults follows a pod that asks for nothing: the API server fills in the first of these bounds that is set.
func (f *findings) addDefaults(hard hardLimits, limit v1alpha1.Limit) {
	var refusing, uncounted []string
	for _, key := range computeKeys {
		total, limited := hard[key]
		if !limited {
			continue
		}
		name, remedy := key[strings.Index(key, ".")+1:], "defaultRequest"
		bounds := []bound{{"defaultRequest", limit.DefaultRequest}, {"default", limit.Default}, {"max", limit.Max}, {"min", limit.Min}}
		if strings.HasPrefix(key, "limits.") {
			bounds, remedy = bounds[1:3], "default"
		}
		switch i := slices.IndexFunc(bounds, func(b bound) bool { return b.amounts[name] != "" }); {
		case i < 0 && name == "ephemeral-storage":
			uncounted = append(uncounted, key)
		case i < 0:
			refusing = append(refusing, key)
		default:
			if given, valid := parse(bounds[i].amounts[name]); valid && given.Cmp(total) > 0 {
				f.add(v1alpha1.WarningDefaultAboveQuota, "a pod that sets no %s never starts: it gets %s from limitRange.limits[0].%s, above the quota of %s on %s. Set a lower %s, or raise the quota",
					name, &given, bounds[i].field, &total, key, remedy)
			}
		}
	}
	if refusing != nil {
		f.add(v1alpha1.WarningQuotaWithoutDefaults, "the quota on %s refuses every pod that sets none itself; give limitRange a default", strings.Join(refusing, ", "))
	}
	if uncounted != nil {
		f.add(v1alpha1.WarningQuotaWithoutDefaults, "the quota on %s does not count a pod that sets none itself; give limitRange a default", strings.Join(uncounted, ", "))
	}
}

func (f *findings) addShadowedKeys(hard hardLimits) {
	if len(hard) < 2 {
		return
	}
	never := func(key, lower string) {
		amount, limited := hard[key]
		if least, also := hard[lower]; limited && also && amount.Cmp(least) > 0 {
			f.add(v1alpha1.WarningQuotaKeyShadowed, "the quota of %s on %s is never reached, since %s is %s. Make the two agree, or remove one", &amount, key, lower, &least)
		}
	}
	for _, name := range []string{"cpu", "memory", "ephemeral-storage"} {
		never(name, "requests."+name)
		never("requests."+name, name)
	}
	for _, name := range []string{"cpu", "memory"} {
		never(name, "limits."+name)
		never("requests."+name, "limits."+name)
	}
	for _, name := range []string{"services", "secrets", "configmaps", "persistentvolumeclaims", "replicationcontrollers"} {
		never(name, "count/"+name)
		never("count/"+name, name)
	}
	never("pods", "count/pods")
	never("services.loadbalancers", "services")
}
