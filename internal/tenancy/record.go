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
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
)

// Record is what a Namespace's annotations say about its tenant.
type Record struct {
	Owner    string
	OwnerUID types.UID
	Username string
	Origin   v1alpha1.NamespaceOrigin
	// TakenFrom names the tenants that had the namespace before it was taken over, the latest first.
	TakenFrom []Former
	// Inventory is written before the objects in it are made, so that none is forgotten in a crash.
	Inventory []object.Ref
	// Templated has those of the inventory that come from templates.
	Templated map[object.Ref]Templated
	// Unknown has the entries of the inventory that this version cannot read. A later one may have written them.
	Unknown []string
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
	// Budget is nil if it has none.
	Budget *Budget
	// PodResources is the value of AnnotationPodResources.
	PodResources string
	Deferred     Deferred
	// Baseline says that the baseline holds, and so that the namespace has inherited what it needs.
	Baseline bool
	// Inherited has, for each inherited exception, the objects that need it, or its end in RFC 3339 once they are gone.
	Inherited map[v1alpha1.Exception]string
	// Guarded says that the guard has been on. It then stays on.
	Guarded bool
	// Quarantined keeps the namespace's service accounts out of other tenants, also once its own is gone.
	Quarantined bool
	// Quarantine is spec.quarantine in JSON, if the command set it.
	Quarantine string
	// QuarantineKey is set until all that a quarantine took out of others' objects is given back.
	QuarantineKey string
}

// Addon is what was last applied of an add-on.
type Addon struct {
	Version string `json:"version"`
	// Corefile is a digest of the tenant's Corefile, and WrittenFor the version that it was first applied with.
	Corefile   string `json:"corefile,omitempty"`
	WrittenFor string `json:"writtenFor,omitempty"`
}

// Departure is how a namespace was left by its UserConfig, its entry or its request. It is zero for one that is served.
type Departure struct {
	// Orphaned says that it is kept for good, and Retained that its members lost their access too.
	Orphaned, Retained bool
	DeleteAfter        time.Time
	// GracePeriod is empty beside a deadline that an earlier release wrote.
	GracePeriod v1alpha1.Duration
	// Postponed is the UID of the Namespace whose deadline was moved. One that is restored has another.
	// It is HeldPast while a tenant waits for the namespace beyond the deadline.
	Postponed types.UID
}

// HeldPast says that a deadline is to be moved once nothing holds the namespace. Otherwise taking a rename back would delete it.
const HeldPast types.UID = "held"

// CalledOff reports whether an admin has removed the deadline, to keep the namespace.
func (d Departure) CalledOff() bool { return d.GracePeriod != "" && d.DeleteAfter.IsZero() }

// Scheduled reports whether a grace period has begun, also if it was called off.
func (d Departure) Scheduled() bool { return d.GracePeriod != "" || !d.DeleteAfter.IsZero() }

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
	record.AccountNamespaces, record.Templated = AccountNamespaces(namespace), readTemplated(annotations[v1alpha1.AnnotationTemplated])
	record.TakenFrom = TakenFrom(namespace)
	decode(annotations[v1alpha1.AnnotationAddons], &record.Addons)
	for entry := range strings.SplitSeq(annotations[v1alpha1.AnnotationInventory], ",") {
		if ref, ok := object.ParseRef(entry); ok && ref.Kind != object.Namespace {
			record.Inventory = append(record.Inventory, ref)
		} else if !ok && entry != "" {
			record.Unknown = append(record.Unknown, entry)
		}
	}
	decode(annotations[v1alpha1.AnnotationShare], &record.Share)
	decode(annotations[v1alpha1.AnnotationBudget], &record.Budget)
	decode(annotations[v1alpha1.AnnotationDeferred], &record.Deferred)
	record.PodResources = annotations[v1alpha1.AnnotationPodResources]
	record.Further = readFurther(namespace)
	record.Guarded = annotations[v1alpha1.AnnotationGuarded] == "true" || namespace.Labels[v1alpha1.LabelGuard] == "true"
	record.Baseline = annotations[v1alpha1.AnnotationBaseline] == "true" || namespace.Labels[v1alpha1.LabelBaseline] == "true"
	record.Inherited = admissionpolicy.InheritedOn(namespace)
	record.Quarantined = annotations[v1alpha1.AnnotationQuarantined] == "true"
	record.Quarantine, record.QuarantineKey = annotations[v1alpha1.AnnotationQuarantine], annotations[v1alpha1.AnnotationQuarantineKey]
	record.Orphaned, record.Retained = annotations[v1alpha1.AnnotationOrphaned] == "true", annotations[v1alpha1.AnnotationRetained] == "true"
	record.GracePeriod, record.Postponed = v1alpha1.Duration(annotations[v1alpha1.AnnotationGracePeriod]), types.UID(annotations[v1alpha1.AnnotationPostponed])
	// A deadline that is garbled, or copied from another namespace, is none.
	if deadline, err := time.Parse(time.RFC3339, annotations[v1alpha1.AnnotationDeleteAfter]); err == nil && object.Namespace.Marked(namespace) {
		record.DeleteAfter = deadline
	}
	return record
}

// AccountNamespaces reads that part of the record alone.
func AccountNamespaces(namespace *corev1.Namespace) (identities map[string]string) {
	decode(namespace.Annotations[v1alpha1.AnnotationAccountNamespaces], &identities)
	return identities
}

// WriteTo puts the record on a namespace.
func (r Record) WriteTo(namespace metav1.Object) {
	entries := make([]string, len(r.Inventory))
	for i, ref := range r.Inventory {
		entries[i] = ref.ID()
	}
	entries = append(entries, r.Unknown...)
	slices.Sort(entries)
	values := map[string]string{
		v1alpha1.AnnotationObject:            object.Namespace.Mark(namespace),
		v1alpha1.AnnotationOwner:             r.Owner,
		v1alpha1.AnnotationOwnerUID:          string(r.OwnerUID),
		v1alpha1.AnnotationUsername:          r.Username,
		v1alpha1.AnnotationOrigin:            string(r.Origin),
		v1alpha1.AnnotationTakenFrom:         formatTakenFrom(r.TakenFrom),
		v1alpha1.AnnotationInventory:         strings.Join(slices.Compact(entries), ","),
		v1alpha1.AnnotationProfile:           r.Profile,
		v1alpha1.AnnotationProfiles:          r.Profiles,
		v1alpha1.AnnotationAddons:            inJSON(r.Addons),
		v1alpha1.AnnotationTemplated:         r.encodeTemplated(),
		v1alpha1.AnnotationAccountNamespaces: inJSON(r.AccountNamespaces),
		v1alpha1.AnnotationRecreated:         r.Recreated,
		v1alpha1.AnnotationOrphaned:          trueOrEmpty(r.Orphaned),
		v1alpha1.AnnotationGuarded:           trueOrEmpty(r.Guarded),
		v1alpha1.AnnotationQuarantined:       trueOrEmpty(r.Quarantined),
		v1alpha1.AnnotationQuarantine:        r.Quarantine,
		v1alpha1.AnnotationQuarantineKey:     r.QuarantineKey,
		v1alpha1.AnnotationRetained:          trueOrEmpty(r.Retained),
		v1alpha1.AnnotationDeleteAfter:       "",
		v1alpha1.AnnotationGracePeriod:       string(r.GracePeriod),
		v1alpha1.AnnotationPostponed:         string(r.Postponed),
		v1alpha1.AnnotationShare:             inJSON(r.Share),
		v1alpha1.AnnotationBudget:            "",
		v1alpha1.AnnotationPodResources:      r.PodResources,
	}
	if r.Budget != nil {
		values[v1alpha1.AnnotationBudget] = encode(r.Budget)
	}
	r.addTo(values)
	if !r.DeleteAfter.IsZero() {
		values[v1alpha1.AnnotationDeleteAfter] = r.DeleteAfter.UTC().Format(time.RFC3339)
	}
	namespace.SetAnnotations(withValues(namespace.GetAnnotations(), values))
	namespace.SetLabels(withValues(namespace.GetLabels(), map[string]string{v1alpha1.LabelClosed: trueOrEmpty(r.QuarantineKey != "")}))
	r.WriteBaselineTo(namespace)
}

// WriteBaselineTo puts only the baseline, its inherited exceptions and the deferred caps on a namespace.
func (r Record) WriteBaselineTo(namespace metav1.Object) {
	values := map[string]string{v1alpha1.AnnotationBaseline: trueOrEmpty(r.Baseline), v1alpha1.AnnotationDeferred: ""}
	if len(r.Deferred.Caps) > 0 {
		values[v1alpha1.AnnotationDeferred] = encode(r.Deferred)
	}
	for exception := range admissionpolicy.InheritedOn(namespace) {
		values[v1alpha1.AnnotationPrefixInherited+string(exception)] = ""
	}
	for exception, value := range r.Inherited {
		values[v1alpha1.AnnotationPrefixInherited+string(exception)] = value
	}
	namespace.SetAnnotations(withValues(namespace.GetAnnotations(), values))
	namespace.SetLabels(withValues(namespace.GetLabels(), map[string]string{v1alpha1.LabelBaseline: trueOrEmpty(r.Baseline)}))
}

// withValues removes the keys whose value is empty.
func withValues(set, values map[string]string) map[string]string {
	for key, value := range values {
		switch {
		case value == "":
			delete(set, key)
		case set == nil:
			set = map[string]string{key: value}
		default:
			set[key] = value
		}
	}
	return set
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

func decode[T any](encoded string, into *T) {
	if encoded != "" {
		_ = json.Unmarshal([]byte(encoded), into) // What is garbled is written anew.
	}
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
