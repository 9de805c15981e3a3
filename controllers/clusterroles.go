package controllers

import (
	"context"
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// clusterRoleHandler queues the tenants that a ClusterRole may bear on. It passes over the first list, since every tenant gets a pass at the start.
func (i installation) clusterRoleHandler(priority int, wait time.Duration) handler.EventHandler {
	changed := func(queue requestQueue, versions ...client.Object) {
		name := versions[0].GetName()
		forAll := strings.HasPrefix(name, "zoperator-tenant-") || strings.HasPrefix(name, tenancy.RightsPrefix) ||
			slices.ContainsFunc(versions, func(role client.Object) bool { return resolve.IsExtension(role.(*rbacv1.ClusterRole)) })
		for _, tenant := range i.cluster.CachedTenants() {
			if forAll || i.mayBind(tenant, name) {
				i.remembered.outdate(tenant.Name)
				enqueueAfter(queue, tenant.Name, priority, wait)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, queue requestQueue) {
			if !e.IsInInitialList {
				changed(queue, e.Object)
			}
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requestQueue) {
			before, after := e.ObjectOld.(*rbacv1.ClusterRole), e.ObjectNew.(*rbacv1.ClusterRole)
			if !equality.Semantic.DeepEqual(before.Rules, after.Rules) || !equality.Semantic.DeepEqual(before.Labels, after.Labels) {
				changed(queue, before, after)
			}
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requestQueue) { changed(queue, e.Object) },
	}
}

// mayBind reports whether a member may have the ClusterRole. A paused tenant's bindings, the responders', and a missing profile's, are in no layer.
func (i installation) mayBind(tenant *v1alpha1.UserConfig, clusterRole string) bool {
	names := func(layer v1alpha1.Layer) bool {
		return slices.ContainsFunc(layer.Members, func(member v1alpha1.Member) bool { return member.ClusterRole == clusterRole })
	}
	return tenant.Paused() || tenant.Quarantined() || i.anyLayerOrProfile(tenant, names)
}
