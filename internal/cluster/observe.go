package cluster

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=list

// podsNamed is how many pods the status of a terminating namespace names.
const podsNamed = 3

var (
	fixedAccess = render.AccessRefs()
	pods        = wire.Resource{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Pod"), Plural: "pods"}
)

// Observe reads all that the namespace's steps depend on. A read that fails is part of the answer.
func (p *Pass) Observe(ctx context.Context, ns resolve.Namespace, desired render.Desired) diff.Observed {
	p.knowRecord(ns)
	observed := p.ObserveAccess(ctx, ns)
	observed.MissingRoles = missingRoles(desired.Objects, ns.ClusterRoles)
	observed.Overlaps = p.cluster.overlaps(desired.Namespace.Body)
	observed.Hosts, observed.UnwatchedRoutes = p.cluster.held(ctx).findings[ns.Name], p.cluster.routes.unwatched()
	if ns.Spec != nil && ns.Spec.Policy != nil {
		observed.DefaultClasses = p.cluster.defaultClasses(ctx)
	}
	if p.Empty = ns.Live == nil; !p.Empty {
		observed.Objects[object.Ref{Kind: object.Namespace, Name: ns.Name}] = diff.Found{Object: ns.Live}
		if ns.Live.DeletionTimestamp != nil {
			observed.Pods = p.somePods(ctx)
		}
	}
	if ns.Mode.Verdict(object.Ownership) == resolve.Hold {
		maps.Copy(observed.Objects, p.ObserveTemplated(ctx, ns).Objects)
		return observed
	}
	if ns.Mode.Compared() {
		observed.InPlaceInHome = p.inPlaceInHome(ctx, ns, desired.Templates)
		for _, want := range desired.Objects {
			if p.yetToBeMade(ns, want.Ref) {
				observed.Objects[want.Ref] = diff.Found{}
			}
			p.observeDeclared(ctx, want, observed)
		}
		// A member can make these reads fail, and that must hold up no release of the namespace.
		if ns.Staying() {
			p.observeWorkloads(ctx, desired.Objects, observed)
			if !p.Empty && ns.Record.Guarded {
				p.observeExemptObjects(ctx, ns, &observed)
			}
		}
	}
	listed := p.listed(ns)
	// A quarantine makes its NetworkPolicy ahead of the record, and a crash must not leave that behind.
	if ref := render.NetworkPolicyRef; observed.Objects[ref].Object == nil && !p.Empty && render.IsClosed(p.cluster.store(ref.Kind).get(p.namespace, ref.Name)) {
		listed = append(listed, ref)
	}
	claims, err := p.trackedClaims(ctx, listed)
	if err != nil {
		observed.Objects[object.Ref{Kind: object.PersistentVolumeClaim, Name: "*"}] = diff.Found{Err: err}
	}
	for _, ref := range slices.Concat(listed, claims) {
		if _, seen := observed.Objects[ref]; !seen {
			observed.Objects[ref] = p.look(ctx, ref)
		}
	}
	return observed
}

// ObserveAccess reads the Roles and RoleBindings alone. It adds a Namespace that is to be locked, and a NetworkPolicy that is to be closed.
func (p *Pass) ObserveAccess(ctx context.Context, ns resolve.Namespace) diff.Observed {
	observed := diff.Observed{Objects: map[object.Ref]diff.Found{}, Known: p.known, Secrets: map[string]diff.Found{}}
	if ns.Live == nil || ns.Mode.Verdict(object.Access) == resolve.Hold {
		return observed
	}
	if ns.Locked() {
		observed.Objects[object.Ref{Kind: object.Namespace, Name: ns.Name}] = diff.Found{Object: ns.Live}
	}
	if ns.Mode.Closes() {
		observed.Objects[render.NetworkPolicyRef] = p.look(ctx, render.NetworkPolicyRef)
	}
	// Access must not outlast even the loss of both records.
	all := p.Uncached && ns.Live.DeletionTimestamp == nil
	for _, ref := range p.accessRefs(ns) {
		cached := p.cluster.store(ref.Kind).get(p.namespace, ref.Name)
		_, tooHeavy := cached.(*object.Unread)
		marked := cached != nil && ref.Kind.Marked(cached)
		// Until the first status, the inventory lists objects that are yet to be made.
		listed := p.known[ref].UID != "" || (len(p.known) > 0 || p.Uncached) && slices.Contains(ns.Previous.Inventory, ref)
		if marked && !tooHeavy && !p.Uncached {
			observed.Objects[ref] = diff.Found{Object: cached}
		} else if all || marked || listed {
			observed.Objects[ref] = p.look(ctx, ref)
		}
	}
	return observed
}

// yetToBeMade spares a read for each grant that a new namespace gets once its quota is counted.
// If the object exists all the same, its creation fails, and the pass is made again without caches.
func (p *Pass) yetToBeMade(ns resolve.Namespace, ref object.Ref) bool {
	isNew := len(p.known) == 0 && ns.Mode.WritesAll() && ns.Claim.Verdict == tenancy.Keep && ns.Claim.Origin == v1alpha1.OriginCreated
	return isNew && !p.Uncached && ref.Kind.WriteGroup == object.Access && p.cluster.store(ref.Kind).latest(p.namespace, ref.Name) == nil
}

// listed names the objects that the inventory or the status holds.
func (p *Pass) listed(ns resolve.Namespace) []object.Ref {
	refs := slices.Clone(ns.Previous.Inventory)
	for ref, known := range p.known {
		if ref.Kind != object.Namespace && known.UID != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// observeDeclared adds a declared object, and the Secret that it delivers or reads.
func (p *Pass) observeDeclared(ctx context.Context, want render.Object, observed diff.Observed) {
	p.memory.declared[want.Ref] = want.Body
	found, seen := observed.Objects[want.Ref]
	if !seen {
		found = p.look(ctx, want.Ref)
	}
	found.Foreign = found.Foreign && !render.SharedIn(observed.Namespace(p.namespace), want.Ref)
	observed.Objects[want.Ref] = found
	switch {
	case found.Foreign:
		p.await(want.Ref, found.Object)
	case want.Problem != nil, found.Unserved, found.Err != nil:
	case want.DeliversSecret:
		observed.Secrets[want.Name] = p.lookForSecret(ctx, want.Name, want.Body, found.Object != nil)
	case want.ReadsSecret != "" && !observed.Works(want):
		observed.Secrets[want.ReadsSecret] = p.lookForSecret(ctx, want.ReadsSecret, nil, true)
	}
}

// somePods returns none if the list fails: it only adds to a message.
func (p *Pass) somePods(ctx context.Context) (some []metav1.PartialObjectMetadata) {
	resource := pods
	resource.Namespace, resource.MetadataOnly = p.namespace, true
	_ = p.cluster.scan(ctx, resource, metav1.ListOptions{Limit: podsNamed}, func(item wire.Object) bool {
		if pod, err := item.Metadata(); err == nil {
			some = append(some, metav1.PartialObjectMetadata{ObjectMeta: object.NewUnread(pod).ObjectMeta})
		}
		return len(some) == podsNamed
	})
	return some
}
