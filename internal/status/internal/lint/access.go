package lint

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

func roleOf(member v1alpha1.Member) string { return cmp.Or(string(member.Role), member.ClusterRole) }

func (f *findings) addMembers(ns *resolve.Namespace) {
	for _, member := range ns.Spec.Members {
		f.addSubjectName(member.Kind, member.Name)
		if member.ExpiresAt != nil && !member.ExpiresAt.After(ns.Now) {
			f.add(v1alpha1.WarningExpiredMember, "the role %s of %s %s expired at %s, and is not granted. Remove the entry, or move its expiresAt",
				roleOf(member), member.Kind, member.Name, member.ExpiresAt.UTC().Format(time.RFC3339))
		}
	}
	if subject := ns.Spec.Identity.Subject; subject != nil {
		f.addSubjectName(subject.Kind, subject.Name)
	}
	for member, larger := range ns.OutdoneMembers() {
		if member.ExpiresAt != nil {
			f.add(v1alpha1.WarningMemberRedundant, "%s %s loses nothing when the role %s expires, since another entry gives it %s for longer. Remove that one, or give it an expiresAt too",
				member.Kind, member.Name, roleOf(member), larger)
		} else {
			f.add(v1alpha1.WarningMemberRedundant, "the role %s does not restrict %s %s, since the same layer gives it %s, and roles add up. Remove one of the two",
				roleOf(member), member.Kind, member.Name, larger)
		}
	}
}

var severalAddresses = regexp.MustCompile(`@.*[,; ].*@`)

// addSubjectName finds names that no login has. RBAC compares them byte for byte.
func (f *findings) addSubjectName(kind, name string) {
	var fault string
	switch {
	case kind == rbacv1.ServiceAccountKind:
		return
	case strings.Contains(name, "*"):
		fault = "has a *, which is no wildcard here. Name a Group"
	case severalAddresses.MatchString(name):
		fault = "is a list, but counts as one name. Give each an entry"
	case strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }):
		fault = "has an invisible character. Type it again"
	case !norm.NFC.IsNormalString(name):
		fault = "has a letter and its accent as two characters. Type it again"
	case strings.TrimSpace(name) != name, strings.Trim(name, `"'“”‘’,;`) != name:
		fault = "starts or ends with a space or punctuation. Remove that"
	case strings.Contains(name, "@") && (strings.HasSuffix(name, ">") || strings.HasPrefix(name, "mailto:")):
		fault = "is more than an address. Give the address alone"
	default:
		return
	}
	f.add(v1alpha1.WarningSubjectUnlikely, "nobody is likely to log in as %s %q: the name %s", kind, name, fault)
}

func (f *findings) addPermissions(spec *v1alpha1.UserConfigSpec) {
	if role, resources := resolve.OutdonePermissions(spec); resources != nil {
		f.add(v1alpha1.WarningPermissionRedundant, "the permissions on %s change nothing: they only add to clusterRoles, and %s allows as much already. "+
			"Remove them, or to give these alone, set clusterRoles: []", few(resources), role)
	}
}

// addGroups passes over viewer, which is what a tenant's user has by default.
func (f *findings) addGroups(tenant *resolve.Tenant) {
	for _, group := range tenant.Home.Spec.Identity.Groups {
		role := v1alpha1.TenantRole(group)
		if role != v1alpha1.RoleTester && role != v1alpha1.RoleDeveloper && role != v1alpha1.RoleAdmin {
			continue
		}
		if !slices.ContainsFunc(tenant.Namespaces(), func(ns *resolve.Namespace) bool { return ns.Gives(role) || ns.Spec.Permissions != nil }) {
			f.add(v1alpha1.WarningFieldUnused, "identity.groups has %s, but nobody has that role: groups only label the namespace. To grant it, put it in clusterRoles; for a label alone, use identity.labels", group)
		}
	}
}

func (f *findings) addSelfService(tenant *resolve.Tenant) {
	offer := tenant.Home.Spec.SelfService
	if offer == nil {
		return
	}
	f.addLifetime("selfService.maxLifetime", offer.MaxLifetime)
	// A request shows that someone else, such as a GitOps tool, does the asking.
	if role := cmp.Or(offer.Role, v1alpha1.RoleDeveloper); !tenant.Home.Gives(role) && !hasRequested(tenant) {
		f.add(v1alpha1.WarningFieldUnused, "no member can use selfService, since none has the role %s or a larger one in the home namespace. Add one, or lower selfService.role", role)
	}
}
