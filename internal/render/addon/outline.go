package addon

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// buildAnnotations are those in which Kustomize keeps an object's former names.
const buildAnnotations = "internal.config.kubernetes.io/"

type identity struct{ kind, name, namespace string }

// is takes an unset namespace for default, as Kustomize does.
func (id identity) is(other identity) bool {
	return id.kind == other.kind && id.name == other.name && id.effectiveNamespace() == other.effectiveNamespace()
}

func (id identity) effectiveNamespace() string {
	if id.namespace == "" {
		return resid.DefaultNamespace
	}
	return id.namespace
}

// outline is as much of an object as tells which patches reach it, and what working on it costs.
type outline struct {
	identity
	// former starts with the identity that the object was written with.
	former              []identity
	apiVersion          string
	labels, annotations map[string]string
	// vague says that the fields above were changed in a way that is not followed, so any patch may reach the object.
	vague bool

	// origin is the file that the object comes from.
	origin  string
	patched bool
	shape   shape
	// skeleton is emptied by any step that can rename or move a part of the object.
	skeleton skeleton
	// headFields counts the fields at the top and in metadata, which every search for an object reads.
	headFields float64
	// images holds every image that the object has had.
	images []string
	ports  declaredPorts
}

func newOutline(id identity, apiVersion, origin string) *outline {
	return &outline{
		identity: id, former: []identity{id}, apiVersion: apiVersion, origin: origin, labels: map[string]string{}, annotations: map[string]string{},
		skeleton: skeleton{},
	}
}

// source names where an object's content was written.
func (o *outline) source() string {
	if o.patched {
		return o.origin + " with its patches"
	}
	return o.origin
}

func identityOf(object *yaml.Node) identity {
	metadata := field(object, "metadata")
	return identity{text(field(object, "kind")), text(field(metadata, "name")), text(field(metadata, "namespace"))}
}

func outlineOf(object *yaml.Node, origin string) *outline {
	o := newOutline(identityOf(object), text(field(object, "apiVersion")), origin)
	o.absorb(object)
	return o
}

// absorb takes in an object's own text, or a strategic merge patch.
func (o *outline) absorb(root *yaml.Node) {
	metadata := field(root, "metadata")
	added, first := shapeOf(place{}, root), o.shape.nodes == 0
	var grown shape
	if part := o.skeleton.extend("", root); part != nil {
		grown = shapeOf(place{}, part)
	}
	if !first {
		added.width, added.length = min(added.width, grown.width), min(added.length, grown.length)
	}
	o.shape = o.shape.mergedWith(added)
	o.headFields += countEntries(root) + countEntries(metadata)
	o.vague = o.vague || field(metadata, directive) != nil
	o.mergeInto(o.labels, field(metadata, "labels"))
	o.mergeInto(o.annotations, field(metadata, "annotations"))
	o.noteImages("", root)
	if respelt := o.ports.declareAll("", root); o.ports.merged {
		o.ports.unpatched = append(o.ports.unpatched, respelt...)
	}
}

// removeNulls follows a strategic merge patch that has no target. In one that has, Kustomize takes null for a text.
func (o *outline) removeNulls(patch *yaml.Node) {
	for name, set := range o.sets() {
		mapping := field(field(patch, "metadata"), name)
		if isNull(mapping) {
			clear(set)
		}
		for key, value := range entries(mapping) {
			if isNull(value) {
				delete(set, key)
			}
		}
	}
}

func (o *outline) sets() map[string]map[string]string {
	return map[string]map[string]string{"labels": o.labels, "annotations": o.annotations}
}

func (o *outline) mergeInto(set map[string]string, mapping *yaml.Node) {
	for key, value := range entries(mapping) {
		o.setKey(set, key, value)
	}
}

func (o *outline) setKey(set map[string]string, key string, value *yaml.Node) {
	o.vague = o.vague || key == directive || strings.HasPrefix(key, buildAnnotations)
	if value == nil {
		delete(set, key)
	} else {
		set[key] = value.Value
	}
}

// replace follows a JSON patch that puts a value at a path. A nil value removes what is there.
func (o *outline) replace(path []string, value *yaml.Node) {
	sets := o.sets()
	switch joined := strings.Join(path, "/"); {
	case len(path) == 0:
		o.vague = true
	case joined == "apiVersion":
		o.apiVersion = text(value)
	case joined == "kind":
		o.kind = text(value)
	case joined == "metadata":
		for _, name := range []string{"name", "namespace", "labels", "annotations"} {
			o.replace([]string{"metadata", name}, field(value, name))
		}
	case joined == "metadata/name":
		o.name = text(value)
	case joined == "metadata/namespace":
		o.namespace = text(value)
	case path[0] != "metadata" || sets[path[1]] == nil:
	case len(path) == 2:
		clear(sets[path[1]])
		o.mergeInto(sets[path[1]], value)
	default:
		o.setKey(sets[path[1]], path[2], value)
	}
}

// remember keeps the present identity, before a step that may change it.
func (o *outline) remember() { o.former = append(o.former, o.identity) }

func (o *outline) wasEver(id identity) bool { return o.is(id) || slices.ContainsFunc(o.former, id.is) }

// addCommon takes in labels or annotations that go to so many places in the object.
func (o *outline) addCommon(set, pairs map[string]string, places float64) {
	maps.Copy(set, pairs)
	o.shape = o.shape.mergedWith(shapeOfPairs(pairs).times(places))
}

// noteImages takes in the images below a key.
func (o *outline) noteImages(key string, node *yaml.Node) {
	visit(key, node, func(key string, node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && (key == "image" || key == "reference") {
			o.images = append(o.images, node.Value)
		}
	})
}
