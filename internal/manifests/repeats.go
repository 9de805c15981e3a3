package manifests

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// mostRepeatsShown of one object keeps a long key from being spelt out for every repeat below it.
const mostRepeatsShown = 10

// repeats is a tree of the fields that are repeated in a value, or nil if none is.
type repeats struct {
	// again means that the field which holds the value is itself repeated.
	again bool
	below map[string]*repeats
}

func keyStep(key string) string { return "." + key }
func indexStep(i int) string    { return "[" + strconv.Itoa(i) + "]" }

func (r *repeats) at(step string) *repeats {
	if r == nil {
		return nil
	}
	return r.below[step]
}

func (r *repeats) has(key string) bool {
	field := r.at(keyStep(key))
	return field != nil && field.again
}

func (r *repeats) with(step string, child *repeats, again bool) *repeats {
	if child == nil && !again {
		return r
	}
	if r == nil {
		r = &repeats{below: map[string]*repeats{}}
	}
	if child == nil {
		child = &repeats{}
	}
	child.again, r.below[step] = again, child
	return r
}

func (r *repeats) paths() (paths []string) {
	var visit func(node *repeats, steps []string)
	visit = func(node *repeats, steps []string) {
		if node == nil || len(paths) == mostRepeatsShown {
			return
		}
		if node.again && len(steps) > 0 {
			paths = append(paths, strings.TrimPrefix(strings.Join(steps, ""), "."))
		}
		for _, step := range slices.Sorted(maps.Keys(node.below)) {
			visit(node.below[step], append(steps, step))
		}
	}
	visit(r, nil)
	return paths
}

func repeatsInYAML(node *yaml.Node) (found *repeats) {
	seen := map[string]bool{}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.DocumentNode:
			found = repeatsInYAML(child)
		case node.Kind == yaml.SequenceNode:
			found = found.with(indexStep(i), repeatsInYAML(child), false)
		case i%2 == 1:
			key := node.Content[i-1].Value
			found = found.with(keyStep(key), repeatsInYAML(child), seen[key] && key != "<<")
			seen[key] = true
		}
	}
	return found
}

// repeatsInJSON takes valid JSON.
func repeatsInJSON(text []byte) *repeats {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var nextValue func() *repeats
	nextValue = func() (found *repeats) {
		switch start, _ := decoder.Token(); start {
		case json.Delim('['):
			for i := 0; decoder.More(); i++ {
				found = found.with(indexStep(i), nextValue(), false)
			}
		case json.Delim('{'):
			for seen := map[string]bool{}; decoder.More(); {
				token, _ := decoder.Token()
				key, _ := token.(string)
				found = found.with(keyStep(key), nextValue(), seen[key])
				seen[key] = true
			}
		default:
			return nil
		}
		_, _ = decoder.Token() // The closing bracket.
		return found
	}
	return nextValue()
}
