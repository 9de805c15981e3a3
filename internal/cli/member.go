package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/directory"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/sleep"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// member finds a tenant's namespaces for someone who may read neither its UserConfig nor the list of namespaces.
type member struct {
	api    client.Client
	tenant string
	// everywhere is what the caller may do in any namespace.
	everywhere []rbacv1.PolicyRule
}

// visible is one of the tenant's namespaces in which the caller has rights.
type visible struct {
	// name is the short one. It is empty if the Namespace cannot be read, and its own name does not tell.
	name, namespace string
	guarded, locked bool
	budget          *tenancy.Budget
	sleep           *v1alpha1.SleepStatus
	// unread says that the Namespace cannot be read, so that only the caller's word or its name says whose it is.
	unread bool
}

// lookAtOnce bounds the requests that a member's command has under way.
const lookAtOnce = 16

// asMember returns the namespaces with home first, if the caller has rights there. It starts from the one that was given, if any.
func (c connection) asMember(ctx context.Context, api client.Client, tenant, given string) (m member, found []visible, err error) {
	m, listed, err := newMember(ctx, api)
	if err != nil {
		return m, nil, err
	}
	entry := directory.Entry{Tenant: tenant}
	if i := slices.IndexFunc(listed, func(other directory.Entry) bool { return other.Tenant == tenant }); i >= 0 {
		entry = listed[i]
	}
	m.tenant = tenant
	if found, err = m.find(ctx, entry.Namespaces, given, c.currentNamespace()); err != nil {
		return m, nil, err
	}
	if len(found) == 0 {
		return m, nil, fmt.Errorf("you may not read the UserConfig %s, and have no access to a namespace of it at %s; if its namespace has another name, give that with -n. With no name, zoperator status lists your tenants", tenant, usualHome(tenant))
	}
	if given != "" && !slices.ContainsFunc(found, func(one visible) bool { return one.namespace == given }) {
		return m, nil, fmt.Errorf("--namespace: %s is no namespace of the tenant %s that is open to you", given, tenant)
	}
	return m, found, nil
}

// newMember returns one with no tenant, and the caller's entries of the directory.
func newMember(ctx context.Context, api client.Client) (m member, listed []directory.Entry, _ error) {
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: v1alpha1.DirectoryNamespace}}
	err := api.Create(ctx, review)
	// Beside the entries, that namespace gives only what every namespace does.
	everywhere := slices.DeleteFunc(policyRules(review), func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.APIGroups, v1alpha1.DirectoryGroup) })
	return member{api: api, everywhere: everywhere}, directory.Read(review.Status.ResourceRules), err
}

func usualHome(tenant string) string {
	return (&v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: tenant}}).NamespaceName()
}

// currentNamespace is empty if the context has none. There is one guess fewer then.
func (c connection) currentNamespace() string {
	current, _, _ := c.Namespace()
	return current
}

// find takes the directory's word for the listed namespaces. A tenant that is not in it has its namespaces guessed, and each leads to others.
func (m member) find(ctx context.Context, listed []string, given, current string) (found []visible, _ error) {
	usual, tried := usualHome(m.tenant), map[string]bool{"": true}
	next := append(slices.Clone(listed), given)
	if len(listed) == 0 {
		next = append(next, usual, current)
	}
	for len(next) > 0 {
		names := slices.DeleteFunc(next, func(name string) bool {
			seen := tried[name]
			tried[name] = true
			return seen
		})
		seen, leads := make([]visible, len(names)), make([][]string, len(names))
		if err := parallel.Each(len(names), lookAtOnce, func(i int) (err error) {
			// The context's namespace may be any tenant's, so it counts only if its name or its labels say that it is this one's.
			name := names[i]
			trusted := name != current || name == given || name == usual || slices.Contains(listed, name) || strings.HasPrefix(name, m.tenant+"--")
			seen[i], leads[i], err = m.look(ctx, name, trusted, len(listed) == 0)
			return err
		}); err != nil {
			return nil, err
		}
		for _, one := range seen {
			if one.unread = one.unread && !slices.Contains(listed, one.namespace); one.namespace == usual && one.name == "" {
				one.name = v1alpha1.HomeName
			}
			if one.namespace != "" {
				found = append(found, one)
			}
		}
		next = slices.Concat(leads...)
	}
	slices.SortFunc(found, func(a, b visible) int { return strings.Compare(a.sortKey(), b.sortKey()) })
	return found, nil
}

func (v visible) sortKey() string {
	if v.name == v1alpha1.HomeName {
		return ""
	}
	return v.namespace
}

// look returns the zero visible for a namespace that is not the tenant's, or that is closed to the caller. Leads are other namespaces to try.
func (m member) look(ctx context.Context, name string, trusted, wantLeads bool) (one visible, leads []string, _ error) {
	var namespace corev1.Namespace
	switch err := m.api.Get(ctx, client.ObjectKey{Name: name}, &namespace); {
	case apierrors.IsForbidden(err) && trusted:
		// A clusterRole, or single permissions, need not include reading the Namespace.
		rules, err := m.ownRules(ctx, name)
		if len(rules) > 0 {
			one.namespace, one.unread = name, true
		}
		return one, nil, err
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		return one, nil, nil
	case err != nil, namespace.Annotations[v1alpha1.AnnotationOwner] != m.tenant:
		return one, nil, err
	}
	labels := namespace.Labels
	one = visible{name: labels[v1alpha1.LabelNamespace], namespace: name, guarded: labels[v1alpha1.LabelGuard] == "true", locked: labels[v1alpha1.LabelLocked] == "true"}
	one.sleep = sleep.On(&namespace).Status(time.Now())
	further := namespace.Annotations[v1alpha1.AnnotationEntry] != ""
	if one.budget = tenancy.Read(&namespace).Budget; !further {
		one.name = v1alpha1.HomeName
	}
	if !wantLeads {
		return one, nil, nil
	} else if further {
		return one, []string{namespace.Annotations[v1alpha1.AnnotationHome]}, nil
	}
	leads = strings.Split(namespace.Annotations[v1alpha1.AnnotationNamespaces], ",")
	var requests v1alpha1.TenantNamespaceList
	err := m.api.List(ctx, &requests, client.InNamespace(name))
	for _, request := range requests.Items {
		leads = append(leads, request.Status.Namespace)
	}
	if apierrors.IsForbidden(err) || meta.IsNoMatchError(err) {
		err = nil
	}
	return one, leads, err
}

func (m member) rulesIn(ctx context.Context, namespace string) ([]rbacv1.PolicyRule, error) {
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
	err := m.api.Create(ctx, review)
	return policyRules(review), err
}

func policyRules(review *authorizationv1.SelfSubjectRulesReview) (rules []rbacv1.PolicyRule) {
	for _, rule := range review.Status.ResourceRules {
		rules = append(rules, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	return rules
}

// ownRules returns all that the caller may do in the namespace, or none if that is no more than anywhere else.
func (m member) ownRules(ctx context.Context, namespace string) ([]rbacv1.PolicyRule, error) {
	rules, err := m.rulesIn(ctx, namespace)
	if nothingMore, _ := validation.Covers(m.everywhere, rules); nothingMore {
		return nil, err
	}
	return rules, err
}
