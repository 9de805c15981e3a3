package addon

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const configMapKind = "ConfigMap"

// forecast takes Kustomize's steps in Kustomize's order, on outlines of the objects. Kustomize cannot be stopped
// or watched while it runs, so this is where its work is added up, and where a patch is seen to match nothing.
// Each step is paid for before its like is done here, which bounds the forecast's own time too.
type forecast struct {
	budget
	files   map[string]v1alpha1.FileContent
	folders map[string]kustomization
	// bytesRead and componentDepth bound the size of an error from Kustomize.
	bytesRead      float64
	componentDepth int
	// worstError is what has been paid for one. A run has no more.
	worstError float64
	nodesRead  float64
	entries    []entry
	entryAt    map[string]int

	// objects are the outlines of the result.
	objects []*outline
	// generators merge the tenant's config into its ConfigMaps. They lack their files.
	generators []types.ConfigMapArgs
	warnings   warnings
}

// foresee is for a request that has passed the screen, which has read its folders.
func foresee(request Request, folders map[string]kustomization) (*forecast, error) {
	f := &forecast{files: request.Files, folders: folders, entryAt: map[string]int{}}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		if err := f.spend(finding(name)); err != nil {
			return nil, locate(name, err)
		}
	}
	objects, err := f.folder(".", nil)
	if err == nil {
		objects, err = f.config(request, objects)
	}
	if err != nil {
		return nil, err
	}
	for i, patch := range request.Patches {
		where := fmt.Sprintf("patches[%d]", i)
		source := strings.TrimSpace(asPatch(patch.Patch))
		if objects, err = f.patch("the tenant's "+where, types.Patch{Target: selector(patch.Target)}, source, objects); err != nil {
			return nil, locate(where, err)
		}
	}
	f.objects = objects
	f.warnOfUnused()
	return f, f.finish()
}

// finish pays for the steps that every rendering ends with, and blames the object that costs most.
func (f *forecast) finish() error {
	dearest := f.folders["."].file
	most, total := 0.0, folderCost+5*collecting(f.objects)
	ends := endsOfReferences(f.objects)
	for _, o := range f.objects {
		cost := o.finishing(ends)
		if total += cost; cost > most {
			dearest, most = o.source(), cost
		}
	}
	if sum(f.objects, func(o *outline) float64 { return o.shape.nodes }) > mostNodes {
		return locate(dearest, errTooManyNodes)
	}
	return locate(dearest, f.spend(total))
}

// read parses text, and pays for Kustomize's parsing it.
func (f *forecast) read(text string) ([]*yaml.Node, shape, error) {
	roots, err := documents(text)
	if err != nil {
		return nil, shape{}, err
	}
	size := shapeOf(place{}, roots...)
	size.bytes = max(size.bytes, float64(len(text)))
	f.bytesRead += size.bytes
	if f.nodesRead += size.nodes; f.nodesRead > mostNodes {
		return nil, shape{}, errTooManyNodes
	}
	return roots, size, f.spend(size.loading() + float64(len(roots))*documentCost)
}

// folder returns the objects of a kustomization. A component starts from those of its parent.
func (f *forecast) folder(dir string, objects []*outline) ([]*outline, error) {
	k := f.folders[dir]
	_, _, err := f.read(string(f.files[k.file]))
	if err == nil {
		objects, err = f.accumulate(k, objects)
	}
	if err == nil {
		objects, err = f.patches(k, objects)
	}
	if err == nil {
		err = f.transform(k, objects)
	}
	if err == nil {
		worse := max(0, quoting(f.bytesRead, f.componentDepth)-f.worstError)
		f.worstError += worse
		err = f.spend(folderCost + finding(k.file) + collecting(objects) + worse)
	}
	return objects, locate(k.file, err)
}

func (f *forecast) accumulate(k kustomization, objects []*outline) ([]*outline, error) {
	for _, reference := range k.Resources {
		more, err := f.resource(k.resolve(reference))
		if err != nil {
			return nil, err
		}
		objects = append(objects, more...)
		if err := f.spend(float64(len(more)) * searching(objects)); err != nil {
			return nil, locate(k.resolve(reference), err)
		}
	}
	f.noteFixedNames(k.file, k.Kustomization)
	for i, generator := range k.ConfigMapGenerator {
		var err error
		if objects, err = f.generate(f.generated(k, generator), generator.Behavior, objects); err != nil {
			return nil, fmt.Errorf("configMapGenerator[%d]: %w", i, err)
		}
	}
	f.componentDepth++
	defer func() { f.componentDepth-- }()
	for _, reference := range k.Components {
		if _, isFolder := f.folders[k.resolve(reference)]; !isFolder {
			return nil, fmt.Errorf("the component %q must be a folder", reference)
		}
		var err error
		if objects, err = f.folder(k.resolve(reference), objects); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (f *forecast) resource(name string) ([]*outline, error) {
	content, isFile := f.files[name]
	if !isFile {
		return f.folder(name, nil)
	}
	roots, _, err := f.read(string(content))
	if err != nil {
		return nil, locate(name, err)
	}
	written := objectsIn(roots)
	objects := make([]*outline, len(written))
	for i, object := range written {
		objects[i] = outlineOf(object, name)
	}
	return objects, locate(name, f.spend(finding(name)+collecting(objects)))
}

// generated returns the outline of the ConfigMap that a generator makes.
func (f *forecast) generated(k kustomization, generator types.ConfigMapArgs) *outline {
	keys, bytes := len(generator.LiteralSources)+len(generator.FileSources), 0
	for _, literal := range generator.LiteralSources {
		bytes += len(literal)
	}
	for _, source := range generator.FileSources {
		bytes += len(source) + len(f.files[k.resolve(sourceFile(source))])
	}
	for _, source := range generator.EnvSources {
		content := string(f.files[k.resolve(source)])
		bytes += len(content)
		for line := range strings.Lines(content) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				keys++
			}
		}
	}
	o := newOutline(identity{configMapKind, generator.Name, generator.Namespace}, "v1", k.file)
	o.shape = mappingShape(keys, bytes)
	for _, options := range []*types.GeneratorOptions{k.GeneratorOptions, generator.Options} {
		if options != nil {
			o.addCommon(o.labels, options.Labels, 1)
			o.addCommon(o.annotations, options.Annotations, 1)
		}
	}
	return o
}

// generate adds a generated ConfigMap, or merges it into the one that it is meant for.
func (f *forecast) generate(made *outline, behavior string, objects []*outline) ([]*outline, error) {
	cost := stepCost + 3*searching(objects) + made.generating()
	if i := slices.IndexFunc(objects, func(o *outline) bool { return o.wasEver(made.identity) }); i >= 0 {
		objects[i].shape = objects[i].shape.mergedWith(made.shape)
		maps.Copy(objects[i].labels, made.labels)
		maps.Copy(objects[i].annotations, made.annotations)
		return objects, f.spend(cost + 2*objects[i].generating())
	}
	// The ConfigMap that it is meant for may be a vague one.
	if made.vague = behavior == "merge" || behavior == "replace"; made.vague {
		for _, o := range filter(objects, func(o *outline) bool { return o.vague }) {
			made.shape = made.shape.mergedWith(o.shape)
		}
		cost += 2 * made.generating()
	}
	return append(objects, made), f.spend(cost)
}

// config follows the generators that lay the tenant's config over the add-on's.
func (f *forecast) config(request Request, objects []*outline) ([]*outline, error) {
	for _, name := range slices.Sorted(maps.Keys(request.Config)) {
		generator, bytes := configGenerator(name, objects), 0
		f.generators = append(f.generators, generator)
		for key, value := range request.Config[name] {
			bytes += len(key) + len(value)
		}
		made := newOutline(identity{configMapKind, name, generator.Namespace}, "v1", "config."+name)
		made.shape = mappingShape(len(request.Config[name]), bytes)
		var err error
		if objects, err = f.generate(made, generator.Behavior, objects); err == nil && migrates(request) {
			err = f.spend(migrating(string(request.Config[name][CorefileKey])))
		}
		if err != nil {
			return nil, locate(made.origin, err)
		}
	}
	return objects, nil
}

func (f *forecast) patches(k kustomization, objects []*outline) ([]*outline, error) {
	for i, patch := range k.Patches {
		where, source := fmt.Sprintf("patches[%d]", i), strings.TrimSpace(patch.Patch)
		if patch.Path != "" {
			where, source = fmt.Sprintf("%s (%s)", where, path.Clean(patch.Path)), string(f.files[k.resolve(patch.Path)])
		}
		var err error
		if objects, err = f.patch(k.file+": "+where, patch, source, objects); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
	}
	return objects, nil
}

// located is an error that names its file already.
type located struct{ error }

func (l located) Unwrap() error { return l.error }

func locate(where string, err error) error {
	if err == nil || errors.As(err, new(located)) {
		return err
	}
	return located{fmt.Errorf("%s: %w", clip(where, longestQuote), err)}
}
