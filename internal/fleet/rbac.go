package fleet

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/paging"
)

// cluster is all that decides who can do what.
type cluster struct {
	tenants         map[string]*v1alpha1.UserConfig
	profiles        []*v1alpha1.TenantProfile
	namespaces      []*corev1.Namespace
	bindings        map[string][]*rbacv1.RoleBinding
	clusterBindings []*rbacv1.ClusterRoleBinding
	// roles are by namespace/name.
	roles        map[string]*rbacv1.Role
	clusterRoles map[string]*rbacv1.ClusterRole
}

func readCluster(ctx context.Context, api client.Reader) (*cluster, error) {
	c := &cluster{
		tenants: map[string]*v1alpha1.UserConfig{}, bindings: map[string][]*rbacv1.RoleBinding{},
		roles: map[string]*rbacv1.Role{}, clusterRoles: map[string]*rbacv1.ClusterRole{},
	}
	group, ctx := errgroup.WithContext(ctx)
	gather(ctx, group, api, &v1alpha1.UserConfigList{}, func(o *v1alpha1.UserConfig) { c.tenants[o.Name] = o })
	gather(ctx, group, api, &v1alpha1.TenantProfileList{}, func(o *v1alpha1.TenantProfile) { c.profiles = append(c.profiles, o) })
	gather(ctx, group, api, &corev1.NamespaceList{}, func(o *corev1.Namespace) { c.namespaces = append(c.namespaces, o) })
	gather(ctx, group, api, &rbacv1.RoleBindingList{}, func(o *rbacv1.RoleBinding) { c.bindings[o.Namespace] = append(c.bindings[o.Namespace], o) })
	gather(ctx, group, api, &rbacv1.ClusterRoleBindingList{}, func(o *rbacv1.ClusterRoleBinding) { c.clusterBindings = append(c.clusterBindings, o) })
	gather(ctx, group, api, &rbacv1.RoleList{}, func(o *rbacv1.Role) { c.roles[o.Namespace+"/"+o.Name] = o })
	gather(ctx, group, api, &rbacv1.ClusterRoleList{}, func(o *rbacv1.ClusterRole) { c.clusterRoles[o.Name] = o })
	return c, group.Wait()
}

func gather[T any](ctx context.Context, group *errgroup.Group, api client.Reader, list client.ObjectList, keep func(*T)) {
	group.Go(func() error { return paging.Each(ctx, api, list, keep) })
}

// rulesOf returns the key of a binding's role in a Report's Roles, and its rules. A role that is missing has none.
func (c *cluster) rulesOf(namespace string, ref rbacv1.RoleRef) (key string, rules []rbacv1.PolicyRule) {
	if ref.Kind == "Role" {
		if role := c.roles[namespace+"/"+ref.Name]; role != nil {
			rules = role.Rules
		}
		return "Role/" + namespace + "/" + ref.Name, rules
	}
	if role := c.clusterRoles[ref.Name]; role != nil {
		rules = role.Rules
	}
	return "ClusterRole/" + ref.Name, rules
}

// covers says no to a Role that is too large to compare, since an owner can write one whose rules multiply.
func covers(larger, smaller []rbacv1.PolicyRule) bool {
	const mostRights = 2000
	rights := 0.0
	for _, rule := range smaller {
		if rights += float64(len(rule.APIGroups)*len(rule.Resources)) * float64(len(rule.Verbs)*max(1, len(rule.ResourceNames))); rights > mostRights {
			return false
		}
	}
	covered, _ := validation.Covers(larger, smaller)
	return covered
}

// forEveryone are the roles that Kubernetes binds to groups of its own. They allow nothing in a namespace.
var forEveryone = []string{
	"system:basic-user", "system:discovery", "system:public-info-viewer", "system:service-account-issuer-discovery", "system:monitoring",
	"system:cluster-trust-bundle-discovery",
}

// isControlPlane judges each subject, so that one which was added to a binding of Kubernetes' own is not taken for its own.
func isControlPlane(binding *rbacv1.ClusterRoleBinding, subject rbacv1.Subject) bool {
	if binding.Labels["kubernetes.io/bootstrapping"] != "rbac-defaults" || !strings.HasPrefix(binding.RoleRef.Name, "system:") {
		return false
	}
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		return subject.Namespace == metav1.NamespaceSystem
	case rbacv1.UserKind:
		return strings.HasPrefix(subject.Name, "system:kube-")
	default:
		return strings.HasPrefix(subject.Name, "system:") && slices.Contains(forEveryone, binding.RoleRef.Name)
	}
}
