// Command apidoc prints docs/api.md from the generated CRDs.
package main

import (
	"fmt"
	"io/fs"
	"os"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/config/crd"
)

type (
	definition = apiextensionsv1.CustomResourceDefinition
	schema     = apiextensionsv1.JSONSchemaProps
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "apidoc:", err)
		os.Exit(1)
	}
}

func run() error {
	definitions, err := readDefinitions()
	if err != nil {
		return err
	}
	text, err := render(definitions)
	if err != nil {
		return err
	}
	_, err = fmt.Print(text)
	return err
}

func readDefinitions() ([]definition, error) {
	paths, err := fs.Glob(crd.Files, "bases/*.yaml")
	if err != nil {
		return nil, err
	}
	var definitions []definition
	for _, path := range paths {
		content, err := crd.Files.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var read definition
		if err := yaml.Unmarshal(content, &read); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if read.Spec.Names.Kind == "UserConfig" {
			// Most readers come for this kind.
			definitions = slices.Insert(definitions, 0, read)
		} else {
			definitions = append(definitions, read)
		}
	}
	return definitions, nil
}
