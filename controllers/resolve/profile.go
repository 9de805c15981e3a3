package resolve

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/policy"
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
	merged := *config
	spec := &merged.Spec
	spec.ResourceQuota = union(profile.ResourceQuota, spec.ResourceQuota)
	spec.LimitRange = cmp.Or(spec.LimitRange, profile.LimitRange)
	spec.Policy, spec.PolicyWarn = policy.Merge(profile.Policy, spec.Policy), policy.Merge(profile.PolicyWarn, spec.PolicyWarn)
	if profile.NetworkPolicy != nil {
		// Never nil: an empty list declares a policy for an adopted namespace.
		spec.NetworkPolicy = append(append([]v1alpha1.NetworkRule{}, profile.NetworkPolicy...), spec.NetworkPolicy...)
	}
	subject := func(member v1alpha1.Member) rbacv1.Subject { return subjectOf(member, config.NamespaceName()) }
	spec.Members = append(without(profile.Members, spec.Members, subject), spec.Members...)
	spec.Addons = append(without(profile.Addons, spec.Addons, addonName), spec.Addons...)
	if profile.Namespace != nil {
		own := *cmp.Or(spec.Namespace, &v1alpha1.Namespace{})
		own.Labels, own.Annotations = union(profile.Namespace.Labels, own.Labels), union(profile.Namespace.Annotations, own.Annotations)
		own.PodSecurity = cmp.Or(own.PodSecurity, profile.Namespace.PodSecurity)
		spec.Namespace = &own
	}
	return &merged
}

func addonName(entry v1alpha1.Addon) string { return string(entry.Name) }

// without returns the entries of shared that own has no entry for.
func without[T any, K comparable](shared, own []T, key func(T) K) []T {
	overridden := make(map[K]bool, len(own))
	for _, entry := range own {
		overridden[key(entry)] = true
	}
	return slices.DeleteFunc(slices.Clone(shared), func(entry T) bool { return overridden[key(entry)] })
}

func union[M ~map[string]V, V any](shared, own M) M {
	merged := make(M, len(shared)+len(own))
	maps.Copy(merged, shared)
	maps.Copy(merged, own)
	return merged
}
