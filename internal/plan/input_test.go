package plan

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/internal/manifests"
)

const head = "apiVersion: myoperator.01cloud.io/v1alpha1\n"

func tenantYAML(name, spec string) string {
	return head + "kind: UserConfig\nmetadata:\n  name: " + name + "\nspec:\n  identity: {username: user, contact: é@example.com}\n  " +
		strings.ReplaceAll(strings.ReplaceAll(spec, "\t", ""), "\n", "\n  ") + "\n---\n"
}

func planFor(from, to string) *Plan {
	ctx := context.Background()
	before, problems := Admit(ctx, manifests.Parse("old.yaml", []byte(from)), NewWorld())
	after, more := Admit(ctx, manifests.Parse("new.yaml", []byte(to)), before)
	if problems = append(problems, more...); len(problems) > 0 {
		return Refused(problems)
	}
	result, err := Compare(before, after, Options{Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), Manifests: true})
	if err != nil {
		return Refused([]manifests.Problem{{Message: err.Error()}})
	}
	return result
}

func TestAManifestGivesTheSamePlanHoweverItWasSaved(t *testing.T) {
	plain := strings.TrimSuffix(tenantYAML("a", "resourceQuota:\n  pods: 20\nnamespace:\n  annotations:\n    note: |\n      a/b\n      ---"), "---\n")
	want := planFor("", plain)
	require.Equal(t, 1, want.Summary.Create)
	encoded, err := yaml.YAMLToJSON([]byte(plain))
	require.NoError(t, err)
	asJSON := string(encoded)
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		require.NoError(t, err)
		return text
	}
	const other = `{"apiVersion": "v1", "kind": "Secret", "data": {"a": "b", "a": "c"}}`
	for name, saved := range map[string]string{
		"CRLF": strings.ReplaceAll(plain, "\n", "\r\n"), "byte-order mark": "\xef\xbb\xbf" + plain,
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"JSON": asJSON, "JSON with tabs and escapes": strings.NewReplacer(`{"`, "{\n\t\"", "/", `\/`, "é", `\u00e9`).Replace(asJSON),
		"JSON stream": other + "\n" + asJSON, "JSON array": "[" + asJSON + "]",
		"List":              "apiVersion: v1\nkind: List\nitems:\n- " + other + "\n- " + asJSON,
		"items of any kind": "kind: Bundle\nitems: [" + asJSON + "]",
		"empty documents":   "# top\n---\n---\n# nothing\n--- # here\n" + plain + "...\n---\n\n---",
		"other kinds":       other + "\n---\n" + plain + "---\nresources: [a.yaml]\n---\n- {op: remove, path: /spec}",
		"joined files":      "\uFEFFkind: Other\n---\n\uFEFF" + plain + "\uFEFF---\n" + other,
		"anchors":           strings.Replace(plain, "    pods: 20", "    <<: {pods: &n 1, cpu: null}\n    pods: 20", 1),
		"kubectl get": strings.Replace(plain, "  name: a\n", "  name: a\n  uid: 1a\n  generation: 4\n  resourceVersion: \"9\"\n  finalizers: [a/b]\n"+
			"  creationTimestamp: \"2026-01-01T00:00:00Z\"\n  managedFields: [{manager: kubectl, fieldsV1: {f:spec: {}}}]\n", 1) + "status: {state: Active}\n",
	} {
		require.Equal(t, want, planFor("", saved), name)
		require.False(t, planFor(plain, saved).HasChanges(), name)
	}
}

func TestAMistakeIsAnErrorWithFileDocumentAndPath(t *testing.T) {
	good := tenantYAML("good", "")
	for second, want := range map[string]string{
		tenantYAML("a", "resourceQouta: {}"):                                                                               "new.yaml, document 2, spec.resourceQouta: Forbidden: unknown field",
		tenantYAML("a", "members: [{kind: User, name: a, name: b, role: admin}]"):                                          "new.yaml, document 2, spec.members[0].name: the field is repeated",
		tenantYAML("a", "resourceQuota: {memory: 20gi}"):                                                                   `new.yaml, document 2, spec.resourceQuota.memory: "20gi" is not an amount`,
		tenantYAML("a\n  lables: {}", ""):                                                                                  "new.yaml, document 2, metadata.lables: Forbidden: unknown field",
		tenantYAML("a", "frozen: [\n"):                                                                                     "new.yaml, document 2: is not valid YAML at line 1",
		strings.Replace(tenantYAML("a", ""), "UserConfig", "Userconfig", 1):                                                "new.yaml, document 2, kind: must be one of",
		strings.Replace(tenantYAML("a", ""), "v1alpha1", "v1", 1):                                                          "new.yaml, document 2, apiVersion: must be",
		strings.Replace(tenantYAML("a", ""), "---", "kind: ConfigMap\napiVersion: v1", 1):                                  "new.yaml, document 2, kind: the field is repeated",
		"kind: List\nitems:\n- {" + head + ", kind: TenantProfile, metadata: {name: a}, spec: {members: [], members: []}}": "new.yaml, document 2, items[0].spec.members: the field is repeated",
		good: "new.yaml, document 2, metadata.name: UserConfig/good is also at new.yaml, document 1",
		"a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]": "new.yaml, document 2: grows by more than 3 MiB",
	} {
		result := planFor("", "---\n"+good+second)
		require.False(t, result.Valid, want)
		require.Contains(t, result.Errors[0].Error(), want)
	}
	repeated := planFor("", `{"apiVersion": "myoperator.01cloud.io/v1alpha1", "kind": "TenantProfile", "metadata": {"name": "a", "name": "b"}, "spec": {}}`)
	require.EqualError(t, repeated.Errors[0], "new.yaml, document 1, metadata.name: the field is repeated")
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestEndlessInputIsRefusedAtTheLimit(t *testing.T) {
	input := manifests.Read([]string{"-"}, endless{})
	require.EqualError(t, input.Problems[0], "-: takes the input past its limit of 64 MiB")
}

func FuzzAnyInputGivesAPlanThatATerminalCanShow(f *testing.F) {
	f.Add(tenantYAML("a", "members: [{kind: User, name: \"\\e[2J\\n```\", role: admin}]\nresourceQuota: {pods: 1}"))
	f.Add(`[{"apiVersion": "v1", "kind": "List", "items": [null, 1]}]`)
	for _, depth := range []int{98, 99} {
		f.Add(tenantYAML("a", "members: "+strings.Repeat("[", depth)+strings.Repeat("]", depth)))
	}
	f.Add(tenantYAML("a", "members: &a [*a]"))
	f.Add(tenantYAML("a", "members: ["+strings.Repeat("1,", 1000)+"]\n"+strings.Repeat("k", 512)+": 1"))
	f.Fuzz(func(t *testing.T, text string) {
		result := planFor("", text)
		require.Equal(t, result.Valid, len(result.Errors) == 0)
		require.LessOrEqual(t, len(result.Errors), manifests.MostProblems+1)
		require.NotContains(t, result.Text(false), "\x1b")
		require.LessOrEqual(t, strings.Count(result.Markdown(), "\n```"), 2)
	})
}
