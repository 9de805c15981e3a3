package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const preamble = `<!-- Generated from the types in api/ by make manifests. -->
# API reference

All kinds are in ` + "`myoperator.01cloud.io/v1alpha1`" + `. Writing the cluster-scoped ones is a platform admin's right.
` + "`kubectl explain userconfig.spec`" + ` shows the same text.

- Fields in **bold** are required where their parent is set. "Checks" are the messages with which the API server refuses a value.
- Parentheses give a string's length, the number of entries in a list or a map, or a number's range.
- A quantity is written like 500m, 2Gi or 20, with no sign or exponent. Only a whole number may go without quotes and suffix.
`

const layerIntroduction = "These fields stand in several [layers](concepts.md#layers): a UserConfig's `spec` (tenant), a TenantProfile's `spec` (profile),\n" +
	"an entry of `namespaces` (entry), and `selfService.template` (self-service). Where the layers differ, the row says how."

const tableHead = "\n| Field | Type | Meaning |\n|---|---|---|\n"

// layerNames has the types that are layers. They declare their common fields apart, so no one Go type holds those.
var layerNames = map[reflect.Type]string{
	reflect.TypeFor[v1alpha1.UserConfigSpec]():    "tenant",
	reflect.TypeFor[v1alpha1.TenantProfileSpec](): "profile",
	reflect.TypeFor[v1alpha1.NamespaceEntry]():    "entry",
	reflect.TypeFor[v1alpha1.NamespaceTemplate](): "self-service",
}

type page struct {
	strings.Builder
	// uses has the fields of each object type. A type that several fields use gets a heading.
	uses map[reflect.Type][]field
	// layers has one field for each of layerNames.
	layers []field
	// linked has the types that a row has linked to, by name.
	linked map[string]field
}

func render(definitions []definition) (string, error) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return "", err
	}
	p := &page{uses: map[reflect.Type][]field{}, linked: map[string]field{}}
	var kinds []field
	for _, d := range definitions {
		goType, known := scheme.KnownTypes(v1alpha1.GroupVersion)[d.Spec.Names.Kind]
		if !known {
			return "", fmt.Errorf("api/ has no kind %s", d.Spec.Names.Kind)
		}
		kind := field{name: d.Spec.Names.Kind, schema: *d.Spec.Versions[0].Schema.OpenAPIV3Schema, goType: goType}
		kinds = append(kinds, kind)
		p.findUses(kind)
	}

	p.WriteString(preamble)
	for i, kind := range kinds {
		p.writeKind(kind, string(definitions[i].Spec.Scope))
	}
	p.writeLayer()
	p.writeSharedTypes()
	return p.String(), nil
}

// findUses enters each type once, so that a type inside a shared one does not count as shared too.
func (p *page) findUses(f field) {
	if len(f.object().Properties) == 0 {
		return
	}
	p.uses[f.goType] = append(p.uses[f.goType], f)
	if len(p.uses[f.goType]) > 1 {
		return
	}
	if name, isLayer := layerNames[f.goType]; isLayer {
		f.layer = name
		p.layers = append(p.layers, f)
	}
	for _, child := range f.children() {
		p.findUses(child)
	}
}

func (p *page) writeKind(kind field, scope string) {
	fmt.Fprintf(&p.Builder, "\n## %s\n\n%s Its scope is `%s`.\n", kind.name, oneLine(kind.schema.Description), scope)
	p.writeRules(kind.schema)
	p.WriteString(tableHead)
	for _, part := range kind.children() {
		if part.name == "spec" || part.name == "status" {
			p.writeRow("", []field{part}, 1)
		}
	}
}

func (p *page) writeLayer() {
	p.WriteString("\n## Layer\n\n" + layerIntroduction + "\n" + tableHead)
	for _, variants := range childrenByName(p.layers) {
		if len(variants) > 1 {
			p.writeRow("", variants, len(p.layers))
		}
	}
}

func (p *page) writeSharedTypes() {
	p.WriteString("\n## Shared types\n")
	// Writing one type can link to another.
	for written := map[string]bool{}; len(written) < len(p.linked); {
		for _, name := range slices.Sorted(maps.Keys(p.linked)) {
			if !written[name] {
				written[name] = true
				p.WriteString("\n### " + name + "\n")
				p.writeRules(p.linked[name].object())
				p.WriteString(tableHead)
				p.writeChildren("", []field{p.linked[name]})
			}
		}
	}
}

func (p *page) writeRules(object schema) {
	if text := describeRules(rules(object)); text != "" {
		p.WriteString("\n" + text + "\n")
	}
}

// writeRow writes a field and its children. variants has the field as each layer declares it, or just once outside
// the layers. If there are fewer variants than parents, some layers lack the field.
func (p *page) writeRow(prefix string, variants []field, parents int) {
	first := variants[0]
	path, objectName := prefix+first.name, "object"
	shared := len(p.uses[first.goType]) > 1 && !slices.ContainsFunc(variants, func(f field) bool { return f.goType != first.goType })
	if shared {
		p.linked[first.goType.Name()] = first
		objectName = fmt.Sprintf("[%s](#%s)", first.goType.Name(), strings.ToLower(first.goType.Name()))
	} else if layerNames[first.goType] != "" {
		objectName = "[Layer](#layer), with the fields below"
	}

	name := "`" + path + "`"
	if first.required {
		name = "**" + name + "**"
	}
	if len(variants) < parents {
		name += " (only " + layersOf(variants) + ")"
	}
	typeText := byLayer(variants, func(f field) string { return describeType(f.schema, objectName) })
	meaning := byLayer(variants, func(f field) string { return oneLine(f.schema.Description) })
	if checks := byLayer(variants, func(f field) string { return describeRules(rowRules(f.schema, shared)) }); checks != "" {
		meaning += " <br>" + checks
	}
	fmt.Fprintf(&p.Builder, "| %s | %s | %s |\n", name, typeText, meaning)

	if first.schema.Items != nil {
		path += "[]"
	}
	if !shared {
		p.writeChildren(path+".", variants)
	}
}

func (p *page) writeChildren(prefix string, parents []field) {
	isLayer := layerNames[parents[0].goType] != ""
	for _, variants := range childrenByName(parents) {
		if !isLayer || !p.inSeveralLayers(variants[0].name) {
			p.writeRow(prefix, variants, len(parents))
		}
	}
}

func (p *page) inSeveralLayers(name string) bool {
	count := 0
	for _, layer := range p.layers {
		if _, has := layer.object().Properties[name]; has {
			count++
		}
	}
	return count > 1
}

// rowRules gives the rules of a field and of its elements. Those of a shared type stand under that type's heading.
func rowRules(s schema, shared bool) []string {
	switch {
	case element(s) != nil:
		return append(rules(s), rowRules(*element(s), shared)...)
	case shared:
		return nil
	default:
		return rules(s)
	}
}

// childrenByName groups the parents' children that have the same name, in the order of the names.
func childrenByName(parents []field) (groups [][]field) {
	byName := map[string][]field{}
	for _, parent := range parents {
		for _, child := range parent.children() {
			byName[child.name] = append(byName[child.name], child)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		groups = append(groups, byName[name])
	}
	return groups
}

// byLayer gives each distinct text once, and names its layers if they do not all agree.
func byLayer(variants []field, describe func(field) string) string {
	var texts []string
	having := map[string][]field{}
	for _, variant := range variants {
		text := describe(variant)
		if having[text] == nil {
			texts = append(texts, text)
		}
		having[text] = append(having[text], variant)
	}
	if len(texts) == 1 {
		return texts[0]
	}
	var lines []string
	for _, text := range texts {
		if text != "" {
			lines = append(lines, "**"+layersOf(having[text])+":** "+text)
		}
	}
	return strings.Join(lines, " <br>")
}

func layersOf(variants []field) string {
	var names []string
	for _, variant := range variants {
		names = append(names, variant.layer)
	}
	return strings.Join(names, ", ")
}
