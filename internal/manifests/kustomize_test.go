package manifests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func tenantNamed(name string) string {
	return "apiVersion: myoperator.01cloud.io/v1alpha1\nkind: UserConfig\nmetadata: {name: " + name + "}\nspec: {identity: {username: zoë}}\n"
}

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func TestABuildHasWhatIsListedAsItIsPatchedHoweverItWasSaved(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(tenantNamed("listed"), "\n", "\r\n"))
	require.NoError(t, err)
	dir := folderOf(t, map[string]string{
		"base/kustomization.yaml": "\ufeffresources: [listed.yaml]", "base/listed.yaml": wide, "base/dropped.yaml": tenantNamed("dropped"),
		"prod/Kustomization": "resources: [../base]\npatches: [{target: {kind: UserConfig}, patch: '[{\"op\": \"add\", \"path\": \"/spec/frozen\", \"value\": true}]'}]",
	})
	built := Build(filepath.Join(dir, "prod"))
	require.Empty(t, built.Problems)
	require.Len(t, built.Manifests, 1)
	require.Contains(t, string(built.Manifests[0].JSON), `"spec":{"frozen":true,"identity":{"username":"zoë"}}`)
	require.Equal(t, filepath.Join(dir, "prod")+" (UserConfig/listed)", built.Manifests[0].String())
}

func TestReadingAFolderTellsOfWhatItDoesNotBuild(t *testing.T) {
	for name, code := range map[string]string{"a/kustomization.yml": KustomizationIgnored, "Kustomization": KustomizationIgnored, "chart/Chart.yaml": ChartIgnored} {
		input := Read([]string{folderOf(t, map[string]string{name: "name: a", "tenant.yaml": tenantNamed("a")})}, nil)
		require.Empty(t, input.Problems)
		require.Len(t, input.Notices, 1)
		require.Equal(t, code, input.Notices[0].Code)
	}
}

func TestReadingAFolderTellsOfAKustomizationAboveThatPicksAmongItsFiles(t *testing.T) {
	dir := folderOf(t, map[string]string{"kustomization.yaml": "resources: [./teams/a/a.yaml]", "teams/a/a.yaml": tenantNamed("a"), "teams/apart/b.yaml": tenantNamed("b")})
	require.Contains(t, Read([]string{filepath.Join(dir, "teams", "a")}, nil).Notices[0].Message, "Use -k "+dir)
	require.Empty(t, Read([]string{filepath.Join(dir, "teams", "apart")}, nil).Notices)
}

func TestABuildRefusesWhatIsRemoteOrPastALimit(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("something was fetched") }))
	defer server.Close()
	var many strings.Builder
	for i := range mostKustomized + 1 {
		many.WriteString(tenantNamed(fmt.Sprint("t", i)) + "---\n")
	}
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	plugin := "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL/patch'}"
	for kustomization, saying := range map[string]string{
		"resources: ['URL/a.yaml']":                                             "remote",
		"patches: [{path: 'URL/a.yaml'}]":                                       "remote",
		"configMapGenerator: [{name: a, files: ['key=URL/file']}]":              "remote",
		"transformers: [plugin.yaml]":                                           "remote",
		"transformers: [list.yaml]":                                             "remote",
		"components: ['ssh://git@" + server.Listener.Addr().String() + "/a/b']": "remote",
		"secretGenerator: [{name: a, literals: [password=hunter2, oops]}]":      "KEY=VALUE",
		"secretGenerator: [{name: a, envs: [latin.env]}]":                       "KEY=VALUE",
		"transformers: [plugin]":                                                "remote",
		`transformers: ["` + plugin + `"]`:                                      "remote",
		"resources: [many.yaml]":                                                "limit of 5000 objects",
		"resources: [bomb.yaml]":                                                "limit",
		"resources: [bomb]":                                                     "limit",
		"resources: [latin.yaml]":                                               "save it as UTF-8",
		"resources: [missing.yaml]":                                             "missing.yaml",
		"resources: [nameless.yaml]":                                            "metadata.name",
		"resource: [many.yaml]":                                                 `unknown field "resource"`,
	} {
		withURL := strings.NewReplacer("URL", server.URL).Replace
		built := Build(folderOf(t, map[string]string{
			"kustomization.yaml": withURL(kustomization), "plugin.yaml": withURL(plugin), "plugin": withURL(plugin), "many.yaml": many.String(),
			"bomb.yaml": tenantNamed("a") + bomb, "bomb": tenantNamed("a") + bomb,
			"list.yaml": "{apiVersion: v1, kind: List, items: [" + withURL(plugin) + "]}", "latin.env": "password=hunter2\xeb",
			"latin.yaml": "name: zo\xeb", "nameless.yaml": "{apiVersion: v1, kind: Secret, stringData: {password: hunter2}}",
		}))
		require.Len(t, built.Problems, 1, kustomization)
		require.True(t, built.Problems[0].Fatal)
		require.Contains(t, built.Problems[0].Error(), saying, kustomization)
		require.NotContains(t, built.Problems[0].Error(), "hunter2")
	}
}

func TestOneBuildsSchemaDoesNotReachTheNext(t *testing.T) {
	schema, err := os.ReadFile("../../config/kustomize/schema.json")
	require.NoError(t, err)
	const patched = "resources: [a.yaml]\npatches: [{patch: '{apiVersion: myoperator.01cloud.io/v1alpha1, kind: UserConfig, metadata: {name: a}, spec: {namespaces: [{name: prod}]}}'}]\n"
	keepsDev := func(kustomization string) bool {
		input := Build(folderOf(t, map[string]string{
			"kustomization.yaml": kustomization, "schema.json": string(schema), "a.yaml": strings.Replace(tenantNamed("a"), "spec: {", "spec: {namespaces: [{name: dev}], ", 1),
		}))
		require.Empty(t, input.Problems)
		return strings.Contains(string(input.Manifests[0].JSON), `"dev"`)
	}
	require.True(t, keepsDev(patched+"openapi: {path: schema.json}"))
	require.False(t, keepsDev(patched), "Kustomize itself would drop it")
}
