package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/util/retry"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// An uninstall from outside revokes what the spec no longer gives, so it must know the name of the tenant's own user.

var errPrefixUnclear = errors.New("cannot tell which bound user is the tenant's own; run this again with --username-prefix set to the manager's, or to \"\" if it has none")

// recordUsernamePrefix writes nothing for a manager that has never had one.
func (i installation) recordUsernamePrefix(ctx context.Context) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		account, err := i.cluster.Read(ctx, object.ServiceAccount, i.options.Namespace, tenancy.ManagerAccount)
		if account == nil || account.GetAnnotations()[v1alpha1.AnnotationUsernamePrefix] == i.options.UsernamePrefix {
			return err
		}
		annotations := account.GetAnnotations()
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[v1alpha1.AnnotationUsernamePrefix] = i.options.UsernamePrefix
		account.SetAnnotations(annotations)
		return i.cluster.API.Update(ctx, account)
	})
}

// usernamePrefix takes the flag, or else the manager's record, or else what the tenant's bindings show.
func (u *Uninstaller) usernamePrefix(ctx context.Context, in inputs) (string, error) {
	if u.UsernamePrefix != nil {
		return *u.UsernamePrefix, nil
	}
	if in.Config.Spec.Identity.Subject != nil {
		return "", nil // It takes no prefix.
	}
	account, err := u.tenants.cluster.Read(ctx, object.ServiceAccount, u.tenants.options.Namespace, tenancy.ManagerAccount)
	if err != nil {
		return "", err
	}
	if account != nil {
		if prefix, recorded := account.GetAnnotations()[v1alpha1.AnnotationUsernamePrefix]; recorded {
			return prefix, nil
		}
	}
	// The tenant's user may have a role in a further namespace alone.
	for _, ns := range new(resolve.Config(in.Input)).Namespaces() {
		observed := u.tenants.passOver(in, *ns).ObserveAccess(ctx, *ns)
		for ref, found := range observed.Objects {
			if found.Err != nil {
				return "", fmt.Errorf("reading %s: %w", ref, found.Err)
			}
		}
		if prefix, err := inferPrefix(ns.Previous.Username, ns.Spec.Members, render.GrantsIn(observed.Access()...)); prefix != "" || err != nil {
			return prefix, err
		}
	}
	return "", nil
}

// inferPrefix looks for the one bound user whose name ends in the username. A removed member's may too, so any doubt is an error.
func inferPrefix(username string, members []v1alpha1.Member, present resolve.Grants) (string, error) {
	var prefixes []string
	for _, grant := range present.List {
		prefix, matches := strings.CutSuffix(grant.Subject.Name, username)
		switch custom, _ := resolve.ClusterRoleOf(grant.Role); {
		case !matches || grant.Subject.Kind != rbacv1.UserKind, custom != "", grant.Role == resolve.RoleSelfService, grant.Role == resolve.RoleFrozenSelfService:
		case grant.Role == resolve.RolePermissions:
			return prefix, nil // No member has this role.
		case slices.ContainsFunc(members, func(m v1alpha1.Member) bool {
			return m.Kind == rbacv1.UserKind && m.Name == grant.Subject.Name && m.Role == grant.Role
		}):
		default:
			prefixes = append(prefixes, prefix)
		}
	}
	slices.Sort(prefixes)
	switch prefixes = slices.Compact(prefixes); {
	case len(prefixes) == 0:
		return "", nil
	case len(prefixes) == 1 && strings.TrimRightFunc(prefixes[0], isAlphanumeric) == prefixes[0]:
		return prefixes[0], nil
	default:
		return "", errPrefixUnclear
	}
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
