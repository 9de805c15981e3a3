package packaging

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/object"
)

const examplesAnnotation = "alm-examples"

// describeCRDs gives the console what it cannot read from the CRDs' schemas. OLM copies the CSV into every namespace,
// so a field has a descriptor only if it needs a widget, or if it is in an example, where the scorecard demands one.
func describeCRDs(csv *csvFile) error {
	var examples []struct {
		Kind string
		Spec map[string]json.RawMessage
	}
	var compact bytes.Buffer
	indented := []byte(csv.Annotations[examplesAnnotation])
	if err := errors.Join(json.Unmarshal(indented, &examples), json.Compact(&compact, indented)); err != nil {
		return fmt.Errorf("reading the examples: %w", err)
	}
	csv.Annotations[examplesAnnotation] = compact.String()
	for i := range csv.Spec.CustomResourceDefinitions.Owned {
		described, inExamples := &csv.Spec.CustomResourceDefinitions.Owned[i], sets.New[string]()
		for _, example := range examples {
			if example.Kind == described.Kind {
				inExamples = inExamples.Union(sets.KeySet(example.Spec))
			}
		}
		plural, group, _ := strings.Cut(described.Name, ".")
		var crd apiextensionsv1.CustomResourceDefinition
		if err := readYAML(filepath.Join(toolbox.Root(), "config", "crd", "bases", group+"_"+plural+".yaml"), &crd); err != nil {
			return err
		}
		version := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == described.Version })
		if version < 0 {
			return fmt.Errorf("%s has no version %s", crd.Name, described.Version)
		}
		describe(described, crd.Spec.Versions[version].Schema.OpenAPIV3Schema, inExamples)
	}
	return nil
}

func describe(described *operatorsv1alpha1.CRDDescription, schema *apiextensionsv1.JSONSchemaProps, inExamples sets.Set[string]) {
	described.DisplayName, described.Description = title(described.Kind), oneLine(schema.Description)
	described.Resources = resourcesOf(described.Kind)
	for _, name := range sets.List(inExamples) {
		described.SpecDescriptors = append(described.SpecDescriptors, operatorsv1alpha1.SpecDescriptor{Path: name, DisplayName: title(name)})
	}
	described.SpecDescriptors = append(described.SpecDescriptors, passwords("", schema.Properties["spec"])...)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties["status"].Properties)) {
		if widget := statusWidgets[name]; widget != "" {
			described.StatusDescriptors = append(described.StatusDescriptors, operatorsv1alpha1.StatusDescriptor{Path: name, DisplayName: title(name), XDescriptors: []string{widget}})
		}
	}
}

// resourcesOf lists what the console looks through for objects that one of the kind owns. Only a UserConfig owns any.
// The scorecard wants an entry for each kind, and without Event, bundle validate takes our right to events for a removed API.
func resourcesOf(owner string) []operatorsv1alpha1.APIResourceReference {
	resources := []operatorsv1alpha1.APIResourceReference{{Kind: "Event", Version: "v1"}}
	if owner != "UserConfig" {
		return resources
	}
	for _, kind := range object.All {
		resource := operatorsv1alpha1.APIResourceReference{Kind: kind.Kind, Version: kind.Version}
		if kind.Component != "" {
			resource.Name = kind.GroupVersionResource().GroupResource().String() // The console finds a CRD by this.
		}
		resources = append(resources, resource)
	}
	return resources
}

// passwords has the console hide the inline credentials below an object. It writes a list's items as list[0].
func passwords(prefix string, obj apiextensionsv1.JSONSchemaProps) (all []operatorsv1alpha1.SpecDescriptor) {
	for _, name := range slices.Sorted(maps.Keys(obj.Properties)) {
		field, path := obj.Properties[name], prefix+name
		if field.Type == "string" && strings.HasSuffix(prefix, ".credentials.") {
			all = append(all, operatorsv1alpha1.SpecDescriptor{Path: path, DisplayName: title(name), XDescriptors: []string{"urn:alm:descriptor:com.tectonic.ui:password"}})
		}
		if field.Items != nil {
			field, path = *field.Items.Schema, path+"[0]"
		}
		all = append(all, passwords(path+".", field)...)
	}
	return all
}

var statusWidgets = map[string]string{
	"conditions": "urn:alm:descriptor:io.kubernetes.conditions",
	"namespace":  "urn:alm:descriptor:io.kubernetes:Namespace",
	"state":      "urn:alm:descriptor:io.kubernetes.phase",
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

func title(name string) string {
	return strings.ToUpper(name[:1]) + wordBoundary.ReplaceAllString(name, "$1 $2")[1:]
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
