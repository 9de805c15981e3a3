package object

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// ArgoTrackingID is the annotation by which Argo CD ties an object to an application.
const ArgoTrackingID = "argocd.argoproj.io/tracking-id"

// Deleting an application deletes every ownerless object that has its tracking ID, but for those with these options.
const (
	argoSyncOptions = "argocd.argoproj.io/sync-options"
	argoKeep        = "Delete=false,Prune=false"
)

// Track makes Argo CD show a declared object under an application, and never delete it.
// An object that declares sync options of its own is left out, as the two would clash.
func Track(declared metav1.Object, id string) {
	if annotations := declared.GetAnnotations(); annotations[argoSyncOptions] == "" {
		annotations[ArgoTrackingID], annotations[argoSyncOptions] = id, argoKeep
		declared.SetAnnotations(annotations)
	}
}

// Tracked reports whether the object has a tracking ID that the manager set.
func Tracked(live metav1.Object) bool {
	return live.GetAnnotations()[ArgoTrackingID] != "" && setByUs(live, ArgoTrackingID)
}

// Protected reports whether deleting an application leaves the object alone.
func Protected(object metav1.Object) bool {
	annotations := object.GetAnnotations()
	return annotations[ArgoTrackingID] == "" || annotations[argoSyncOptions] == argoKeep
}

// Protect keeps Argo CD from deleting an object that release 0.1.0 gave a tracking ID alone.
func Protect(live metav1.Object) {
	if !Tracked(live) {
		return
	}
	switch annotations := live.GetAnnotations(); annotations[argoSyncOptions] {
	case argoKeep:
	case "":
		setOwnAnnotation(live, argoSyncOptions, argoKeep)
	default:
		Untrack(live)
	}
}

// Untrack takes back what Track gave.
func Untrack(live metav1.Object) {
	if !Tracked(live) {
		return
	}
	if removeOwnAnnotation(live, ArgoTrackingID); live.GetAnnotations()[argoSyncOptions] == argoKeep {
		removeOwnAnnotation(live, argoSyncOptions)
	}
}

// AllowDeletion gives a Namespace the annotation that its deletion needs.
func AllowDeletion(namespace Object) {
	if namespace.GetAnnotations()[v1alpha1.AnnotationAllowDeletion] != "true" {
		setOwnAnnotation(namespace, v1alpha1.AnnotationAllowDeletion, "true")
	}
}

// OthersAllowDeletion reports whether a Namespace has that annotation, and not from AllowDeletion.
func OthersAllowDeletion(namespace metav1.Object) bool {
	annotations := namespace.GetAnnotations()
	return annotations[v1alpha1.AnnotationAllowDeletion] == "true" && !slices.Contains(splitList(annotations[v1alpha1.AnnotationAnnotations]), v1alpha1.AnnotationAllowDeletion)
}

// DisallowDeletion takes back what AllowDeletion gave to a Namespace that then stayed. An admin's annotation stays.
func DisallowDeletion(namespace Object) {
	removeOwnAnnotation(namespace, v1alpha1.AnnotationAllowDeletion)
}

// setOwnAnnotation also lists the key as ours, so that a merge removes it again.
func setOwnAnnotation(live metav1.Object, key, value string) {
	keys := append(splitList(live.GetAnnotations()[v1alpha1.AnnotationAnnotations]), key)
	slices.Sort(keys)
	live.SetAnnotations(labels.Merge(live.GetAnnotations(), labels.Set{key: value, v1alpha1.AnnotationAnnotations: strings.Join(slices.Compact(keys), ",")}))
}

func removeOwnAnnotation(live metav1.Object, key string) {
	if !setByUs(live, key) {
		return
	}
	annotations := live.GetAnnotations()
	keys := slices.DeleteFunc(splitList(annotations[v1alpha1.AnnotationAnnotations]), func(listed string) bool { return listed == key })
	if annotations[v1alpha1.AnnotationAnnotations] = strings.Join(keys, ","); len(keys) == 0 {
		delete(annotations, v1alpha1.AnnotationAnnotations)
	}
	delete(annotations, key)
	live.SetAnnotations(annotations)
}

// yieldToArgoCD drops our tracking from the desired annotations where someone else has set either of the two.
func yieldToArgoCD(live metav1.Object, desired map[string]string) {
	foreign := func(key string) bool { return live.GetAnnotations()[key] != "" && !setByUs(live, key) }
	if desired[ArgoTrackingID] == "" || !foreign(ArgoTrackingID) && !foreign(argoSyncOptions) {
		return
	}
	delete(desired, ArgoTrackingID)
	if desired[argoSyncOptions] == argoKeep {
		delete(desired, argoSyncOptions)
	}
}

func setByUs(live metav1.Object, annotation string) bool {
	return slices.Contains(splitList(live.GetAnnotations()[v1alpha1.AnnotationAnnotations]), annotation)
}

func isTenant(reference metav1.OwnerReference) bool {
	return reference.Kind == "UserConfig" && strings.HasPrefix(reference.APIVersion, v1alpha1.GroupVersion.Group+"/")
}

// SetOwner replaces an object's references to UserConfigs, of which owners holds one or none.
func SetOwner(object metav1.Object, owners []metav1.OwnerReference) {
	references := object.GetOwnerReferences()
	place := slices.IndexFunc(references, isTenant)
	if place < 0 {
		place = len(references)
	}
	object.SetOwnerReferences(slices.DeleteFunc(references, isTenant))
	for _, owner := range owners {
		// The API server allows only one controller.
		if metav1.GetControllerOfNoCopy(object) != nil {
			owner.Controller = nil
		}
		object.SetOwnerReferences(slices.Insert(object.GetOwnerReferences(), place, owner))
	}
	if len(object.GetOwnerReferences()) == 0 {
		object.SetOwnerReferences(nil)
	}
}
