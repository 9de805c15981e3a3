package resolve

import (
	"encoding/json"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/internal/lenient"
)

// largestSnapshot leaves room among a namespace's 256 KiB of annotations.
const largestSnapshot = 128 << 10

// snapshot is a profile as the namespace records it. Of its add-ons it keeps only the names.
type snapshot struct {
	Name v1alpha1.ObjectName        `json:"name"`
	Spec v1alpha1.TenantProfileSpec `json:"spec"`
}

// layered is a UserConfig with its profile merged in.
type layered struct {
	config   *v1alpha1.UserConfig
	snapshot string
	problem  *kinds.Health
	// incomplete says that the named profile has never been applied to the tenant.
	incomplete bool
	heldAddons []string
}

// withProfile takes the last profile that was applied in place of one that is unavailable,
// so that nothing is taken away, while the tenant's own edits and all expiries still act.
func withProfile(config *v1alpha1.UserConfig, profile *v1alpha1.TenantProfile, previous tenancy.Record) layered {
	name := config.Spec.Profile
	if name == "" {
		return layered{config: config}
	}
	cause, remedy := "does not exist", "Create it, or change spec.profile"
	if profile != nil && lenient.Lost(profile) != nil {
		// What is left of it still revokes. It is not recorded, since it is not whole.
		return layered{config: merge(config, &profile.Spec), snapshot: previous.Profile, incomplete: true}
	} else if profile != nil {
		recorded := snapshot{name, profile.Spec}
		recorded.Spec.Addons = nil
		for _, entry := range profile.Spec.Addons {
			recorded.Spec.Addons = append(recorded.Spec.Addons, v1alpha1.Addon{Name: entry.Name})
		}
		// It was decoded from JSON, so it encodes.
		if encoded, _ := json.Marshal(recorded); len(encoded) <= largestSnapshot {
			return layered{config: merge(config, &profile.Spec), snapshot: string(encoded)}
		}
		cause, remedy = "is larger than 128 KiB without its add-ons", "Make it smaller"
	}
	result := layered{config: config, incomplete: true}
	var last snapshot
	if json.Unmarshal([]byte(previous.Profile), &last) == nil {
		for _, entry := range without(last.Spec.Addons, config.Spec.Addons, addonName) {
			result.heldAddons = append(result.heldAddons, addonName(entry))
		}
		last.Spec.Addons = nil
		result.config, result.snapshot, result.incomplete = merge(config, &last.Spec), previous.Profile, last.Name != name
	}
	effect := "what it gave stays as it was"
	if result.incomplete {
		effect = "no access is granted and no guardrail is changed"
	}
	result.problem = new(kinds.Failed(v1alpha1.ReasonProfileUnavailable, "%s, so %s. %s", cause, effect, remedy))
	return result
}

func merge(config *v1alpha1.UserConfig, profile *v1alpha1.TenantProfileSpec) *v1alpha1.UserConfig {
	return specLayer(&config.Spec).over(profileLayer(profile), config.NamespaceName()).asSpecOf(config)
}
