package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/directory"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/resolve"
)

// membership is one tenant, with the namespaces that are open to the caller.
type membership struct {
	member
	found []visible
}

// memberships finds the caller's tenants with no name to go by.
func (c connection) memberships(ctx context.Context, api client.Client) ([]membership, error) {
	m, entries, err := newMember(ctx, api)
	if err != nil {
		return nil, err
	}
	user, err := whoAmI(ctx, api)
	if err != nil {
		return nil, err
	}
	// A tenant with one namespace and only its own user has no entry. That user is often named like it, after any prefix.
	current := c.currentNamespace()
	for _, name := range []string{current, usualHome(user[strings.LastIndexAny(user, ":#")+1:])} {
		tenant, err := m.ownerOf(ctx, name)
		if err != nil {
			return nil, err
		}
		if tenant != "" && !slices.ContainsFunc(entries, func(entry directory.Entry) bool { return entry.Tenant == tenant }) {
			entries = append(entries, directory.Entry{Tenant: tenant})
		}
	}
	slices.SortFunc(entries, func(a, b directory.Entry) int { return strings.Compare(a.Tenant, b.Tenant) })
	all := make([]membership, len(entries))
	err = parallel.Each(len(entries), lookAtOnce, func(i int) (err error) {
		all[i].member = m
		all[i].tenant = entries[i].Tenant
		all[i].found, err = all[i].find(ctx, entries[i].Namespaces, "", current)
		return err
	})
	if all = slices.DeleteFunc(all, func(one membership) bool { return len(one.found) == 0 }); err == nil && len(all) == 0 {
		err = errors.New("the directory lists no tenant for " + user + ". It knows only the access that a UserConfig gives, no tenant with a single namespace and no members, and none with the warning DirectoryUnavailable: give the tenant's NAME")
	}
	return all, err
}

// ownerOf is empty for a namespace that is no tenant's, or that the caller may not read.
func (m member) ownerOf(ctx context.Context, name string) (string, error) {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return "", nil
	}
	var namespace corev1.Namespace
	err := m.api.Get(ctx, client.ObjectKey{Name: name}, &namespace)
	if apierrors.IsForbidden(err) {
		return "", nil
	}
	return namespace.Annotations[v1alpha1.AnnotationOwner], client.IgnoreNotFound(err)
}

func whoAmI(ctx context.Context, api client.Client) (string, error) {
	self := &authenticationv1.SelfSubjectReview{}
	err := api.Create(ctx, self)
	return self.Status.UserInfo.Username, err
}

// ownNamespace is one row of status for a member who names no tenant. Its JSON form is public.
type ownNamespace struct {
	Tenant string `json:"tenant"`
	// Name is the short one, if the member may read the Namespace.
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace"`
	// Role is the largest that the member has in full. It is empty for one with other rights.
	Role string `json:"role,omitempty"`
}

func (c connection) readOwnNamespaces(ctx context.Context, api client.Client) (rows []ownNamespace, _ error) {
	all, err := c.memberships(ctx, api)
	if err != nil {
		return nil, err
	}
	for _, one := range all {
		for _, namespace := range one.found {
			rows = append(rows, ownNamespace{Tenant: one.tenant, Name: namespace.name, Namespace: namespace.namespace})
		}
	}
	err = parallel.Each(len(rows), lookAtOnce, func(i int) error {
		rules, err := all[0].rulesIn(ctx, rows[i].Namespace)
		role, _ := resolve.LargestRoleIn(rules)
		rows[i].Role = string(role)
		return err
	})
	return rows, err
}

func ownNamespacesTable(namespaces []ownNamespace) string {
	rows := [][]string{{"TENANT", "NAME", "NAMESPACE", "ROLE"}}
	for _, one := range namespaces {
		rows = append(rows, []string{one.Tenant, one.Name, one.Namespace, cmp.Or(one.Role, "(other rights)")})
	}
	return asTable(rows)
}
