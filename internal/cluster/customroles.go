package cluster

import (
	"slices"

	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// customByNamespace indexes the Roles and bindings of custom roles alone, so other tenants pay nothing for it.
const customByNamespace = "customRoles"

func customIndex(kind *object.Kind) toolscache.Indexers {
	return toolscache.Indexers{customByNamespace: func(item any) ([]string, error) {
		if entry := item.(*packed); render.CustomClusterRole(object.Ref{Kind: kind, Name: entry.name}) != "" {
			return []string{entry.namespace}, nil
		}
		return nil, nil
	}}
}

// mayBeCustomAccess reports whether the name is that of a custom role's object, in a namespace where the guard keeps it from members.
func (c *Cluster) mayBeCustomAccess(namespace string, ref object.Ref) bool {
	if render.CustomClusterRole(ref) == "" {
		return false
	}
	<-c.namespacesListed
	return tenancy.Read(c.CachedNamespace(namespace)).Guarded
}

// accessRefs names every Role and binding that the namespace may have, going by its spec, its records and the caches.
func (p *Pass) accessRefs(ns resolve.Namespace) []object.Ref {
	names := ns.CustomClusterRoles()
	if ns.Previous.Guarded {
		for _, kind := range []*object.Kind{object.Role, object.RoleBinding} {
			for _, cached := range p.cluster.store(kind).byIndex(customByNamespace, p.namespace) {
				names = append(names, render.CustomClusterRole(object.Ref{Kind: kind, Name: cached.GetName()}))
			}
		}
	}
	for _, ref := range p.listed(ns) {
		if name := render.CustomClusterRole(ref); name != "" {
			names = append(names, name)
		}
	}
	refs := slices.Clip(fixedAccess)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		refs = append(refs, render.CustomAccessRefs(name)...)
	}
	return refs
}
