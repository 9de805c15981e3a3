package addon

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// directive is the key by which a strategic merge patch deletes or replaces.
const directive = "$patch"

var errEmptyTarget = errors.New(`target is empty, which would patch every object, whichever the patch names; give a kind or a name (".*" for all), or for a patch that names its object leave it out`)

// patch follows one entry of patches, and returns the objects that it leaves.
func (f *forecast) patch(where string, patch types.Patch, source string, objects []*outline) ([]*outline, error) {
	// The screen has measured an inline patch with the white space that Kustomize trims.
	if err := fits(source); err != nil {
		return nil, err
	}
	roots, size, err := f.read(source)
	if err != nil {
		return nil, err
	}
	if err := f.spend(size.rewriting() + stepCost + searching(objects)); err != nil {
		return nil, err
	}
	if patch.Target != nil && *patch.Target == (types.Selector{}) {
		return nil, errEmptyTarget
	}
	targets, err := f.targets(patch.Target, objects)
	if err != nil {
		return nil, err
	}
	if len(roots) > 0 && roots[0].Kind == yaml.SequenceNode {
		f.notePatch(where, patch.Target, len(roots[0].Content), len(targets))
		return objects, f.jsonPatch(roots[0], size, targets)
	}
	parts := objectsIn(roots)
	f.notePatch(where, patch.Target, len(parts), len(targets))
	for _, part := range parts {
		cost := collecting(objects)
		if patch.Target == nil {
			id := identityOf(part)
			targets, cost = filter(objects, func(o *outline) bool { return o.vague || o.wasEver(id) }), searching(objects)
		}
		if err := f.spend(cost); err != nil {
			return nil, err
		}
		if objects, err = f.merge(part, patch, targets, objects); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func filter(objects []*outline, keep func(*outline) bool) []*outline {
	return slices.DeleteFunc(slices.Clone(objects), func(o *outline) bool { return !keep(o) })
}

// targets returns the objects that a target may select, by the rules of Kustomize's ResMap.Select.
func (f *forecast) targets(target *types.Selector, objects []*outline) ([]*outline, error) {
	if target == nil {
		return nil, nil
	}
	if err := f.spend(selecting(target, objects)); err != nil {
		return nil, err
	}
	patterns, err := types.NewSelectorRegex(target)
	if err != nil {
		return nil, fmt.Errorf("target: %w", err)
	}
	byLabels, byAnnotations := matcher(target.LabelSelector), matcher(target.AnnotationSelector)
	return filter(objects, func(o *outline) bool {
		group, version := resid.ParseGroupVersion(o.apiVersion)
		written := o.former[0]
		return o.vague || patterns.MatchGvk(resid.Gvk{Group: group, Version: version, Kind: o.kind}) &&
			(patterns.MatchName(written.name) || patterns.MatchName(o.name)) &&
			(patterns.MatchNamespace(written.effectiveNamespace()) || patterns.MatchNamespace(o.effectiveNamespace())) &&
			byLabels(o.labels) && byAnnotations(o.annotations)
	}), nil
}

// matcher lets all pass if the selector is malformed, which Kustomize reports, or is about Kustomize's own annotations.
func matcher(selector string) func(map[string]string) bool {
	parsed, err := labels.Parse(selector)
	return func(set map[string]string) bool {
		return err != nil || strings.Contains(selector, buildAnnotations) || parsed.Matches(labels.Set(set))
	}
}

func (f *forecast) merge(root *yaml.Node, patch types.Patch, targets, objects []*outline) ([]*outline, error) {
	for _, o := range targets {
		switch text(field(root, directive)) {
		case "", "merge":
		case "delete":
			objects = filter(objects, func(other *outline) bool { return other != o || o.vague })
		default:
			o.vague = true
		}
		if options := patch.Options; options != nil && (options.AllowNameChange || options.AllowKindChange) {
			o.remember()
			if options.AllowNameChange {
				o.name = identityOf(root).name
			}
			if options.AllowKindChange {
				o.kind = identityOf(root).kind
			}
		}
		o.patched, o.ports.merged = true, true
		both := o.shape.mergedWith(shapeOf(place{}, root))
		if o.absorb(root); patch.Target == nil {
			o.removeNulls(root)
		}
		if err := f.spend(both.merging() + o.annotating()); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

var (
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
	listIndex       = regexp.MustCompile(`^(-|-?\d+)$`)
)

func (f *forecast) jsonPatch(operations *yaml.Node, size shape, targets []*outline) error {
	for _, o := range targets {
		o.remember()
		before := o.shape
		o.patched = true
		clear(o.skeleton)
		for _, operation := range operations.Content {
			o.operate(resolved(operation))
		}
		if err := f.spend(size.rewriting() + before.rewriting() + o.shape.rewriting() + o.annotating()); err != nil {
			return err
		}
	}
	return nil
}

// operate follows one operation of a JSON patch.
func (o *outline) operate(operation *yaml.Node) {
	verb, pointer, value := text(field(operation, "op")), text(field(operation, "path")), field(operation, "value")
	path := strings.Split(pointer, "/")[1:]
	var at place
	key, intoList := "", false
	for i := range path {
		path[i] = unescapePointer.Replace(path[i])
		if at, intoList = at.under(path[i]), listIndex.MatchString(path[i]); !intoList {
			key = path[i]
		}
	}
	switch verb {
	case "test":
		return
	case "move":
		o.move(pointer, text(field(operation, "from")), at)
		return
	case "remove":
		value = nil
	}
	o.replace(path, value)
	if aroundPorts.MatchString(pointer) && (verb != "add" || !intoList) {
		clear(o.ports.set)
	}
	if value != nil {
		added := shapeOf(at, value)
		o.shape = o.shape.with(added, key, verb == "add", intoList)
		if len(path) < 3 && (len(path) < 2 || path[0] == "metadata") {
			o.headFields += 1 + countEntries(value)
		}
		o.noteImages(key, value)
		o.ports.declareAll(key, value)
	}
}

var inHead = regexp.MustCompile(`^(/apiVersion|/kind|/metadata(/.*)?)?$`)

// move assumes the worst of what is moved, which an outline does not hold.
func (o *outline) move(to, from string, at place) {
	if inHead.MatchString(to) || inHead.MatchString(from) {
		o.vague, o.headFields = true, max(o.headFields, o.shape.width)
	}
	if aroundPorts.MatchString(to) || aroundPorts.MatchString(from) {
		clear(o.ports.set)
	}
	o.shape.nesting += (o.shape.bytes + o.shape.nodes*nodeSize) * at.depth
	o.shape.references = max(o.shape.references, o.shape.items)
	o.shape.width++
	o.shape.anyListMerges = true
}
