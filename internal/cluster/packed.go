package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// packed is an object as the caches hold it, with only the metadata that an informer needs.
type packed struct {
	// Object answers for the rest of the metadata. It is noMetadata, since an ObjectMeta of its own would double an entry's size.
	metav1.Object
	namespace, name, version string

	kind *object.Kind
	// data is protobuf, which takes a third of the memory of the Go form.
	data []byte
	// object is set in place of data for a custom resource, and for what stands in for an object.
	object object.Object
	// weight is set for an object that is too heavy to cache. An *object.Unread stands in for it.
	weight int
	// owner is the tenant that a Namespace's record names, and further says that it is no home.
	owner   string
	further bool
	// takenOver says that the record has former tenants.
	takenOver bool
	// listedBy is the namespace whose record lists an object of an applied kind.
	listedBy string
}

var noMetadata = &metav1.ObjectMeta{}

func (p *packed) GetNamespace() string             { return p.namespace }
func (p *packed) GetName() string                  { return p.name }
func (p *packed) GetResourceVersion() string       { return p.version }
func (p *packed) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (p *packed) DeepCopyObject() runtime.Object   { return new(*p) }

// named returns an entry that holds nothing yet.
func named(kind *object.Kind, obj metav1.Object) *packed {
	return &packed{Object: noMetadata, kind: kind, namespace: obj.GetNamespace(), name: obj.GetName(), version: obj.GetResourceVersion()}
}

// bookmark keeps the annotation that ends a streamed list.
func bookmark(metadata metav1.Object) *packed {
	return &packed{Object: metadata, version: metadata.GetResourceVersion()}
}

func pack(kind *object.Kind, obj object.Object) (entry *packed, err error) {
	obj.SetManagedFields(nil)
	if entry = named(kind, obj); kind == object.Namespace {
		entry.owner, entry.further = obj.GetAnnotations()[v1alpha1.AnnotationOwner], tenancy.FurtherOwner(obj) != ""
		entry.takenOver = tenancy.TakenFrom(obj) != nil
	}
	if kind.Component == "" {
		entry.data, err = obj.(wire.Message).Marshal()
	} else {
		entry.object = obj
	}
	return entry, err
}

// standIn returns an entry that holds a bounded part of the object's metadata.
func standIn(kind *object.Kind, obj metav1.Object, weight int) *packed {
	entry := named(kind, obj)
	entry.object, entry.weight = object.NewUnread(obj), weight
	return entry
}

func unpack(obj object.Object) object.Object {
	p, isPacked := obj.(*packed)
	switch {
	case !isPacked:
		return obj
	case p.object != nil:
		return p.object
	}
	obj = p.kind.New()
	if (wire.Object{Data: p.data}).Decode(obj) != nil {
		return nil // A miss, so the API server is asked.
	}
	return obj
}
