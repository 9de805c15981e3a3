package yamlsize

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parserDepth is where the parser itself gives up.
const parserDepth = 10000

// Measure returns the size of a YAML text, or a *LimitError, or the parser's error.
// It takes linear time. It stops at the first document that passes a limit, and
// the parser never builds much more than twice l.Nodes nodes.
func (l Limits) Measure(text string) (Size, error) {
	if err := l.screen(text); err != nil {
		return Size{}, err
	}
	var total Size
	// The parser lets an alias reach into earlier documents.
	known := anchors{}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return total, nil
		case err != nil && strings.HasSuffix(err.Error(), "exceeded max depth of 10000"):
			return total, Limits{Depth: min(parserDepth, cmp.Or(l.Depth, parserDepth))}.Check(Size{Depth: huge})
		case err != nil:
			return total, err
		}
		total = total.Plus(Size{Bytes: nodeBytes, Documents: 1})
		for _, root := range document.Content {
			total = total.Plus(known.measure(root).Size)
		}
		if err := l.Check(total); err != nil {
			return total, err
		}
	}
}

type measured struct {
	Size
	// keys is what the node would add to a mapping that merges it with <<.
	keys int64
}

// anchors remembers each anchored node, so that none is walked twice.
type anchors map[*yaml.Node]measured

func (a anchors) measure(node *yaml.Node) measured {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Anchor == "" {
		return a.walk(node)
	}
	if _, seen := a[node]; !seen {
		a[node] = measured{Size: Size{Bytes: huge, Nodes: huge, Depth: huge}}
		a[node] = a.walk(node)
	}
	return a[node]
}

func (a anchors) walk(node *yaml.Node) measured {
	m := measured{Size: Size{Bytes: int64(len(node.Value)) + nodeBytes, Nodes: 1}}
	for i, child := range node.Content {
		below := a.measure(child)
		m.Size = m.Plus(below.Size)
		switch {
		case node.Kind == yaml.SequenceNode, i%2 == 1 && node.Content[i-1].Value == "<<":
			m.keys = min(huge, m.keys+below.keys)
		case i%2 == 1:
			m.keys++
		case child.Value == "apiVersion":
			m.Objects++
		}
	}
	if node.Kind == yaml.MappingNode {
		m.Width = max(m.Width, m.keys, int64(len(node.Content)/2))
	}
	if node.Kind != yaml.ScalarNode {
		m.Depth++
	}
	return m
}
