package lint

import (
	"maps"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/resolve"
)

func (f *findings) addQuotaKeys(field string, quota v1alpha1.Quota) {
	for _, key := range slices.Sorted(maps.Keys(quota)) {
		if _, remedy := amounts.Read(key); remedy != "" {
			f.add(v1alpha1.WarningQuotaKeyUnused, "%s has the key %s, which limits nothing. %s", field, key, remedy)
		}
	}
}

func (f *findings) addUnservedKeys(keys []string) {
	for _, key := range keys {
		if read, remedy := amounts.Read(key); read == key && remedy == "" {
			f.add(v1alpha1.WarningQuotaKeyUnused, "the quota key %s limits nothing, since the cluster has no such namespaced resource. "+
				"Write count/<plural>.<group> as kubectl api-resources lists it, or install its CRD", key)
		}
	}
}

// addReserves leaves out a profile's, which are written for many tenants.
func (f *findings) addReserves(spec *v1alpha1.UserConfigSpec) {
	if spec.BudgetSharing == v1alpha1.SharingPooled && len(spec.Budget) == 0 {
		f.add(v1alpha1.WarningFieldUnused, "budgetSharing is Pooled, but there is no budget. Add one, or remove it")
	}
	inBudget := map[string]bool{}
	for key := range spec.Budget {
		inBudget[amounts.Canonical(key)] = true
	}
	check := func(field string, reserved v1alpha1.Quota) {
		f.addQuotaUnits(field, reserved)
		for _, key := range slices.Sorted(maps.Keys(reserved)) {
			if !inBudget[amounts.Canonical(key)] {
				f.add(v1alpha1.WarningFieldUnused, "%s has %s, which is not in the budget, so nothing is kept. Add it to the budget, or remove it", field, key)
			}
		}
	}
	check("reserved", spec.Reserved)
	for i := range spec.Namespaces {
		check("namespaces["+spec.Namespaces[i].Name+"].reserved", spec.Namespaces[i].Reserved)
	}
	if offer := spec.SelfService; offer != nil && offer.Template != nil {
		check("selfService.template.reserved", offer.Template.Reserved)
	}
}

func (f *findings) addDeferred(caps []resolve.DeferredCap) {
	for _, one := range caps {
		f.add(v1alpha1.WarningCapDeferred, "%s. An earlier release did not enforce that, so it holds from the next edit of the UserConfig's spec. zoperator plan shows what that edit would hit", one)
	}
}
