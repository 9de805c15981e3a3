package render

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
)

const (
	accessPrefix      = "zoperator-"
	clusterRolePrefix = "zoperator-tenant-"
)

// fixedRoles have the same names in every cluster.
var fixedRoles = []v1alpha1.TenantRole{
	v1alpha1.RoleViewer, resolve.RoleFrozenAdmin, v1alpha1.RoleTester, v1alpha1.RoleDeveloper, v1alpha1.RoleAdmin, resolve.RolePermissions,
	resolve.RoleFrozenSelfService, resolve.RoleSelfService, resolve.RoleFrozenOwner, v1alpha1.RoleOwner,
}

var fixedAccess = refsOf(fixedRoles...)

// AccessRefs names the Roles and RoleBindings that a tenant can have, but for those of custom roles.
func AccessRefs() []object.Ref { return slices.Clone(fixedAccess) }

// CustomAccessRefs names the Role and the RoleBindings that a tenant can have for a ClusterRole.
func CustomAccessRefs(clusterRole string) []object.Ref {
	return refsOf(resolve.CustomRoles(clusterRole))
}

// CustomClusterRole returns the ClusterRole of one of CustomAccessRefs, and else nothing.
func CustomClusterRole(ref object.Ref) string {
	name, frozen := resolve.ClusterRoleOf(RoleOf(ref))
	if strings.HasPrefix(ref.Name, accessPrefix) && (ref.Kind == object.RoleBinding || ref.Kind == object.Role && frozen) {
		return name
	}
	return ""
}

// IsAccess reports whether a tenant can have a Role or RoleBinding of that name.
func IsAccess(ref object.Ref) bool {
	return slices.Contains(fixedAccess, ref) || CustomClusterRole(ref) != ""
}

func refsOf(roles ...v1alpha1.TenantRole) (refs []object.Ref) {
	for _, role := range roles {
		refs = append(refs, object.Ref{Kind: object.RoleBinding, Name: accessPrefix + string(role)})
		if ref := roleRef(role); ref.Kind == "Role" {
			refs = append(refs, object.Ref{Kind: object.Role, Name: ref.Name})
		}
	}
	return refs
}

// RoleOf returns the role that a Role or RoleBinding of ours is for.
func RoleOf(ref object.Ref) v1alpha1.TenantRole {
	return v1alpha1.TenantRole(strings.TrimPrefix(ref.Name, accessPrefix))
}

func roleRef(role v1alpha1.TenantRole) rbacv1.RoleRef {
	custom, frozen := resolve.ClusterRoleOf(role)
	if frozen || role == resolve.RolePermissions || (resolve.Grants{}).RulesOf(role) != nil {
		return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: accessPrefix + string(role)}
	}
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: cmp.Or(custom, clusterRolePrefix+string(role))}
}

// Access renders the Roles and RoleBindings that give these grants in the namespace.
func Access(ns resolve.Namespace, grants resolve.Grants) []Object {
	objects := accessObjects(grants)
	input{Namespace: ns}.stamp(objects...)
	return objects
}

func accessObjects(grants resolve.Grants) []Object {
	var custom []v1alpha1.TenantRole
	for _, grant := range grants.List {
		if name, _ := resolve.ClusterRoleOf(grant.Role); name != "" {
			custom = append(custom, grant.Role)
		}
	}
	slices.Sort(custom)
	var objects []Object
	for _, role := range slices.Concat(fixedRoles, slices.Compact(custom)) {
		holders := grants.Of(role)
		if len(holders) == 0 {
			continue
		}
		binding := &rbacv1.RoleBinding{RoleRef: roleRef(role)}
		for _, grant := range holders {
			binding.Subjects = append(binding.Subjects, grant.Subject)
		}
		binding.Annotations = recordExpiries(holders)
		obj := newObject(object.RoleBinding, accessPrefix+string(role), binding)
		// A binding waits for its Role, lest it grant someone else's Role of that name.
		if binding.RoleRef.Kind == "Role" {
			bound := newObject(object.Role, binding.RoleRef.Name, &rbacv1.Role{Rules: grants.RulesOf(role)})
			obj.After = []object.Ref{bound.Ref}
			objects = append(objects, bound)
		}
		objects = append(objects, obj)
	}
	return objects
}

// GrantsIn reads back the grants that a tenant's Roles and RoleBindings give, and passes over other
// objects. A binding that was made anew for another role gives that role, named as Kind/name.
func GrantsIn(objects ...object.Object) resolve.Grants {
	var grants resolve.Grants
	reads := map[v1alpha1.TenantRole][]rbacv1.PolicyRule{}
	for _, obj := range objects {
		switch obj := obj.(type) {
		case *rbacv1.Role:
			role := RoleOf(object.Ref{Name: obj.Name})
			if role == resolve.RolePermissions {
				grants.Rules = obj.Rules
			} else if _, frozen := resolve.ClusterRoleOf(role); frozen {
				reads[role], grants.Reads = obj.Rules, reads
			}
		case *rbacv1.RoleBinding:
			role := RoleOf(object.Ref{Name: obj.Name})
			if obj.RoleRef != roleRef(role) {
				role = v1alpha1.TenantRole(obj.RoleRef.Kind + "/" + obj.RoleRef.Name)
			}
			expiryOf := readExpiries(obj.Annotations)
			for _, subject := range obj.Subjects {
				grants.List = append(grants.List, resolve.Grant{Subject: subject, Role: role, Until: expiryOf(subject)})
			}
		}
	}
	return grants
}
