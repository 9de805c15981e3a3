package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

const (
	// Kustomize's time grows with the square of the objects, and its own features can multiply them without bound.
	mostKustomized      = 5000
	mostKustomizeMemory = 1 << 30
	mostKustomizeTime   = 2 * time.Minute
)

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// kustomizationIn is empty if the folder has none.
func kustomizationIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// KustomizationAt returns the folder that Build takes, for a path that is such a folder or the file in it.
func KustomizationAt(path string) (dir string, found bool) {
	if kustomizationIn(path) == "" && isKustomization(path) {
		path = filepath.Dir(path)
	}
	return path, kustomizationIn(path) != ""
}

// Build takes what kubectl apply -k would. A build that passes a limit cannot be stopped, so the caller must then exit.
func Build(dir string) Input {
	if kustomizationIn(dir) == "" {
		_, err := os.Stat(dir)
		return refused(Place{File: dir}, cmp.Or(err, errors.New("is not a folder with a kustomization.yaml")))
	}
	built := make(chan Input, 1)
	go func() { built <- build(dir) }()
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	before, deadline := heap[0].Value.Uint64(), time.After(mostKustomizeTime)
	for watch := time.Tick(20 * time.Millisecond); ; {
		select {
		case input := <-built:
			return input
		case <-deadline:
			return refused(Place{File: dir}, fmt.Errorf("takes Kustomize longer than the limit of %s", mostKustomizeTime))
		case <-watch:
			if metrics.Read(heap); heap[0].Value.Uint64() > before+mostKustomizeMemory {
				return refused(Place{File: dir}, pastLimit(mostKustomizeMemory>>20, "MiB of memory in Kustomize"))
			}
		}
	}
}

func build(dir string) (input Input) {
	defer func() {
		if cause := recover(); cause != nil {
			input = refused(Place{File: dir}, fmt.Errorf("makes Kustomize fail: %v", cause))
		}
	}()
	// As a path, a name such as github.com/a/b is not taken for a repository.
	root, err := filepath.Abs(dir)
	if err != nil {
		return refused(Place{File: dir}, err)
	}
	// A kustomization's own schema is global in Kustomize, and would change how the next build and the add-ons are patched.
	defer openapi.ResetOpenAPI()
	disk := newScreenedDisk()
	defer disk.closeNetwork()()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, root)
	if disk.problem != nil {
		return Input{Problems: []Problem{*disk.problem}}
	} else if err != nil {
		return refused(Place{File: dir}, briefly(err))
	}
	var files []file
	for _, resource := range resources.Resources() {
		name := fmt.Sprintf("%s (%s/%s)", dir, resource.GetKind(), resource.GetName())
		content, err := resource.MarshalJSON()
		if err != nil {
			return refused(Place{File: name}, briefly(err))
		}
		files = append(files, file{name, content})
	}
	input = parse(files, nil)
	for i := range input.Manifests {
		input.Manifests[i].Document = 0
	}
	return input
}

// briefly cuts a message where Kustomize begins to quote an object, which may hold a secret.
func briefly(err error) error {
	message, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), "errors:\n ", "errors:"), "\n")
	if before, _, found := strings.Cut(message, "loading KV pairs"); found {
		message = before + "a generator's literals or env file are not all KEY=VALUE in UTF-8, or one of its files is missing"
	}
	for _, quote := range []string{"{", "map[", " [", "`"} {
		message, _, _ = strings.Cut(message, quote)
	}
	return errors.New("Kustomize cannot build it: " + message)
}
