package plan

import (
	"cmp"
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
	all["spec.budgetSharing"] = string(spec.BudgetSharing)
	addLayer := func(path string, policy v1alpha1.DeletionPolicy, grace v1alpha1.Duration, layer v1alpha1.Layer) {
		all[path+".deletionPolicy"], all[path+".deletionGracePeriod"] = string(policy), string(grace)
		for key, amount := range layer.Reserved {
			all[path+".reserved."+key] = string(amount)
		}
		for _, addon := range layer.Addons {
			all[path+".addons."+string(addon.Name)] = treeOf(addon)
		}
	}
	if spec.Quarantine != nil {
		all["spec.quarantine"] = treeOf(spec.Quarantine)
	}
	if len(spec.Profiles) > 0 {
		all["spec.profiles"] = treeOf(spec.Profiles)
	}
	if len(spec.TakesOverFrom) > 0 {
		all["spec.takesOverFrom"] = treeOf(spec.TakesOverFrom)
	}
	addLayer("spec", spec.DeletionPolicy, spec.DeletionGracePeriod, spec.Layer())
	for _, entry := range spec.Namespaces {
		addLayer("spec.namespaces["+entry.Name+"]", entry.DeletionPolicy, entry.DeletionGracePeriod, entry.Layer)
		if len(entry.Profiles) > 0 {
			all["spec.namespaces["+entry.Name+"].profiles"] = treeOf(entry.Profiles)
		}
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

// inheritedDeletion lists the changes that profiles make to home's deletion settings.
func inheritedDeletion(c transition) []Change {
	was, will := c.moves[0].was.spec(), c.moves[0].will.spec()
	if c.old == nil || c.moves[0].was.Config == nil {
		return nil
	}
	var changes []Change
	add := func(field, unset, ownBefore, ownAfter, before, after string) {
		if before != after && (before != ownBefore || after != ownAfter) {
			changes = append(changes, Change{Path: field + ", with profiles", From: inJSON(cmp.Or(before, unset)), To: inJSON(cmp.Or(after, unset))})
		}
	}
	byOrigin := new(v1alpha1.UserConfigSpec).DeletionPolicyFor(c.moves[0].will.Claim.Origin)
	add("deletionPolicy", string(byOrigin), string(c.old.Spec.DeletionPolicy), string(c.next.Spec.DeletionPolicy), string(was.DeletionPolicy), string(will.DeletionPolicy))
	add("deletionGracePeriod", string(v1alpha1.DefaultGracePeriod), string(c.old.Spec.DeletionGracePeriod), string(c.next.Spec.DeletionGracePeriod), string(was.DeletionGracePeriod), string(will.DeletionGracePeriod))
	return changes
}
