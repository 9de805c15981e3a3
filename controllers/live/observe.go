package live

import (
	"context"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=list

// podsNamed is how many pods the status of a terminating namespace names.
const podsNamed = 3

var accessRefs = render.AccessRefs()

// Observe reads all that the namespace's steps depend on. A read that fails is part of the answer.
func (p *Pass) Observe(ctx context.Context, ns resolve.Namespace, desired render.Desired) diff.Observed {
	observed := p.ObserveAccess(ctx, ns)
	observed.MissingRoles = p.cluster.missingRoles(desired.Objects)
	if p.Empty = ns.Live == nil; !p.Empty {
		observed.Objects[kinds.Ref{Kind: kinds.Namespace, Name: ns.Name}] = diff.Found{Object: ns.Live}
		if ns.Live.DeletionTimestamp != nil {
			observed.Pods = p.somePods(ctx)
		}
	}
	if ns.Mode.Verdict(kinds.Ownership) == resolve.Hold {
		return observed
	}
	if ns.Mode.Compared() {
		for _, want := range desired.Objects {
			p.observeDeclared(ctx, want, observed)
		}
	}
	claims, err := p.trackedClaims(ctx)
	if err != nil {
		observed.Objects[kinds.Ref{Kind: kinds.PersistentVolumeClaim, Name: "*"}] = diff.Found{Err: err}
	}
	for _, ref := range slices.Concat(p.listed(ns), claims) {
		if _, seen := observed.Objects[ref]; !seen {
			observed.Objects[ref] = p.look(ctx, ref)
		}
	}
	return observed
}

// ObserveAccess reads the Roles and RoleBindings alone.
func (p *Pass) ObserveAccess(ctx context.Context, ns resolve.Namespace) diff.Observed {
	observed := diff.Observed{Objects: map[kinds.Ref]diff.Found{}, Known: p.known, Secrets: map[string]diff.Found{}}
	if ns.Live == nil || ns.Mode.Verdict(kinds.Access) == resolve.Hold {
		return observed
	}
	// Access must not outlast even the loss of both records.
	all := p.Uncached && ns.Live.DeletionTimestamp == nil
	for _, ref := range accessRefs {
		cached := p.cluster.Cached(ref.Kind, p.namespace, ref.Name)
		marked := cached != nil && ref.Kind.Marked(cached)
		// Until the first status, the inventory lists objects that are yet to be made.
		listed := p.known[ref].UID != "" || (len(p.known) > 0 || p.Uncached) && slices.Contains(ns.Previous.Inventory, ref)
		if marked && !p.Uncached {
			observed.Objects[ref] = diff.Found{Object: cached}
		} else if all || marked || listed {
			observed.Objects[ref] = p.look(ctx, ref)
		}
	}
	return observed
}

// listed names the objects that the inventory or the status holds.
func (p *Pass) listed(ns resolve.Namespace) []kinds.Ref {
	refs := slices.Clone(ns.Previous.Inventory)
	for ref, known := range p.known {
		if ref.Kind != kinds.Namespace && known.UID != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// observeDeclared adds a declared object, and what its step depends on beside it.
func (p *Pass) observeDeclared(ctx context.Context, want render.Object, observed diff.Observed) {
	found, seen := observed.Objects[want.Ref]
	if !seen {
		found = p.look(ctx, want.Ref)
	}
	found.Foreign = found.Foreign && !render.Shared(want.Ref)
	observed.Objects[want.Ref] = found
	switch {
	case found.Foreign:
		p.await(want.Ref, found.Object)
	case want.Problem != nil, found.Unserved, found.Err != nil:
	case want.DeliversSecret:
		observed.Secrets[want.Name] = p.lookForSecret(ctx, want.Name, found.Object != nil)
	case want.ReadsSecret != "" && !observed.Works(want):
		observed.Secrets[want.ReadsSecret] = p.lookForSecret(ctx, want.ReadsSecret, true)
	case want.Kind.Replicas != nil && found.Object != nil:
		found.Autoscaled, found.Err = p.autoscaled(ctx, want, found.Object)
		observed.Objects[want.Ref] = found
	}
}

// lookForSecret never fetches a Secret's data. It asks for another pass when one that the caches cannot see goes, or an expected one comes.
func (p *Pass) lookForSecret(ctx context.Context, name string, expected bool) diff.Found {
	ref := kinds.Ref{Kind: kinds.Secret, Name: name}
	if cached := p.cluster.Cached(kinds.Secret, p.namespace, name); p.Empty || !p.Uncached && cached != nil && cached.GetAnnotations()[v1alpha1.AnnotationDelivered] != "" {
		return diff.Found{Object: cached}
	}
	secret := &metav1.PartialObjectMetadata{}
	secret.SetGroupVersionKind(kinds.Secret.GroupVersionKind)
	if err := p.cluster.API.Get(ctx, client.ObjectKey{Namespace: p.namespace, Name: name}, secret); err != nil {
		if err = client.IgnoreNotFound(err); err == nil && expected {
			p.await(ref, nil)
		}
		return diff.Found{Err: err}
	}
	if secret.Labels[v1alpha1.LabelManagedBy] != v1alpha1.ManagedBy {
		p.await(ref, secret)
	}
	return diff.Found{Object: secret}
}

// autoscaled reports whether the replica count differs because of an autoscaler, the add-on's or the tenant's own.
func (p *Pass) autoscaled(ctx context.Context, want render.Object, current kinds.Object) (bool, error) {
	declared, present := *want.Kind.Replicas(want.Body), *want.Kind.Replicas(current)
	// An autoscaler never scales up from zero, so it cannot have asked for that, and would not undo it.
	if declared == nil || ptr.Equal(declared, present) || ptr.Deref(present, 0) == 0 {
		return false, nil
	}
	var autoscalers autoscalingv2.HorizontalPodAutoscalerList
	err := p.cluster.API.List(ctx, &autoscalers, client.InNamespace(p.namespace))
	return slices.ContainsFunc(autoscalers.Items, func(a autoscalingv2.HorizontalPodAutoscaler) bool {
		return a.Spec.ScaleTargetRef.Kind == want.Kind.Name() && a.Spec.ScaleTargetRef.Name == want.Name
	}), err
}

// somePods returns none if the list fails: it only adds to a message.
func (p *Pass) somePods(ctx context.Context) []metav1.PartialObjectMetadata {
	var pods metav1.PartialObjectMetadataList
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	_ = p.cluster.API.List(ctx, &pods, client.InNamespace(p.namespace), client.Limit(podsNamed))
	return pods.Items
}
