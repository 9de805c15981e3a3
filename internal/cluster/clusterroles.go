package cluster

import (
	"context"
	"fmt"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,verbs=list;watch

// clusterRoles keeps one snapshot for all passes, for as long as the cache stays as it is.
type clusterRoles struct {
	mu sync.Mutex
	// cache is nil where there is no manager. The snapshot is then read once.
	cache    toolscache.Indexer
	version  string
	snapshot *resolve.ClusterRoles
}

func (c *Cluster) watchClusterRoles(ctx context.Context, informers cache.Informers) error {
	informer, err := informerFor(ctx, informers, &rbacv1.ClusterRole{})
	if err == nil {
		c.clusterRoles.cache = informer.GetIndexer()
	}
	return err
}

// ClusterRoles returns the cluster's. Only a Cluster with no caches can fail to.
func (c *Cluster) ClusterRoles(ctx context.Context) (_ *resolve.ClusterRoles, err error) {
	known := &c.clusterRoles
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.cache == nil {
		if known.snapshot == nil {
			known.snapshot, err = readClusterRoles(ctx, c.API)
		}
		return known.snapshot, err
	}
	// The version is read first, so a change in between only costs another snapshot.
	if version := known.cache.LastStoreSyncResourceVersion(); version == "" || version != known.version {
		var roles []*rbacv1.ClusterRole
		for _, item := range known.cache.List() {
			roles = append(roles, item.(*rbacv1.ClusterRole))
		}
		known.snapshot, known.version = resolve.NewClusterRoles(roles), version
	}
	return known.snapshot, nil
}

func readClusterRoles(ctx context.Context, api client.Reader) (*resolve.ClusterRoles, error) {
	var list rbacv1.ClusterRoleList
	if err := api.List(ctx, &list); err != nil {
		return nil, fmt.Errorf("listing the ClusterRoles: %w", err)
	}
	roles := make([]*rbacv1.ClusterRole, len(list.Items))
	for i := range list.Items {
		roles[i] = &list.Items[i]
	}
	return resolve.NewClusterRoles(roles), nil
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
