package addon

import "go.yaml.in/yaml/v3"

// skeleton holds the keys and the named list items that an object is known to have.
// A strategic merge patch that restates them makes no mapping wider, and no list longer.
type skeleton map[string]skeleton

// mergeKeys has the lists whose items are merged by one field. Ports are not among them, since Kustomize can repeat those.
var mergeKeys = map[string]string{"containers": "name", "initContainers": "name", "env": "name", "volumes": "name", "volumeMounts": "mountPath"}

// extend takes in the node below a key, and returns the part of it that is new, or nil.
func (s skeleton) extend(key string, node *yaml.Node) *yaml.Node {
	added, met := &yaml.Node{Kind: node.Kind}, map[string]bool{}
	newIn := func(step, key string, child *yaml.Node) *yaml.Node {
		known := s[step] != nil && !met[step]
		if met[step] = true; s[step] == nil {
			s[step] = skeleton{}
		}
		if part := s[step].extend(key, child); known {
			return part
		}
		return child
	}
	if node.Kind == yaml.SequenceNode && mergeKeys[key] == "" {
		return node
	}
	for _, item := range items(node) {
		if part := newIn(text(field(resolved(item), mergeKeys[key])), "", resolved(item)); part != nil {
			added.Content = append(added.Content, part)
		}
	}
	for key, value := range entries(node) {
		if part := newIn(key, key, value); part != nil {
			added.Content = append(added.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, part)
		}
	}
	if len(added.Content) == 0 {
		return nil
	}
	return added
}
