package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

var appliedOnly = labels.SelectorFromSet(labels.Set{v1alpha1.LabelApplied: "true"})

// filterApplied is filter for an applied kind. Its objects may be outside the namespace whose record lists them.
func (c *Cluster) filterApplied(kind *object.Kind, item wire.Object) (entry *packed, kept bool, err error) {
	live, err := kind.DecodeLive(item.Data)
	if err != nil {
		return nil, false, err
	}
	if ref, listedBy, _ := kind.RefByMark(live); live.Protected() && c.inventoryLists(listedBy, ref) {
		return packApplied(kind, live), true, nil
	}
	// Whoever listed it must hear that it has lost its mark.
	entry = named(kind, live)
	if former, was := c.store(kind).latest(live.Namespace, live.Name).(*packed); was {
		entry.listedBy = former.listedBy
	}
	return entry, false, nil
}

func packApplied(kind *object.Kind, live *object.Live) *packed {
	entry := named(kind, live)
	entry.object = live
	_, entry.listedBy, _ = kind.RefByMark(live)
	return entry
}

// listedBy names the namespace whose record lists a cached object of an applied kind, and is empty for any other.
func listedBy(item any) string {
	if unknown, is := item.(toolscache.DeletedFinalStateUnknown); is {
		item = unknown.Obj
	}
	if entry, is := item.(*packed); is {
		return entry.listedBy
	}
	return ""
}

// lookApplied is look for an applied kind. Any version of an object tells all that is kept of it.
func (p *Pass) lookApplied(ctx context.Context, ref object.Ref) (found diff.Found) {
	declared := p.memory.declared[ref]
	served, err := p.cluster.discover(ref.Kind)
	if served == nil {
		p.recheck = p.recheck || declared != nil
		return diff.Found{Unserved: err == nil, Err: err}
	}
	if served.namespaced == (ref.Namespace == object.ClusterScope) {
		return diff.Found{Misplaced: true}
	}
	if p.found[ref] = served.Resource; declared != nil && !p.serves(ref, declared) {
		found.Unserved, p.recheck = true, true
	}
	if found.Object, found.Err = p.findApplied(ctx, ref); found.Object != nil {
		found.Foreign = !p.ownsApplied(ref, found.Object.(*object.Live))
	} else if errors.Is(found.Err, errVersionGone) && declared != nil {
		found.Err, found.Unserved, p.recheck = nil, true, true
	}
	return found
}

func (p *Pass) serves(ref object.Ref, declared object.Object) bool {
	version := declared.GetObjectKind().GroupVersionKind().Version
	if version == p.found[ref].Version {
		return true
	}
	served, _ := p.cluster.discovered.find(ref.Kind, version)
	return served != nil
}

func (p *Pass) findApplied(ctx context.Context, ref object.Ref) (object.Object, error) {
	store := p.cluster.store(ref.Kind)
	watched, cached := store.watched(), store.get(ref.In(p.namespace), ref.Name)
	_, reported := p.known[ref]
	switch live, isLive := cached.(*object.Live); {
	case !watched:
		p.recheck = true
	case p.Uncached:
	case isLive:
		return live, nil
	// That spares a read for each new object. If it exists all the same, its creation fails, and the pass is made again without caches.
	case !reported && !slices.Contains(p.recorded.Inventory, ref):
		return nil, nil
	}
	obj, err := p.read(ctx, ref)
	if watched && cached == nil && obj != nil {
		p.await(ref, obj)
	}
	return obj, err
}

// ownsApplied takes no mark alone for proof: a member could make an object with it beforehand, and its fields would stay beside ours.
func (p *Pass) ownsApplied(ref object.Ref, live *object.Live) bool {
	if live.UID == p.known[ref].UID {
		return true
	}
	if !live.Protected() || live.Annotations[v1alpha1.AnnotationObject] != ref.Mark(p.namespace) {
		return false
	}
	// An object outside can outlive its home, and another tenant can get a home of that name.
	return ref.Namespace == "" || live.Labels[v1alpha1.LabelName] == p.recorded.Owner ||
		slices.ContainsFunc(live.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == p.namespaceUID })
}

// apply holds only for the version that was judged. For an object that was absent it names
// one that no object has, which the API server ignores in a creation and refuses otherwise.
func (p *Pass) apply(ctx context.Context, request diff.Request) (wire.Object, error) {
	body, resource := request.Changed.(*unstructured.Unstructured), p.resource(request.Ref)
	if body.SetResourceVersion("1"); request.Current != nil {
		body.SetResourceVersion(request.Current.GetResourceVersion())
		body.SetUID(request.Current.GetUID())
	}
	// A revocation may go by a version that is no longer served.
	if p.serves(request.Ref, body) {
		resource.GroupVersionKind = body.GroupVersionKind()
	}
	body.SetGroupVersionKind(resource.GroupVersionKind)
	send := func() (wire.Object, error) {
		manifest, err := json.Marshal(body.Object)
		if err != nil {
			return wire.Object{}, err
		}
		return p.cluster.wire.Apply(ctx, resource, request.Name, manifest)
	}
	answer, err := send()
	if !request.Revokes || !apierrors.IsConflict(err) {
		return answer, err
	}
	// A member who keeps writing the object's status or scale must not hold up a revocation.
	inputs := func(obj object.Object) string { return obj.GetAnnotations()[v1alpha1.AnnotationInputs] }
	if present, _ := p.read(ctx, request.Ref); present == nil || inputs(present) != inputs(request.Current) {
		return answer, err
	}
	body.SetResourceVersion("")
	return send()
}

// ObserveTemplated reads the objects of templates that are access, or are outside the namespace.
func (p *Pass) ObserveTemplated(ctx context.Context, ns resolve.Namespace) diff.Observed {
	observed := diff.Observed{Objects: map[object.Ref]diff.Found{}, Known: p.known}
	if p.knowRecord(ns); !ns.Claim.Held() || ns.Config == nil || ns.Mode.Verdict(object.Access) == resolve.Hold {
		return observed
	}
	observed.Objects[object.Ref{Kind: object.Namespace, Name: ns.Name}] = diff.Found{Object: ns.Live}
	for ref, recorded := range ns.Previous.Templated {
		if recorded.IsAccess() || ref.Namespace != "" {
			observed.Objects[ref] = p.look(ctx, ref)
		}
	}
	return observed
}

func (p *Pass) knowRecord(ns resolve.Namespace) {
	if p.recorded = ns.Previous; ns.Config != nil {
		p.recorded.Owner = ns.Config.Name
	}
	if ns.Live != nil {
		p.namespaceUID = ns.Live.UID
	}
}

// inPlaceInHome returns the guardrails of scope Tenant that stand for a further namespace. Home's passes write them, so nothing wakes this one.
func (p *Pass) inPlaceInHome(ctx context.Context, ns resolve.Namespace, templates []render.Template) (inPlace map[string]bool) {
	for _, one := range templates {
		if !one.Guardrail || !one.InHome {
			continue
		}
		home, objects, standing, failed := p.cluster.NewPass(ns.Home, nil), 0, 0, failedInHome(ns.Config)
		home.Uncached, home.recorded.Owner = p.Uncached, ns.Config.Name
		for ref, recorded := range ns.HomeTemplated {
			if recorded.Template != one.Name {
				continue
			}
			objects++
			home.recorded.Inventory = []object.Ref{ref}
			if found := home.look(ctx, ref); found.Object != nil && !found.Foreign && ref.Kind.Health(found.Object).OK() && !render.Lacks(found.Object, recorded, ns.Name) && !failed[ref] {
				standing++
			}
		}
		if inPlace == nil {
			inPlace = map[string]bool{}
		}
		inPlace[one.Name] = standing == objects && objects >= one.Objects
		p.recheck = p.recheck || !inPlace[one.Name]
	}
	return inPlace
}

// failedInHome has, among others, the objects that stand as they were because the API server has refused an edit.
func failedInHome(tenant *v1alpha1.UserConfig) map[object.Ref]bool {
	failed := map[object.Ref]bool{}
	for _, resource := range tenant.Status.Resources {
		if ref, ok := object.RefOf(resource); ok && resource.Namespace == "" && resource.Status != v1alpha1.Success {
			failed[ref] = true
		}
	}
	return failed
}
