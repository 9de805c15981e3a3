package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// Listener hears of changes that tenants may need a pass for.
type Listener interface {
	// NamespaceChanged reports a change to a Namespace, to its requests, or to who wants it.
	NamespaceChanged(namespace string)
	// ObjectChanged reports any other change that bears on one namespace alone.
	ObjectChanged(namespace string)
	// EverythingChanged reports a change that may bear on any tenant, as when a kind comes or goes.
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
			&v1alpha1.UserConfig{}: all, &v1alpha1.TenantProfile{}: all, &v1alpha1.TenantAddon{}: all, &v1alpha1.TenantTemplate{}: all, &corev1.Namespace{}: all,
			CRDMetadata(): all, &rbacv1.ClusterRole{}: all, &schedulingv1.PriorityClass{}: all, &storagev1.StorageClass{}: all, &networkingv1.IngressClass{}: all,
		},
	}
}

// Watch fills the caches once the informers start, also in a manager that is not the leader.
func (c *Cluster) Watch(ctx context.Context, informers cache.Cache, listener Listener) (err error) {
	c.listener = listener
	c.objectWatches = objectWatches{ctx: ctx, looking: make(chan struct{}, lookingAtOnce), running: map[string]map[objectWatch]context.CancelFunc{}}
	c.sources = sources{followed: map[render.Source]*followed{}, byUser: map[string][]render.Source{}, looking: make(chan struct{}, lookingAtOnce)}
	c.exemptObjects = exemptObjects{following: map[*object.Kind]chan struct{}{}, inspections: map[inspected]*inspection{}}
	c.activities = activities{byNamespace: map[string]*activity{}, unread: map[string]bool{}, wanted: make(chan struct{}, 1), wake: func(string) {}}
	c.policies.attach(informers)
	c.requests.restart(false)
	watch := func(example client.Object, into *store, indexers toolscache.Indexers, handlers ...toolscache.ResourceEventHandler) (last toolscache.ResourceEventHandlerRegistration) {
		informer, failure := informers.GetInformer(ctx, example, cache.BlockUntilSynced(false))
		if failure == nil {
			into.attach(informer.(toolscache.SharedIndexInformer).GetIndexer())
			failure = informer.AddIndexers(indexers)
		}
		for i := 0; i < len(handlers) && failure == nil; i++ {
			last, failure = informer.AddEventHandler(handlers[i])
		}
		if failure != nil && err == nil {
			err = fmt.Errorf("watching %T: %w", example, failure)
		}
		return last
	}
	namespaces := watch(&corev1.Namespace{}, c.store(object.Namespace), toolscache.Indexers{namespacesByOwner: indexByOwner, namespacesByFormer: indexByTakenFrom}, c.reporter(), onDelete(c.forgetNamespace), c.hostIndexer())
	watch(object.ResourceQuota.New(), c.store(object.ResourceQuota), nil, c.reporter(), toolscache.ResourceEventHandlerFuncs{UpdateFunc: c.activities.quotaChanged})
	for _, kind := range []*object.Kind{object.LimitRange, object.NetworkPolicy} {
		watch(kind.New(), c.store(kind), nil, c.reporter())
	}
	for _, kind := range []*object.Kind{object.Role, object.RoleBinding} {
		watch(kind.New(), c.store(kind), customIndex(kind), c.reporter())
	}
	watch(&corev1.ServiceAccount{}, &c.managerAccounts, nil, c.reporter())
	watch(&v1alpha1.UserConfig{}, &c.tenants, toolscache.Indexers{tenantsByNamespace: indexByKnownNamespace, tenantsByOutside: indexByOutsideNamespace, tenantsByFormer: indexByFormer}, c.tenantHandler())
	watch(&v1alpha1.TenantProfile{}, &c.profiles, nil)
	watch(&v1alpha1.TenantAddon{}, &c.addons, nil)
	watch(&v1alpha1.TenantTemplate{}, &c.templates, nil)
	watch(&rbacv1.ClusterRole{}, &c.clusterRoles.store, nil)
	watch(&schedulingv1.PriorityClass{}, &store{}, nil)
	watch(&storagev1.StorageClass{}, &store{}, nil, onChange(c.classChanged))
	watch(&networkingv1.IngressClass{}, &store{}, nil, onChange(c.classChanged))
	if watch(CRDMetadata(), &c.crds, nil, onChange(c.crdChanged), onChange(c.discoverCRD)); err != nil {
		return err
	}
	listed, done := context.WithCancel(ctx)
	c.namespacesListed = listed.Done()
	go func() {
		defer done()
		toolscache.WaitFor(ctx, "", namespaces.HasSyncedChecker())
	}()
	c.watchBuiltInContent(ctx)
	go keepTrying(ctx, 100*time.Millisecond, 5*time.Second, c.followRequests)
	go wait.UntilWithContext(ctx, func(context.Context) { c.sweep() }, time.Second)
	return nil
}

func onDelete(deleted func(name string)) toolscache.ResourceEventHandlerFuncs {
	return toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(item any) {
		if name, err := toolscache.DeletionHandlingObjectToName(item); err == nil {
			deleted(name.Name)
		}
	}}
}

func onChange(changed func(name string)) toolscache.ResourceEventHandlerFuncs {
	handler := onDelete(changed)
	handler.AddFunc, handler.UpdateFunc = handler.DeleteFunc, func(_, item any) { handler.DeleteFunc(item) }
	return handler
}

func (c *Cluster) forgetNamespace(name string) {
	c.withTrackedClaims.Delete(name)
	c.activities.forget(name)
	c.exemptObjects.forget(inspected{object.RoleBinding, name})
	c.exemptObjects.forget(inspected{object.NetworkPolicy, name})
}

// reporter passes over the first list, since every tenant gets a pass at the start.
func (c *Cluster) reporter() toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(item any, first bool) {
			if !first {
				c.report(item)
			}
		},
		UpdateFunc: func(_, item any) {
			if entry, isPacked := item.(*packed); !isPacked || listedBy(entry) == "" || !c.store(entry.kind).judged(entry) {
				c.report(item)
			}
		},
		DeleteFunc: c.report,
	}
}

// report goes by where an object is, not by its labels, which anyone can set.
func (c *Cluster) report(item any) {
	name, err := toolscache.DeletionHandlingObjectToName(item)
	switch {
	case err != nil:
	case listedBy(item) != "":
		c.listener.ObjectChanged(listedBy(item))
	case name.Namespace == "":
		c.listener.NamespaceChanged(name.Name)
		for _, tenant := range c.tenants.byIndex(tenantsByOutside, name.Name) {
			c.listener.ObjectChanged(tenant.(*v1alpha1.UserConfig).NamespaceName())
		}
	default:
		c.countWaiters.wake(name.Namespace)
		c.listener.ObjectChanged(name.Namespace)
	}
}

// tenantHandler tells of the namespaces that a tenant has ceased to want.
func (c *Cluster) tenantHandler() toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(item any) {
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
		if before.Generation == after.Generation && before.Status.SameTakeovers(&after.Status) {
			return
		}
		// Another tenant's requested namespace may have been kept for this one's sake.
		declared := after.DeclaredNamespaces()
		for _, namespace := range before.DeclaredNamespaces() {
			if !slices.Contains(declared, namespace) {
				c.listener.NamespaceChanged(namespace)
			}
		}
	}}
}

func (c *Cluster) sweep() {
	c.tenants.sweep()
	c.templates.sweep()
	for _, known := range c.stores.Range {
		for _, obj := range known.(*store).sweep() {
			c.report(obj)
		}
	}
}
