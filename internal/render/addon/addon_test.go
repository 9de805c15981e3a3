package addon

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

type files = map[string]v1alpha1.FileContent

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: v}}"

func with(kustomization string) files {
	return files{"kustomization.yaml": v1alpha1.FileContent(kustomization), "a.yaml": configMap}
}

func TestWhatCouldReachOutsideOrGrowWithoutBoundIsRefused(t *testing.T) {
	diamond := files{"kustomization.yaml": "resources: [d0]", "d30/kustomization.yaml": "resources: []"}
	for i := range 30 {
		diamond[fmt.Sprintf("d%d/kustomization.yaml", i)] = v1alpha1.FileContent(fmt.Sprintf("resources: [../d%d, ../d%[1]d/.]", i+1))
	}
	var many string
	for i := range MostObjects + 1 {
		many += strings.Replace(configMap, "name: a", fmt.Sprint("name: a", i), 1) + "\n---\n"
	}
	big := "&big " + strings.Repeat("x", 1<<16)
	// screen alone is asked about addresses, so that nothing is called even if it fails.
	for _, reference := range []string{"https://example.com/a.yaml", "git@example.com:a/b", "github.com/a/b", "GitHub.com/a/b", "file:///a", "a?ref=b"} {
		for _, form := range []string{"resources: [%q]", "bases: [%q]", "components: [%q]", "patches: [{path: %q}]",
			`configMapGenerator: [{name: a, envs: [%q]}]`, `configMapGenerator: [{name: a, env: %q}]`} {
			content := with(fmt.Sprintf(form, reference))
			content["github.com/a/b/kustomization.yaml"] = "resources: []"
			_, err := screen(Request{Files: content})
			require.ErrorContains(t, err, "is remote", form)
		}
	}
	for want, requests := range map[string][]Request{
		"is outside the add-on":   {{Files: with("resources: [/etc/hosts]")}, {Files: with("configMapGenerator: [{name: a, files: [k=../x]}]")}},
		"must be a relative path": {{Files: files{"../a": ""}}, {Files: files{"/a": ""}}, {Files: files{"a/./b": ""}}},
		"is not allowed": {
			{Files: with("transformers: [a.yaml]")}, {Files: with("helmCharts: []")}, {Files: with("openapi: {path: a.yaml}")},
			{Files: with("Generators: [a.yaml]")}, {Files: with("replacements: []")},
			{Files: with("resources: [a.yaml]"), Patches: []v1alpha1.Patch{{Patch: "[{op: copy, from: /data, path: /data/k}]"}}},
			{Files: with(`patches: [{patch: '[{"op": "copy", "from": "/data", "path": "/data/k", "Op": []}]'}]`)},
		},
		"target is empty": {
			{Files: with("resources: [a.yaml]"), Patches: []v1alpha1.Patch{{Target: &v1alpha1.PatchTarget{}, Patch: touch}}},
			{Files: with("resources: [a.yaml]\npatches: [{target: {}, patch: '" + touch + "'}]")},
		},
		"limit of 256": {{Files: diamond}, {Files: with("resources: [.]")}},
		"aliases expanded": {
			{Files: with("resources: [a.yaml]"), Patches: []v1alpha1.Patch{{Patch: "[" + big + strings.Repeat(", *big", 20) + "]"}}},
			{Files: with("patches: [{patch: '&a [*a]'}]")},
			{Files: files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": v1alpha1.FileContent(many)}, Patches: []v1alpha1.Patch{{Target: &v1alpha1.PatchTarget{Name: ".*"}, Patch: "data: {k: " + big + "}"}}},
		},
		"from 1 to 64":      {{Files: files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": v1alpha1.FileContent(many)}}},
		"neither a file":    {{Files: files{"a.yaml": configMap}}, {Files: with("resources: [b.yaml]")}},
		"is the operator's": {{Files: with("resources: [a.yaml]\ncommonAnnotations: {" + v1alpha1.AnnotationAddon + ": b}")}},
		"cannot merge":      {{Files: with("resources: [a.yaml]"), Config: map[string]v1alpha1.ConfigMapData{"b": {"k": "v"}}}},
	} {
		for _, request := range requests {
			require.ErrorContains(t, new(Cache).Render(request).Err, want)
		}
	}
}

func TestConfigStaysTextAndChangesTheName(t *testing.T) {
	names := map[string]bool{}
	for _, value := range []string{"", "yes", "1.10", "a: [\n", " lead\r\n\ttab\n\n", "$(VAR) *a &a", "é\u2028\x7f"} {
		rendering := new(Cache).Render(Request{Files: with("resources: [a.yaml]"), Config: map[string]v1alpha1.ConfigMapData{"a": {"new": v1alpha1.FileContent(value)}}})
		require.NoError(t, rendering.Err, "%q", value)
		rendered := rendering.Objects[0].Body.(*corev1.ConfigMap)
		require.Equal(t, map[string]string{"k": "v", "new": value}, rendered.Data)
		require.Empty(t, rendered.Annotations)
		require.False(t, names[rendered.Name])
		names[rendered.Name] = true
	}
}

func TestARenderingIsSharedOnlyWhileItIsHeld(t *testing.T) {
	var cache Cache
	request := Request{Revision: "1", Files: with("resources: [a.yaml]")}
	held := cache.Render(request)
	runtime.GC()
	require.Same(t, held, cache.Render(request))
	require.EqualValues(t, 1, cache.Runs())

	runtime.GC()
	cache.Render(request)
	require.EqualValues(t, 2, cache.Runs())
}

func TestACorefileIsMigratedLeftAloneOrRefused(t *testing.T) {
	const untouched = ". {\n  # mine\n  template IN A {\n    answer \"\"\n  }\n  forward . 192.0.2.1\n}\n"
	for _, c := range []struct{ from, to, text, want, refusal string }{
		{from: "1.14.3", to: "1.15.0", text: untouched, want: untouched},
		{from: "1.15.0", to: "1.14.3", text: untouched, want: untouched},
		{from: "1.4.0", to: "1.5.0", text: ". {\n proxy . a\n}", want: ". {\n    forward . a\n}\n"},
		{from: "1.5.0", to: "1.4.0", text: ". {\n forward . a\n ready\n}", want: ". {\n    forward . a\n}\n"},
		{from: "1.13.0", to: "1.11.4", text: ". {\n forward . a {\n failfast_all_unhealthy_upstreams\n }\n}", refusal: "unknown to CoreDNS 1.11.4"},
		{from: "1.4.0", to: "1.5.0", text: ". {\n proxy . a\n x {\n y {\n z\n }\n }\n}", refusal: "would lose a part"},
		{from: "1.14.3", to: "1.15.0", text: ". {", refusal: "braces"},
		{from: "1.14.3", to: "1.15.0", text: "{\n a\n}", refusal: "well-formed"},
	} {
		got, err := migrate(Request{WrittenFor: c.from, Version: c.to}, CorefileKey, c.text)
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal, c.text)
		} else {
			require.NoError(t, err)
			require.Equal(t, c.want, got)
		}
	}
}

// Only the screen is fuzzed: Kustomize would call any address that got past it.
func FuzzTheScreenPassesNoRemoteReference(f *testing.F) {
	f.Add("a.yaml", "namePrefix: a-")
	f.Add("https://example.com", "patches: [{patch: '&a [*a]'}]")
	f.Fuzz(func(t *testing.T, reference, rest string) {
		_, err := screen(Request{Files: with(fmt.Sprintf("resources: [%q]\n%s", reference, rest))})
		if err == nil && !strings.Contains(rest, "resources") {
			require.NotContains(t, reference, ":")
		}
	})
}

func FuzzACorefileThatNeedsNoMigrationIsKeptOrRefused(f *testing.F) {
	f.Add(". {\n forward . a\n}")
	f.Fuzz(func(t *testing.T, text string) {
		if migrated, err := migrateCorefile("1.15.0", "1.14.7", text); err == nil {
			require.Equal(t, text, migrated)
		}
	})
}
