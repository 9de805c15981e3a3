package live

import (
	"context"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/zoperator/zoperator/controllers/render"
)

// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,verbs=list;watch

func clusterRoleMetadata() *metav1.PartialObjectMetadata {
	role := &metav1.PartialObjectMetadata{}
	role.SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind("ClusterRole"))
	return role
}

func (c *Cluster) watchClusterRoles(ctx context.Context, informers cache.Informers) error {
	informer, err := informerFor(ctx, informers, clusterRoleMetadata())
	if err != nil {
		return err
	}
	c.clusterRoles.attach(informer.GetIndexer())
	changed := func(item any) {
		if name, err := toolscache.DeletionHandlingObjectToName(item); err == nil && strings.HasPrefix(name.Name, "zoperator-tenant-") {
			c.listener.EverythingChanged()
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: changed, DeleteFunc: changed})
	return err
}

// missingRoles names the ClusterRoles that the bindings among the objects need, and that do not exist.
func (c *Cluster) missingRoles(objects []render.Object) (names []string) {
	for _, object := range objects {
		binding, ok := object.Body.(*rbacv1.RoleBinding)
		if ok && binding.RoleRef.Kind == "ClusterRole" && c.clusterRoles.watched() && c.clusterRoles.get("", binding.RoleRef.Name) == nil {
			names = append(names, binding.RoleRef.Name)
		}
	}
	return names
}
