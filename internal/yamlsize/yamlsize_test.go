package yamlsize

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func requirePast(t *testing.T, err error, limit string) {
	t.Helper()
	require.ErrorAs(t, err, new(*LimitError))
	require.ErrorContains(t, err, limit)
}

func TestAnAliasCountsAsWhatItStandsFor(t *testing.T) {
	for aliased, expanded := range map[string]string{
		"[&a {apiVersion: v1}, *a]":       "[{apiVersion: v1}, {apiVersion: v1}]",
		"[&a [[x]], &b [[*a]], [[[*b]]]]": "[[[x]], [[[[x]]]], [[[[[[[x]]]]]]]]",
		"&a [x, y]\n---\n[*a]":            "[x, y]\n---\n[[x, y]]",
	} {
		got, err := Of(aliased)
		require.NoError(t, err)
		want, err := Of(expanded)
		require.NoError(t, err)
		require.Equal(t, want, got, aliased)
	}
	size, err := Of("apiVersion: v1\nlist: [a, [b]]\n---\n")
	require.NoError(t, err)
	require.Equal(t, Size{Bytes: 62, Nodes: 9, Objects: 1, Documents: 2, Depth: 3, Width: 2}, size)
}

func TestEachLimitAdmitsItsValueAndRefusesOneMore(t *testing.T) {
	for want, c := range map[string]struct {
		limits   Limits
		at, past string
	}{
		"limit of 5 levels":          {Limits{Depth: 5}, nested(5), nested(6)},
		"limit of 2 keys":            {Limits{Width: 2}, `[{"a": 1, "a": {"b": ":"}}]`, `[{"a": 1, "a": {"b": ":"}, "a": 3}]`},
		"limit of 4 keys and values": {Limits{Nodes: 4}, `[1, "\"", null]`, `[1, "\"", null, {}]`},
		"limit of 1 KiB":             {Limits{Bytes: 1 << 10}, `"` + strings.Repeat("a", 1016) + `"`, `"` + strings.Repeat("a", 1017) + `"`},
	} {
		for _, measure := range []func(string) (Size, error){c.limits.Measure, c.limits.MeasureJSON} {
			_, err := measure(c.at)
			require.NoError(t, err, want)
			_, err = measure(c.past)
			requirePast(t, err, want)
		}
	}
}

func TestMeasuringStopsAtTheFirstDocumentTooMany(t *testing.T) {
	limits := Limits{Documents: 3}
	for document, measure := range map[string]func(string) (Size, error){"---\n": limits.Measure, "{}": limits.MeasureJSON} {
		_, err := measure(strings.Repeat(document, 3))
		require.NoError(t, err)
		size, err := measure(strings.Repeat(document, 1000))
		requirePast(t, err, "limit of 3 documents")
		require.EqualValues(t, 4, size.Documents)
	}
}

func TestMergedKeysWidenAMapping(t *testing.T) {
	size, err := Of("- &a {a: 1, b: 2}\n- &b {<<: *a, c: 3}\n- {<<: [*a, *b], d: 4}")
	require.NoError(t, err)
	require.EqualValues(t, 6, size.Width)
}

func TestEndlessGrowthIsPastEveryLimit(t *testing.T) {
	doubling := "- &a0 x\n"
	for i := range 200 {
		doubling += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, text := range []string{doubling, "&a [*a]", "&a {<<: *a}"} {
		for _, limits := range []Limits{{Bytes: 1 << 30}, {Nodes: 1 << 30}, {Depth: 200}} {
			_, err := limits.Measure(text)
			requirePast(t, err, "limit of")
		}
	}
}

func TestNestingThatTheParserGivesUpOnNamesTheCallersLimit(t *testing.T) {
	for _, text := range []string{nested(parserDepth + 1), strings.Repeat("- ", parserDepth+1)} {
		_, err := Limits{Depth: 100}.Measure(text)
		requirePast(t, err, "limit of 100 levels")
		_, err = Of(text)
		requirePast(t, err, "limit of 10000 levels")
	}
}

func TestWhatTheParserCannotAffordIsRefusedUnparsed(t *testing.T) {
	const broken = "\n\t\"never closed"
	for _, mark := range []string{"a,", "- a\n", "-\u2028", "a: b\n", "? a\n", "#\n\n"} {
		_, err := Limits{Nodes: 100}.Measure(strings.Repeat(mark, 101) + broken)
		requirePast(t, err, "limit of 100 keys and values")
	}
	directive := func(length int) string { return "%TAG ! " + strings.Repeat("a", length-len("%TAG ! ")) + "\n--- !b c" }
	_, err := Of(directive(mostTagBytes))
	require.NoError(t, err)
	_, err = Of(directive(mostTagBytes+1) + broken)
	requirePast(t, err, "limit of 256 bytes")
}

func FuzzPunctuationBoundsWhatTheParserBuilds(f *testing.F) {
	for _, seed := range []string{"{a,b,c}", "[?,?]", "? ? ? a", "- - -", "a:\n b:\n  c:", "[a: b, c: d]", "---\n---\n", "-\u0085-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		size, err := Of(text)
		if err != nil || strings.Contains(text, "*") {
			return
		}
		require.LessOrEqual(t, size.Nodes, 2*Punctuation(text)+size.Documents)
	})
}

func FuzzJSONMeasuresAsItDoesAsYAML(f *testing.F) {
	f.Add(`{"a": [1, true, {"b": "]\\\":"}], "a": null}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Limits{}.MeasureJSON(text)
		require.NoError(t, err)
		if want, err := Of(text); err == nil && json.Valid([]byte(text)) && !strings.ContainsAny(text, "<\\") {
			require.Equal(t, []int64{want.Nodes, want.Depth, want.Width}, []int64{got.Nodes, got.Depth, got.Width})
		}
	})
}
