package object

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// ownership tells drift in an applied object. Whoever changes or removes a field that we applied takes it out of our
// managedFields, while defaults, rewritten quantities and mutating webhooks leave it there. So no value need be compared.
type ownership struct {
	// once asks only for the object that was applied, which its digest identifies, so one answer lasts.
	once    sync.Once
	covered bool
	// These are our field set, the other managers' and the object. They are dropped once they have given that answer.
	fields  []byte
	others  [][]byte
	content map[string]json.RawMessage
}

func newOwnership(managed []metav1.ManagedFieldsEntry, content map[string]json.RawMessage) *ownership {
	o := &ownership{content: content}
	for _, entry := range managed {
		switch {
		case entry.Subresource != "" || entry.FieldsV1 == nil:
		case entry.Manager == v1alpha1.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply:
			o.fields = entry.FieldsV1.GetRawBytes()
		default:
			o.others = append(o.others, entry.FieldsV1.GetRawBytes())
		}
	}
	return o
}

// covers reports whether every field of the declared object is still ours.
func (o *ownership) covers(declared map[string]any) bool {
	o.once.Do(func() {
		set, _ := decoded(o.fields).(map[string]any)
		live, wanted := map[string]any{}, map[string]any{}
		for name, value := range declared {
			if isContent(name) {
				wanted[name], live[name] = value, decoded(o.content[name])
			}
		}
		metadata := map[string]any{}
		for _, name := range []string{"labels", "annotations", "finalizers"} {
			if value, has := declared["metadata"].(map[string]any)[name]; has {
				metadata[name] = value
			}
		}
		wanted["metadata"] = metadata
		for _, other := range o.others {
			theirs, _ := decoded(other).(map[string]any)
			dropMergedItems(live, theirs, set)
		}
		o.covered, o.fields, o.others, o.content = owned(wanted, set, live), nil, nil, nil
	})
	return o.covered
}

// dropMergedItems empties each live list that merges, and in which only another manager has items. No apply of ours would take those out.
func dropMergedItems(live any, theirs, ours map[string]any) {
	fields, _ := live.(map[string]any)
	items, _ := live.([]any)
	for element, below := range theirs {
		below, _ := below.(map[string]any)
		own, shared := ours[element].(map[string]any)
		switch form, name, _ := strings.Cut(element, ":"); form {
		case "f":
			if _, isList := fields[name].([]any); isList && len(below) > 0 && !shared {
				delete(fields, name)
			}
			dropMergedItems(fields[name], below, own)
		case "k":
			key, _ := decoded([]byte(name)).(map[string]any)
			if i := slices.IndexFunc(items, func(item any) bool { return hasKey(item, key) }); i >= 0 {
				dropMergedItems(items[i], below, own)
			}
		}
	}
}

// owned walks a declared value beside its part of a field set, in the form FieldsV1, and of the live object.
func owned(declared any, set map[string]any, live any) bool {
	switch declared := declared.(type) {
	case map[string]any:
		// An atomic map has no fields below it. Nor has one of which we have lost all but the map itself.
		if len(set) == 0 {
			return contains(live, declared)
		}
		fields, _ := live.(map[string]any)
		for name, value := range declared {
			below, ours := set["f:"+name].(map[string]any)
			// An empty list that merges by key has nothing to own.
			if ours && !owned(value, below, fields[name]) || !ours && (!isEmptyList(value) || !isZero(fields[name])) {
				return false
			}
		}
	case []any:
		items, _ := live.([]any)
		return len(set) == 0 || ownedItems(declared, set, items)
	}
	return true
}

// ownedItems is for a list that merges by key or by value.
func ownedItems(declared []any, set map[string]any, live []any) bool {
	unmatched := slices.Clone(declared)
	for element, below := range set {
		switch form, text, _ := strings.Cut(element, ":"); form {
		case "v":
			value := decoded([]byte(text))
			unmatched = slices.DeleteFunc(unmatched, func(item any) bool { return reflect.DeepEqual(item, value) })
		case "k":
			key, _ := decoded([]byte(text)).(map[string]any)
			fields, _ := below.(map[string]any)
			var stored any
			if i := slices.IndexFunc(live, func(item any) bool { return hasKey(item, key) }); i >= 0 {
				stored = live[i]
			}
			unmatched = slices.DeleteFunc(unmatched, func(item any) bool { return hasKey(item, key) && owned(item, fields, stored) })
		}
	}
	return len(unmatched) == 0
}

// hasKey lets an item leave a part of its key to a default, such as a port's protocol.
func hasKey(item any, key map[string]any) bool {
	fields, _ := item.(map[string]any)
	for name, value := range key {
		if own, has := fields[name]; has && !reflect.DeepEqual(own, value) {
			return false
		}
	}
	return true
}

// contains allows for defaults, and for the empty values that built-in kinds leave out.
func contains(live, declared any) bool {
	switch declared := declared.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range declared {
			if !contains(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, declared, contains)
	default:
		return live == declared || live == nil && isZero(declared)
	}
}

func isEmptyList(value any) bool {
	items, isList := value.([]any)
	return isList && len(items) == 0
}

func isZero(value any) bool {
	return value == nil || isEmptyList(value) || reflect.ValueOf(value).IsZero()
}
