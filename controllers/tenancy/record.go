// Package tenancy decides whose a namespace is, from the record kept on it.
package tenancy

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
)

// Record is what a Namespace's annotations say about its tenant.
type Record struct {
	Owner    string
	OwnerUID types.UID
	Username string
	Origin   v1alpha1.NamespaceOrigin
	// Inventory is written before the objects in it are made, so that none is forgotten in a crash.
	Inventory []kinds.Ref
	// Profile is that of spec.profile as last applied, and Profiles a list of the others, in JSON.
	Profile, Profiles string
	Addons            map[string]Addon
	// AccountNamespaces identifies, by name, each other tenant's namespace that has a service account among the members.
	AccountNamespaces map[string]string
	// Recreated is when the namespace was made again after it was lost, in RFC 3339.
	Recreated string
	Departure
	Further
	// Share is the namespace's part of its tenant's budget, if that has one.
	Share corev1.ResourceList
	// Guarded says that the guard has been on. It then stays on.
	Guarded bool
	// Quarantined keeps the namespace's service accounts out of other tenants, also once its own is gone.
	Quarantined bool
}

// Addon is what was last applied of an add-on.
type Addon struct {
	Version string `json:"version"`
	// Corefile is a digest of the tenant's Corefile, and WrittenFor the version that it was first applied with.
	Corefile   string `json:"corefile,omitempty"`
	WrittenFor string `json:"writtenFor,omitempty"`
}

// Departure is how a deleted UserConfig left its namespace. It is zero for a present tenant.
type Departure struct {
	Orphaned    bool
	DeleteAfter time.Time
}

// Read returns a namespace's record, which is empty if it has none or is nil.
func Read(namespace *corev1.Namespace) Record {
	if namespace == nil {
		return Record{}
	}
	annotations := namespace.Annotations
	record := Record{
		Owner:     annotations[v1alpha1.AnnotationOwner],
		OwnerUID:  types.UID(annotations[v1alpha1.AnnotationOwnerUID]),
		Username:  annotations[v1alpha1.AnnotationUsername],
		Origin:    v1alpha1.NamespaceOrigin(annotations[v1alpha1.AnnotationOrigin]),
		Profile:   annotations[v1alpha1.AnnotationProfile],
		Profiles:  annotations[v1alpha1.AnnotationProfiles],
		Recreated: annotations[v1alpha1.AnnotationRecreated],
	}
	if accounts := annotations[v1alpha1.AnnotationAccountNamespaces]; accounts != "" {
		_ = json.Unmarshal([]byte(accounts), &record.AccountNamespaces)
	}
	if addons := annotations[v1alpha1.AnnotationAddons]; addons != "" {
		_ = json.Unmarshal([]byte(addons), &record.Addons) // What is garbled is written anew.
	}
	for entry := range strings.SplitSeq(annotations[v1alpha1.AnnotationInventory], ",") {
		if ref, ok := kinds.ParseRef(entry); ok && ref.Kind != kinds.Namespace {
			record.Inventory = append(record.Inventory, ref)
		}
	}
	if share := annotations[v1alpha1.AnnotationShare]; share != "" {
		_ = json.Unmarshal([]byte(share), &record.Share)
	}
	record.Further = readFurther(namespace)
	record.Guarded = annotations[v1alpha1.AnnotationGuarded] == "true" || namespace.Labels[v1alpha1.LabelGuard] == "true"
	record.Quarantined = annotations[v1alpha1.AnnotationQuarantined] == "true"
	record.Orphaned = annotations[v1alpha1.AnnotationOrphaned] == "true"
	// A deadline that is garbled, or copied from another namespace, is none.
	if deadline, err := time.Parse(time.RFC3339, annotations[v1alpha1.AnnotationDeleteAfter]); err == nil && kinds.Namespace.Marked(namespace) {
		record.DeleteAfter = deadline
	}
	return record
}

// WriteTo puts the record on a namespace.
func (r Record) WriteTo(namespace metav1.Object) {
	entries := make([]string, len(r.Inventory))
	for i, ref := range r.Inventory {
		entries[i] = ref.String()
	}
	slices.Sort(entries)
	values := map[string]string{
		v1alpha1.AnnotationObject:            kinds.Namespace.Mark(namespace),
		v1alpha1.AnnotationOwner:             r.Owner,
		v1alpha1.AnnotationOwnerUID:          string(r.OwnerUID),
		v1alpha1.AnnotationUsername:          r.Username,
		v1alpha1.AnnotationOrigin:            string(r.Origin),
		v1alpha1.AnnotationInventory:         strings.Join(slices.Compact(entries), ","),
		v1alpha1.AnnotationProfile:           r.Profile,
		v1alpha1.AnnotationProfiles:          r.Profiles,
		v1alpha1.AnnotationAddons:            inJSON(r.Addons),
		v1alpha1.AnnotationAccountNamespaces: inJSON(r.AccountNamespaces),
		v1alpha1.AnnotationRecreated:         r.Recreated,
		v1alpha1.AnnotationOrphaned:          trueOrEmpty(r.Orphaned),
		v1alpha1.AnnotationGuarded:           trueOrEmpty(r.Guarded),
		v1alpha1.AnnotationQuarantined:       trueOrEmpty(r.Quarantined),
		v1alpha1.AnnotationDeleteAfter:       "",
		v1alpha1.AnnotationShare:             inJSON(r.Share),
	}
	r.addTo(values)
	if !r.DeleteAfter.IsZero() {
		values[v1alpha1.AnnotationDeleteAfter] = r.DeleteAfter.UTC().Format(time.RFC3339)
	}
	annotations := namespace.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	for key, value := range values {
		if annotations[key] = value; value == "" {
			delete(annotations, key)
		}
	}
	namespace.SetAnnotations(annotations)
}

func trueOrEmpty(holds bool) string {
	if holds {
		return "true"
	}
	return ""
}

func inJSON[K ~string, V any](entries map[K]V) string {
	if len(entries) == 0 {
		return ""
	}
	return encode(entries)
}

func encode[T any](value T) string {
	encoded, _ := json.Marshal(value) // The record's types always encode.
	return string(encoded)
}

// HeldBy returns the record with the tenant as the owner.
func (r Record) HeldBy(tenant *v1alpha1.UserConfig, origin v1alpha1.NamespaceOrigin) Record {
	r.Owner, r.OwnerUID, r.Username, r.Origin = tenant.Name, tenant.UID, tenant.Spec.Identity.Username, origin
	return r
}
