// Package render turns one namespace's merged spec into the objects that it stands
// for. It is pure: the same input gives the same objects, and it talks to no cluster.
//
// Objects are rendered as the API server would store them, defaults included,
// so that comparing them with the live ones finds no false difference.
package render

import (
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Sources is what objects depend on beside the spec.
type Sources struct {
	// Addons holds those of the spec's add-ons that exist.
	Addons map[string]*v1alpha1.TenantAddon
	// Renderings saves rendering an add-on again for the same inputs.
	Renderings          *addon.Cache
	ExternalSecretHosts []string
	// Copies holds the source of each copy. One that is left out, as in a plan, gives a copy with no data.
	Copies map[Source]Shareable
	// Templates holds those of the spec's templates that exist.
	Templates map[string]*template.Template
	// OwnerOf names the tenant of a namespace, if it has one. It is nil where no cluster can be asked.
	OwnerOf func(namespace string) (tenant string, exists bool)
}

type input struct {
	resolve.Namespace
	Sources
}

// Object is one object that a tenant should have.
type Object struct {
	object.Ref
	// Body is nil if there is a Problem.
	Body object.Object
	// Problem says why the object could not be rendered. A live one stays as it is.
	Problem *object.Health
	// Addon names the add-on that the object belongs to, if any.
	Addon string
	// Templated is zero unless the object comes from a template.
	tenancy.Templated
	// After lists objects that must be healthy before this one is written.
	After []object.Ref
	// ReadsSecret names a Secret of the tenant's own that the object cannot work without.
	ReadsSecret string
	// DeliversSecret marks an object from which a controller makes the Secret of the same name.
	DeliversSecret bool
}

// Desired is what a namespace should hold.
type Desired struct {
	// Namespace lacks the record, which depends on what exists.
	Namespace Object
	// Objects come after those that they wait for.
	Objects   []Object
	Addons    []Addon
	Templates []Template
	// Intruding lists the recorded bindings of templates in namespaces that have since become other tenants'.
	Intruding []object.Ref
}

// Namespace renders all that the namespace's mode has a use for.
func Namespace(ns resolve.Namespace, sources Sources) Desired {
	if !ns.Mode.Compared() {
		return Desired{Objects: Access(ns, ns.Grants)}
	}
	in, spec := input{ns, sources}, ns.Spec
	desired := Desired{Namespace: namespace(in), Objects: slices.Concat(
		resourceQuota(in),
		limitRange(in),
		networkPolicy(in),
		accessObjects(ns.Grants),
		serviceAccounts(spec.ServiceAccounts),
		copies(in),
		secrets(in),
	)}
	desired.addAddons(in)
	desired.addTemplates(in)
	in.stamp(desired.Objects...)
	in.stamp(desired.Namespace)
	// Other tenants' network rules select by this label, and mean home.
	if !ns.IsHome() {
		delete(desired.Namespace.Body.GetLabels(), v1alpha1.LabelName)
	}
	return desired
}

func newObject(kind *object.Kind, name string, body object.Object) Object {
	body.SetName(name)
	return Object{Ref: object.Ref{Kind: kind, Name: name}, Body: body}
}

func unrenderable(kind *object.Kind, name string, cause error) Object {
	return Object{Ref: object.Ref{Kind: kind, Name: name}, Problem: new(object.Failed(v1alpha1.ReasonSpecInvalid, "%v", cause))}
}

func (in input) labels() map[string]string {
	return map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy, v1alpha1.LabelName: in.Config.Name}
}

// Ownable reports whether the object may have the UserConfig as its owner.
func Ownable(ref object.Ref) bool { return !ref.Kind.Ownerless && !Shared(ref) }

// stamp gives objects the metadata that all managed objects share.
func (in input) stamp(objects ...Object) {
	for _, obj := range objects {
		body := obj.Body
		if body == nil {
			continue
		}
		body.SetNamespace(obj.In(in.Name))
		annotations := map[string]string{v1alpha1.AnnotationObject: obj.Mark(in.Name)}
		if obj.Addon != "" {
			annotations[v1alpha1.AnnotationAddon] = obj.Addon
		}
		body.SetLabels(overlay(body.GetLabels(), in.labels()))
		body.SetAnnotations(overlay(body.GetAnnotations(), annotations))
		if in.Owned && Ownable(obj.Ref) {
			body.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(in.Config, v1alpha1.GroupVersion.WithKind("UserConfig"))})
		} else if id := in.Config.Annotations[object.ArgoTrackingID]; in.Linked && id != "" && obj.Namespace == "" {
			object.Track(body, id)
		}
		if obj.Kind.Applied() {
			object.Seal(body)
		}
	}
}

// overlay returns base, as plain strings, with top laid over it.
func overlay[V ~string](base map[string]V, top map[string]string) map[string]string {
	merged := make(map[string]string, len(base)+len(top))
	for key, value := range base {
		merged[key] = string(value)
	}
	maps.Copy(merged, top)
	return merged
}

// toJSON is for this package's own plain structs, which always encode.
func toJSON[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
