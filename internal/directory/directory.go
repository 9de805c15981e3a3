// Package directory tells members where their namespaces are. Each tenant's entry is a Role that names them and allows
// nothing, bound to whoever has access to any of them. A SelfSubjectRulesReview then shows each caller its own. It is pure.
package directory

import (
	"cmp"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// resourcePrefix, followed by a tenant's name, is the resource of its rule.
const resourcePrefix = "tenants/"

// Entry is one tenant in the directory.
type Entry struct {
	Tenant     string
	Namespaces []string
	// Subjects is empty for an entry that was read from a review.
	Subjects []rbacv1.Subject
}

// Add notes the subjects of one of our bindings in a namespace.
func (e *Entry) Add(namespace string, subjects []rbacv1.Subject) {
	if len(subjects) > 0 {
		e.Namespaces, e.Subjects = append(e.Namespaces, namespace), append(e.Subjects, subjects...)
	}
}

// Normalized returns the entry sorted, with nothing twice.
func (e Entry) Normalized() Entry {
	distinct := map[rbacv1.Subject]bool{}
	e.Subjects = slices.DeleteFunc(slices.Clone(e.Subjects), func(subject rbacv1.Subject) bool {
		seen := distinct[subject]
		distinct[subject] = true
		return seen
	})
	slices.SortFunc(e.Subjects, func(a, b rbacv1.Subject) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	e.Namespaces = slices.Compact(slices.Sorted(slices.Values(e.Namespaces)))
	return e
}

// Needed is false if only the tenant's own user has access, in one namespace. Such a tenant costs no writes here.
func (e Entry) Needed(user rbacv1.Subject) bool {
	return len(e.Namespaces) > 1 || slices.ContainsFunc(e.Subjects, func(subject rbacv1.Subject) bool { return subject != user })
}

// Role returns the entry's Role.
func (e Entry) Role() *rbacv1.Role {
	return &rbacv1.Role{ObjectMeta: metadata(object.Role, e.Tenant), Rules: []rbacv1.PolicyRule{{
		APIGroups: []string{v1alpha1.DirectoryGroup}, Resources: []string{resourcePrefix + e.Tenant}, ResourceNames: e.Namespaces, Verbs: []string{"get"},
	}}}
}

// Binding returns the binding of that Role.
func (e Entry) Binding() *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: metadata(object.RoleBinding, e.Tenant), Subjects: e.Subjects,
		RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: object.Role.Name(), Name: e.Tenant},
	}
}

// Namespace returns the one that holds the entries.
func Namespace() *corev1.Namespace {
	namespace := &corev1.Namespace{ObjectMeta: metadata(object.Namespace, v1alpha1.DirectoryNamespace)}
	namespace.Labels[object.PodSecurityEnforce] = "restricted"
	return namespace
}

func metadata(kind *object.Kind, name string) metav1.ObjectMeta {
	ref := object.Ref{Kind: kind, Name: name}
	return metav1.ObjectMeta{
		Name: name, Namespace: ref.In(v1alpha1.DirectoryNamespace), Labels: map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy},
		Annotations: map[string]string{v1alpha1.AnnotationObject: ref.Mark(v1alpha1.DirectoryNamespace)},
	}
}

// Holds reports whether a binding is an entry's, and so gives no access.
func Holds(binding *rbacv1.RoleBinding) bool {
	return binding.Namespace == v1alpha1.DirectoryNamespace && object.RoleBinding.Marked(binding) && binding.RoleRef.Kind == object.Role.Name() && binding.RoleRef.Name == binding.Name
}

// Read returns, by tenant, the entries that a review of the directory's namespace shows.
func Read(rules []authorizationv1.ResourceRule) (entries []Entry) {
	for _, rule := range rules {
		if slices.Equal(rule.APIGroups, []string{v1alpha1.DirectoryGroup}) && len(rule.Resources) == 1 {
			if tenant, named := strings.CutPrefix(rule.Resources[0], resourcePrefix); named {
				entries = append(entries, Entry{Tenant: tenant, Namespaces: rule.ResourceNames})
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Tenant, b.Tenant) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Tenant == b.Tenant })
}
