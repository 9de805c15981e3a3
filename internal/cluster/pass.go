package cluster

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Pass is one round of work on one namespace's objects.
type Pass struct {
	// Uncached makes every read go to the API server.
	Uncached bool
	// Empty says that the namespace is made in this pass, so nothing is in it.
	Empty bool
	// WillRetry reports passing errors as progress rather than failure.
	WillRetry bool
	// Confirm is asked before each write whether the pass rests on current facts.
	Confirm func(diff.Request) error

	// OperatorNamespace is needed in a quarantine, and when one is lifted.
	OperatorNamespace string
	// Closure is what Run has found of a quarantine.
	Closure diff.Closure

	cluster   *Cluster
	namespace string
	known     map[object.Ref]v1alpha1.ResourceStatus
	// recorded is the namespace's record, with its present tenant as the owner. It and namespaceUID are set by the first observation.
	recorded     tenancy.Record
	namespaceUID types.UID
	templates    readTemplates
	// found has where the objects are served whose kinds a cluster may lack.
	found   map[object.Ref]wire.Resource
	memory  memoryLimit
	usage   usage
	awaited []objectWatch
	recheck bool
	// shared holds the versions of the add-ons that the pass has read, and sources what it has copied from.
	shared  []*metav1.PartialObjectMetadata
	sources map[render.Source]seenSource
	// readSource says that one of those came from the API server, and not from its watch.
	readSource bool
}

// NewPass starts a pass over a namespace, knowing what its tenant's status lists.
func (c *Cluster) NewPass(namespace string, listed []v1alpha1.ResourceStatus) *Pass {
	pass := &Pass{Confirm: func(diff.Request) error { return nil }, cluster: c, namespace: namespace, memory: newMemoryLimit(), found: map[object.Ref]wire.Resource{}, known: make(map[object.Ref]v1alpha1.ResourceStatus, len(listed))}
	for _, resource := range listed {
		if ref, ok := object.RefOf(resource); ok {
			pass.known[ref] = resource
		}
	}
	return pass
}

// Known returns what the status said of each object when the pass began.
func (p *Pass) Known() map[object.Ref]v1alpha1.ResourceStatus { return p.known }

// Recheck reports whether the pass went by something that no watch follows, and so should be made again in a while.
func (p *Pass) Recheck() bool { return p.recheck }

// find returns the object of that name, whoever's it is, or nil. The cache is
// trusted only for what is marked: a miss may be no more than a stripped label.
func (p *Pass) find(ctx context.Context, ref object.Ref) (object.Object, error) {
	if p.Empty {
		return nil, nil
	}
	watched, entry := p.cluster.store(ref.Kind).watched(), p.cluster.store(ref.Kind).latest(p.namespace, ref.Name)
	if entry != nil && !p.Uncached {
		switch cached := unpack(entry).(type) {
		case nil, *delivery:
		case *object.Unread:
			if problem := p.memory.spend(ref, entry.(*packed).weight); problem != nil && ref.Kind.Marked(cached) {
				return withProblem(cached, *problem), nil
			}
		default:
			if ref.Kind.Marked(cached) {
				return cached, nil
			}
		}
	}
	obj, err := p.read(ctx, ref)
	if watched && entry == nil && obj != nil && ref.Kind.Marked(obj) {
		p.await(ref, obj)
	}
	return obj, err
}

// resource returns where an object that has been looked for is served.
func (p *Pass) resource(ref object.Ref) wire.Resource {
	resource, found := p.found[ref]
	if !found {
		resource = resourceOf(ref.Kind, "")
	}
	resource.Namespace = ref.In(p.namespace)
	return resource
}

// errVersionGone is a 404 for the path, and not for the object, which may well exist in another version.
var errVersionGone = errors.New("its version has just ceased to be served")

// read returns an object from the API server, or nil if there is none.
func (p *Pass) read(ctx context.Context, ref object.Ref) (object.Object, error) {
	encoded, err := p.cluster.wire.Get(ctx, p.resource(ref), ref.Name)
	if ref.Kind.Applied() && apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err) {
		return nil, errVersionGone
	} else if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	obj, _, err := p.memory.decode(ref, encoded)
	return obj, err
}

// look reads one object, and judges whose it is.
func (p *Pass) look(ctx context.Context, ref object.Ref) diff.Found {
	if ref.Kind.Applied() {
		return p.lookApplied(ctx, ref)
	}
	if ref.Kind.Component != "" {
		served, err := p.cluster.discover(ref.Kind)
		if served == nil {
			p.recheck = p.recheck || p.memory.declared[ref] != nil
			return diff.Found{Unserved: err == nil, Err: err}
		}
		p.found[ref] = served.Resource
	}
	obj, err := p.find(ctx, ref)
	return diff.Found{Object: obj, Foreign: obj != nil && !p.owns(ref, obj), Err: err}
}

// owns is asked about names that the spec, the inventory or the status holds, none
// of which a tenant can write. A mark alone is no proof, and never leads to a deletion.
func (p *Pass) owns(ref object.Ref, obj object.Object) bool {
	return obj.GetAnnotations()[v1alpha1.AnnotationObject] == ref.Mark(p.namespace) || obj.GetUID() == p.known[ref].UID
}

// await asks for another pass when an object that the caches do not follow changes. It is nil if absent.
func (p *Pass) await(ref object.Ref, obj metav1.Object) {
	awaited := objectWatch{resource: p.resource(ref), name: ref.Name, namespace: p.namespace}
	awaited.resource.MetadataOnly = true
	if obj != nil {
		awaited.version = obj.GetResourceVersion()
	}
	p.awaited = append(p.awaited, awaited)
}
