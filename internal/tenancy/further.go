package tenancy

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// Further is the part of a record that the home namespace lacks.
type Further struct {
	Entry Entry
	// Request is nil unless a TenantNamespace asked for the namespace.
	Request *Acceptance
	// Template is selfService.template as last applied, in JSON.
	Template string
	Objects  Objects
}

// Entry is what outlasts the entry of spec.namespaces. A requested namespace has the name and the template's grace period, and is dropped during that.
type Entry struct {
	Name string `json:"name"`
	// DeletionPolicy and DeletionGracePeriod are the entry's own.
	DeletionPolicy      v1alpha1.DeletionPolicy `json:"deletionPolicy,omitempty"`
	DeletionGracePeriod v1alpha1.Duration       `json:"deletionGracePeriod,omitempty"`
	// TenantGracePeriod is the tenant's, for an entry that says Delete and has none of its own.
	TenantGracePeriod v1alpha1.Duration `json:"tenantGracePeriod,omitempty"`
	Dropped           bool              `json:"dropped,omitempty"`
}

// Acceptance is what was granted to a request. Its UIDs tell a request that someone
// deleted from one that went with its namespace or its CRD, or that a restore has yet to bring.
type Acceptance struct {
	Request types.UID `json:"uid"`
	Home    types.UID `json:"homeUID"`
	CRD     types.UID `json:"crdUID"`
	// Namespace is empty until the first write after the namespace was made.
	Namespace types.UID `json:"namespaceUID,omitempty"`
	// Lifetime is the request's own, and Deadline is zero for a namespace that stays.
	Lifetime v1alpha1.Duration `json:"lifetime,omitempty"`
	Deadline time.Time         `json:"deadline,omitzero"`
	// Postponed is as in a Departure, for this deadline.
	Postponed types.UID `json:"postponed,omitempty"`
	// OverLimit says that the namespace was restored after others had taken all places. It gives no access until one is free.
	OverLimit bool `json:"overLimit,omitempty"`
}

// readFurther takes what is garbled, or copied from another namespace, for nothing.
func readFurther(namespace *corev1.Namespace) (further Further) {
	annotations := namespace.Annotations
	entry := annotations[v1alpha1.AnnotationEntry]
	if entry == "" || !object.Namespace.Marked(namespace) || json.Unmarshal([]byte(entry), &further.Entry) != nil {
		return Further{}
	}
	if request := annotations[v1alpha1.AnnotationRequest]; request != "" && json.Unmarshal([]byte(request), &further.Request) != nil {
		further.Request = &Acceptance{}
	}
	further.Template, further.Objects = annotations[v1alpha1.AnnotationTemplate], Objects(annotations[v1alpha1.AnnotationObjects])
	return further
}

func (f Further) addTo(annotations map[string]string) {
	annotations[v1alpha1.AnnotationTemplate], annotations[v1alpha1.AnnotationObjects] = f.Template, string(f.Objects)
	annotations[v1alpha1.AnnotationEntry], annotations[v1alpha1.AnnotationRequest] = "", ""
	if f.Entry.Name != "" {
		annotations[v1alpha1.AnnotationEntry] = encode(f.Entry)
	}
	if f.Request != nil {
		annotations[v1alpha1.AnnotationRequest] = encode(f.Request)
	}
}

// Objects holds, for a further namespace, what status.resources holds for home:
// each object's UID and serverChanges. It names objects by digest, to stay small.
type Objects string

func digestOf(ref object.Ref) string {
	sum := sha256.Sum256([]byte(ref.ID()))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

// Known returns what is recorded of those of the objects that have been seen.
func (o Objects) Known(refs []object.Ref) (known []v1alpha1.ResourceStatus) {
	byDigest := map[string]string{}
	for entry := range strings.SplitSeq(string(o), ",") {
		digest, facts, _ := strings.Cut(entry, ":")
		byDigest[digest] = facts
	}
	for _, ref := range refs {
		if uid, changes, found := strings.Cut(byDigest[digestOf(ref)], ":"); found {
			seen := ref.Listing()
			seen.Status, seen.UID, seen.ServerChanges = v1alpha1.Success, types.UID(uid), changes
			known = append(known, seen)
		}
	}
	return known
}

// RecordObjects adds to a further namespace's record what is known only once it and its objects exist.
func RecordObjects(namespace *corev1.Namespace, seen []v1alpha1.ResourceStatus) {
	entries := make([]string, len(seen))
	for i, obj := range seen {
		ref, _ := object.RefOf(obj)
		entries[i] = digestOf(ref) + ":" + string(obj.UID) + ":" + obj.ServerChanges
	}
	slices.Sort(entries)
	metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, v1alpha1.AnnotationObjects, strings.Join(entries, ","))
	if accepted := readFurther(namespace).Request; accepted != nil && accepted.Namespace == "" {
		accepted.Namespace = namespace.UID
		namespace.Annotations[v1alpha1.AnnotationRequest] = encode(accepted)
	}
}

// FurtherOwner names the tenant of a further namespace, and is empty for any other. It does not decode the record.
func FurtherOwner(namespace metav1.Object) string {
	if annotations := namespace.GetAnnotations(); annotations[v1alpha1.AnnotationEntry] != "" {
		return annotations[v1alpha1.AnnotationOwner]
	}
	return ""
}
