package manifests

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/internal/textfile"
)

func TestALargeListIsHeldToTheLimitsItemByItem(t *testing.T) {
	const items = 11
	item := strings.Replace(profile, "}", `, "status": `+listOf(int(documentLimits.Nodes)/(items-1), "0")+"}", 1)
	for _, text := range []string{
		`{"apiVersion": "v1", "items": ` + listOf(items, item) + `, "kind": "List"}`,
		"apiVersion: v1\nitems:\n" + strings.Repeat("- "+item+"\n", items) + "kind: List\n",
	} {
		input := parseTexts(text)
		require.Empty(t, input.Problems)
		require.Len(t, input.Manifests, items)
		require.Equal(t, Place{"1.yaml", 1, "items[10]"}, input.Manifests[10].Place)
	}
}

func TestALargeListHasTheErrorsOfASmallOne(t *testing.T) {
	for _, list := range []string{
		"items:\n- a: 1\n# note\n\n- a: 1\n  b: c: d\n- " + profile + "\n",
		"items:\n  - " + profile + "\n  - {spec: 1}\nkind: a: b\n",
		"items:\n- " + profile + "\nitems: []\n",
		"items:\n- &a " + profile + "\n- *a\n- {spec: 1}\n",
		"a: \"b\nitems:\n- {spec: 1}\n\"\nspec: 1\n",
	} {
		small := parseTexts("---\n---\n" + list)
		require.NotEmpty(t, small.Problems, list)
		large := parseTexts("---\n---\n" + list + "#" + strings.Repeat(" ", largeDocument))
		require.Equal(t, small.Problems[0].Message, large.Problems[0].Message, list)
		require.Contains(t, large.Problems[0].String(), small.Problems[0].String())
	}
}

func FuzzAListsPartsHoldWhatTheWholeDoes(f *testing.F) {
	f.Add("kind: List\nitems:\n- a: |+\n    - b\n\n# c\n-\n  d: [e]\n- - f\nmetadata: {}\n")
	f.Add("items:\n  - \"a\n  - b\"\n")
	f.Add(`{"a": {"items": [1]}, "items": [ {"b": 1} , null ], "c": 2}`)
	f.Fuzz(func(t *testing.T, text string) {
		content, err := textfile.Decode([]byte(text))
		whole := &document{text: content, isJSON: json.Valid(content)}
		cut := whole.cutYAMLList
		if whole.isJSON {
			cut = whole.cutJSONList
		}
		rest, items := cut()
		want, ok := soundValue(whole)
		got, restOK := soundValue(&document{text: rest, isJSON: whole.isJSON})
		if err != nil || !ok || !restOK || len(items) == 0 {
			return
		}
		var values []any
		for _, item := range items {
			value, ok := soundValue(item)
			if values = append(values, value); !ok {
				return
			}
		}
		if object, isObject := got.(map[string]any); isObject {
			object["items"] = values
			require.Equal(t, want, got)
		}
	})
}

// soundValue is false for a document that would be refused.
func soundValue(d *document) (any, bool) {
	if !d.parses() {
		return nil, false
	}
	value, repeated, err := d.decode()
	return value, err == nil && !repeated.has("items")
}
