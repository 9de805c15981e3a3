// Package yamlsize measures what YAML or JSON would cost to decode, with its
// aliases expanded but without expanding them, and holds it to limits.
package yamlsize

// Size is an estimate that never overflows.
type Size struct {
	// Bytes is the text of all keys and scalars, and a little for each node.
	Bytes int64
	// Nodes counts keys, scalars, lists and mappings.
	Nodes int64
	// Objects counts the mappings that look like Kubernetes objects.
	Objects int64
	// Documents counts empty ones too.
	Documents int64
	// Depth is 0 for a scalar, 1 for a list or mapping of scalars, and so on.
	Depth int64
	// Width is the most keys of any one mapping, with repeated and merged ones.
	Width int64
}

const (
	// huge is past any limit, and is what an alias to its own ancestor measures.
	huge = 1 << 40
	// nodeBytes is added for each node, since an empty one costs more than its text.
	nodeBytes = 4
)

// Plus returns the size of two texts side by side.
func (s Size) Plus(other Size) Size {
	return Size{
		Bytes:     min(huge, s.Bytes+other.Bytes),
		Nodes:     min(huge, s.Nodes+other.Nodes),
		Objects:   min(huge, s.Objects+other.Objects),
		Documents: min(huge, s.Documents+other.Documents),
		Depth:     max(s.Depth, other.Depth),
		Width:     max(s.Width, other.Width),
	}
}

// Of measures every document of a YAML text. Its memory grows with the text, by
// up to some hundred times, so a text of any length needs Limits.Measure.
func Of(text string) (Size, error) { return Limits{}.Measure(text) }
