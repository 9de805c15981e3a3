package object

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Unread stands in for an object that was too large to decode, or did not decode. It has just enough
// metadata to tell whose the object is, to delete it, and to take our owner reference off it.
type Unread struct {
	metav1.ObjectMeta `json:"metadata"`
	// Reason and Message say why the object has failed.
	Reason  string `json:"-"`
	Message string `json:"-"`
}

// GetObjectKind implements runtime.Object.
func (u *Unread) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object.
func (u *Unread) DeepCopyObject() runtime.Object {
	return &Unread{ObjectMeta: *u.DeepCopy(), Reason: u.Reason, Message: u.Message}
}

// What an Unread keeps of metadata that members can pad.
const (
	mostEntries  = 8
	longestValue = 1 << 10
)

// NewUnread returns a stand-in of bounded size.
func NewUnread(object metav1.Object) *Unread {
	finalizers := object.GetFinalizers()
	return &Unread{ObjectMeta: metav1.ObjectMeta{
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion(),
		DeletionTimestamp: object.GetDeletionTimestamp(), Finalizers: slices.Clone(finalizers[:min(len(finalizers), mostEntries)]),
		Annotations: essentialAnnotations(object), OwnerReferences: essentialOwners(object.GetOwnerReferences()),
	}}
}

func essentialAnnotations(object metav1.Object) map[string]string {
	kept := map[string]string{}
	for _, key := range []string{
		v1alpha1.AnnotationObject, v1alpha1.AnnotationAddon, v1alpha1.AnnotationDelivered, v1alpha1.AnnotationUninstall,
		v1alpha1.AnnotationAnnotations, ArgoTrackingID, argoSyncOptions,
	} {
		if value, found := object.GetAnnotations()[key]; found {
			kept[key] = strings.Clone(value[:min(len(value), longestValue)])
		}
	}
	// A list that is cut must still say whether the tracking ID is ours to remove.
	if len(kept[v1alpha1.AnnotationAnnotations]) == longestValue {
		ours := slices.DeleteFunc([]string{argoSyncOptions, ArgoTrackingID}, func(key string) bool { return !setByUs(object, key) })
		kept[v1alpha1.AnnotationAnnotations] = strings.Join(ours, ",")
	}
	return kept
}

// essentialOwners keeps all references or none of others. A patch that takes ours off writes back the rest:
// with none left the object stays, while a part of them might all dangle, and have it collected.
func essentialOwners(references []metav1.OwnerReference) []metav1.OwnerReference {
	if len(references) <= mostEntries && !slices.ContainsFunc(references, func(r metav1.OwnerReference) bool { return r.Size() > longestValue }) {
		return references
	}
	if slices.ContainsFunc(references, isTenant) {
		return []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: "UserConfig"}}
	}
	return nil
}
