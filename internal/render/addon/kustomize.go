package addon

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// The limits of one add-on for one tenant.
const (
	MostObjects = 64
	MostBytes   = 1 << 20
)

// Kustomize keeps its schemas in package variables.
var kustomizing sync.Mutex

// hashEveryConfigMap has a plain ConfigMap named by its content, like a generated one.
var hashEveryConfigMap = types.Patch{
	Target: &types.Selector{ResId: resid.ResId{Gvk: resid.Gvk{Version: "v1", Kind: "ConfigMap"}}},
	Patch:  `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "any", "annotations": {"internal.config.kubernetes.io/needsHashSuffix": "enabled"}}}`,
}

func render(request Request) ([]Object, []v1alpha1.Warning, error) {
	foreseen, err := screen(request)
	if err != nil {
		return nil, nil, err
	}
	files, err := overlay(request, foreseen)
	if err != nil {
		return nil, nil, err
	}
	resources, err := kustomize(files)
	if err != nil {
		// What comes before that is about the overlay, which is no file of the user's.
		if _, cause, found := strings.Cut(err.Error(), "recursed accumulation of path '/addon': "); found {
			err = errors.New(cause)
		}
		return nil, nil, err
	}
	found := foreseen.warnings
	objects, err := decode(resources, foreseen.objects, &found)
	if err != nil {
		return nil, nil, err
	}
	return objects, found.first(), nil
}

func kustomize(files filesys.FileSystem) (resmap.ResMap, error) {
	kustomizing.Lock()
	defer kustomizing.Unlock()
	return krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/tenant")
}

// overlay lays the tenant's config and patches over the add-on's files.
func overlay(request Request, foreseen *forecast) (filesys.FileSystem, error) {
	files := filesys.MakeFsInMemory()
	var problems error
	write := func(name string, content []byte) { problems = errors.Join(problems, files.WriteFile(name, content)) }
	for _, name := range slices.Sorted(maps.Keys(request.Files)) {
		write(path.Join("/addon", name), []byte(request.Files[name]))
	}
	top := types.Kustomization{Resources: []string{"../addon"}, Namespace: sharedNamespace(foreseen.objects)}
	for i, generator := range foreseen.generators {
		name := generator.Name
		for j, key := range slices.Sorted(maps.Keys(request.Config[name])) {
			content, err := migrate(request, key, string(request.Config[name][key]))
			if err != nil {
				return nil, fmt.Errorf("config.%s.%s: %w", name, key, err)
			}
			file := fmt.Sprintf("config-%d-%d", i, j)
			write(path.Join("/tenant", file), []byte(content))
			generator.FileSources = append(generator.FileSources, key+"="+file)
		}
		top.ConfigMapGenerator = append(top.ConfigMapGenerator, generator)
	}
	for _, patch := range request.Patches {
		top.Patches = append(top.Patches, types.Patch{Patch: asPatch(patch.Patch), Target: selector(patch.Target)})
	}
	top.Patches = append(top.Patches, hashEveryConfigMap)
	encoded, err := json.Marshal(top)
	write("/tenant/kustomization.yaml", encoded)
	return files, errors.Join(problems, err)
}

// asPatch lets a JSON patch be written in YAML's flow style, which Kustomize would take for broken JSON.
func asPatch(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "[") && !json.Valid([]byte(text)) {
		if encoded, err := yaml.YAMLToJSON([]byte(text)); err == nil {
			return string(encoded)
		}
	}
	return text
}

func selector(target *v1alpha1.PatchTarget) *types.Selector {
	if target == nil {
		return nil
	}
	return &types.Selector{
		ResId:         resid.ResId{Gvk: resid.Gvk{Group: target.Group, Version: target.Version, Kind: target.Kind}, Name: target.Name},
		LabelSelector: target.LabelSelector, AnnotationSelector: target.AnnotationSelector,
	}
}
