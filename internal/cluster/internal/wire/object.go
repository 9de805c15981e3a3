// Package wire fetches objects from the API server one at a time and leaves them encoded, so
// that each can be weighed before it is decoded. The usual clients decode a whole list at once.
package wire

import (
	"bytes"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
)

// Object is one encoded object.
type Object struct {
	Data []byte
	// JSON is false for protobuf, of which Data holds the message without its envelope.
	JSON bool
}

// Message is an object that has a protobuf form.
type Message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

var envelopePrefix = []byte("k8s\x00")

// Encode uses protobuf if the object has that form.
func Encode(object runtime.Object, kind schema.GroupVersionKind) (Object, error) {
	if message, ok := object.(Message); ok {
		data, err := message.Marshal()
		return Object{Data: data}, err
	}
	object = object.DeepCopyObject()
	object.GetObjectKind().SetGroupVersionKind(kind)
	data, err := json.Marshal(object)
	return Object{Data: data, JSON: true}, err
}

// Decode fills an empty object. Call Weight first, unless admins alone can write the object.
func (o Object) Decode(into runtime.Object) error {
	if !o.JSON {
		return into.(Message).Unmarshal(o.Data)
	}
	err := json.Unmarshal(o.Data, into)
	if _, untyped := into.(*unstructured.Unstructured); !untyped {
		into.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{}) // As client-go leaves it.
	}
	return err
}

// Metadata decodes nothing else. It takes at most about ten times the bytes that the metadata was sent in.
func (o Object) Metadata() (*metav1.PartialObjectMetadata, error) {
	metadata := &metav1.PartialObjectMetadata{}
	return metadata, o.Decode(metadata)
}

func (o Object) inEnvelope(kind schema.GroupVersionKind) ([]byte, error) {
	if o.JSON {
		return o.Data, nil
	}
	envelope := runtime.Unknown{Raw: o.Data}
	envelope.APIVersion, envelope.Kind = kind.ToAPIVersionAndKind()
	data, err := envelope.Marshal()
	return append(bytes.Clone(envelopePrefix), data...), err
}

var errNoProtobuf = errors.New("the answer is not in protobuf")

func outOfEnvelope(body []byte, inJSON bool) (Object, error) {
	if inJSON {
		return Object{Data: body, JSON: true}, nil
	}
	data, found := bytes.CutPrefix(body, envelopePrefix)
	if !found {
		return Object{}, errNoProtobuf
	}
	var envelope runtime.Unknown
	err := envelope.Unmarshal(data)
	return Object{Data: envelope.Raw}, err
}
