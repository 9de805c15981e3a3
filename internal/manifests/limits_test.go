package manifests

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const profile = `{"apiVersion": "myoperator.01cloud.io/v1alpha1", "kind": "TenantProfile"}`

func parseTexts(texts ...string) Input {
	var files []file
	for i, text := range texts {
		files = append(files, file{fmt.Sprintf("%d.yaml", i+1), []byte(text)})
	}
	return parse(files, nil)
}

func listOf(count int, item string) string {
	return "[" + strings.TrimSuffix(strings.Repeat(item+",", count), ",") + "]"
}

func nested(depth int, core string) string {
	return strings.Repeat("[", depth) + core + strings.Repeat("]", depth)
}

// growingBy returns a document that measures so many bytes more than three times its text.
func growingBy(t *testing.T, growth int) string {
	// A letter more in the last value takes 2 off the growth, and an empty line takes 3.
	for text := "- &a " + strings.Repeat("x", 1000) + "\n" + strings.Repeat("- *a\n", growth/980+10) + "- y"; ; text += "y" {
		size, err := documentLimits.Measure(text)
		require.NoError(t, err)
		if excess := int(size.Bytes) - 3*len(text) - growth; excess%3 == 0 {
			return text + strings.Repeat("\n", excess/3)
		}
	}
}

func TestInputAtALimitIsReadAndInputPastItIsRefused(t *testing.T) {
	one := func(text string) []string { return []string{text} }
	for _, c := range []struct {
		limit int
		files func(n int) []string
		want  string
	}{
		{100, func(n int) []string { return one("# YAML\n" + nested(n, "")) }, "1.yaml, document 1: is nested deeper than the limit of 100 levels"},
		{100, func(n int) []string { return one("{} " + nested(n, "")) }, "1.yaml, document 2: is nested deeper than the limit of 100 levels"},
		{100, func(n int) []string { return one("- &a " + nested(50, "") + "\n- " + nested(n-51, "*a")) }, "1.yaml, document 1: is nested deeper than the limit of 100 levels"},
		{100_000, func(n int) []string { return one(strings.Repeat("a: 1\n", n)) }, "1.yaml, document 1: has a mapping with more than the limit of 100000 keys"},
		{1_000_000, func(n int) []string { return one(listOf(n-1, "0")) }, "1.yaml, document 1: has more than the limit of 1000000 keys and values"},
		{16 << 20, func(n int) []string { return one(`["` + strings.Repeat("a", n-4) + `"]`) }, "1.yaml, document 1: is larger than the limit of 16 MiB for one document"},
		{3 << 20, func(n int) []string { return one(growingBy(t, n)) }, "1.yaml, document 1: grows by more than 3 MiB with its aliases expanded"},
		{8 << 20, func(n int) []string { return []string{growingBy(t, 3<<20), growingBy(t, 3<<20), growingBy(t, n-6<<20)} }, "3.yaml: takes the input past its limit of 8 MiB added by YAML aliases"},
		{100_000, func(n int) []string { return []string{strings.Repeat("{}", n-10), strings.Repeat("---\n", 10)} }, "2.yaml: takes the input past its limit of 100000 documents"},
		{5_000_000, func(n int) []string {
			return []string{strings.Repeat(listOf(99_999, "0"), 49), listOf(n-4_900_001, "0")}
		}, "2.yaml: takes the input past its limit of 5000000 keys and values"},
		{100_000, func(n int) []string { return []string{listOf(n-1, profile), profile} }, "2.yaml: takes the input past its limit of 100000 UserConfigs"},
	} {
		require.Empty(t, parseTexts(c.files(c.limit)...).Problems, c.want)
		past := parseTexts(c.files(c.limit + 1)...)
		require.Len(t, past.Problems, 1, c.want)
		require.ErrorContains(t, past.Problems[0], c.want)
		require.True(t, past.Problems[0].Fatal)
		require.Empty(t, past.Manifests)
	}
}

func TestFarTooMuchYAMLIsRefusedUnparsed(t *testing.T) {
	texts := slices.Repeat([]string{"a: '" + strings.Repeat(",", mostNodes/10-1) + "'"}, 10)
	require.Empty(t, parseTexts(texts...).Problems)
	require.EqualError(t, parseTexts(append(texts, "a: b")...).Problems[0], "11.yaml: takes the input past its limit of 5000000 keys and values, judged by its punctuation")
}

func TestTheSearchForErrorsEndsAtItsLimit(t *testing.T) {
	for count, ended := range map[int]bool{MostProblems: false, MostProblems + 1: true, 2 * MostProblems: true} {
		problems := parseTexts(listOf(count, `{"spec": 1}`)).Problems
		require.Len(t, problems, min(count, MostProblems+1))
		require.Equal(t, ended, problems[len(problems)-1].Fatal)
	}
}

func TestFilesShareTheLimitOnBytes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, mostBytes-2))
	at := Read([]string{path, "-"}, strings.NewReader("{}"))
	require.Len(t, at.Problems, 1)
	require.ErrorContains(t, at.Problems[0], "a.yaml: is neither UTF-8") // It is all zeros.
	require.EqualError(t, Read([]string{path, "-"}, strings.NewReader("{}\n")).Problems[0], "-: takes the input past its limit of 64 MiB")
}

func TestFoldersShareTheLimitOnFiles(t *testing.T) {
	dir := t.TempDir()
	for i := range 100 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".yaml")), []byte("{}"), 0o600))
	}
	paths := slices.Repeat([]string{dir}, mostFiles/100)
	require.Empty(t, Read(paths, nil).Problems)
	require.EqualError(t, Read(append(paths, "-"), nil).Problems[0], "-: takes the input past its limit of 100000 files")
	require.EqualError(t, Read(append([]string{"-"}, paths...), nil).Problems[0], dir+": takes the input past its limit of 100000 files")
}

func TestADeviceInAFolderIsRefusedAndALinkToAFileIsRead(t *testing.T) {
	dir, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "profile")
	require.NoError(t, os.WriteFile(elsewhere, []byte(profile), 0o600))
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(dir, "a.yaml")))
	require.Len(t, Read([]string{dir}, nil).Manifests, 1)
	require.NoError(t, os.Symlink(os.DevNull, filepath.Join(dir, "b.yaml")))
	require.EqualError(t, Read([]string{dir}, nil).Problems[0], dir+": b.yaml is not a regular file")
}

func TestRepeatsInOtherKindsHideNoneInOurs(t *testing.T) {
	list := `{"items": [` + strings.Repeat(`{"a": 1, "a": 2},`, 200) + strings.Replace(profile, "}", `, "spec": {"b": [{"c": 1, "c": 2}]}}`, 1) + "]}"
	for _, text := range []string{list, "# YAML\n" + list} {
		problems := parseTexts(text).Problems
		require.Len(t, problems, 1)
		require.EqualError(t, problems[0], "1.yaml, document 1, items[200].spec.b[0].c: the field is repeated")
	}
}

func TestNoTextIsPassedOverAfterADocumentsEnd(t *testing.T) {
	input := parseTexts(profile + "\n...\n# next\n%YAML 1.1\n---\n" + profile)
	require.Empty(t, input.Problems)
	require.Equal(t, 2, input.Manifests[1].Document)
	require.ErrorContains(t, parseTexts("# two\n" + profile + "\n" + profile).Problems[0], "is not valid YAML")
}

func FuzzNothingPastALimitIsDecoded(f *testing.F) {
	f.Add("a: &a [x]\nb: *a", uint8(99), uint8(1))
	f.Add(profile, uint8(98), uint8(0))
	f.Add("{<<: &a {b: [c]}, d: *a}", uint8(60), uint8(30))
	f.Fuzz(func(t *testing.T, core string, depth, doublings uint8) {
		text := nested(int(depth), core)
		if doublings > 0 {
			text = "- &l0 " + text + "\n"
			for i := range int(doublings) {
				text += fmt.Sprintf("- &l%d [*l%d, *l%[2]d]\n", i+1, i)
			}
		}
		for d := range split("", []byte(text)) {
			cost, err := d.measure()
			if err != nil {
				require.Regexp(t, `(limit of|more than) \d+`, err.Error())
				continue
			}
			if value, _, err := d.decode(); err == nil {
				nodes, depth := shapeOf(value)
				require.LessOrEqual(t, nodes, cost.nodes)
				require.LessOrEqual(t, depth, documentLimits.Depth)
			}
		}
	})
}

func shapeOf(value any) (nodes, depth int64) {
	var children []any
	switch value := value.(type) {
	case nil:
		return 0, 0
	case []any:
		children = value
	case map[string]any:
		children, nodes = slices.Collect(maps.Values(value)), int64(len(value))
	default:
		return 1, 0
	}
	for _, child := range children {
		below, deep := shapeOf(child)
		nodes, depth = nodes+below, max(depth, deep)
	}
	return nodes + 1, depth + 1
}
