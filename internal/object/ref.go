package object

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Ref is an object's ID: its group and kind, its namespace and its name.
type Ref struct {
	Kind *Kind
	// Namespace is empty for the one whose record lists the object.
	Namespace string
	Name      string
}

// ClusterScope is the Namespace of an object that is in none.
const ClusterScope = "-"

// ParseRef is the inverse of String.
func ParseRef(text string) (Ref, bool) {
	name, path, _ := strings.Cut(text, "/")
	if kind, group, qualified := strings.Cut(name, "."); qualified && kind != "" {
		return refAt(KindOf(schema.GroupKind{Group: group, Kind: kind}), path)
	}
	return refAt(Named(name), path)
}

// RefOf returns the ID of an entry in the status.
func RefOf(resource v1alpha1.ResourceStatus) (Ref, bool) {
	return refAt(KindOf(schema.FromAPIVersionAndKind(resource.APIVersion, resource.Kind).GroupKind()), resource.Name)
}

func refAt(kind *Kind, path string) (ref Ref, ok bool) {
	ref = Ref{Kind: kind, Name: path}
	if namespace, name, elsewhere := strings.Cut(path, "/"); elsewhere && namespace != "" {
		ref.Namespace, ref.Name = namespace, name
	}
	return ref, kind != nil && ref.Name != "" && !strings.Contains(ref.Name, "/")
}

// Path is the name, after the namespace if the ID has one.
func (r Ref) Path() string { return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

func (r Ref) String() string { return r.Kind.qualified() + "/" + r.Path() }

// Compare orders by kind, then name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind.Kind, other.Kind.Kind), cmp.Compare(r.Kind.Group, other.Kind.Group), cmp.Compare(r.Name, other.Name), cmp.Compare(r.Namespace, other.Namespace))
}

// In returns the object's metadata.namespace, given the namespace that lists it.
func (r Ref) In(listedBy string) string {
	if r.Namespace == ClusterScope || r.Kind == Namespace {
		return ""
	}
	return cmp.Or(r.Namespace, listedBy)
}

// Mark returns the object's AnnotationObject. Outside the namespace that lists it, that names
// the namespace too, or a forged inventory could have another tenant's object pruned.
func (r Ref) Mark(listedBy string) string {
	mark := r.Kind.Mark(&metav1.ObjectMeta{Namespace: r.In(listedBy), Name: r.Name})
	if r.Namespace != "" {
		mark += " for " + listedBy
	}
	return mark
}
