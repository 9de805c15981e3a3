package template

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/zoperator/zoperator/internal/object"
)

// Object is one compiled manifest.
type Object struct {
	schema.GroupVersionKind
	// Source is the manifest, in JSON.
	Source []byte
	// Reads names, sorted, the variables that its expressions read.
	Reads []string
	// Path is where the template has it.
	Path string

	root node
}

// A node builds its part of an object anew each time.
type node func(*Evaluation) (any, error)

type compiler struct {
	environment
	expressions int
	reads       []string
}

func (c *compiler) object(path string, source []byte) (*Object, error) {
	var manifest map[string]any
	if err := utiljson.Unmarshal(source, &manifest); err != nil {
		return nil, &Error{path, errors.New("must be a manifest")}
	}
	untyped := unstructured.Unstructured{Object: manifest}
	kind, err := object.ParseKind(untyped.GetAPIVersion(), untyped.GetKind())
	if err != nil {
		return nil, &Error{path, err}
	}
	if metadata, _ := manifest["metadata"].(map[string]any); metadata["name"] == nil {
		return nil, &Error{path + ".metadata.name", errors.New("is required")}
	}
	c.reads = nil
	root, err := c.node(path, manifest, 0)
	slices.Sort(c.reads)
	return &Object{GroupVersionKind: kind, Source: source, Reads: slices.Compact(c.reads), Path: path, root: root}, err
}

func (c *compiler) node(path string, value any, depth int) (node, error) {
	if depth > deepest {
		return nil, &Error{path, errTooDeep}
	}
	switch value := value.(type) {
	case map[string]any:
		return c.mapping(path, value, depth)
	case []any:
		return c.list(path, value, depth)
	case string:
		built, err := c.text(path, value, depth)
		if err != nil {
			return nil, &Error{path, err}
		}
		return built, nil
	default:
		return func(*Evaluation) (any, error) { return value, nil }, nil
	}
}

func (c *compiler) mapping(path string, fields map[string]any, depth int) (_ node, err error) {
	keys := slices.Sorted(maps.Keys(fields))
	nodes := make([]node, len(keys))
	for i, key := range keys {
		parts, err := scan(key)
		if err != nil || slices.ContainsFunc(parts, func(one part) bool { return one.expression }) {
			return nil, &Error{path, fmt.Errorf("the key %.80q cannot have an expression; write the whole map as one, or $${ for a literal ${", key)}
		}
		if nodes[i], err = c.node(path+"."+key, fields[key], depth+1); err != nil {
			return nil, err
		}
		if len(parts) > 0 {
			keys[i] = parts[0].text
		}
	}
	return func(ev *Evaluation) (_ any, err error) {
		built := make(map[string]any, len(keys))
		for i, key := range keys {
			if built[key], err = nodes[i](ev); err != nil {
				return nil, err
			}
		}
		return built, nil
	}, nil
}

func (c *compiler) list(path string, items []any, depth int) (_ node, err error) {
	nodes := make([]node, len(items))
	for i, item := range items {
		if nodes[i], err = c.node(fmt.Sprintf("%s[%d]", path, i), item, depth+1); err != nil {
			return nil, err
		}
	}
	return func(ev *Evaluation) (any, error) {
		built := make([]any, 0, len(nodes))
		for _, build := range nodes {
			if item, err := build(ev); err != nil {
				return nil, err
			} else if item != nil {
				built = append(built, item)
			}
		}
		return built, nil
	}, nil
}

func (c *compiler) text(path, text string, depth int) (node, error) {
	parts, err := scan(text)
	if err != nil {
		return nil, err
	}
	expressions := make([]*expression, len(parts))
	for i, one := range parts {
		if one.expression {
			if expressions[i], err = c.expression(path, one.text, len(parts) > 1, depth); err != nil {
				return nil, err
			}
		}
	}
	return func(ev *Evaluation) (value any, err error) {
		switch {
		case len(parts) != 1:
			value, err = ev.interpolate(parts, expressions)
		case parts[0].expression:
			value, err = ev.evaluate(expressions[0], depth)
		default:
			value = parts[0].text
		}
		if err != nil {
			return nil, &Error{path, err}
		}
		return value, nil
	}, nil
}

func (c *compiler) expression(path, source string, inText bool, depth int) (*expression, error) {
	if c.expressions++; c.expressions > mostExpressions {
		return nil, fmt.Errorf("the template has more than the limit of %d expressions", mostExpressions)
	}
	compiled, err := c.compile(source)
	if err != nil {
		return nil, err
	}
	c.reads = append(c.reads, compiled.reads...)
	names := depth == 2 && (strings.HasSuffix(path, ".metadata.name") || strings.HasSuffix(path, ".metadata.namespace"))
	switch gives := compiled.gives.Kind(); {
	case inText && (gives == types.ListKind || gives == types.MapKind):
		return nil, compiled.failed(notInText + "; leave nothing around it, not even a line break, or join() it")
	case names && (slices.Contains(compiled.reads, Members) || slices.Contains(compiled.reads, Namespaces)):
		return nil, compiled.failed("cannot read members or tenant.namespaces, or a revocation would leave the former object behind")
	}
	return compiled, nil
}

// Render returns the manifest with each expression's value in its place.
func (o *Object) Render(ev *Evaluation) (*unstructured.Unstructured, error) {
	built, err := o.root(ev)
	if err != nil {
		return nil, err
	}
	manifest := &unstructured.Unstructured{Object: built.(map[string]any)}
	if err := object.Prepare(manifest); err != nil {
		field, cause, _ := strings.Cut(err.Error(), ": ")
		return nil, &Error{o.Path + "." + field, errors.New(cause)}
	}
	return manifest, nil
}
