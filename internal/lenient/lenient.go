// Package lenient decodes as much of one of our resources as fits its Go type. A cluster can hold
// one that does not fit, if it was stored under another schema, and it must fail no list of the others.
package lenient

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Annotation lists the lost fields. It exists only in memory.
const Annotation = v1alpha1.Domain + "/undecodable"

// Decode fills the object. If part of it is lost, the object must not be written back.
func Decode(data []byte, into metav1.Object) error {
	decode := func(data []byte) error {
		reflect.ValueOf(into).Elem().SetZero()
		return json.Unmarshal(data, into)
	}
	if decode(data) == nil {
		delete(into.GetAnnotations(), Annotation)
		return nil
	}
	var whole map[string]any
	if err := json.Unmarshal(data, &whole); err != nil {
		return err
	}
	fits := func(value any) bool {
		encoded, err := json.Marshal(value)
		return err == nil && decode(encoded) == nil
	}
	lost := dropMisfits(whole, "", fits)
	rest, err := json.Marshal(whole)
	if err == nil {
		err = decode(rest)
	}
	// The manager writes the status anew.
	lost = slices.DeleteFunc(lost, func(path string) bool { return !strings.HasPrefix(path, "spec") })
	annotations := map[string]string{}
	maps.Copy(annotations, into.GetAnnotations())
	annotations[Annotation] = strings.Join(lost, ",")
	into.SetAnnotations(annotations)
	return err
}

// dropMisfits removes the fields that do not fit, and returns their paths. An entry of a
// list goes whole: a member without its expiry would have access for good.
func dropMisfits(object map[string]any, prefix string, fits func(any) bool) (lost []string) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		fitsHere := func(value any) bool { return fits(map[string]any{key: value}) }
		fields, isObject := object[key].(map[string]any)
		entries, isList := object[key].([]any)
		switch {
		case fitsHere(object[key]):
		case isObject && fitsHere(map[string]any{}):
			lost = append(lost, dropMisfits(fields, prefix+key+".", fitsHere)...)
		case isList && fitsHere([]any{}):
			kept := []any{}
			for i, entry := range entries {
				if fitsHere([]any{entry}) {
					kept = append(kept, entry)
				} else {
					lost = append(lost, prefix+key+"["+strconv.Itoa(i)+"]")
				}
			}
			object[key] = kept
		default:
			delete(object, key)
			lost = append(lost, prefix+key)
		}
	}
	return lost
}

// Lost returns the paths in the spec that Decode left out, such as spec.members[2].
func Lost(object metav1.Object) []string {
	if lost := object.GetAnnotations()[Annotation]; lost != "" {
		return strings.Split(lost, ",")
	}
	return nil
}

// Describe words what was lost, and is empty if nothing was.
func Describe(object metav1.Object) string {
	lost := Lost(object)
	if lost == nil {
		return ""
	}
	return "has a value of the wrong type or form in " + strings.Join(lost[:min(len(lost), 5)], ", ")
}
