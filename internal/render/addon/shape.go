package addon

import (
	"math"
	"strings"

	"go.yaml.in/yaml/v3"
)

// shape holds the measures of YAML that Kustomize's time depends on, with aliases expanded.
type shape struct {
	nodes, bytes float64
	// nesting adds up every node's size times its depth, since each level indents or scans again all that is below it.
	nesting float64
	// width and length are the roots of the summed squares of the mappings' and the lists' sizes.
	// Kustomize finds each key and each item by a search from the start.
	width, length float64
	// plainLength is length for the lists of scalars that are replaced whole, unless anyListMerges.
	plainLength   float64
	anyListMerges bool
	// repeats is the root of the number of pairs of equal keys. The decoder words an error for each pair.
	repeats float64
	// copies counts a node once for each mapping that it is in, since Kustomize copies each to expand its aliases.
	copies float64
	// relisted counts those copies once more for each List that the node is in, since each is read anew.
	relisted float64
	// items counts the items of lists, and references the values that may name another object.
	items, references float64
	// selectors counts the places, beside the usual few, where common labels go.
	selectors float64
}

// mergedWith is an upper bound: at worst, the widest mappings and the longest lists of both are merged.
func (s shape) mergedWith(other shape) shape {
	return shape{
		nodes: s.nodes + other.nodes, bytes: s.bytes + other.bytes, nesting: s.nesting + other.nesting,
		width: s.width + other.width, length: s.length + other.length,
		plainLength: s.plainLength + other.plainLength, anyListMerges: s.anyListMerges || other.anyListMerges,
		repeats: s.repeats + other.repeats,
		copies:  s.copies + other.copies, relisted: s.relisted + other.relisted,
		items: s.items + other.items, references: s.references + other.references, selectors: s.selectors + other.selectors,
	}
}

// mappingShape is the shape of one mapping of strings, whose keys and values have that many bytes.
func mappingShape(entries, bytes int) shape {
	const usualDepth = 4
	nodes := float64(2 * entries)
	return shape{nodes: nodes, bytes: float64(bytes), nesting: usualDepth * (float64(bytes) + nodes*nodeSize), width: float64(entries)}
}

// nodeSize is what an empty node, or a line of a text, weighs in nesting.
const nodeSize = 64

// place is where in an object a node is.
type place struct {
	depth, mappings, lists float64
	// list is the key of the list that the node is or is in.
	list        string
	inReference bool
}

func (p place) under(key string) place {
	p.depth++
	p.mappings++
	p.list = key
	if key == "items" {
		p.lists++
	}
	p.inReference = p.inReference || mayReference(key)
	return p
}

// mayReference covers the fields in Kustomize's table of name references.
func mayReference(key string) bool {
	switch key {
	case "configMap", "secret", "imagePullSecrets", "service", "subjects", "resourceNames":
		return true
	default:
		return strings.HasSuffix(key, "Ref") || strings.HasSuffix(key, "Name")
	}
}

func shapeOf(at place, nodes ...*yaml.Node) shape {
	var s shape
	for _, node := range nodes {
		s.add(node, at)
	}
	return s
}

// add returns how many entries the node has, if it is a mapping or a list of mappings.
func (s *shape) add(node *yaml.Node, at place) (entries float64) {
	if node.Kind == yaml.AliasNode {
		return s.add(node.Alias, at)
	}
	size := float64(len(node.Value) + len(node.HeadComment) + len(node.LineComment) + len(node.FootComment))
	if node.Style&yaml.TaggedStyle != 0 {
		size += float64(len(node.Tag))
	}
	lines := float64(1 + strings.Count(node.Value, "\n") + strings.Count(node.HeadComment, "\n") + strings.Count(node.FootComment, "\n"))
	s.nodes, s.bytes, s.nesting = s.nodes+1, s.bytes+size, s.nesting+(size+lines*nodeSize)*at.depth
	s.copies, s.relisted = s.copies+at.mappings, s.relisted+at.lists*at.mappings
	// Kustomize reads a comment that is JSON as a schema.
	s.anyListMerges = s.anyListMerges || strings.Contains(node.HeadComment+node.LineComment, "{")
	switch node.Kind {
	case yaml.MappingNode:
		return s.addEntries(node, at)
	case yaml.SequenceNode:
		return s.addItems(node, at)
	default:
		if at.inReference {
			s.references++
		}
	}
	return entries
}

func (s *shape) addItems(list *yaml.Node, at place) (entries float64) {
	at.depth++
	for _, item := range list.Content {
		entries += s.add(item, at)
	}
	count := float64(len(list.Content))
	s.items += count
	if entries == 0 && at.list != "finalizers" {
		s.plainLength = math.Hypot(s.plainLength, count)
	} else {
		s.length = math.Hypot(s.length, math.Sqrt(count*(count*itemWeight(at.list)+entries/4)))
	}
	return entries
}

// itemWeight is higher for the lists whose items are merged by two keys.
func itemWeight(list string) float64 {
	if list == "ports" || list == "topologySpreadConstraints" {
		return 3
	}
	return 1
}

func (s *shape) addEntries(mapping *yaml.Node, at place) (entries float64) {
	seen, pairs := map[string]float64{}, 0.0
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := resolved(mapping.Content[i]), resolved(mapping.Content[i+1])
		pairs += seen[key.Value]
		seen[key.Value]++
		s.add(key, place{depth: at.depth + 1, mappings: at.mappings + 1, lists: at.lists})
		inner := s.add(value, at.under(key.Value))
		switch entries++; key.Value {
		case "<<":
			entries += inner
		case "matchLabels":
			s.selectors++
		case "volumeClaimTemplates":
			s.selectors += float64(len(value.Content))
		}
	}
	s.width, s.repeats = math.Hypot(s.width, entries), math.Hypot(s.repeats, math.Sqrt(pairs))
	return entries
}

func shapeOfPairs(pairs map[string]string) shape {
	bytes := 0
	for key, value := range pairs {
		bytes += len(key) + len(value)
	}
	return mappingShape(len(pairs), bytes)
}

// times is the shape of so many separate copies of a mapping.
func (s shape) times(copies float64) shape {
	return shape{nodes: s.nodes * copies, bytes: s.bytes * copies, nesting: s.nesting * copies, width: s.width * math.Sqrt(copies)}
}

// with returns the shape after a JSON patch has put a value in, which may be a new key or item.
func (s shape) with(value shape, list string, isNew, isItem bool) shape {
	sum := s.mergedWith(value)
	sum.width, sum.length = math.Hypot(s.width, value.width), math.Hypot(s.length, value.length)
	switch {
	case isNew && isItem:
		sum.items, sum.length = sum.items+1, sum.length+math.Sqrt(itemWeight(list)+value.width/4)
	case isNew:
		sum.nodes, sum.width = sum.nodes+1, sum.width+1
	}
	return sum
}
