package resolve

import (
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// GrantSet looks grants up by their subject and role. Its values are their expiries.
type GrantSet map[grantKey]time.Time

type grantKey struct {
	subject rbacv1.Subject
	role    v1alpha1.TenantRole
}

func (g Grant) key() grantKey { return grantKey{g.Subject, g.Role} }

// Set has the longer of two grants of one role to one subject.
func (g Grants) Set() GrantSet {
	set := make(GrantSet, len(g.List))
	for _, grant := range g.List {
		if until, repeated := set[grant.key()]; !repeated || EndsBefore(until, grant.Until) {
			set[grant.key()] = grant.Until
		}
	}
	return set
}

// distinct leaves one grant of a role to a subject: in the place of the first, and as long as the longest.
func (g Grants) distinct() Grants {
	left, all := g.Set(), g.List
	if len(left) == len(all) {
		return g
	}
	g.List = make([]Grant, 0, len(left))
	for _, grant := range all {
		if until, first := left[grant.key()]; first {
			delete(left, grant.key())
			g.List = append(g.List, Grant{grant.Subject, grant.Role, until})
		}
	}
	return g
}

// Has reports whether the grant's subject has its role, for however long.
func (s GrantSet) Has(grant Grant) bool {
	_, has := s[grant.key()]
	return has
}

// Lacks is the opposite of Has.
func (s GrantSet) Lacks(grant Grant) bool { return !s.Has(grant) }

// Differs reports whether the set lacks the grant, or has it with another expiry.
func (s GrantSet) Differs(grant Grant) bool {
	until, has := s[grant.key()]
	return !has || !until.Equal(grant.Until)
}

// Covers reports whether the grant's subject may do all that the grant's role allows, by whichever role.
// It does not judge RolePermissions, whose rules vary.
func (s GrantSet) Covers(grant Grant) bool {
	has := func(role v1alpha1.TenantRole) bool { return s.Has(Grant{Subject: grant.Subject, Role: role}) }
	if has(grant.Role) {
		return true
	}
	whole := thawed(grant.Role)
	least := slices.Index(ladder, whole)
	return has(whole) || least >= 0 && slices.ContainsFunc(ladder[least+1:], has)
}
