package verify

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// aboutBinding asks for one right of the binding's role. Of one that is for everyone, it takes a right that is not public.
func (t *trial) aboutBinding(ctx context.Context, s subject, binding metav1.ObjectMeta, ref rbacv1.RoleRef, forEveryone bool) ([]question, error) {
	var role rbacv1.Role
	var clusterRole rbacv1.ClusterRole
	var err error
	if ref.Kind == "Role" {
		err = t.api.Get(ctx, client.ObjectKey{Namespace: binding.Namespace, Name: ref.Name}, &role)
	} else {
		err = t.api.Get(ctx, client.ObjectKey{Name: ref.Name}, &clusterRole)
	}
	for right := range rightsIn(binding.Namespace, slices.Concat(role.Rules, clusterRole.Rules)) {
		if forEveryone && t.isPublic(right) {
			continue
		}
		by := fmt.Sprintf("in %s, by the RoleBinding %s", binding.Namespace, binding.Name)
		if binding.Namespace == "" {
			by = "across the cluster, by the ClusterRoleBinding " + binding.Name
		}
		return []question{{s, right, fmt.Sprintf("has the %s %s %s", ref.Kind, ref.Name, by)}}, nil
	}
	return nil, client.IgnoreNotFound(err)
}

func rightsIn(namespace string, rules []rbacv1.PolicyRule) iter.Seq[authorizationv1.ResourceAttributes] {
	return func(yield func(authorizationv1.ResourceAttributes) bool) {
		for _, rule := range rules {
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					for _, verb := range rule.Verbs {
						right := authorizationv1.ResourceAttributes{Namespace: namespace, Verb: verb, Group: group, Name: append(rule.ResourceNames, "")[0]}
						right.Resource, right.Subresource, _ = strings.Cut(resource, "/")
						if !yield(right) {
							return
						}
					}
				}
			}
		}
	}
}

// isPublic reports whether a cluster can give a right to everyone and still keep tenants apart.
func (t *trial) isPublic(right authorizationv1.ResourceAttributes) bool {
	if right.Group == rbacv1.APIGroupAll || right.Resource == rbacv1.ResourceAll {
		return false
	}
	if strings.HasPrefix(right.Resource, "selfsubject") || strings.HasSuffix(right.Group, ".openshift.io") {
		return true
	}
	mapper := t.api.RESTMapper()
	kinds, err := mapper.KindsFor(schema.GroupVersionResource{Group: right.Group, Resource: right.Resource})
	i := slices.IndexFunc(kinds, func(kind schema.GroupVersionKind) bool { return kind.Group == right.Group })
	reads := slices.Contains([]string{"get", "list", "watch"}, right.Verb) && right.Subresource == "" && right.Resource != "secrets"
	if i < 0 {
		// Nothing serves it. Users and groups, which can be impersonated, are not served either.
		return (err == nil || meta.IsNoMatchError(err)) && right.Verb != "impersonate" && right.Verb != rbacv1.VerbAll
	}
	mapping, err := mapper.RESTMapping(kinds[i].GroupKind())
	return reads && err == nil && (right.Namespace != "" || mapping.Scope.Name() == meta.RESTScopeNameRoot)
}
