package packaging

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/object"
)

const consoleWidget = "urn:alm:descriptor:com.tectonic.ui:"

// describeCRDs takes the console's text for each kind and field from the CRD's own schema.
func describeCRDs(owned []operatorsv1alpha1.CRDDescription) error {
	for i := range owned {
		described := &owned[i]
		plural, group, _ := strings.Cut(described.Name, ".")
		var crd apiextensionsv1.CustomResourceDefinition
		if err := readYAML(filepath.Join(toolbox.Root(), "config", "crd", "bases", group+"_"+plural+".yaml"), &crd); err != nil {
			return err
		}
		version := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == described.Version })
		if version < 0 {
			return fmt.Errorf("%s has no version %s", crd.Name, described.Version)
		}
		describe(described, crd.Spec.Versions[version].Schema.OpenAPIV3Schema)
	}
	return nil
}

func describe(described *operatorsv1alpha1.CRDDescription, schema *apiextensionsv1.JSONSchemaProps) {
	described.DisplayName, described.Description = title(described.Kind), oneLine(schema.Description)
	described.Resources = []operatorsv1alpha1.APIResourceReference{{Kind: "Event", Version: "v1"}}
	for _, kind := range object.All {
		resource := operatorsv1alpha1.APIResourceReference{Kind: kind.Kind, Version: kind.Version}
		if kind.Component != "" {
			resource.Name = kind.GroupVersionResource().GroupResource().String() // The console finds a CRD by this.
		}
		described.Resources = append(described.Resources, resource)
	}
	described.SpecDescriptors = fields("", schema.Properties["spec"], widgets)
	for _, field := range fields("", schema.Properties["status"], statusWidgets) {
		described.StatusDescriptors = append(described.StatusDescriptors, operatorsv1alpha1.StatusDescriptor(field))
	}
}

// fields describes all that is below an object, writing a list's items as list[0].
func fields(prefix string, obj apiextensionsv1.JSONSchemaProps, widgetsFor func(string, apiextensionsv1.JSONSchemaProps) []string) []operatorsv1alpha1.SpecDescriptor {
	var all []operatorsv1alpha1.SpecDescriptor
	for _, name := range slices.Sorted(maps.Keys(obj.Properties)) {
		field, path := obj.Properties[name], prefix+name
		all = append(all, operatorsv1alpha1.SpecDescriptor{
			Path: path, DisplayName: title(name), Description: oneLine(field.Description), XDescriptors: widgetsFor(path, field),
		})
		if field.Items != nil {
			field, path = *field.Items.Schema, path+"[0]"
		}
		all = append(all, fields(path+".", field, widgetsFor)...)
	}
	return all
}

// widgets leaves most fields to the console, which reads their type and enum from the schema.
func widgets(path string, field apiextensionsv1.JSONSchemaProps) []string {
	switch {
	case field.Type == "boolean":
		return []string{consoleWidget + "booleanSwitch"}
	case field.Type == "integer":
		return []string{consoleWidget + "number"}
	case field.Type == "string" && strings.Contains(path, ".credentials."):
		return []string{consoleWidget + "password"}
	default:
		return nil
	}
}

func statusWidgets(path string, _ apiextensionsv1.JSONSchemaProps) []string {
	return map[string][]string{
		"conditions": {"urn:alm:descriptor:io.kubernetes.conditions"},
		"namespace":  {"urn:alm:descriptor:io.kubernetes:Namespace"},
		"state":      {"urn:alm:descriptor:io.kubernetes.phase"},
	}[path]
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

func title(name string) string {
	return strings.ToUpper(name[:1]) + wordBoundary.ReplaceAllString(name, "$1 $2")[1:]
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
