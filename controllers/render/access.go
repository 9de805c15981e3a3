package render

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/resolve"
)

const (
	accessPrefix      = "zoperator-"
	clusterRolePrefix = "zoperator-tenant-"
)

var allRoles = []v1alpha1.TenantRole{
	v1alpha1.RoleViewer, resolve.RoleFrozenAdmin, v1alpha1.RoleTester, v1alpha1.RoleDeveloper, v1alpha1.RoleAdmin, resolve.RolePermissions,
	resolve.RoleFrozenSelfService, resolve.RoleSelfService,
}

// AccessRefs names every Role and RoleBinding that a tenant can have.
func AccessRefs() []kinds.Ref {
	var refs []kinds.Ref
	for _, role := range allRoles {
		refs = append(refs, kinds.Ref{Kind: kinds.RoleBinding, Name: accessPrefix + string(role)})
		if ref := roleRef(role); ref.Kind == "Role" {
			refs = append(refs, kinds.Ref{Kind: kinds.Role, Name: ref.Name})
		}
	}
	return refs
}

// RoleOf returns the role that one of AccessRefs is for.
func RoleOf(ref kinds.Ref) v1alpha1.TenantRole {
	return v1alpha1.TenantRole(strings.TrimPrefix(ref.Name, accessPrefix))
}

func roleRef(role v1alpha1.TenantRole) rbacv1.RoleRef {
	if role == resolve.RolePermissions || (resolve.Grants{}).RulesOf(role) != nil {
		return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: accessPrefix + string(role)}
	}
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: clusterRolePrefix + string(role)}
}

// Access renders the Roles and RoleBindings that give these grants in the namespace.
func Access(ns resolve.Namespace, grants resolve.Grants) []Object {
	objects := accessObjects(grants)
	input{Namespace: ns}.stamp(objects...)
	return objects
}

func accessObjects(grants resolve.Grants) []Object {
	var objects []Object
	for _, role := range allRoles {
		holders := grants.Of(role)
		if len(holders) == 0 {
			continue
		}
		binding := &rbacv1.RoleBinding{RoleRef: roleRef(role)}
		for _, grant := range holders {
			binding.Subjects = append(binding.Subjects, grant.Subject)
		}
		binding.Annotations = recordExpiries(holders)
		object := newObject(kinds.RoleBinding, accessPrefix+string(role), binding)
		// A binding waits for its Role, lest it grant someone else's Role of that name.
		if binding.RoleRef.Kind == "Role" {
			bound := newObject(kinds.Role, binding.RoleRef.Name, &rbacv1.Role{Rules: grants.RulesOf(role)})
			object.After = []kinds.Ref{bound.Ref}
			objects = append(objects, bound)
		}
		objects = append(objects, object)
	}
	return objects
}

// GrantsIn reads back the grants that a tenant's Roles and RoleBindings give, and passes over other
// objects. A binding that was made anew for another role gives that role, named as Kind/name.
func GrantsIn(objects ...kinds.Object) resolve.Grants {
	var grants resolve.Grants
	for _, object := range objects {
		switch object := object.(type) {
		case *rbacv1.Role:
			if RoleOf(kinds.Ref{Name: object.Name}) == resolve.RolePermissions {
				grants.Rules = object.Rules
			}
		case *rbacv1.RoleBinding:
			role := RoleOf(kinds.Ref{Name: object.Name})
			if object.RoleRef != roleRef(role) {
				role = v1alpha1.TenantRole(object.RoleRef.Kind + "/" + object.RoleRef.Name)
			}
			expiryOf := readExpiries(object.Annotations)
			for _, subject := range object.Subjects {
				grants.List = append(grants.List, resolve.Grant{Subject: subject, Role: role, Until: expiryOf(subject)})
			}
		}
	}
	return grants
}
