package live

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/controllers/kinds"
)

// packed is an object as the caches hold it: as protobuf, in a third of the
// memory of its Go form, with only the metadata that an informer needs.
type packed struct {
	metav1.ObjectMeta
	kind *kinds.Kind
	data []byte
	// trackedClaim marks a claim with an Argo CD tracking ID of ours, which must be found even when no record lists it.
	trackedClaim bool
}

type message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// builtIn holds the kinds that have a protobuf form, by their Go type.
var builtIn = func() map[reflect.Type]*kinds.Kind {
	byType := map[reflect.Type]*kinds.Kind{}
	for _, kind := range kinds.All {
		if kind.Component == "" {
			byType[reflect.TypeOf(kind.New())] = kind
		}
	}
	return byType
}()

func (p *packed) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (p *packed) DeepCopyObject() runtime.Object   { return new(*p) }

func pack(kind *kinds.Kind, object kinds.Object) (*packed, error) {
	data, err := object.(message).Marshal()
	metadata := metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), ResourceVersion: object.GetResourceVersion()}
	return &packed{ObjectMeta: metadata, kind: kind, data: data}, err
}

func unpack(object kinds.Object) kinds.Object {
	p, isPacked := object.(*packed)
	if !isPacked {
		return object
	}
	object = p.kind.New()
	if object.(message).Unmarshal(p.data) != nil {
		return nil // A miss, so the API server is asked.
	}
	return object
}
