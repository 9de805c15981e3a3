// Command kustomizeschema prints, from the generated CRDs, the OpenAPI schema by which Kustomize merges our lists by their keys.
package main

import (
	"encoding/json"
	"fmt"
	"os"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/config/crd"
)

// schema has only the paths that lead to such a list.
type schema struct {
	Type       string                    `json:"type"`
	Kinds      []metav1.GroupVersionKind `json:"x-kubernetes-group-version-kind,omitempty"`
	MergeKey   string                    `json:"x-kubernetes-patch-merge-key,omitempty"`
	Strategy   string                    `json:"x-kubernetes-patch-strategy,omitempty"`
	Items      *schema                   `json:"items,omitempty"`
	Properties map[string]*schema        `json:"properties,omitempty"`
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "kustomizeschema:", err)
		os.Exit(1)
	}
}

func run() error {
	definitions := map[string]*schema{}
	for _, plural := range []string{"userconfigs", "tenantprofiles", "tenanttemplates"} {
		content, err := crd.Files.ReadFile("bases/myoperator.01cloud.io_" + plural + ".yaml")
		if err != nil {
			return err
		}
		var definition apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(content, &definition); err != nil {
			return err
		}
		version := definition.Spec.Versions[0]
		kind := metav1.GroupVersionKind{Group: definition.Spec.Group, Version: version.Name, Kind: definition.Spec.Names.Kind}
		definitions[kind.Version+"."+kind.Kind] = &schema{
			Type: "object", Kinds: []metav1.GroupVersionKind{kind}, Properties: map[string]*schema{"spec": keyedLists(version.Schema.OpenAPIV3Schema.Properties["spec"])},
		}
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", " ")
	return encoder.Encode(map[string]map[string]*schema{"definitions": definitions})
}

// keyedLists returns nil for a field that holds no list with a key.
func keyedLists(field apiextensionsv1.JSONSchemaProps) *schema {
	if len(field.XListMapKeys) == 1 {
		items := keyedLists(*field.Items.Schema)
		if items == nil {
			items = &schema{Type: "object"}
		}
		return &schema{Type: "array", MergeKey: field.XListMapKeys[0], Strategy: "merge", Items: items}
	}
	object := &schema{Type: "object", Properties: map[string]*schema{}}
	for name, property := range field.Properties {
		if inner := keyedLists(property); inner != nil {
			object.Properties[name] = inner
		}
	}
	if len(object.Properties) == 0 {
		return nil
	}
	return object
}
