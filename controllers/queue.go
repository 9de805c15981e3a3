package controllers

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Someone waits for an edit, so it goes before everything else.
const (
	priorityEdit       = 100
	priorityMembers    = 50
	priorityNormal     = 0
	priorityBackground = handler.LowPriority
)

// revocationLead is how long an edit's full pass waits for its revocation pass, which would otherwise race it
// for the same bindings. That pass asks for the full one as soon as it is done.
const revocationLead = 250 * time.Millisecond

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

func requestFor(name string) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Name: name}}
}

func enqueue(queue requestQueue, name string, priority int) { enqueueAfter(queue, name, priority, 0) }

func enqueueAfter(queue requestQueue, name string, priority int, wait time.Duration) {
	enqueueKey(queue, requestFor(name), priority, wait)
}

func enqueueKey(queue requestQueue, key reconcile.Request, priority int, wait time.Duration) {
	queue.(priorityqueue.PriorityQueue[reconcile.Request]).AddWithOpts(priorityqueue.AddOpts{Priority: &priority, After: wait}, key)
}

// lateQueue is a controller's queue for use outside its handlers. Until this replica
// leads it drops what it is given: leading begins with a pass over every tenant.
type lateQueue struct{ queue atomic.Pointer[requestQueue] }

func (q *lateQueue) start(_ context.Context, queue requestQueue) error {
	q.queue.Store(&queue)
	return nil
}

func (q *lateQueue) add(name string, priority int, wait time.Duration) {
	q.addKey(requestFor(name), priority, wait)
}

func (q *lateQueue) addKey(key reconcile.Request, priority int, wait time.Duration) {
	if queue := q.queue.Load(); queue != nil {
		enqueueKey(*queue, key, priority, wait)
	}
}

// tenantHandler puts tenants with something new ahead of those that are only being checked.
type tenantHandler struct{}

func (tenantHandler) Create(_ context.Context, e event.TypedCreateEvent[*v1alpha1.UserConfig], queue requestQueue) {
	switch observed := e.Object.Status.ObservedGeneration; {
	case observed < 1:
		enqueue(queue, e.Object.Name, priorityNormal)
	case observed != e.Object.Generation:
		enqueue(queue, e.Object.Name, priorityEdit)
	default:
		enqueue(queue, e.Object.Name, priorityBackground)
	}
}

func (tenantHandler) Update(_ context.Context, e event.TypedUpdateEvent[*v1alpha1.UserConfig], queue requestQueue) {
	switch before, after := e.ObjectOld, e.ObjectNew; {
	case before.Generation != after.Generation, before.UID != after.UID:
		enqueueAfter(queue, after.Name, priorityEdit, revocationLead)
	case before.ResourceVersion != after.ResourceVersion:
		enqueue(queue, after.Name, priorityNormal)
	default:
		enqueue(queue, after.Name, priorityBackground)
	}
}

func (tenantHandler) Delete(_ context.Context, e event.TypedDeleteEvent[*v1alpha1.UserConfig], queue requestQueue) {
	enqueue(queue, e.Object.Name, priorityNormal)
}

func (tenantHandler) Generic(context.Context, event.TypedGenericEvent[*v1alpha1.UserConfig], requestQueue) {
}

// tenantQueue turns changes in the cluster into full passes.
type tenantQueue struct {
	installation
	lateQueue
}

func (q *tenantQueue) NamespaceChanged(namespace string) {
	if namespace == q.options.Namespace {
		q.EverythingChanged() // An uninstall may have begun, or been called off.
	}
	for _, name := range q.cluster.Claimants(namespace) {
		q.add(name, priorityNormal, 0)
	}
}

func (q *tenantQueue) EverythingChanged() {
	if q.queue.Load() == nil {
		return
	}
	for _, tenant := range q.cluster.CachedTenants() {
		q.add(tenant.Name, priorityBackground, 0)
	}
}

// specChanged also sees an object that was made anew during a broken watch.
var specChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
}}

func usesProfile(tenant *v1alpha1.UserConfig, name string) bool {
	return string(tenant.Spec.Profile) == name
}

func mayUseAddon(tenant *v1alpha1.UserConfig, name string) bool {
	return tenant.Spec.Profile != "" || anyLayer(tenant, func(layer v1alpha1.Layer) bool {
		return slices.ContainsFunc(layer.Addons, func(entry v1alpha1.Addon) bool { return string(entry.Name) == name })
	})
}

// anyLayer asks about the members, add-ons and policies of the tenant's own layers. A template that only a record holds is taken for a match.
func anyLayer(tenant *v1alpha1.UserConfig, matches func(v1alpha1.Layer) bool) bool {
	spec := &tenant.Spec
	if matches(v1alpha1.Layer{Members: spec.Members, Addons: spec.Addons, Policy: spec.Policy, PolicyWarn: spec.PolicyWarn}) ||
		slices.ContainsFunc(spec.Namespaces, func(entry v1alpha1.NamespaceEntry) bool { return matches(entry.Layer) }) {
		return true
	}
	if spec.SelfService == nil {
		return slices.ContainsFunc(tenant.Status.Namespaces, func(listed v1alpha1.NamespaceStatus) bool { return listed.Requested })
	}
	return spec.SelfService.Template != nil && matches(spec.SelfService.Template.Layer)
}

// fanOut queues a shared object's tenants behind everything else, as there may be
// thousands. A change of members waits only for tenants' own edits.
func (i installation) fanOut(uses func(tenant *v1alpha1.UserConfig, name string) bool) handler.EventHandler {
	all := func(shared client.Object, queue requestQueue, priority int) {
		for _, tenant := range i.cluster.CachedTenants() {
			if uses(tenant, shared.GetName()) {
				enqueue(queue, tenant.Name, priority)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, queue requestQueue) {
			all(e.Object, queue, priorityBackground)
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requestQueue) {
			priority := priorityBackground
			if before, ok := e.ObjectOld.(*v1alpha1.TenantProfile); ok && !equality.Semantic.DeepEqual(before.Spec.Members, e.ObjectNew.(*v1alpha1.TenantProfile).Spec.Members) {
				priority = priorityMembers
			}
			all(e.ObjectNew, queue, priority)
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requestQueue) {
			all(e.Object, queue, priorityBackground)
		},
	}
}
