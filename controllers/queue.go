package controllers

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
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
	priorityEdit    = 100
	priorityMembers = 50
	// priorityBegun finishes a team before the next is begun, so that few assignments wait in memory.
	priorityBegun      = 1
	priorityNormal     = 0
	priorityBackground = handler.LowPriority
)

// revocationLead is how long an edit's full pass waits for its revocation pass, which would otherwise race it
// for the same bindings. That pass asks for the full one as soon as it is done.
const revocationLead = 250 * time.Millisecond

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

func requestFor(name string) reconcile.Request { return keyFor(name, "") }

func keyFor(tenant, namespace string) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Name: tenant, Namespace: namespace}}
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

func (q *lateQueue) waiting() int {
	if queue := q.queue.Load(); queue != nil {
		return (*queue).Len()
	}
	return 0
}

// tenantHandler puts tenants with something new ahead of those that are only being checked.
type tenantHandler struct{ remembered *remembered }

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

func (h tenantHandler) Update(_ context.Context, e event.TypedUpdateEvent[*v1alpha1.UserConfig], queue requestQueue) {
	switch before, after := e.ObjectOld, e.ObjectNew; {
	case before.Generation != after.Generation, before.UID != after.UID:
		enqueueAfter(queue, after.Name, priorityEdit, revocationLead)
	case before.ResourceVersion != after.ResourceVersion:
		enqueue(queue, after.Name, priorityNormal)
	default:
		h.remembered.outdate(after.Name)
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

func (q *tenantQueue) NamespaceChanged(namespace string) { q.changed(namespace, true) }

func (q *tenantQueue) ObjectChanged(namespace string) { q.changed(namespace, false) }

func (q *tenantQueue) changed(namespace string, concernsTenant bool) {
	if namespace == q.options.Namespace {
		q.EverythingChanged() // An uninstall may have begun, or been called off.
	}
	for _, name := range q.cluster.Claimants(namespace) {
		hasOwnPasses := q.remembered.hasTask(keyFor(name, namespace))
		if hasOwnPasses {
			q.addKey(keyFor(name, namespace), priorityNormal, 0)
		}
		if concernsTenant || !hasOwnPasses {
			q.add(name, priorityNormal, 0)
		}
	}
	if concernsTenant {
		for _, name := range q.cluster.Successors(namespace) {
			q.add(name, priorityNormal, 0)
		}
	}
}

func (q *tenantQueue) EverythingChanged() {
	if q.queue.Load() == nil {
		return
	}
	for _, tenant := range q.cluster.CachedTenants() {
		q.remembered.outdate(tenant.Name)
		q.add(tenant.Name, priorityBackground, 0)
	}
}

// specChanged also sees an object that was made anew during a broken watch.
var specChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
}}

// membersChanged lets through a profile that comes or goes, too.
var membersChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return changesMembers(e.ObjectOld, e.ObjectNew) }}

// usesProfile takes every tenant for a default profile, and those that may still go by a deleted one of that name.
func usesProfile(tenant *v1alpha1.UserConfig, shared client.Object) bool {
	return shared.(*v1alpha1.TenantProfile).Spec.Default || slices.Contains(tenant.NamedProfiles(), shared.GetName()) ||
		missesProfile(tenant) || goesByRecordedTemplate(tenant)
}

// goesByRecordedTemplate holds for a tenant whose requested namespaces have outlasted its selfService.
func goesByRecordedTemplate(tenant *v1alpha1.UserConfig) bool {
	return tenant.Spec.SelfService == nil && slices.ContainsFunc(tenant.Status.Namespaces, func(listed v1alpha1.NamespaceStatus) bool { return listed.Requested })
}

// missesProfile goes by the status, since only the namespaces record which default profiles the tenant had.
func missesProfile(tenant *v1alpha1.UserConfig) bool {
	ready := meta.FindStatusCondition(tenant.Status.Conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Reason == v1alpha1.ReasonProfileUnavailable
}

func (i installation) mayUseAddon(tenant *v1alpha1.UserConfig, shared client.Object) bool {
	return i.anyLayerOrProfile(tenant, func(layer v1alpha1.Layer) bool {
		return slices.ContainsFunc(layer.Addons, func(entry v1alpha1.Addon) bool { return string(entry.Name) == shared.GetName() })
	})
}

func (i installation) mayUseTemplate(tenant *v1alpha1.UserConfig, shared client.Object) bool {
	return i.anyLayerOrProfile(tenant, func(layer v1alpha1.Layer) bool {
		return slices.ContainsFunc(layer.Templates, func(entry v1alpha1.Template) bool { return string(entry.Name) == shared.GetName() })
	})
}

// anyLayerOrProfile takes a profile that is missing for a match.
func (i installation) anyLayerOrProfile(tenant *v1alpha1.UserConfig, matches func(v1alpha1.Layer) bool) bool {
	known := i.cluster.CachedProfiles()
	return anyLayer(tenant, matches) || missesProfile(tenant) || slices.ContainsFunc(append(known.Defaults(), tenant.NamedProfiles()...), func(name string) bool {
		profile := known.Get(name)
		return profile == nil || matches(profile.Spec.Layer())
	})
}

// anyLayer asks about the tenant's own layers. A template that only a record holds is taken for a match.
func anyLayer(tenant *v1alpha1.UserConfig, matches func(v1alpha1.Layer) bool) bool {
	spec := &tenant.Spec
	if matches(spec.Layer()) ||
		slices.ContainsFunc(spec.Namespaces, func(entry v1alpha1.NamespaceEntry) bool { return matches(entry.Layer) }) {
		return true
	}
	if spec.SelfService == nil {
		return goesByRecordedTemplate(tenant)
	}
	return spec.SelfService.Template != nil && matches(spec.SelfService.Template.Layer)
}

// fanOut queues a shared object's tenants behind everything else, as there may be
// thousands. A change of members waits only for tenants' own edits.
func (i installation) fanOut(uses func(tenant *v1alpha1.UserConfig, shared client.Object) bool) handler.EventHandler {
	all := func(queue requestQueue, priority int, versions ...client.Object) {
		for _, tenant := range i.cluster.CachedTenants() {
			if slices.ContainsFunc(versions, func(shared client.Object) bool { return uses(tenant, shared) }) {
				i.remembered.outdate(tenant.Name)
				enqueue(queue, tenant.Name, priority)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, queue requestQueue) {
			all(queue, priorityOf(nil, e.Object), e.Object)
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requestQueue) {
			all(queue, priorityOf(e.ObjectOld, e.ObjectNew), e.ObjectOld, e.ObjectNew)
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requestQueue) {
			all(queue, priorityOf(e.Object, nil), e.Object)
		},
	}
}

// priorityOf takes nil for a shared object that comes or goes.
func priorityOf(old, next client.Object) int {
	if changesMembers(old, next) {
		return priorityMembers
	}
	return priorityBackground
}

// changesMembers counts the deletion of a profile, which ends the access of its members.
func changesMembers(old, next client.Object) bool {
	before, existed := old.(*v1alpha1.TenantProfile)
	after, exists := next.(*v1alpha1.TenantProfile)
	switch {
	case existed && exists:
		return before.Spec.Default != after.Spec.Default || !equality.Semantic.DeepEqual(before.Spec.Members, after.Spec.Members)
	case existed:
		return len(before.Spec.Members) > 0
	default:
		return false
	}
}
