package cluster

import (
	"context"
	"fmt"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,verbs=list;watch

// clusterRoles keeps one snapshot for all passes, for as long as the cache stays as it is.
type clusterRoles struct {
	store    store
	mu       sync.Mutex
	version  string
	snapshot *resolve.ClusterRoles
}

// ClusterRoles returns the cluster's. A Cluster with no caches reads them once, and only it can fail to.
func (c *Cluster) ClusterRoles(ctx context.Context) (*resolve.ClusterRoles, error) {
	known := &c.clusterRoles
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.store.watched() {
		if roles, changed := listIfChanged[rbacv1.ClusterRole](&known.store, &known.version); changed {
			known.snapshot = resolve.NewClusterRoles(roles)
		}
	} else if known.snapshot == nil {
		roles, err := paging.All[rbacv1.ClusterRole](ctx, c.API, &rbacv1.ClusterRoleList{})
		if err != nil {
			return nil, fmt.Errorf("listing the ClusterRoles: %w", err)
		}
		known.snapshot = resolve.NewClusterRoles(roles)
	}
	return known.snapshot, nil
}

// missingRoles names the ClusterRoles that the bindings among the objects need, and that do not exist.
func missingRoles(objects []render.Object, roles *resolve.ClusterRoles) (names []string) {
	for _, object := range objects {
		if binding, ok := object.Body.(*rbacv1.RoleBinding); ok && binding.RoleRef.Kind == "ClusterRole" && roles.Missing(binding.RoleRef.Name) {
			names = append(names, binding.RoleRef.Name)
		}
	}
	return names
}
