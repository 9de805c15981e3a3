package diff

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/hosts"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// Observed is what a namespace holds. Its objects may be a cache's, and must not be changed.
type Observed struct {
	// Objects has the Namespace, and each object that is declared or that a record names.
	Objects map[object.Ref]Found
	// Known is what the status said of each object.
	Known map[object.Ref]v1alpha1.ResourceStatus
	// Secrets has, by name and without their data, the Secrets that declared objects deliver or read.
	Secrets map[string]Found
	// MissingRoles names the ClusterRoles of declared bindings that do not exist.
	MissingRoles []string
	// Overlaps lists the host names of the policy that other namespaces may use too.
	Overlaps []admissionpolicy.Overlap
	// DefaultClasses is read only for a namespace with a policy.
	DefaultClasses []admissionpolicy.DefaultClass
	// Hosts is what there is to say of the host names that the namespace serves.
	Hosts hosts.Findings
	// UnwatchedRoutes names the resources of routes that the manager keeps failing to list.
	UnwatchedRoutes []string
	// EgressWideners are the other NetworkPolicies that allow egress, where the guard refuses new ones.
	EgressWideners *ExemptObjects
	// SharedRoles are the Roles that others' bindings give to someone outside a guarded namespace.
	SharedRoles *ExemptObjects
	// InPlaceInHome holds, for a further namespace, the templates of scope Tenant whose guardrails stand.
	InPlaceInHome map[string]bool
	// Pods has a few of the pods that are left in a terminating namespace.
	Pods []metav1.PartialObjectMetadata
}

// ExemptObjects are objects that the guard would not let a member make. A nil one says that nobody has looked.
type ExemptObjects struct {
	Names []string
	// Partial says that there may be more.
	Partial bool
}

// Found is what a read gave. The zero Found is an object that does not exist.
type Found struct {
	Object object.Object
	// Foreign says that the object is not the tenant's.
	Foreign bool
	// Unserved says that the cluster does not have the kind, or not in the declared version.
	Unserved bool
	// Misplaced says that the kind is cluster-scoped where the ID has a namespace, or the other way round.
	Misplaced bool
	// Autoscaled says that an autoscaler has set the object's replicas.
	Autoscaled bool
	// AwaitsPod says that the object is a claim which gets its volume only once a pod uses it.
	AwaitsPod bool
	// Trouble is a fault that the object itself does not show, such as a hand edit of a delivered Secret's data.
	Trouble *object.Health
	Err     error
}

// Ours returns the object if it exists and is the tenant's, and else nil.
func (o Observed) Ours(ref object.Ref) object.Object {
	if found := o.Objects[ref]; !found.Foreign {
		return found.Object
	}
	return nil
}

// Namespace returns nil while there is none.
func (o Observed) Namespace(name string) *corev1.Namespace {
	namespace, _ := o.Objects[object.Ref{Kind: object.Namespace, Name: name}].Object.(*corev1.Namespace)
	return namespace
}

// Access returns the tenant's Roles and RoleBindings.
func (o Observed) Access() (objects []object.Object) {
	for _, ref := range o.refs() {
		if obj := o.Ours(ref); obj != nil && ref.Kind.WriteGroup == object.Access {
			objects = append(objects, obj)
		}
	}
	return objects
}

func (o Observed) refs() []object.Ref {
	return slices.SortedFunc(maps.Keys(o.Objects), object.Ref.Compare)
}

// Works reports whether the object is as declared and healthy.
func (o Observed) Works(want render.Object) bool {
	current := o.Ours(want.Ref)
	return current != nil && o.settled(want.Ref, current, want.Body) && want.Kind.Health(current).OK()
}

// settled reports that applying would change nothing: the object is as
// declared, or differs just as it did when the API server last stored it.
func (o Observed) settled(ref object.Ref, current, body object.Object) bool {
	if live, read := current.(*object.Live); ref.Kind.Applied() || isUnread(current) {
		return read && live.AsDeclared(body)
	}
	merged, accepted := ref.Kind.Merge(current, body), o.Known[ref].ServerChanges
	return object.Equal(current, merged) || accepted != "" && difference(current, merged) == accepted
}

func isUnread(obj object.Object) bool {
	_, unread := obj.(*object.Unread)
	return unread
}

// difference digests how two versions of an object differ, and is empty if they do not.
func difference(stored, declared object.Object) string {
	if object.Equal(stored, declared) {
		return ""
	}
	// Objects from the API server encode, and are JSON objects.
	a, _ := json.Marshal(stored)
	b, _ := json.Marshal(declared)
	forward, _ := jsonpatch.CreateMergePatch(a, b)
	backward, _ := jsonpatch.CreateMergePatch(b, a)
	sum := sha256.Sum256(append(forward, backward...))
	return fmt.Sprintf("%x", sum[:12])
}
