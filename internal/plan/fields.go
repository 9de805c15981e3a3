package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

const hidden = "(hidden)"

// secretFields are the maps whose values are never shown.
var secretFields = map[schema.GroupKind][]string{object.Secret.GroupKind(): {"data"}, object.SealedSecret.GroupKind(): {"spec", "encryptedData"}}

// tree is an object as a reviewer needs it: without status, and without the manager's bookkeeping.
func tree(obj render.Object) map[string]any {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.Copy(obj.Body))
	if err != nil {
		panic(err) // The table's kinds all convert.
	}
	view := unstructured.Unstructured{Object: content}
	if !obj.Kind.Applied() {
		view.SetGroupVersionKind(obj.Kind.GroupVersionKind)
	}
	delete(content, "status")
	unstructured.RemoveNestedField(content, "metadata", "labels", v1alpha1.LabelBaseline)
	for _, path := range [][]string{{"metadata"}, {"spec", "template", "metadata"}, {"spec", "target", "template", "metadata"}} {
		path = append(path, "annotations")
		found, _, _ := unstructured.NestedFieldNoCopy(content, path...)
		annotations, _ := found.(map[string]any)
		maps.DeleteFunc(annotations, func(key string, _ any) bool {
			return strings.HasPrefix(key, v1alpha1.AnnotationPrefixInherited) ||
				strings.HasPrefix(key, v1alpha1.Domain+"/") && !slices.Contains([]string{v1alpha1.AnnotationContact, v1alpha1.AnnotationCopyOf, v1alpha1.AnnotationExceptions}, key)
		})
		if len(annotations) == 0 {
			unstructured.RemoveNestedField(content, path...)
		}
	}
	// A UserConfig in a file has no UID yet.
	owners := view.GetOwnerReferences()
	for i := range owners {
		owners[i].UID = ""
	}
	view.SetOwnerReferences(owners)
	return content
}

func manifestOf(obj render.Object) json.RawMessage {
	return json.RawMessage(inJSON(withoutSecrets(obj)))
}

func withoutSecrets(obj render.Object) map[string]any {
	content := tree(obj)
	if path, holdsSecrets := secretFields[obj.Kind.GroupKind()]; holdsSecrets {
		found, _, _ := unstructured.NestedFieldNoCopy(content, path...)
		values, _ := found.(map[string]any)
		for key := range values {
			values[key] = hidden
		}
	}
	return content
}

func compareBodies(old, next render.Object) []Change {
	if equality.Semantic.DeepEqual(old.Body, next.Body) {
		return nil
	}
	changes := slices.DeleteFunc(compareValues("", tree(old), tree(next)), func(change Change) bool {
		return change.To == "" && change.Path == "metadata.labels."+object.PodSecurityEnforce
	})
	if path, holdsSecrets := secretFields[next.Kind.GroupKind()]; holdsSecrets {
		for i := range changes {
			if change := &changes[i]; strings.HasPrefix(change.Path, strings.Join(path, ".")) {
				change.From, change.To = hide(change.From), hide(change.To)
			}
		}
	}
	return changes
}

// confinement lists the fields of a new guardrail, by which a reviewer tells a confined tenant from an open one, those of a
// template's new object, and the source of a new copy.
func confinement(obj render.Object) []Change {
	switch {
	case obj.Kind == object.Namespace:
		labels := maps.Clone(obj.Body.GetLabels())
		for _, own := range []string{v1alpha1.LabelManagedBy, v1alpha1.LabelName, v1alpha1.LabelTenant, v1alpha1.LabelNamespace, v1alpha1.LabelBaseline} {
			delete(labels, own)
		}
		return compareValues("metadata.labels", map[string]any{}, treeOf(labels))
	case obj.Template != "":
		content := withoutSecrets(obj)
		labels, _, _ := unstructured.NestedMap(content, "metadata", "labels")
		maps.DeleteFunc(labels, func(key string, _ any) bool {
			return key == v1alpha1.LabelManagedBy || strings.HasPrefix(key, v1alpha1.Domain)
		})
		annotations, _, _ := unstructured.NestedMap(content, "metadata", "annotations")
		delete(content, "apiVersion")
		delete(content, "kind")
		content["metadata"] = map[string]any{"labels": labels, "annotations": annotations}
		return fieldsOf("", content)
	case obj.Kind.WriteGroup == object.Guardrail:
		spec, _ := tree(obj)["spec"].(map[string]any)
		delete(spec, "podSelector")
		return compareValues("spec", map[string]any{}, spec)
	case obj.Body.GetAnnotations()[v1alpha1.AnnotationCopyOf] != "":
		return []Change{{Path: "metadata.annotations." + v1alpha1.AnnotationCopyOf, To: inJSON(obj.Body.GetAnnotations()[v1alpha1.AnnotationCopyOf])}}
	default:
		return nil
	}
}

// fieldsOf lists a new value field by field, and a list entry by entry.
func fieldsOf(path string, value any) (changes []Change) {
	fields, isMap := value.(map[string]any)
	if entries, isList := value.([]any); isList && len(entries) > 0 {
		return compareEntries(path+"[]", nil, entries)
	} else if !isMap || len(fields) == 0 && !strings.HasPrefix(path, "metadata") {
		return compareValues(path, nil, value)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		changes = append(changes, fieldsOf(strings.TrimPrefix(path+"."+key, "."), fields[key])...)
	}
	return changes
}

// treeOf returns one of the API's own values as plain JSON data.
func treeOf[T any](value T) (plain any) {
	_ = json.Unmarshal([]byte(inJSON(value)), &plain) // It was just encoded.
	return plain
}

func hide(value string) string {
	if value == "" {
		return ""
	}
	return hidden
}

func compareValues(path string, old, next any) (changes []Change) {
	oldMap, wasMap := old.(map[string]any)
	nextMap, isMap := next.(map[string]any)
	oldList, wasList := old.([]any)
	nextList, isList := next.([]any)
	switch {
	case wasMap && isMap:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldMap)), maps.Keys(nextMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			changes = append(changes, compareValues(strings.TrimPrefix(path+"."+key, "."), oldMap[key], nextMap[key])...)
		}
	case wasList && isList && len(oldList) == len(nextList):
		for i := range oldList {
			changes = append(changes, compareValues(fmt.Sprintf("%s[%d]", path, i), oldList[i], nextList[i])...)
		}
	case wasList && isList:
		changes = compareEntries(path+"[]", oldList, nextList)
	case inJSON(old) != inJSON(next):
		changes = []Change{{path, inJSON(old), inJSON(next)}}
	}
	return changes
}

// compareEntries shows only the entries that come or go, as the others merely move.
func compareEntries(path string, old, next []any) (changes []Change) {
	unmatched := map[string]int{}
	for _, entry := range next {
		unmatched[inJSON(entry)]++
	}
	for _, entry := range old {
		if text := inJSON(entry); unmatched[text] > 0 {
			unmatched[text]--
		} else {
			changes = append(changes, Change{Path: path, From: text})
		}
	}
	for _, entry := range next {
		if text := inJSON(entry); unmatched[text] > 0 {
			unmatched[text]--
			changes = append(changes, Change{Path: path, To: text})
		}
	}
	return changes
}

func inJSON(value any) string {
	if value == nil {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	return strings.TrimSpace(text.String())
}
