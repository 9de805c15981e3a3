// Command apidoc prints docs/api.md from the generated CRDs.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/config/crd"
)

const preamble = `<!-- Generated from the types in api/ by make manifests. -->
# API reference

These four kinds are cluster-scoped, in ` + "`myoperator.01cloud.io/v1alpha1`" + `. Writing them is a platform admin's right.
` + "`kubectl explain userconfig.spec`" + ` shows the same text. Fields in **bold** are required where their parent is set.

A quantity is written like 500m, 2Gi or 20, with no sign or exponent. Only a whole number may go without quotes and suffix.
`

type schema = apiextensionsv1.JSONSchemaProps

func main() {
	fmt.Print(preamble)
	for _, plural := range []string{"userconfigs", "tenantprofiles", "tenantaddons", "tenanttemplates"} {
		var definition apiextensionsv1.CustomResourceDefinition
		content, err := crd.Files.ReadFile("bases/myoperator.01cloud.io_" + plural + ".yaml")
		if err == nil {
			err = yaml.Unmarshal(content, &definition)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "apidoc:", err)
			os.Exit(1)
		}
		root := definition.Spec.Versions[0].Schema.OpenAPIV3Schema
		fmt.Printf("\n## %s\n\n%s\n", definition.Spec.Names.Kind, oneLine(root.Description))
		for _, rule := range root.XValidations {
			fmt.Printf("\nRule: %s.\n", rule.Message)
		}
		for _, part := range []string{"spec", "status"} {
			if fields, found := root.Properties[part]; found {
				fmt.Printf("\n| Field of `%s` | Type | Meaning | Limits |\n|---|---|---|---|\n", part)
				printFields("", fields, plural != "tenantprofiles")
			}
		}
	}
}

// printFields goes no deeper than one level unless asked: a profile's shapes are a UserConfig's.
func printFields(prefix string, parent schema, deep bool) {
	for _, name := range slices.Sorted(maps.Keys(parent.Properties)) {
		field := parent.Properties[name]
		shown := "`" + prefix + name + "`"
		if slices.Contains(parent.Required, name) {
			shown = "**" + shown + "**"
		}
		fmt.Printf("| %s | %s | %s | %s |\n", shown, typeOf(field), oneLine(field.Description), oneLine(strings.Join(limits(field), "; ")))
		switch {
		case !deep || name == "conditions":
		case field.Items != nil:
			printFields(prefix+name+"[].", *field.Items.Schema, deep)
		default:
			printFields(prefix+name+".", field, deep)
		}
	}
}

func typeOf(field schema) string {
	switch {
	case field.XIntOrString:
		return "quantity"
	case field.Type == "":
		return "any value"
	case field.Items != nil:
		return "list of " + typeOf(*field.Items.Schema)
	case field.AdditionalProperties != nil:
		return "map of " + typeOf(*field.AdditionalProperties.Schema)
	default:
		return field.Type
	}
}

func limits(field schema) (list []string) {
	var values []string
	for _, value := range field.Enum {
		values = append(values, "`"+strings.Trim(string(value.Raw), `"`)+"`")
	}
	if values != nil {
		list = append(list, strings.Join(values, ", "))
	}
	if field.Default != nil {
		list = append(list, "default `"+string(field.Default.Raw)+"`")
	}
	if field.MinLength != nil && *field.MinLength > 1 {
		list = append(list, fmt.Sprintf("at least %d characters", *field.MinLength))
	}
	for i, most := range []*int64{field.MaxItems, field.MaxProperties, field.MaxLength} {
		if most != nil && !field.XIntOrString {
			list = append(list, fmt.Sprintf("at most %d %s", *most, []string{"entries", "keys", "characters"}[i]))
		}
	}
	if field.Minimum != nil && field.Maximum != nil {
		list = append(list, fmt.Sprintf("%.0f to %.0f", *field.Minimum, *field.Maximum))
	}
	for _, rule := range field.XValidations {
		if !field.XIntOrString {
			list = append(list, strings.TrimPrefix(strings.TrimPrefix(rule.FieldPath, ".")+": "+rule.Message, ": "))
		}
	}
	if field.Items != nil {
		list = append(list, limits(*field.Items.Schema)...)
	}
	if field.AdditionalProperties != nil {
		list = append(list, limits(*field.AdditionalProperties.Schema)...)
	}
	return list
}

func oneLine(text string) string {
	return strings.NewReplacer("|", `\|`, "<", "&lt;").Replace(strings.Join(strings.Fields(text), " "))
}
