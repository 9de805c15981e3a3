package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// sections has the text under each heading.
type sections map[string]string

var typeLink = regexp.MustCompile(`\[(\w+)\]\(#\w+\)`)

// The test finds each field as a reader does: from its kind's heading, along the links.
func TestEveryFieldIsReachableWithItsLimits(t *testing.T) {
	definitions, err := readDefinitions()
	require.NoError(t, err)
	require.NotEmpty(t, definitions)
	text, err := render(definitions)
	require.NoError(t, err)

	page := sections{}
	for _, section := range regexp.MustCompile(`\n#+ `).Split(text, -1) {
		heading, body, _ := strings.Cut(section, "\n")
		require.NotContains(t, page, heading)
		page[heading] = body
	}
	for _, d := range definitions {
		root := *d.Spec.Versions[0].Schema.OpenAPIV3Schema
		for _, standard := range []string{"apiVersion", "kind", "metadata"} {
			delete(root.Properties, standard)
		}
		requireLimits(t, page[d.Spec.Names.Kind], root)
		page.requireFields(t, root, d.Spec.Names.Kind, "", "")
	}
}

// requireFields looks for each field under the heading, and then in the section that its parent links to.
func (page sections) requireFields(t *testing.T, object schema, heading, prefix, linked string) {
	for name, s := range object.Properties {
		heading, path := heading, prefix+name
		if page.row(heading, path) == "" {
			heading, path = linked, name
		}
		row := page.row(heading, path)
		require.NotEmpty(t, row, "no row for %s%s", prefix, name)
		require.Contains(t, row, oneLine(s.Description))
		require.Equal(t, slices.Contains(object.Required, name), strings.HasPrefix(row, "| **"), row)

		if s.Items != nil {
			path += "[]"
		}
		for ; element(s) != nil; s = *element(s) {
			requireLimits(t, row, s)
		}
		var next string
		if link := typeLink.FindStringSubmatch(row); link != nil {
			next = link[1]
		}
		requireLimits(t, row+page[next], s)
		page.requireFields(t, s, heading, path+".", next)
	}
}

func (page sections) row(heading, path string) string {
	return regexp.MustCompile(`(?m)^\| \**` + regexp.QuoteMeta("`"+path+"`") + `.*$`).FindString(page[heading])
}

func requireLimits(t *testing.T, text string, s schema) {
	// The preamble gives the format of a quantity.
	if s.XIntOrString {
		return
	}
	for _, value := range s.Enum {
		require.Contains(t, text, "`"+strings.Trim(string(value.Raw), `"`)+"`")
	}
	if s.Default != nil {
		require.Contains(t, text, "default `"+string(s.Default.Raw)+"`")
	}
	if most := cmp.Or(s.MaxItems, s.MaxProperties, s.MaxLength); most != nil && s.Enum == nil {
		require.Regexp(t, fmt.Sprintf(`[≤–]%d\)`, *most), text)
	}
	if s.Maximum != nil {
		require.Regexp(t, fmt.Sprintf(`[≤–]%.0f\)`, *s.Maximum), text)
	}
	for _, rule := range s.XValidations {
		require.Contains(t, text, oneLine(rule.Message))
	}
}
