package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The API server's validator compares each error with all before it, and spells
// out each one's path. So what could have very many errors, or very long paths, is refused first.
const (
	// longestKey is past that of any valid field, label or file name.
	longestKey = 512
	// fewValues is how many an object may have and still be sure of the API server's own verdict.
	fewValues = 1000
	// fewErrors is how many that validator handles in no time.
	fewErrors = 100
)

func screen(object map[string]any, schema *structuralschema.Structural) (large bool, problems field.ErrorList) {
	switch values, keyLength := survey(object); {
	case keyLength > longestKey:
		return true, field.ErrorList{field.Forbidden(nil, fmt.Sprintf("a key is longer than the limit of %d bytes", longestKey))}
	case values > fewValues:
		return true, misfits(object, schema, nil)
	default:
		return false, nil
	}
}

// entryValidators holds a validator for the entries of each list in an object.
type entryValidators map[string]validation.SchemaValidator

func entryValidatorsOf(schema *structuralschema.Structural) entryValidators {
	validators := entryValidators{}
	for name, property := range schema.Properties {
		if property.Items != nil {
			validators[name] = validation.NewSchemaValidatorFromOpenAPI(property.Items.ToKubeOpenAPI())
		}
	}
	return validators
}

// addErrors validates entry by entry, until there are more than a few errors.
func (v entryValidators) addErrors(problems field.ErrorList, path *field.Path, object any) field.ErrorList {
	fields, _ := object.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(v)) {
		entries, _ := fields[name].([]any)
		for i, entry := range entries {
			if len(problems) > fewErrors {
				return problems
			}
			problems = append(problems, validation.ValidateCustomResource(path.Child(name).Index(i), entry, v[name])...)
		}
	}
	return problems
}

// manyErrorsInLists returns the first errors if there are more than a few. The lists inside layers come first, since one layer can hold very many.
func (j judge) manyErrorsInLists(object *unstructured.Unstructured) field.ErrorList {
	path := field.NewPath("spec")
	spec, _ := object.Object["spec"].(map[string]any)
	template, _, _ := unstructured.NestedFieldNoCopy(spec, "selfService", "template")
	problems := j.layerLists.addErrors(nil, path.Child("selfService", "template"), template)
	entries, _ := spec["namespaces"].([]any)
	for i, entry := range entries {
		problems = j.layerLists.addErrors(problems, path.Child("namespaces").Index(i), entry)
	}
	if len(problems) <= fewErrors {
		problems = j.lists.addErrors(nil, path, spec)
	}
	if len(problems) <= fewErrors {
		return nil
	}
	return problems
}

// survey counts the values in a tree, and finds the length of its longest key.
func survey(value any) (values, keyLength int) {
	add := func(key string, child any) {
		below, longest := survey(child)
		values, keyLength = values+below, max(keyLength, longest, len(key))
	}
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			add(key, child)
		}
	case []any:
		for _, child := range value {
			add("", child)
		}
	}
	return values + 1, keyLength
}

// misfits finds the lists and maps that are longer than the schema allows, or stand where it has none.
func misfits(value any, schema *structuralschema.Structural, path *field.Path) (problems field.ErrorList) {
	bounds := cmp.Or(schema.ValueValidation, &structuralschema.ValueValidation{})
	misfit := func(kind string, length int, most *int64) *field.Error {
		switch {
		case schema.Type != kind:
			return field.TypeInvalid(path, kind, "must be of type "+cmp.Or(schema.Type, "integer or string"))
		case most != nil && int64(length) > *most:
			return field.TooMany(path, length, int(*most))
		default:
			return nil
		}
	}
	switch value := value.(type) {
	case []any:
		if problem := misfit("array", len(value), bounds.MaxItems); problem != nil {
			return field.ErrorList{problem}
		}
		for i, child := range value {
			problems = append(problems, misfits(child, schema.Items, path.Index(i))...)
		}
	case map[string]any:
		if problem := misfit("object", len(value), bounds.MaxProperties); problem != nil {
			return field.ErrorList{problem}
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if property, known := schema.Properties[key]; known {
				problems = append(problems, misfits(value[key], &property, path.Child(key))...)
			} else if schema.AdditionalProperties != nil && schema.AdditionalProperties.Structural != nil {
				problems = append(problems, misfits(value[key], schema.AdditionalProperties.Structural, path.Child(key))...)
			}
		}
	}
	return problems
}
