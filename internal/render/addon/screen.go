package addon

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/yamlsize"
)

// Kustomize has no switch to keep it off the network, and no limits. So every
// reference is followed here first, and the work that it would cause is added up.

// allowedFields leaves out what runs plugins, fetches, changes Kustomize's
// global schema, or can double its own output.
var allowedFields = []string{
	"apiVersion", "kind", "metadata", "resources", "bases", "components", "configMapGenerator", "generatorOptions", "patches", "images",
	"replicas", "labels", "commonLabels", "commonAnnotations", "namePrefix", "nameSuffix", "namespace", "sortOptions",
}

var filePath = regexp.MustCompile(`^[-\w.]+(/[-\w.]+)*$`)

const (
	mostInclusions = 256
	// mostMentions of apiVersion leaves room for patches and references between objects.
	mostMentions = 4 * MostObjects
)

type screener struct {
	// read returns an error that is fs.ErrNotExist for what is no file.
	read       func(name string) (v1alpha1.FileContent, error)
	folders    map[string]kustomization
	size       yamlsize.Size
	inclusions int
}

// kustomization is the kustomization file of a folder.
type kustomization struct {
	*types.Kustomization
	file string
}

func (k kustomization) resolve(reference string) string {
	return path.Join(path.Dir(k.file), reference)
}

// screen refuses a request that Kustomize must not be run on, and otherwise returns what is foreseen of the run.
func screen(request Request) (*forecast, error) {
	for _, name := range slices.Sorted(maps.Keys(request.Files)) {
		if err := CheckFileName(name); err != nil {
			return nil, err
		}
	}
	s := &screener{folders: map[string]kustomization{}, read: func(name string) (v1alpha1.FileContent, error) {
		if content, found := request.Files[name]; found {
			return content, nil
		}
		return "", fs.ErrNotExist
	}}
	if err := s.folder("."); err != nil {
		return nil, err
	}
	for i, patch := range request.Patches {
		// asPatch expands aliases.
		err := fits(patch.Patch)
		if err == nil {
			err = s.patch(asPatch(patch.Patch), patch.Target != nil)
		}
		if err != nil {
			return nil, fmt.Errorf("patches[%d]: %w", i, err)
		}
	}
	return foresee(request, s.folders)
}

// Estimate returns how long rendering may take, without running Kustomize.
func Estimate(request Request) (time.Duration, error) {
	foreseen, err := screen(request)
	if err != nil {
		return 0, err
	}
	return time.Duration(foreseen.spent), nil
}

// Referenced returns the files that a version's kustomization leads to, and reads no other.
// For a folder or a missing file, read must return an error that is fs.ErrNotExist.
func Referenced(read func(name string) (v1alpha1.FileContent, error)) (map[string]v1alpha1.FileContent, error) {
	files := map[string]v1alpha1.FileContent{}
	s := &screener{folders: map[string]kustomization{}, read: func(name string) (content v1alpha1.FileContent, err error) {
		content, found := files[name]
		if !found {
			content, err = read(name)
		}
		if err == nil {
			files[name] = content
		}
		return content, err
	}}
	return files, s.folder(".")
}

// CheckFileName says why an add-on cannot hold a file of that name, if it cannot.
func CheckFileName(name string) error {
	if !filePath.MatchString(name) || path.Clean(name) != name || outside(name) {
		return fmt.Errorf("the file name %q must be a relative path inside the add-on, of letters, digits, '-', '_' and '.'", name)
	}
	return nil
}

var errTooLarge = fmt.Errorf("grows past the limit of %d KiB, with YAML aliases expanded and patches counted for each object", MostBytes>>10)

func fits(text string) error {
	size, err := yamlsize.Of(text)
	if err == nil && size.Bytes > MostBytes {
		return errTooLarge
	}
	return err
}

func outside(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

func (s *screener) count(size yamlsize.Size) error {
	s.size = s.size.Plus(size)
	s.inclusions++
	switch {
	case s.size.Bytes > MostBytes:
		return errTooLarge
	case s.size.Objects > mostMentions:
		return fmt.Errorf("holds more than the limit of %d objects", MostObjects)
	case s.inclusions > mostInclusions:
		return fmt.Errorf("has more than the limit of %d patches and included files, or includes files in a circle", mostInclusions)
	default:
		return nil
	}
}

func (s *screener) yaml(text string) error {
	size, err := yamlsize.Of(text)
	if err != nil {
		return err
	}
	return s.count(size)
}

// patch counts a patch with a target as if it were applied to every object so far.
func (s *screener) patch(text string, targeted bool) error {
	size, err := yamlsize.Of(text)
	if err != nil {
		return err
	}
	if size.Objects = 0; targeted {
		size = s.onEachObject(size)
	}
	if err := s.count(size); err != nil {
		return err
	}
	// Kustomize reads a patch that starts with [ as JSON, of which YAML refuses some.
	var operations []any
	if json.Unmarshal([]byte(text), &operations) != nil {
		_ = yaml.Unmarshal([]byte(text), &operations) // Only a JSON patch is a list.
	}
	for _, operation := range operations {
		if fields, _ := operation.(map[string]any); fields["op"] == "copy" {
			return errors.New("the operation copy is not allowed, since its output has no bound")
		}
	}
	return nil
}

func (s *screener) onEachObject(size yamlsize.Size) yamlsize.Size {
	return yamlsize.Size{Bytes: size.Bytes * max(1, s.size.Objects)}
}

func (s *screener) folder(dir string) error {
	var file, text string
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		name := path.Join(dir, base)
		switch content, err := s.read(name); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return locate(name, err)
		case file != "":
			return fmt.Errorf("%s and %s are both there; keep one", file, name)
		default:
			file, text = name, string(content)
		}
	}
	if file == "" {
		return fmt.Errorf("%q is neither a file of the add-on nor a folder with a kustomization.yaml", dir)
	}
	return locate(file, s.kustomization(file, text))
}

var inPlaceOf = map[string]string{
	"patchesStrategicMerge": "use patches", "patchesJson6902": "use patches", "secretGenerator": "declare secrets in the tenant's spec.secrets",
}

func (s *screener) kustomization(file, text string) error {
	dir := path.Dir(file)
	if err := s.yaml(text); err != nil {
		return err
	}
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(allowedFields, name) {
			return fmt.Errorf("the field %s is not allowed: %s", name, cmp.Or(inPlaceOf[name], "add-ons are rendered with no plugin, chart or replacement"))
		}
	}
	var k types.Kustomization
	if err := k.Unmarshal([]byte(text)); err != nil {
		return err
	}
	k.FixKustomization()
	s.folders[dir] = kustomization{&k, file}
	for _, reference := range slices.Concat(k.Resources, k.Components) {
		if err := s.follow(dir, reference, s.yaml, s.folder); err != nil {
			return err
		}
	}
	if err := s.generators(dir, k.ConfigMapGenerator); err != nil {
		return err
	}
	for _, patch := range k.Patches {
		check := func(text string) error { return s.patch(text, patch.Target != nil) }
		err := check(patch.Patch)
		if err == nil && patch.Path != "" {
			err = s.follow(dir, patch.Path, check, nil)
		}
		if err != nil {
			return err
		}
	}
	common := fmt.Sprint(k.Labels, k.CommonLabels, k.CommonAnnotations, k.Images, k.GeneratorOptions, k.NamePrefix, k.NameSuffix) //nolint:staticcheck // Users still write commonLabels.
	return s.count(s.onEachObject(yamlsize.Size{Bytes: int64(len(common))}))
}

func (s *screener) generators(dir string, generators []types.ConfigMapArgs) error {
	plain := func(text string) error { return s.count(yamlsize.Size{Bytes: int64(len(text))}) }
	for _, generator := range generators {
		if err := s.count(yamlsize.Size{Objects: 1}); err != nil {
			return err
		}
		references := slices.Clone(generator.EnvSources)
		for _, source := range generator.FileSources {
			references = append(references, sourceFile(source))
		}
		for _, reference := range references {
			if err := s.follow(dir, reference, plain, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// sourceFile returns the file of a generator's source, which is a file or key=file.
func sourceFile(source string) string { return source[strings.Index(source, "=")+1:] }

func (s *screener) follow(dir, reference string, file, folder func(string) error) error {
	name := path.Join(dir, reference)
	switch {
	// Kustomize takes a path that starts with github.com for a repository.
	case strings.ContainsAny(reference, ":@?") || strings.HasPrefix(strings.ToLower(reference), "github.com"):
		return fmt.Errorf("%q is remote; copy its files into the add-on", reference)
	case path.IsAbs(reference) || outside(name):
		return fmt.Errorf("%q is outside the add-on", reference)
	}
	switch content, err := s.read(name); {
	case err == nil:
		return locate(name, file(string(content)))
	case !errors.Is(err, fs.ErrNotExist):
		return locate(name, err)
	case folder == nil:
		return fmt.Errorf("%q is not a file of the add-on", reference)
	default:
		return folder(name)
	}
}
