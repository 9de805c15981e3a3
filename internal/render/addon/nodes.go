package addon

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// These read YAML of any form, missing nodes included, in linear time. Kustomize's own
// reader copies an object once for each level of it, and searches for each key anew.

// documents parses text whose size, with aliases expanded, is known to be within MostBytes.
func documents(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// objectsIn returns the objects among some documents, with the items of a List in its place.
func objectsIn(roots []*yaml.Node) (objects []*yaml.Node) {
	for _, root := range roots {
		root = resolved(root)
		if list := field(root, "items"); list != nil && strings.HasSuffix(text(field(root, "kind")), "List") {
			objects = append(objects, objectsIn(items(list))...)
		} else if root.Kind == yaml.MappingNode && len(root.Content) > 0 {
			objects = append(objects, root)
		}
	}
	return objects
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node != nil && node.Tag == "!!null" }

func text(node *yaml.Node) string {
	if node == nil || isNull(node) {
		return ""
	}
	return node.Value
}

// entries yields a mapping's keys and values, those that it merges in with << too. Of equal keys, the last counts.
func entries(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for _, layer := range appendLayers(nil, mapping) {
			for i := 0; i+1 < len(layer.Content); i += 2 {
				if key := resolved(layer.Content[i]); key.Tag != "!!merge" && !yield(key.Value, resolved(layer.Content[i+1])) {
					return
				}
			}
		}
	}
}

// appendLayers appends the mappings that a mapping merges in, the weakest first, and then the mapping itself.
func appendLayers(layers []*yaml.Node, mapping *yaml.Node) []*yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return layers
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Tag != "!!merge" {
			continue
		}
		merged := resolved(mapping.Content[i+1])
		layers = appendLayers(layers, merged)
		for _, item := range slices.Backward(items(merged)) {
			layers = appendLayers(layers, resolved(item))
		}
	}
	return append(layers, mapping)
}

func items(list *yaml.Node) []*yaml.Node {
	if list == nil || list.Kind != yaml.SequenceNode {
		return nil
	}
	return list.Content
}

func field(mapping *yaml.Node, name string) (found *yaml.Node) {
	for key, value := range entries(mapping) {
		if key == name {
			found = value
		}
	}
	return found
}

func countEntries(mapping *yaml.Node) (count float64) {
	for range entries(mapping) {
		count++
	}
	return count
}

// visit calls see for a node and all below it, each with its key. An item has the key of its list.
func visit(key string, node *yaml.Node, see func(key string, node *yaml.Node)) {
	if node == nil {
		return
	}
	see(key, node)
	for key, value := range entries(node) {
		visit(key, value, see)
	}
	for _, item := range items(node) {
		visit(key, resolved(item), see)
	}
}
