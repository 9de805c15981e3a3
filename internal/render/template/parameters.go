package template

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const paramsPrefix = "params."

var celTypes = map[v1alpha1.ParameterType]*cel.Type{
	"": cel.DynType, "string": cel.StringType, "integer": cel.IntType, "number": cel.DoubleType, "boolean": cel.BoolType,
	"list": cel.ListType(cel.DynType), "object": cel.MapType(cel.StringType, cel.DynType),
}

type parameter struct {
	// kind is empty for one that takes any value.
	kind v1alpha1.ParameterType
	// fallback is nil for one that is required.
	fallback any
}

func parametersOf(declared []v1alpha1.TemplateParameter) (map[string]parameter, error) {
	all := make(map[string]parameter, len(declared))
	for i, one := range declared {
		known := parameter{kind: one.Type}
		if celTypes[one.Type] == nil {
			return nil, &Error{fmt.Sprintf("spec.parameters[%d].type", i), errors.New("is unknown")}
		}
		if one.Default != nil {
			var err error
			if known.fallback, err = known.decode(*one.Default); err != nil {
				return nil, &Error{fmt.Sprintf("spec.parameters[%d].default", i), err}
			}
			known.kind = cmp.Or(known.kind, typeOf(known.fallback))
		}
		all[one.Name] = known
	}
	return all, nil
}

// decode returns nil for null.
func (p parameter) decode(encoded apiextensionsv1.JSON) (value any, _ error) {
	if len(encoded.Raw) > mostBytes {
		return nil, fmt.Errorf("is larger than the limit of %d KiB", mostBytes>>10)
	}
	if len(encoded.Raw) == 0 {
		return nil, nil
	}
	if err := utiljson.Unmarshal(encoded.Raw, &value); err != nil {
		return nil, err
	}
	if whole, isWhole := value.(int64); isWhole && p.kind == "number" {
		value = float64(whole)
	}
	switch given := typeOf(value); {
	case value == nil, p.kind == "", given == p.kind:
		return value, nil
	case p.kind == "string" && given != "list" && given != "object":
		return nil, fmt.Errorf("must be of type string, not %s; put it in quotes", given)
	default:
		return nil, fmt.Errorf("must be of type %s, not %s", p.kind, given)
	}
}

func typeOf(value any) v1alpha1.ParameterType {
	switch value.(type) {
	case string:
		return "string"
	case int64:
		return "integer"
	case float64:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "list"
	case map[string]any:
		return "object"
	default:
		return ""
	}
}

// Parameters returns the value of each: the one given, or else its default.
func (t *Template) Parameters(given map[string]apiextensionsv1.JSON) (Values, error) {
	names := slices.Sorted(maps.Keys(t.parameters))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, &Error{fmt.Sprintf("values.%.80s", name), fmt.Errorf("the template has no such parameter; it has %s", cmp.Or(strings.Join(names, ", "), "none"))}
		}
	}
	values := Values{}
	for _, name := range names {
		value, err := t.parameters[name].decode(given[name])
		if value == nil {
			value = t.parameters[name].fallback
		}
		if err == nil && value == nil {
			err = errors.New("is required, since the parameter has no default")
		}
		if err != nil {
			return nil, &Error{"values." + name, err}
		}
		values[paramsPrefix+name] = value
	}
	return values, nil
}

// TakesText reports whether the parameter is of type string.
func (t *Template) TakesText(name string) bool { return t.parameters[name].kind == "string" }
