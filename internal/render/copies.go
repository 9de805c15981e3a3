package render

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// Source names the Secret or ConfigMap that a copy follows.
type Source struct {
	object.Ref
	Namespace string
}

// SourceOf returns a copy's source.
func SourceOf(declared v1alpha1.Copy) Source {
	kind := object.ConfigMap
	if declared.Kind == object.Secret.Name() {
		kind = object.Secret
	}
	return Source{object.Ref{Kind: kind, Name: string(declared.Name)}, declared.Namespace}
}

func (s Source) String() string { return s.Kind.Name() + " " + s.Namespace + "/" + s.Name }

// Shareable is what may be copied of a source.
type Shareable struct {
	// Content has only the type and the data. It is nil if there is a Refusal.
	Content object.Object
	// Refusal says why the source cannot be copied, and what to do.
	Refusal string
}

// ShareableOf judges a source, which is nil if it does not exist. Nothing is kept of one that is refused.
func ShareableOf(source object.Object) Shareable {
	switch _, unread := source.(*object.Unread); {
	case source == nil:
		return Shareable{Refusal: "does not exist; create it, or remove it from the copies of the tenant or its profile"}
	case unread:
		return Shareable{Refusal: "is too large to read; remove the labels and annotations that were added to it"}
	case source.GetLabels()[v1alpha1.LabelShareable] != "true":
		return Shareable{Refusal: "lacks the label " + v1alpha1.LabelShareable + "=true; label it, or remove it from the copies of the tenant or its profile"}
	}
	if settings, ok := source.(*corev1.ConfigMap); ok {
		return Shareable{Content: &corev1.ConfigMap{Data: settings.Data, BinaryData: settings.BinaryData}}
	}
	secret := source.(*corev1.Secret)
	if secret.Type == corev1.SecretTypeServiceAccountToken {
		return Shareable{Refusal: "is a service account's token, which Kubernetes keeps only beside its account; remove it from copies"}
	}
	return Shareable{Content: &corev1.Secret{Type: secret.Type, Data: secret.Data}}
}

func copies(in input) (objects []Object) {
	for _, declared := range in.Spec.Copies {
		source := SourceOf(declared)
		// A default profile also reaches the tenant that has the source.
		if source.Namespace == in.Name && source.Name == declared.Target() {
			continue
		}
		obj := copyOf(in, source, declared.Target())
		switch i := slices.IndexFunc(objects, func(other Object) bool { return other.Ref == obj.Ref }); {
		case i < 0:
			objects = append(objects, obj)
		default:
			objects[i] = unrenderable(obj.Kind, obj.Name, fmt.Errorf("copies: two entries of one layer are named %q; remove one, or give it another name with as", obj.Name))
		}
	}
	return objects
}

func copyOf(in input, source Source, name string) Object {
	delivered := source.Kind == object.Secret && slices.ContainsFunc(in.Spec.Secrets, func(secret v1alpha1.Secret) bool { return secret.Name == name })
	shared, known := in.Copies[source]
	switch {
	case strings.HasPrefix(name, "zoperator-"):
		return unrenderable(source.Kind, name, fmt.Errorf("copies: names that start with zoperator- are reserved; set \"as\" to give the copy of the %s another name", source))
	case delivered:
		return unrenderable(source.Kind, name, fmt.Errorf("copies: %q is also an entry of secrets; rename that, or give the copy of the %s another name with as", name, source))
	case shared.Refusal != "":
		problem := object.Failed(v1alpha1.ReasonSourceUnavailable, "is not made or updated, since its source, the %s, %s", source, shared.Refusal)
		return Object{Ref: object.Ref{Kind: source.Kind, Name: name}, Problem: &problem}
	case !known:
		shared.Content = source.Kind.New()
	}
	body := object.Copy(shared.Content)
	body.SetAnnotations(map[string]string{v1alpha1.AnnotationCopyOf: source.Namespace + "/" + source.Name})
	return newObject(source.Kind, name, body)
}
