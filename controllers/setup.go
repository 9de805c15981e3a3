package controllers

import (
	"context"
	"errors"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/metrics"
)

// Setup adds the controllers and their metrics to a manager made with the cluster's CacheOptions.
func Setup(ctx context.Context, mgr manager.Manager, cluster *cluster.Cluster, options Options) error {
	tenants := newUserConfigReconciler(newInstallation(cluster, options))
	tenants.events, tenants.metrics = mgr.GetEventRecorder("zoperator"), metrics.New(cluster, mgr.Elected(), tenants.renderings.Runs)
	shared := tenants.installation
	queue := &tenantQueue{installation: shared}
	tenants.queue = &queue.lateQueue
	if err := shared.recordUsernamePrefix(ctx); err != nil {
		mgr.GetLogger().Error(err, "Could not record --username-prefix on the manager's ServiceAccount; give it to zoperator uninstall yourself")
	}
	// A failure here is met again by the first pass that needs to know.
	if policy, _ := shared.uninstallUnderWay(ctx); policy != "" {
		mgr.GetLogger().Info("An uninstall has begun, so no tenant is served. To call it off, remove the annotation from the manager's ServiceAccount",
			"policy", policy, "annotation", v1alpha1.AnnotationUninstall)
	}
	if err := cluster.Watch(ctx, mgr.GetCache(), queue); err != nil {
		return err
	}
	return errors.Join(
		ctrlmetrics.Registry.Register(tenants.metrics),
		(&GraceReconciler{installation: shared}).setup(mgr),
		(&policyReconciler{installation: shared, tenants: queue}).setup(mgr),
		(&routeReconciler{cluster: cluster}).setup(mgr),
		(&poolReconciler{cluster: cluster, tenants: &queue.lateQueue}).setup(mgr),
		(&directoryReconciler{shared, &queue.lateQueue}).setup(mgr),
		(&sleepReconciler{installation: shared, tenants: &queue.lateQueue}).setup(mgr),
		(&templateReconciler{shared}).setup(mgr),
		newRevocationReconciler(shared, &queue.lateQueue).setup(mgr),
		builder.ControllerManagedBy(mgr).Named("userconfig").
			WatchesRawSource(ctrlsource.Func(queue.start)).
			WatchesRawSource(ctrlsource.Kind(mgr.GetCache(), &v1alpha1.UserConfig{}, tenantHandler{shared.remembered})).
			Watches(&v1alpha1.TenantProfile{}, shared.fanOut(usesProfile), builder.WithPredicates(specChanged)).
			Watches(&v1alpha1.TenantAddon{}, shared.fanOut(shared.mayUseAddon), builder.WithPredicates(specChanged)).
			Watches(&v1alpha1.TenantTemplate{}, shared.fanOut(shared.mayUseTemplate), builder.WithPredicates(specChanged)).
			Watches(&rbacv1.ClusterRole{}, shared.clusterRoleHandler(priorityBackground, revocationLead)).
			WithOptions(controller.Options{MaxConcurrentReconciles: options.MaxConcurrentReconciles, UsePriorityQueue: new(true)}).
			Complete(tenants),
	)
}
