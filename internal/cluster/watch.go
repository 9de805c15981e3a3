package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// Listener hears of changes that tenants may need a pass for.
type Listener interface {
	// NamespaceChanged reports a change to a Namespace, to its requests, or to who wants it.
	NamespaceChanged(namespace string)
	// ObjectChanged reports any other change that bears on one namespace alone.
	ObjectChanged(namespace string)
	// EverythingChanged reports that a kind has come or gone.
	EverythingChanged()
}

var managedOnly = labels.SelectorFromSet(labels.Set{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy})

// CacheOptions confines a manager's cache to what the operator needs. It holds
// managed kinds packed, so they are read through Cached, never through the manager's client.
func (c *Cluster) CacheOptions() cache.Options {
	all := cache.ByObject{Label: labels.Everything()}
	return cache.Options{
		DefaultLabelSelector:        managedOnly,
		DefaultTransform:            c.trim,
		ReaderFailOnMissingInformer: true,
		NewInformer:                 c.newInformer,
		// Foreign namespaces matter too: they are conflicts, or wait for adoption.
		ByObject: map[client.Object]cache.ByObject{
			&v1alpha1.UserConfig{}: all, &v1alpha1.TenantProfile{}: all, &v1alpha1.TenantAddon{}: all, &corev1.Namespace{}: all,
			CRDMetadata(): all, &rbacv1.ClusterRole{}: all, &schedulingv1.PriorityClass{}: all,
		},
	}
}

// Watch fills the caches through the manager, also while it is not the leader.
func (c *Cluster) Watch(ctx context.Context, mgr manager.Manager, listener Listener) error {
	c.listener = listener
	namespaces, err := informerFor(ctx, mgr.GetCache(), &corev1.Namespace{})
	if err != nil {
		return fmt.Errorf("watching namespaces: %w", err)
	}
	if err := namespaces.AddIndexers(toolscache.Indexers{namespacesByOwner: indexByOwner}); err != nil {
		return fmt.Errorf("watching namespaces: %w", err)
	}
	listed, done := context.WithCancel(ctx)
	c.namespacesListed = listed.Done()
	go func() {
		defer done()
		toolscache.WaitFor(ctx, "", namespaces.HasSyncedChecker())
	}()
	_, err = namespaces.AddEventHandler(toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(item any) {
		if name, err := toolscache.DeletionHandlingObjectToName(item); err == nil {
			c.withTrackedClaims.Delete(name.Name)
			for _, kind := range []*object.Kind{object.RoleBinding, object.NetworkPolicy} {
				c.exemptObjects.forget(inspected{kind, name.Name})
			}
		}
	}})
	if err != nil {
		return fmt.Errorf("watching namespaces: %w", err)
	}
	indexed, err := c.indexHosts(namespaces)
	if err != nil {
		return fmt.Errorf("watching namespaces: %w", err)
	}
	c.hostsListed = indexed.HasSyncedChecker().Done()
	c.policies.attach(mgr.GetCache())
	if _, err := informerFor(ctx, mgr.GetCache(), &schedulingv1.PriorityClass{}); err != nil {
		return fmt.Errorf("watching PriorityClasses: %w", err)
	}
	for _, kind := range object.All {
		if kind.WriteGroup == object.Content {
			continue
		}
		if err := c.watch(ctx, mgr.GetCache(), kind.New(), c.store(kind)); err != nil {
			return fmt.Errorf("watching %s: %w", kind.Resource, err)
		}
	}
	if err := c.watch(ctx, mgr.GetCache(), object.ServiceAccount.New(), &c.managerAccounts); err != nil {
		return fmt.Errorf("watching the manager's account: %w", err)
	}
	c.watchBuiltInContent(ctx)
	if err := c.watchTenants(ctx, mgr.GetCache()); err != nil {
		return fmt.Errorf("watching UserConfigs: %w", err)
	}
	if err := c.watchShared(ctx, mgr.GetCache()); err != nil {
		return fmt.Errorf("watching profiles and add-ons: %w", err)
	}
	if err := c.watchClusterRoles(ctx, mgr.GetCache()); err != nil {
		return fmt.Errorf("watching ClusterRoles: %w", err)
	}
	if err := c.watchRequests(ctx, mgr.GetCache()); err != nil {
		return fmt.Errorf("watching TenantNamespaces: %w", err)
	}
	if err := c.followComponents(mgr); err != nil {
		return err
	}
	c.objectWatches.ctx, c.objectWatches.looking = ctx, make(chan struct{}, lookingAtOnce)
	go wait.UntilWithContext(ctx, func(context.Context) { c.sweep() }, time.Second)
	return nil
}

func informerFor(ctx context.Context, informers cache.Informers, obj client.Object) (toolscache.SharedIndexInformer, error) {
	informer, err := informers.GetInformer(ctx, obj, cache.BlockUntilSynced(false))
	if err != nil {
		return nil, err
	}
	return informer.(toolscache.SharedIndexInformer), nil
}

func (c *Cluster) watch(ctx context.Context, informers cache.Informers, obj client.Object, into *store) error {
	informer, err := informerFor(ctx, informers, obj)
	if err != nil {
		return err
	}
	into.attach(informer.GetIndexer())
	_, err = informer.AddEventHandler(c.reporter())
	return err
}

// reporter passes over the first list, since every tenant gets a pass at the start.
func (c *Cluster) reporter() toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(item any, first bool) {
			if !first {
				c.report(item)
			}
		},
		UpdateFunc: func(_, item any) { c.report(item) },
		DeleteFunc: c.report,
	}
}

// report goes by where an object is, not by its labels, which anyone can set.
func (c *Cluster) report(item any) {
	name, err := toolscache.DeletionHandlingObjectToName(item)
	switch {
	case err != nil:
	case name.Namespace == "":
		c.listener.NamespaceChanged(name.Name)
	default:
		c.countWaiters.wake(name.Namespace)
		c.listener.ObjectChanged(name.Namespace)
	}
}

func (c *Cluster) watchTenants(ctx context.Context, informers cache.Informers) error {
	informer, err := informerFor(ctx, informers, &v1alpha1.UserConfig{})
	if err != nil {
		return err
	}
	c.tenants.attach(informer.GetIndexer())
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(item any) {
		if unknown, ok := item.(toolscache.DeletedFinalStateUnknown); ok {
			item = unknown.Obj
		}
		if tenant, ok := item.(*v1alpha1.UserConfig); ok {
			for _, namespace := range tenant.KnownNamespaces() {
				c.listener.NamespaceChanged(namespace)
			}
		}
	}, UpdateFunc: func(old, item any) {
		before, after := old.(*v1alpha1.UserConfig), item.(*v1alpha1.UserConfig)
		if before.Generation == after.Generation {
			return
		}
		// Another tenant's requested namespace may have been kept for this one's sake.
		declared := after.DeclaredNamespaces()
		for _, namespace := range before.DeclaredNamespaces() {
			if !slices.Contains(declared, namespace) {
				c.listener.NamespaceChanged(namespace)
			}
		}
	}})
	if err != nil {
		return err
	}
	return informer.AddIndexers(toolscache.Indexers{tenantsByNamespace: func(item any) ([]string, error) {
		return item.(*v1alpha1.UserConfig).KnownNamespaces(), nil
	}})
}

func (c *Cluster) sweep() {
	c.tenants.sweep()
	for _, known := range c.stores.Range {
		for _, obj := range known.(*store).sweep() {
			c.report(obj)
		}
	}
}
