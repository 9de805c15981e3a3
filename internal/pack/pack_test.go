package pack

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const generator = "configMapGenerator:\n- {name: a, literals: [a=b]}\n"

const picture = "\x89PNG\x00"

func using(file string) string { return "configMapGenerator: [{name: a, files: [" + file + "]}]" }

func folder(t *testing.T, files map[string]string) string {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, tree))
	return dir
}

func TestVersionsAndChannelsArePackedAsText(t *testing.T) {
	packed, _, err := Folder(t.Context(), folder(t, map[string]string{
		"1.10/kustomization.yaml": "\xef\xbb\xbfconfigMapGenerator:\r\n- {name: a, literals: [a=b]}\r\n", "channels.yaml": "stable: 1.10", "README.md": "", ".git/HEAD": "",
	}), "a")
	require.NoError(t, err)
	require.Equal(t, v1alpha1.TenantAddonSpec{
		Channels: map[string]v1alpha1.VersionName{"stable": "1.10"},
		Versions: []v1alpha1.AddonVersion{{Version: "1.10", Files: map[string]v1alpha1.FileContent{"kustomization.yaml": generator}}},
	}, packed.Spec)
}

func TestWhatTheClusterWouldRefuseIsRefusedHere(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"no version folder": {"kustomization.yaml": generator},
		`channels.yaml: the channel stable names the version "2", but the folders are 1`: {"1/kustomization.yaml": generator, "channels.yaml": "stable: 2"},
		"version 2: kustomization.yaml":                     {"1/kustomization.yaml": generator, "2/kustomization.yaml": "resources: [../1]"},
		"logo.png: is neither UTF-8":                        {"1/kustomization.yaml": using("logo.png"), "1/logo.png": picture},
		"big: is larger than the limit":                     {"1/kustomization.yaml": using("big"), "1/big": strings.Repeat("x", largestFile+1)},
		"must be a relative path":                           {"1/kustomization.yaml": using("k=a b"), "1/a b": ""},
		"patchesStrategicMerge is not allowed: use patches": {"1/kustomization.yaml": "patchesStrategicMerge: [a]"},
		"version 1: trouble configuring":                    {"1/kustomization.yaml": generator + "patches: [{patch: '[{op: add, path: /a, value: 1}]', target: {kind: ConfigMap}}]"},
		"are both there":                                    {"1/kustomization.yaml": generator, "1/kustomization.yml": generator},
		"limit of 16 channels":                              {"1/kustomization.yaml": generator, "channels.yaml": strings.Repeat("a: 1\n", mostChannels+1)},
	} {
		_, _, err := Folder(t.Context(), folder(t, files), "a")
		require.ErrorContains(t, err, want)
	}
}

func TestTooManyVersionsOrTooMuchWorkInAllIsRefusedBeforeAnyIsRendered(t *testing.T) {
	// Kustomize would refuse this version, which comes first.
	versions := func(count int, kustomization string) string {
		files := map[string]string{"0/kustomization.yaml": "replicas: [{name: none, count: 1}]"}
		for i := range count {
			files[fmt.Sprint(i+1, "/kustomization.yaml")] = kustomization
		}
		return folder(t, files)
	}
	slow := generator + "labels: [" + strings.Repeat("{includeSelectors: true},", 800) + "]"
	for dir, want := range map[string]string{
		versions(mostVersions, generator): "limit of 32 version folders",
		versions(8, slow):                 "the versions together past the limit of an estimated 7s",
		versions(1, slow):                 "version 0",
	} {
		_, _, err := Folder(t.Context(), dir, "a")
		require.ErrorContains(t, err, want)
	}
}

func TestALinkOutOfTheFolderIsNotFollowed(t *testing.T) {
	dir, elsewhere := folder(t, map[string]string{"1/kustomization.yaml": using("link")}), folder(t, map[string]string{"private": "key"})
	require.NoError(t, os.Symlink(filepath.Join(elsewhere, "private"), filepath.Join(dir, "1", "link")))
	_, _, err := Folder(t.Context(), dir, "a")
	require.ErrorContains(t, err, "escapes")
}

func TestAFileThatNothingReferencesIsPackedOnlyIfAnAddonCanHoldIt(t *testing.T) {
	dir := folder(t, map[string]string{
		"1/kustomization.yaml": "resources: [base]", "1/base/kustomization.yaml": using("used"), "1/base/used": "text", "1/LICENSE": "text",
		"1/logo.png": picture, "1/docs/big.txt": strings.Repeat("x", largestFile+1), "1/read me.txt": "text",
	})
	require.NoError(t, os.Symlink(filepath.Join(folder(t, map[string]string{"private": "key"}), "private"), filepath.Join(dir, "1", "link")))
	require.NoError(t, os.Symlink("nowhere", filepath.Join(dir, "1", "broken")))
	packed, _, err := Folder(t.Context(), dir, "a")
	require.NoError(t, err)
	require.Equal(t, []string{"LICENSE", "base/kustomization.yaml", "base/used", "kustomization.yaml"}, slices.Sorted(maps.Keys(packed.Spec.Versions[0].Files)))
}

func TestFilesThatNothingReferencesTakeNoRoomFromTheOthers(t *testing.T) {
	files := map[string]string{"1/kustomization.yaml": using("z"), "1/z": "text", "2/kustomization.yaml": using("z"), "2/z": strings.Repeat("x", largestFile)}
	for i := range 2 * mostFiles {
		files[fmt.Sprint("1/large", i)], files[fmt.Sprint("2/small", i)] = strings.Repeat("x", largestFile/2), ""
	}
	packed, _, err := Folder(t.Context(), folder(t, files), "a")
	require.NoError(t, err)
	require.Len(t, packed.Spec.Versions[1].Files, mostFiles)
	for _, version := range packed.Spec.Versions {
		require.Contains(t, version.Files, "z")
	}
}

func TestAVersionsWarningsNameIt(t *testing.T) {
	_, warnings, err := Folder(t.Context(), folder(t, map[string]string{
		"1/kustomization.yaml": generator, "2/kustomization.yaml": generator + "images: [{name: web, newTag: v2}]",
	}), "a")
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	require.Contains(t, warnings[0].Message, "version 2: kustomization.yaml: images[0]")
}

func TestTheShippedAddonHasNoWarning(t *testing.T) {
	_, warnings, err := Folder(t.Context(), "../../config/addons/coredns", "coredns")
	require.NoError(t, err)
	require.Empty(t, warnings)
}

func TestAHiddenFileIsPackedOnlyIfItIsReferenced(t *testing.T) {
	packed, _, err := Folder(t.Context(), folder(t, map[string]string{
		"1/kustomization.yaml": using("k=.used"), "1/.used": "a", "1/.env": "PASSWORD=a", "1/.aws/credentials": "a", "1/LICENSE": "a",
	}), "a")
	require.NoError(t, err)
	require.Equal(t, []string{".used", "LICENSE", "kustomization.yaml"}, slices.Sorted(maps.Keys(packed.Spec.Versions[0].Files)))
}

func TestAVersionThatFitsOnlyOneNamespaceDrawsAWarning(t *testing.T) {
	_, warnings, err := Folder(t.Context(), folder(t, map[string]string{"1/kustomization.yaml": generator + "namespace: web", "2/kustomization.yaml": generator}), "a")
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	require.Regexp(t, `^version 1: ConfigMap/a.* is in the namespace "web"`, warnings[0].Message)
}
