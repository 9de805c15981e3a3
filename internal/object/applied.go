package object

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// appliedKinds holds each Kind that AppliedKind has made.
var appliedKinds sync.Map

// AppliedKind returns the Kind of objects that are applied server-side, whether or not the table has a row of that name. They
// are declared as Unstructured, and read as Live. It has no version or resource: only a cluster knows those.
func AppliedKind(name schema.GroupKind) *Kind {
	kind, found := appliedKinds.Load(name)
	if !found {
		// Any of them may hold data, which the garbage collector must not take with a UserConfig.
		kind, _ = appliedKinds.LoadOrStore(name, &Kind{
			Traits:    Traits{GroupVersionKind: name.WithVersion(""), WriteGroup: Content, Component: "what defines it", Ownerless: true},
			Immutable: func(_, _ Object) bool { return false },
			Health: func(obj Object) Health {
				if live, read := obj.(*Live); read {
					return live.health
				}
				return Healthy
			},
		})
	}
	return kind.(*Kind)
}

// Seal completes a declared object of an applied kind, with a digest of all else in it.
func Seal(declared Object) {
	keys := &unstructured.Unstructured{}
	mergeKeys(keys, declared)
	labels, annotations := keys.GetLabels(), keys.GetAnnotations()
	labels[v1alpha1.LabelApplied] = "true"
	declared.SetLabels(labels)
	declared.SetAnnotations(annotations)
	encoded, _ := json.Marshal(declared.(*unstructured.Unstructured).Object) // It holds only JSON's own types.
	sum := sha256.Sum256(encoded)
	annotations[v1alpha1.AnnotationInputs] = fmt.Sprintf("%x", sum[:12])
	declared.SetAnnotations(annotations)
}

// Annotation reads one, without the copy of all that an Unstructured would make.
func Annotation(obj Object, key string) string {
	if untyped, ok := obj.(*unstructured.Unstructured); ok {
		value, _, _ := unstructured.NestedString(untyped.Object, "metadata", "annotations", key)
		return value
	}
	return obj.GetAnnotations()[key]
}

// Live is what is kept of a stored object of an applied kind. Nothing that members can write sizes it.
type Live struct {
	metav1.ObjectMeta `json:"metadata"`

	health Health
	// ownership is nil unless the object is protected.
	ownership *ownership
}

// GetObjectKind implements runtime.Object.
func (l *Live) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object.
func (l *Live) DeepCopyObject() runtime.Object {
	return &Live{ObjectMeta: *l.DeepCopy(), health: l.health, ownership: l.ownership}
}

// Protected reports whether it has both its mark and LabelApplied. An admission policy keeps members from writing such an object.
func (l *Live) Protected() bool { return l.ownership != nil }

// AsDeclared reports whether applying a sealed object would change nothing.
func (l *Live) AsDeclared(declared Object) bool {
	return l.Protected() && l.Annotations[v1alpha1.AnnotationInputs] == Annotation(declared, v1alpha1.AnnotationInputs) &&
		l.ownership.covers(declared.(*unstructured.Unstructured).Object)
}

// largestStatus is the most that is decoded to judge an object. Members may be able to write its status.
const largestStatus = 64 << 10

// DecodeLive reads an object of an applied kind from JSON.
func (k *Kind) DecodeLive(data []byte) (*Live, error) {
	var fields map[string]json.RawMessage
	var metadata metav1.ObjectMeta
	if err := utiljson.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	if err := utiljson.Unmarshal(fields["metadata"], &metadata); err != nil {
		return nil, err
	}
	live := &Live{ObjectMeta: NewUnread(&metadata).ObjectMeta, health: Healthy}
	if _, _, marked := k.RefByMark(&metadata); !marked || metadata.Labels[v1alpha1.LabelApplied] != "true" {
		return live, nil
	}
	live.OwnerReferences = metadata.OwnerReferences
	live.Labels = map[string]string{v1alpha1.LabelName: metadata.Labels[v1alpha1.LabelName]}
	for _, key := range []string{v1alpha1.AnnotationInputs, v1alpha1.AnnotationRenderedFrom} {
		if value, has := metadata.Annotations[key]; has {
			live.Annotations[key] = value
		}
	}
	if metadata.Annotations[v1alpha1.AnnotationHealth] != "ignore" {
		live.health = k.judge(metadata.Generation, fields)
	}
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return !isContent(name) })
	live.ownership = newOwnership(metadata.ManagedFields, fields)
	return live, nil
}

func isContent(field string) bool {
	return field != "apiVersion" && field != "kind" && field != "metadata" && field != "status"
}

// judge goes by kstatus, for which an object with no status is current.
func (k *Kind) judge(generation int64, fields map[string]json.RawMessage) Health {
	if size := len(fields["status"]); size == 0 {
		return Healthy
	} else if size > largestStatus {
		return Failed(v1alpha1.ReasonObjectTooLarge, "cannot be judged, since its status is larger than the limit of %d KiB; shorten that, or annotate it %s=ignore where it is declared",
			largestStatus>>10, v1alpha1.AnnotationHealth)
	}
	judged := &unstructured.Unstructured{Object: map[string]any{"spec": decoded(fields["spec"]), "status": decoded(fields["status"])}}
	judged.SetGroupVersionKind(k.GroupKind().WithVersion("v1")) // kstatus goes by the group and the kind.
	judged.SetGeneration(generation)
	switch result, err := status.Compute(judged); {
	case err != nil:
		return Waiting("cannot be judged: %.300s", err)
	case result.Status == status.CurrentStatus:
		return Healthy
	case result.Status == status.FailedStatus:
		return Failed(v1alpha1.ReasonObjectFailed, "has failed; see its status and its Events: %.900s", result.Message)
	default:
		return Waiting("is not ready: %.900s", result.Message)
	}
}

// decoded takes JSON that is known to be valid, or none.
func decoded(data []byte) (value any) {
	_ = utiljson.Unmarshal(data, &value)
	return value
}

// TenantTemplate is no managed kind. Its ID stands for all of a template's objects where a step waits for them.
var TenantTemplate = &Kind{Traits: Traits{GroupVersionKind: v1alpha1.GroupVersion.WithKind("TenantTemplate")}}
