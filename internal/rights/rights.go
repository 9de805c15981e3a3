// Package rights works out what the manager needs for the objects of a template or an add-on. It has no wildcard of its own.
package rights

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Grant is what one template or add-on needs.
type Grant struct {
	Role    *rbacv1.ClusterRole
	Binding *rbacv1.ClusterRoleBinding
}

// Namer returns the name of a kind's resource.
type Namer func(schema.GroupVersionKind) string

// Guess names a resource as nearly every CRD does.
func Guess(kind schema.GroupVersionKind) string {
	// The library makes Gateway into gatewaies.
	if last := len(kind.Kind) - 2; last >= 0 && slices.Contains([]string{"ay", "ey", "oy", "uy"}, kind.Kind[last:]) {
		_, singular := meta.UnsafeGuessKindToResource(kind)
		return singular.Resource + "s"
	}
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return plural.Resource
}

// OfTemplate takes a template that compiles.
func OfTemplate(compiled *template.Template, name Namer, operatorNamespace string) Grant {
	var kinds []schema.GroupVersionKind
	for _, one := range compiled.Objects {
		kinds = append(kinds, one.GroupVersionKind)
	}
	return grantOf(compiled.Name, kinds, name, operatorNamespace)
}

// OfAddon covers the objects of each version that are applied server-side. The manager has the rights to the others.
func OfAddon(source *v1alpha1.TenantAddon, name Namer, operatorNamespace string) (Grant, error) {
	var kinds []schema.GroupVersionKind
	for _, version := range source.Spec.Versions {
		rendering := new(addon.Cache).Render(addon.Request{Files: version.Files, Version: string(version.Version)})
		if rendering.Err != nil {
			return Grant{}, fmt.Errorf("TenantAddon/%s: version %s: %w", source.Name, version.Version, rendering.Err)
		}
		for _, one := range rendering.Objects {
			if one.Kind.Applied() {
				kinds = append(kinds, one.Body.GetObjectKind().GroupVersionKind())
			}
		}
	}
	return grantOf("addon-"+source.Name, kinds, name, operatorNamespace), nil
}

func grantOf(user string, kinds []schema.GroupVersionKind, name Namer, operatorNamespace string) Grant {
	resources := map[schema.GroupResource]bool{}
	for _, kind := range kinds {
		resources[schema.GroupResource{Group: kind.Group, Resource: name(kind)}] = true
	}
	metadata := metav1.ObjectMeta{Name: tenancy.RightsPrefix + user}
	kindOf := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	role := &rbacv1.ClusterRole{TypeMeta: kindOf("ClusterRole"), ObjectMeta: metadata}
	for _, resource := range slices.SortedFunc(maps.Keys(resources), func(a, b schema.GroupResource) int { return cmp.Compare(a.String(), b.String()) }) {
		verbs := []string{"get", "list", "watch", "create", "patch", "delete"}
		// Without it, the manager could write no rule beyond its own rights.
		if resource == (schema.GroupResource{Group: object.Role.Group, Resource: "clusterroles"}) {
			verbs = append(verbs, "escalate")
		}
		role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}, Verbs: verbs})
	}
	return Grant{role, &rbacv1.ClusterRoleBinding{
		TypeMeta: kindOf("ClusterRoleBinding"), ObjectMeta: metadata,
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: role.Kind, Name: role.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: operatorNamespace, Name: tenancy.ManagerAccount}},
	}}
}
