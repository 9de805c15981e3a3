package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/textfile"
)

// memberStatus is the JSON form of status for someone who may not read the UserConfig.
type memberStatus struct {
	Name string `json:"name"`
	// AsMember is always true, and tells this form from tenantStatus.
	AsMember bool   `json:"asMember"`
	User     string `json:"user"`
	// Namespaces has those in which the user has rights, home too.
	Namespaces []memberNamespace `json:"namespaces"`
	Budget     []memberBudget    `json:"budget,omitempty"`
}

type memberNamespace struct {
	// Access is everyone's, and is left out unless the user may read the bindings.
	furtherStatus
	Guarded bool `json:"guarded,omitempty"`
	// Locked says that the namespace's own service accounts can only read, whatever OwnAccess says.
	Locked bool `json:"locked,omitempty"`
	// Unconfirmed says that the user may not read the Namespace, which would show whose it is.
	Unconfirmed bool                  `json:"unconfirmed,omitempty"`
	Sleep       *v1alpha1.SleepStatus `json:"sleep,omitempty"`
	OwnAccess   []ownRight            `json:"ownAccess"`
}

// ownRight has either Role, all of whose rights the user has, or Verbs and Resource.
type ownRight struct {
	Role     string   `json:"role,omitempty"`
	Verbs    []string `json:"verbs,omitempty"`
	Resource string   `json:"resource,omitempty"`
}

func (c connection) readMemberStatus(ctx context.Context, api client.Client, tenant, given string) (memberStatus, error) {
	m, found, err := c.asMember(ctx, api, tenant, given)
	if err != nil {
		return memberStatus{}, err
	}
	user, err := whoAmI(ctx, api)
	if err != nil {
		return memberStatus{}, err
	}
	status := memberStatus{Name: tenant, AsMember: true, User: user, Namespaces: make([]memberNamespace, len(found))}
	err = parallel.Each(len(found), lookAtOnce, func(i int) (err error) {
		status.Namespaces[i], err = m.describe(ctx, found[i])
		return err
	})
	status.Budget = budgetSeenIn(found, status.Namespaces)
	return status, err
}

func (m member) describe(ctx context.Context, one visible) (memberNamespace, error) {
	described := memberNamespace{furtherStatus: furtherStatus{Name: one.name, Namespace: one.namespace}, Guarded: one.guarded, Locked: one.locked, Unconfirmed: one.unread, Sleep: one.sleep}
	rules, err := m.ownRules(ctx, one.namespace)
	if err != nil {
		return described, err
	}
	described.OwnAccess = m.wordRules(rules)
	if err = described.read(ctx, m.api); apierrors.IsForbidden(err) {
		var quota corev1.ResourceQuota
		err = m.api.Get(ctx, client.ObjectKey{Namespace: one.namespace, Name: render.GuardrailName}, &quota)
		described.Quota = quota.Status
	}
	if apierrors.IsForbidden(err) {
		return described, nil
	}
	return described, client.IgnoreNotFound(err)
}

// wordRules names the largest role that the rules hold, and lists by resource what goes beyond it.
func (m member) wordRules(rules []rbacv1.PolicyRule) []ownRight {
	access := []ownRight{}
	role, ofRole := resolve.LargestRoleIn(rules)
	if role != "" {
		access = append(access, ownRight{Role: string(role)})
	}
	_, beyond := validation.Covers(slices.Concat(ofRole, m.everywhere), rules)
	verbs := map[string][]string{}
	for _, single := range beyond {
		resource, subresource, _ := strings.Cut(single.Resources[0], "/")
		target := strings.TrimSuffix(strings.TrimSuffix(resource+"."+single.APIGroups[0], ".")+"/"+subresource, "/")
		if len(single.ResourceNames) > 0 {
			target += " named " + single.ResourceNames[0]
		}
		if !slices.Contains(verbs[target], single.Verbs[0]) {
			verbs[target] = append(verbs[target], single.Verbs[0])
		}
	}
	for _, target := range slices.Sorted(maps.Keys(verbs)) {
		access = append(access, ownRight{Resource: target, Verbs: verbs[target]})
	}
	return access
}

func memberTree(s memberStatus) string {
	t := &tree{}
	t.WriteString(textfile.Printable(s.Name+", as "+s.User+" sees it") + "\nYou may not read the UserConfig, so its health and warnings are not shown\n")
	addSection(t, "Namespaces", s.Namespaces, func(one memberNamespace) []string {
		note := ""
		switch {
		case one.Unconfirmed:
			note = "you may not read this Namespace, so it may be another tenant's, and the tenant may have more; name those with -n"
		case one.Locked:
			note = "guarded and locked, so its service accounts can only read, whatever their roles"
		case one.Guarded:
			note = "guarded"
		}
		return []string{one.Name, one.Namespace, note}
	})
	asleep := slices.DeleteFunc(slices.Clone(s.Namespaces), func(one memberNamespace) bool { return one.Sleep == nil })
	addSection(t, "Asleep", asleep, func(one memberNamespace) []string { return sleepCells(one.Namespace, one.Sleep) })
	addSection(t, "Budget", s.Budget, memberBudget.cells)
	for _, one := range s.Namespaces {
		addSection(t, "Your access in "+one.Namespace, one.OwnAccess, func(right ownRight) []string {
			if right.Role != "" {
				return []string{"all that the role " + right.Role + " allows"}
			}
			return []string{strings.Join(right.Verbs, ", ") + " on " + right.Resource}
		})
		t.addLive(" in "+one.Namespace, one.Access, one.Quota)
	}
	return t.String()
}
