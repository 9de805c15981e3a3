package diff

import (
	"cmp"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// bySize has the roles so that a subject who moves down always moves to an earlier one. All custom roles have the place of the one named any.
var bySize = func() []v1alpha1.TenantRole {
	custom, frozenCustom := resolve.CustomRoles("any")
	return []v1alpha1.TenantRole{
		resolve.RolePermissions, v1alpha1.RoleViewer, resolve.RoleFrozenAdmin, resolve.RoleFrozenOwner, frozenCustom,
		resolve.RoleFrozenSelfService, resolve.RoleSelfService, custom, v1alpha1.RoleTester, v1alpha1.RoleDeveloper, v1alpha1.RoleAdmin, v1alpha1.RoleOwner,
	}
}()

func sizeOf(ref object.Ref) int {
	role := render.RoleOf(ref)
	if name, frozen := resolve.ClusterRoleOf(role); frozen {
		_, role = resolve.CustomRoles("any")
	} else if name != "" {
		role, _ = resolve.CustomRoles("any")
	}
	return slices.Index(bySize, role)
}

// order has the Roles and bindings that a namespace may have. In both lists a Role comes before its binding.
type order struct{ smallestFirst, largestFirst []object.Ref }

var fixedOrder = orderOf(render.AccessRefs())

func orderOf(refs []object.Ref) order {
	sorted := func(direction int) []object.Ref {
		return slices.Compact(slices.SortedFunc(slices.Values(refs), func(a, b object.Ref) int {
			return cmp.Or(direction*(sizeOf(a)-sizeOf(b)), cmp.Compare(a.Name, b.Name), a.Compare(b))
		}))
	}
	return order{sorted(1), sorted(-1)}
}

// accessOrder adds the objects of each custom role that is declared or was observed.
func (b *builder) accessOrder() order {
	var custom []object.Ref
	add := func(ref object.Ref) {
		if name := render.CustomClusterRole(ref); name != "" {
			custom = append(custom, render.CustomAccessRefs(name)...)
		}
	}
	for ref := range b.observed.Objects {
		add(ref)
	}
	for ref := range b.declared {
		add(ref)
	}
	if custom == nil {
		return fixedOrder
	}
	return orderOf(append(custom, fixedOrder.smallestFirst...))
}
