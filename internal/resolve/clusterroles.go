package resolve

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// An extension and a member's clusterRole are the same kind of role: the ClusterRole's name after one of these.
const (
	customPrefix       = "role:"
	frozenCustomPrefix = "frozen-role:"
)

// bindableName is what the schema asks of members[].clusterRole. It keeps a binding's name fit for the record and the status.
var bindableName = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.:]{0,127}$`)

// CustomRoles returns the role that binds a ClusterRole, and the one that holds only its reads.
func CustomRoles(clusterRole string) (whole, frozen v1alpha1.TenantRole) {
	return v1alpha1.TenantRole(customPrefix + clusterRole), v1alpha1.TenantRole(frozenCustomPrefix + clusterRole)
}

// ClusterRoleOf is the inverse of CustomRoles. The name is empty for any other role.
func ClusterRoleOf(role v1alpha1.TenantRole) (name string, frozen bool) {
	name, frozen = strings.CutPrefix(string(role), frozenCustomPrefix)
	if frozen {
		return name, true
	}
	if name, custom := strings.CutPrefix(name, customPrefix); custom {
		return name, false
	}
	return "", false
}

// ClusterRoles is a cluster's ClusterRoles at one moment. A nil one says that they are not known.
type ClusterRoles struct {
	byName map[string]*rbacv1.ClusterRole
	// extensions and ignored are sorted by name.
	extensions, ignored []extension
	// partial says that the cluster may have others.
	partial bool
}

type extension struct {
	name string
	// least is the place on the ladder of the smallest role that it extends.
	least int
}

// NewClusterRoles keeps the roles, which must not be changed afterwards.
func NewClusterRoles(roles []*rbacv1.ClusterRole) *ClusterRoles {
	known := &ClusterRoles{byName: make(map[string]*rbacv1.ClusterRole, len(roles))}
	for _, role := range slices.SortedFunc(slices.Values(roles), func(a, b *rbacv1.ClusterRole) int { return cmp.Compare(a.Name, b.Name) }) {
		known.byName[role.Name] = role
		switch least := leastExtended(role); {
		case least < 0 && IsExtension(role):
			known.ignored = append(known.ignored, extension{role.Name, 0})
		case least < 0:
		case bindableName.MatchString(role.Name):
			known.extensions = append(known.extensions, extension{role.Name, least})
		default:
			known.ignored = append(known.ignored, extension{role.Name, least})
		}
	}
	return known
}

// SomeClusterRoles is NewClusterRoles for a part of the cluster's, such as those in some files.
func SomeClusterRoles(roles []*rbacv1.ClusterRole) *ClusterRoles {
	known := NewClusterRoles(roles)
	known.partial = true
	return known
}

// IsExtension reports whether the ClusterRole is labelled to extend a role, also if that label is mistyped.
func IsExtension(role *rbacv1.ClusterRole) bool {
	for key, value := range role.Labels {
		if strings.Contains(key, v1alpha1.GroupVersion.Group+"/aggregate") && value != "false" {
			return true
		}
	}
	return false
}

func leastExtended(role *rbacv1.ClusterRole) int {
	return slices.IndexFunc(ladder, func(extended v1alpha1.TenantRole) bool {
		return role.Labels[v1alpha1.LabelPrefixAggregateTo+string(extended)] == "true"
	})
}

// Missing reports whether the ClusterRole is known not to exist.
func (c *ClusterRoles) Missing(name string) bool {
	return c != nil && !c.partial && c.byName[name] == nil
}

// Rules returns none for a ClusterRole that is missing or not known.
func (c *ClusterRoles) Rules(name string) []rbacv1.PolicyRule {
	if c == nil || c.byName[name] == nil {
		return nil
	}
	return c.byName[name].Rules
}

// extend gives each subject the extensions of its roles, for as long as it has one of those.
func (c *ClusterRoles) extend(grants Grants) Grants {
	if c == nil || len(c.extensions) == 0 {
		return grants
	}
	own := grants.List
	grants.List = slices.Clone(own)
	for _, extension := range c.extensions {
		role, _ := CustomRoles(extension.name)
		// A member may name the extension as its clusterRole too.
		holders := Grants{List: grants.Of(role)}
		for _, grant := range own {
			if slices.Index(ladder, grant.Role) >= extension.least {
				holders.List = append(holders.List, Grant{Subject: grant.Subject, Role: role, Until: grant.Until})
			}
		}
		grants.List = append(slices.DeleteFunc(grants.List, func(grant Grant) bool { return grant.Role == role }), holders.distinct().List...)
	}
	return grants
}

// withReads adds what is left of each custom role once it is frozen. A frozen one of which nothing is left goes.
func (c *ClusterRoles) withReads(grants Grants) Grants {
	if grants.Reads = nil; c == nil {
		return grants
	}
	names := grants.clusterRoles()
	if len(names) == 0 {
		return grants
	}
	grants.Reads = make(map[v1alpha1.TenantRole][]rbacv1.PolicyRule, len(names))
	for _, name := range names {
		if _, frozen := CustomRoles(name); c.byName[name] != nil || !c.partial {
			grants.Reads[frozen] = readsOf(c.Rules(name))
		}
	}
	return grants.without(func(grant Grant) bool {
		reads, frozen := grants.Reads[grant.Role]
		return frozen && len(reads) == 0
	})
}

// clusterRoles names, in order, those that the custom roles among the grants stand for.
func (g Grants) clusterRoles() (names []string) {
	for _, grant := range g.List {
		if name, _ := ClusterRoleOf(grant.Role); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CustomClusterRoles names the extensions and members' ClusterRoles that the spec gives now, frozen or not.
func (ns Namespace) CustomClusterRoles() []string { return ns.declared.At(ns.Now).clusterRoles() }

// IgnoredExtensions names those that a subject would get, but for their names or their labels.
func (ns Namespace) IgnoredExtensions() (names []string) {
	if ns.ClusterRoles == nil {
		return nil
	}
	for _, ignored := range ns.ClusterRoles.ignored {
		if slices.ContainsFunc(ns.declared.List, func(grant Grant) bool { return slices.Index(ladder, grant.Role) >= ignored.least }) {
			names = append(names, ignored.name)
		}
	}
	return names
}

// RestsOn sums up the part of the ClusterRoles that the namespace's grants follow from, so that two moments can be compared.
func (ns Namespace) RestsOn(roles *ClusterRoles) string {
	if roles == nil {
		return ""
	}
	summary := fmt.Sprint(roles.extensions)
	for _, name := range ns.declared.clusterRoles() {
		if role := roles.byName[name]; role != nil {
			summary += " " + name + "@" + role.ResourceVersion
		}
	}
	return summary
}
