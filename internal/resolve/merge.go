package resolve

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// ownLayers is what the UserConfig itself says about one namespace.
type ownLayers struct {
	// base has the fields that are in no layer.
	base *v1alpha1.UserConfigSpec
	// tenant is the part of the spec that reaches the namespace, and last its entry or the template, if it has one.
	tenant, last layer
	further      bool
	user         rbacv1.Subject
}

func ofHome(spec *v1alpha1.UserConfigSpec) ownLayers {
	return ownLayers{base: spec, tenant: specLayer(spec)}
}

// merge returns a namespace's spec. From the bottom, it has the tenant's profiles, its spec, the last layer's profiles, and that layer.
func (s stack) merge(own ownLayers, namespace string) *v1alpha1.UserConfigSpec {
	lower, upper := s.split()
	merged := own.tenant
	if len(lower) > 0 {
		merged = merged.over(layProfiles(lower, layer{}, rbacv1.Subject{}, namespace), namespace)
	}
	if own.further {
		merged = own.last.settling(own.user).over(layProfiles(upper, merged, own.user, namespace), namespace)
	}
	if held := s.heldAddons(own); held != nil {
		merged.Addons = slices.DeleteFunc(slices.Clone(merged.Addons), func(entry v1alpha1.Addon) bool { return slices.Contains(held, addonName(entry)) })
	}
	return withWakeupQuota(s.withDeletion(merged.into(own.base)))
}

// layProfiles takes the tenant's user if the profiles lie above the spec, and so can replace its roles.
func layProfiles(profiles []stacked, merged layer, user rbacv1.Subject, namespace string) layer {
	for _, one := range profiles {
		merged = one.layer(user).over(merged, namespace)
	}
	for _, one := range profiles {
		if one.onlyLimits {
			merged.Members = noMoreThan(one.spec.Members, merged.Members, namespace)
		}
	}
	return merged
}

func (one stacked) layer(user rbacv1.Subject) layer {
	l := profileLayer(one.spec).settling(user)
	if one.onlyLimits {
		l.Members = nil
	}
	return l
}

// noMoreThan keeps the loss of a profile from giving its members the larger roles of other layers, which it had replaced.
func noMoreThan(lost, members []v1alpha1.Member, namespace string) (limited []v1alpha1.Member) {
	had := map[memberKey][]v1alpha1.Member{}
	for _, member := range lost {
		// Release 0.2.0 recorded no roles for a profile that was deleted.
		if key := keyOf(member, namespace); member.Role != "" || member.ClusterRole != "" {
			had[key] = append(had[key], member)
		}
	}
	for _, member := range members {
		limits, listed := had[keyOf(member, namespace)]
		if !listed {
			limited = append(limited, member)
		}
		for _, limit := range limits {
			common := member
			if slices.Index(ladder, limit.Role) < slices.Index(ladder, member.Role) {
				common.Role = limit.Role
			}
			if limit.ExpiresAt.Before(member.ExpiresAt) {
				common.ExpiresAt = limit.ExpiresAt
			}
			if limit.ClusterRole == member.ClusterRole {
				limited = append(limited, common)
			}
		}
	}
	return limited
}

// heldAddons names the add-ons whose last word is a recorded profile's, which has only their names.
func (s stack) heldAddons(own ownLayers) (names []string) {
	later := own.last.Addons
	visit := func(profiles []stacked) {
		for _, one := range slices.Backward(profiles) {
			if one.recorded {
				for _, entry := range without(one.spec.Addons, later, addonName) {
					names = append(names, addonName(entry))
				}
			}
			later = slices.Concat(later, one.spec.Addons)
		}
	}
	lower, upper := s.split()
	visit(upper)
	later = slices.Concat(later, own.tenant.Addons)
	visit(lower)
	return names
}
