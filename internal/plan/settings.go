package plan

import (
	"maps"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// compareSettings lists the changes that show in no object. Of a new tenant,
// for which old is nil, that is only what it offers: no requested namespace exists yet.
func compareSettings(old, next *v1alpha1.UserConfig) []Change {
	if old == nil {
		return compareValues("spec.selfService", offerOf(&v1alpha1.UserConfig{}), offerOf(next))
	}
	return compareValues("", settingsOf(old), settingsOf(next))
}

func settingsOf(tenant *v1alpha1.UserConfig) map[string]any {
	spec := &tenant.Spec
	all := map[string]any{"spec.profile": string(spec.Profile), "spec.frozen": spec.Frozen, "paused": tenant.Paused(), "spec.selfService": offerOf(tenant)}
	addLayer := func(path string, policy v1alpha1.DeletionPolicy, grace v1alpha1.Duration, addons []v1alpha1.Addon) {
		all[path+".deletionPolicy"], all[path+".deletionGracePeriod"] = string(policy), string(grace)
		for _, addon := range addons {
			all[path+".addons."+string(addon.Name)] = treeOf(addon)
		}
	}
	addLayer("spec", spec.DeletionPolicy, spec.DeletionGracePeriod, spec.Addons)
	for _, entry := range spec.Namespaces {
		addLayer("spec.namespaces["+entry.Name+"]", entry.DeletionPolicy, entry.DeletionGracePeriod, entry.Addons)
	}
	for key, amount := range spec.Budget {
		all["spec.budget."+key] = string(amount)
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == "" })
	return all
}

func sharesOf(tenant *v1alpha1.UserConfig) map[string]any {
	shares := map[string]any{}
	add := func(path string, quota v1alpha1.Quota) {
		for key, amount := range quota {
			shares[path+".resourceQuota."+key] = string(amount)
		}
	}
	add("spec", tenant.Spec.ResourceQuota)
	for _, entry := range tenant.Spec.Namespaces {
		add("spec.namespaces["+entry.Name+"]", entry.ResourceQuota)
	}
	return shares
}

func offerOf(tenant *v1alpha1.UserConfig) any {
	if tenant.Spec.SelfService == nil {
		return map[string]any{}
	}
	return treeOf(tenant.Spec.SelfService)
}
