package resolve

import (
	"cmp"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Grants is who may do what in a namespace.
type Grants struct {
	// Rules are what RolePermissions allows.
	Rules []rbacv1.PolicyRule
	// Reads has the rules of each frozen custom role.
	Reads map[v1alpha1.TenantRole][]rbacv1.PolicyRule
	List  []Grant
}

// Grant gives one subject one role.
type Grant struct {
	Subject rbacv1.Subject
	Role    v1alpha1.TenantRole
	// Until is zero for a grant that does not expire.
	Until time.Time
}

func (ns Namespace) declaredGrants(spec *v1alpha1.UserConfigSpec) Grants {
	grants := Grants{Rules: permissionRules(spec.Permissions)}
	if len(grants.Rules) > 0 {
		grants.List = append(grants.List, Grant{Subject: ns.user, Role: RolePermissions})
	}
	for _, role := range rolesOf(spec) {
		grants.List = append(grants.List, Grant{Subject: ns.user, Role: role})
	}
	for _, member := range spec.Members {
		grants.List = append(grants.List, grantOf(member, ns.Name))
	}
	if spec.SelfService != nil {
		least := slices.Index(ladder, cmp.Or(spec.SelfService.Role, v1alpha1.RoleDeveloper))
		for _, grant := range grants.List {
			if least >= 0 && slices.Index(ladder, grant.Role) >= least {
				grants.List = append(grants.List, Grant{Subject: grant.Subject, Role: RoleSelfService, Until: grant.Until})
			}
		}
	}
	return grants.distinct()
}

func rolesOf(spec *v1alpha1.UserConfigSpec) []v1alpha1.TenantRole {
	if spec.ClusterRoles == nil {
		return []v1alpha1.TenantRole{v1alpha1.RoleViewer}
	}
	return spec.ClusterRoles
}

func grantOf(member v1alpha1.Member, namespace string) Grant {
	grant := Grant{Subject: subjectOf(member, namespace), Role: member.Role}
	if member.ClusterRole != "" {
		grant.Role, _ = CustomRoles(member.ClusterRole)
	}
	if member.ExpiresAt != nil {
		grant.Until = member.ExpiresAt.UTC()
	}
	return grant
}

// grantsOf returns what a merged spec declares, within the namespace's ceiling if it has one, and the extensions of that.
// In a quarantine, that is the responders alone.
func (ns Namespace) grantsOf(spec *v1alpha1.UserConfigSpec) Grants {
	if !ns.givesAccess() {
		return Grants{}
	}
	if quarantine := spec.Quarantine; quarantine != nil {
		var responders Grants
		for _, responder := range quarantine.Responders {
			responders.List = append(responders.List, grantOf(responder, ns.Name))
		}
		return ns.ClusterRoles.extend(responders.distinct())
	}
	grants := ns.declaredGrants(spec)
	if len(ns.ceiling) > 0 {
		capped := layer{Layer: v1alpha1.Layer{Members: ns.ceiling}}.settling(ns.user).over(specLayer(spec), ns.Name).into(spec)
		grants = grants.Within(ns.declaredGrants(capped))
	}
	return ns.ClusterRoles.extend(grants)
}

// UserOf returns the subject that gets clusterRoles and permissions.
func UserOf(config *v1alpha1.UserConfig, usernamePrefix string) rbacv1.Subject {
	if subject := config.Spec.Identity.Subject; subject != nil {
		return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: subject.Kind, Name: subject.Name}
	}
	return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: usernamePrefix + config.Spec.Identity.Username}
}

func subjectOf(member v1alpha1.Member, namespace string) rbacv1.Subject {
	if member.Kind == rbacv1.ServiceAccountKind {
		return rbacv1.Subject{Kind: member.Kind, Name: member.Name, Namespace: cmp.Or(member.Namespace, namespace)}
	}
	return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: member.Kind, Name: member.Name}
}

// EndsBefore takes the zero time for never.
func EndsBefore(a, b time.Time) bool { return !a.IsZero() && (b.IsZero() || a.Before(b)) }

// Earlier takes the zero time for never.
func Earlier(a, b time.Time) time.Time {
	if EndsBefore(a, b) {
		return a
	}
	return b
}

func (g Grants) without(drop func(Grant) bool) Grants {
	g.List = slices.DeleteFunc(slices.Clone(g.List), drop)
	return g
}

func (g Grants) of(subject rbacv1.Subject) (own Grants) {
	for _, grant := range g.List {
		if grant.Subject == subject {
			own.List = append(own.List, grant)
		}
	}
	return own
}

// Of returns the grants of one role.
func (g Grants) Of(role v1alpha1.TenantRole) []Grant {
	held := []Grant{}
	for _, grant := range g.List {
		if grant.Role == role {
			held = append(held, grant)
		}
	}
	return held
}

// At returns the grants that have not expired by then.
func (g Grants) At(now time.Time) Grants {
	return g.without(func(grant Grant) bool { return !grant.Until.IsZero() && !grant.Until.After(now) })
}

// NextExpiry returns when the first grant ends, or zero if none does.
func (g Grants) NextExpiry() (first time.Time) {
	for _, grant := range g.List {
		first = Earlier(first, grant.Until)
	}
	return first
}

// Frozen returns only the reads.
func (g Grants) Frozen() Grants {
	frozen := Grants{Rules: readsOf(g.Rules), Reads: g.Reads}
	for _, grant := range g.List {
		for _, grant.Role = range frozenForm(grant.Role) {
			frozen.List = append(frozen.List, grant)
		}
	}
	return frozen.distinct()
}
