// Package object has an object's ID, and what is known of its kind: a row of the table, or else
// an applied kind. That drives watches, caching, comparison, pruning and health, and needs no cluster.
package object

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Object is any Kubernetes object.
type Object interface {
	metav1.Object
	runtime.Object
}

// WriteGroup says what an object is for, and so what it must wait for.
type WriteGroup int

// The groups.
const (
	// Guardrail objects confine a tenant. They come first.
	Guardrail WriteGroup = iota
	// Access objects grant rights. They may only shrink until the guardrails stand.
	Access
	// Content objects are what the tenant works with.
	Content
	// Record is the record on a Namespace. To remove the record is to delete the Namespace.
	Record
	// Ownership is the metadata by which others delete an object with
	// its UserConfig: our owner reference, and a copied Argo CD tracking ID.
	Ownership
	// Traffic is what the NetworkPolicy allows. Unless it is removed, the Guardrail group decides.
	Traffic
)

// Traits are the plain facts about a kind.
type Traits struct {
	schema.GroupVersionKind
	Resource   string
	WriteGroup WriteGroup
	// Component names what must be installed for the kind to be served, if anything.
	Component string
	// Ownerless objects never get an owner reference: the garbage collector
	// acts on one without waiting for our finalizer.
	Ownerless bool
	// InAddons says that an add-on's objects go by this row. Those of any other kind are applied server-side.
	InAddons bool
	// HoldsData marks a kind that is never pruned.
	HoldsData bool
	// StatusLacksGeneration marks kinds whose status does not say which spec it is about.
	StatusLacksGeneration bool
}

// Kind is what is known of a kind. There is one for each, so they are compared by address.
type Kind struct {
	Traits
	// New returns an empty object. An applied kind has none.
	New func() Object
	// Narrow removes from desired whatever live does not grant already.
	Narrow func(live, desired Object)
	// Immutable reports whether live can become desired only by being made anew.
	Immutable func(live, desired Object) bool
	// Replicas, if the kind has any, returns where their count is.
	Replicas func(Object) **int32
	// Health judges an object that is as declared.
	Health func(live Object) Health

	copyContent func(live, desired Object)
}

// behaviour is what differs between kinds, in their own type. All but content is optional.
type behaviour[T Object] struct {
	content   func(live, desired T)
	narrow    func(live, desired T)
	immutable func(live, desired T) bool
	health    func(T) Health
	replicas  func(T) **int32
}

func define[T Object](traits Traits, b behaviour[T]) *Kind {
	kind := &Kind{
		Traits: traits,
		New: func() Object {
			object := reflect.New(reflect.TypeFor[T]().Elem()).Interface().(Object)
			if untyped, ok := object.(*unstructured.Unstructured); ok {
				untyped.SetGroupVersionKind(traits.GroupVersionKind)
			}
			return object
		},
		Immutable: func(live, desired Object) bool { return b.immutable != nil && b.immutable(live.(T), desired.(T)) },
		Health: func(live Object) Health {
			if unread, ok := live.(*Unread); ok {
				return Failed(unread.Reason, "%s", unread.Message)
			} else if b.health == nil {
				return Healthy
			}
			return b.health(live.(T))
		},
		copyContent: func(live, desired Object) { b.content(live.(T), desired.(T)) },
	}
	if b.narrow != nil {
		kind.Narrow = func(live, desired Object) { b.narrow(live.(T), desired.(T)) }
	}
	if b.replicas != nil {
		kind.Replicas = func(object Object) **int32 { return b.replicas(object.(T)) }
	}
	return kind
}

// Name returns the kind's name, such as RoleBinding.
func (k *Kind) Name() string { return k.Kind }

// GroupVersionResource returns where the API server serves the kind.
func (k *Kind) GroupVersionResource() schema.GroupVersionResource {
	return k.GroupVersion().WithResource(k.Resource)
}

// Named returns the table's kind of that name, or nil.
func Named(name string) *Kind {
	for _, kind := range All {
		if kind.Name() == name {
			return kind
		}
	}
	return nil
}

// KindOf returns the table's row, or else the applied kind.
func KindOf(name schema.GroupKind) *Kind {
	if kind := Named(name.Kind); kind != nil && kind.Group == name.Group {
		return kind
	}
	return AppliedKind(name)
}

// Applied reports whether this is an AppliedKind.
func (k *Kind) Applied() bool { return k.Version == "" }

// Qualified has the group unless this is a row of the table. The core group leaves a dot.
func (k *Kind) Qualified() string {
	if k.Applied() {
		return k.Kind + "." + k.Group
	}
	return k.Kind
}

// Mark returns the value of AnnotationObject for an object of this kind.
func (k *Kind) Mark(object metav1.Object) string {
	return k.Qualified() + "/" + object.GetNamespace() + "/" + object.GetName()
}

// Marked reports whether the object carries its own mark, as a copy of it would not.
func (k *Kind) Marked(object metav1.Object) bool {
	return object.GetAnnotations()[v1alpha1.AnnotationObject] == k.Mark(object)
}

// Copy returns a deep copy of an object.
func Copy[T Object](object T) T { return object.DeepCopyObject().(T) }
