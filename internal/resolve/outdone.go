package resolve

import (
	"iter"
	"slices"
	"sync"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Gives reports whether the spec gives anyone that role or a larger one now, frozen or not.
func (ns Namespace) Gives(role v1alpha1.TenantRole) bool {
	return slices.ContainsFunc(ns.grantsOf(ns.Spec).At(ns.Now).List, func(grant Grant) bool { return slices.Index(ladder, grant.Role) >= slices.Index(ladder, role) })
}

// OutdoneMembers yields each member that adds nothing, with the role that its subject has anyway for at least as long.
func (ns Namespace) OutdoneMembers() iter.Seq2[v1alpha1.Member, v1alpha1.TenantRole] {
	return func(yield func(v1alpha1.Member, v1alpha1.TenantRole) bool) {
		bySubject := map[rbacv1.Subject][]Grant{}
		for _, grant := range ns.declared.List {
			bySubject[grant.Subject] = append(bySubject[grant.Subject], grant)
		}
		for _, member := range ns.Spec.Members {
			own := grantOf(member, ns.Name)
			if !own.Until.IsZero() && !own.Until.After(ns.Now) {
				continue
			}
			rank := slices.Index(ladder, own.Role)
			i := slices.IndexFunc(bySubject[own.Subject], func(other Grant) bool {
				return other.Role == own.Role && EndsBefore(own.Until, other.Until) ||
					rank >= 0 && slices.Index(ladder, other.Role) > rank && !EndsBefore(other.Until, own.Until)
			})
			if i >= 0 && !yield(member, bySubject[own.Subject][i].Role) {
				return
			}
		}
	}
}

// OutdonePermissions returns the largest of clusterRoles, and the resources whose permissions add nothing to it.
func OutdonePermissions(spec *v1alpha1.UserConfigSpec) (largest v1alpha1.TenantRole, resources []string) {
	if spec.Permissions == nil {
		return "", nil
	}
	for _, role := range ladder {
		if slices.Contains(rolesOf(spec), role) {
			largest = role
		}
	}
	for _, permission := range spec.Permissions.Resources {
		if outdonePermissions()[roleAndPermission{largest, permission}] {
			resources = append(resources, permission.Resource)
		}
	}
	return largest, resources
}

type roleAndPermission struct {
	role       v1alpha1.TenantRole
	permission v1alpha1.ResourcePermission
}

// outdonePermissions is worked out once, since every pass asks and comparing rules is slow.
var outdonePermissions = sync.OnceValue(func() map[roleAndPermission]bool {
	outdone := map[roleAndPermission]bool{}
	for role, rights := range clusterRoleRules() {
		for resource := range apiResources {
			for level := range levelVerbs {
				permission := v1alpha1.ResourcePermission{Resource: resource, Level: level}
				outdone[roleAndPermission{role, permission}] = covers(rights, permissionRules(&v1alpha1.Permissions{Resources: []v1alpha1.ResourcePermission{permission}}))
			}
		}
	}
	return outdone
})

// NextMemberExpiry returns when the next entry of members expires, also one that ends no access, or zero if none will.
func (ns Namespace) NextMemberExpiry() (next time.Time) {
	for i := range ns.Spec.Members {
		if end := ns.Spec.Members[i].ExpiresAt; end != nil && end.After(ns.Now) {
			next = Earlier(next, end.UTC())
		}
	}
	return next
}
