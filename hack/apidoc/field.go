package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// field is a field of a CRD. It has the Go type too, because a schema does not name its types.
type field struct {
	name     string
	schema   schema
	required bool
	// goType is the type of the field, or of its elements.
	goType reflect.Type
	// layer names the layer that the field is in, if any.
	layer string
}

// object is the schema that holds the field's own fields: its schema, or that of its elements.
func (f field) object() schema {
	found := f.schema
	for element(found) != nil {
		found = *element(found)
	}
	return found
}

func (f field) children() (children []field) {
	object := f.object()
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		children = append(children, field{
			name:     name,
			schema:   object.Properties[name],
			required: slices.Contains(object.Required, name),
			goType:   typeOfField(f.goType, name),
			layer:    f.layer,
		})
	}
	return children
}

// element is the schema of a list's entries or a map's values, and otherwise nil.
func element(s schema) *schema {
	switch {
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	default:
		return nil
	}
}

func typeOfField(parent reflect.Type, jsonName string) reflect.Type {
	for _, candidate := range reflect.VisibleFields(parent) {
		if name, _, _ := strings.Cut(candidate.Tag.Get("json"), ","); name == jsonName {
			found := candidate.Type
			for found.Kind() == reflect.Pointer || found.Kind() == reflect.Slice || found.Kind() == reflect.Map {
				found = found.Elem()
			}
			return found
		}
	}
	panic(fmt.Sprintf("%s has no field %s: the CRDs are stale", parent, jsonName))
}

// describeType gives a type with its sizes, values and default. objectName stands for the word "object".
func describeType(s schema, objectName string) string {
	var text string
	switch {
	case s.XIntOrString:
		text = "quantity"
	case s.Enum != nil:
		var values []string
		for _, value := range s.Enum {
			values = append(values, "`"+strings.Trim(string(value.Raw), `"`)+"`")
		}
		text = strings.Join(values, ", ")
	case s.Items != nil:
		text = "list" + size(s.MinItems, s.MaxItems) + " of " + describeType(*element(s), objectName)
	case s.AdditionalProperties != nil:
		text = "map" + size(s.MinProperties, s.MaxProperties) + " of " + describeType(*element(s), objectName)
	case s.Type == "":
		text = "any value"
	case s.Type == "object":
		text = objectName
	case s.Type == "string":
		text = "string" + size(s.MinLength, s.MaxLength)
	default:
		text = s.Type + size(s.Minimum, s.Maximum)
	}
	if s.Default != nil {
		text += "; default `" + string(s.Default.Raw) + "`"
	}
	return text
}

func size[N int64 | float64](least, most *N) string {
	switch {
	case least != nil && most != nil:
		return fmt.Sprintf(" (%d–%d)", int64(*least), int64(*most))
	case most != nil:
		return fmt.Sprintf(" (≤%d)", int64(*most))
	case least != nil:
		return fmt.Sprintf(" (≥%d)", int64(*least))
	default:
		return ""
	}
}

// rules gives the messages of a schema's own CEL rules. The preamble has those of a quantity.
func rules(s schema) (messages []string) {
	if s.XIntOrString {
		return nil
	}
	for _, rule := range s.XValidations {
		if rule.FieldPath == "" {
			messages = append(messages, rule.Message)
		} else {
			messages = append(messages, "`"+strings.TrimPrefix(rule.FieldPath, ".")+"`: "+rule.Message)
		}
	}
	return messages
}

func describeRules(messages []string) string {
	if len(messages) == 0 {
		return ""
	}
	return "Checks: " + oneLine(strings.Join(messages, "; ")) + "."
}

// oneLine makes text fit for a table's cell, and keeps Markdown from reading it.
func oneLine(text string) string {
	return strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace(strings.Join(strings.Fields(text), " "))
}
