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
	// Namespace is empty for the one whose record lists the object. Only an applied kind can have another.
	Namespace string
	Name      string
}

// ClusterScope is the Namespace of an object that is in none.
const ClusterScope = "-"

// ParseRef is the inverse of ID.
func ParseRef(text string) (Ref, bool) {
	name, path, _ := strings.Cut(text, "/")
	if kind, group, qualified := strings.Cut(name, "."); qualified && kind != "" {
		return refAt(AppliedKind(schema.GroupKind{Group: group, Kind: kind}), path)
	}
	return refAt(Named(name), path)
}

// RefOf returns the ID of an entry in the status.
func RefOf(resource v1alpha1.ResourceStatus) (Ref, bool) {
	name := schema.FromAPIVersionAndKind(resource.APIVersion, resource.Kind).GroupKind()
	if resource.Applied {
		return refAt(AppliedKind(name), resource.Name)
	}
	return refAt(KindOf(name), resource.Name)
}

// Listing returns the fields of an entry in the status that RefOf goes by.
func (r Ref) Listing() v1alpha1.ResourceStatus {
	return v1alpha1.ResourceStatus{APIVersion: r.Kind.GroupVersion().String(), Kind: r.Kind.Name(), Name: r.Path(), Applied: r.Kind.Applied()}
}

func refAt(kind *Kind, path string) (ref Ref, ok bool) {
	ref = Ref{Kind: kind, Name: path}
	if namespace, name, elsewhere := strings.Cut(path, "/"); elsewhere && namespace != "" {
		ref.Namespace, ref.Name = namespace, name
	}
	return ref, kind != nil && ref.Name != "" && !strings.Contains(ref.Name, "/") && (ref.Namespace == "" || kind.Applied())
}

// Path is the name, after the namespace if the ID has one.
func (r Ref) Path() string { return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

// ID is the form that records hold.
func (r Ref) ID() string { return r.Kind.Qualified() + "/" + r.Path() }

// String is the form for messages.
func (r Ref) String() string {
	return r.Kind.Kind + "/" + strings.TrimPrefix(r.Path(), ClusterScope+"/")
}

// Same reports whether the two name one object, even if only one has it applied server-side.
func (r Ref) Same(other Ref) bool {
	return r.Name == other.Name && r.Namespace == other.Namespace && r.Kind.GroupKind() == other.Kind.GroupKind()
}

// Compare orders by kind, then name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind.Kind, other.Kind.Kind), cmp.Compare(r.Kind.Group, other.Kind.Group), cmp.Compare(r.Name, other.Name), cmp.Compare(r.Namespace, other.Namespace),
		cmp.Compare(r.Kind.Version, other.Kind.Version))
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
		mark += listedByWord + listedBy
	}
	return mark
}

const listedByWord = " for "

// RefByMark is the inverse of Mark. It reports false for an object that has none, or another's.
func (k *Kind) RefByMark(obj metav1.Object) (ref Ref, listedBy string, marked bool) {
	mark, listedBy, elsewhere := strings.Cut(obj.GetAnnotations()[v1alpha1.AnnotationObject], listedByWord)
	if ref = (Ref{Kind: k, Name: obj.GetName()}); elsewhere {
		ref.Namespace = cmp.Or(obj.GetNamespace(), ClusterScope)
	} else {
		listedBy = obj.GetNamespace()
	}
	return ref, listedBy, mark == k.Mark(obj)
}
