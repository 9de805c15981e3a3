package packaging

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/toolbox"
)

func release(version, channel string) Release {
	return Release{Version: semver.MustParse(version), Channel: channel, Date: "2030-01-01"}
}

func history(t *testing.T, steps ...Release) Releases {
	t.Helper()
	var releases Releases
	for _, step := range steps {
		var err error
		releases, err = releases.With(step)
		require.NoError(t, err)
	}
	return releases
}

func TestEveryReleaseLeadsToTheHeadOfEachChannelAboveIt(t *testing.T) {
	releases := history(t,
		release("0.1.0", "stable"), release("0.2.0-rc.1", "candidate"), release("0.2.0", "fast"),
		release("0.3.0", "candidate"), release("0.4.0", "candidate"), release("0.3.0", "stable"))

	require.Equal(t, []channelEntry{
		{Name: "zoperator.v0.1.0"},
		{Name: "zoperator.v0.3.0", Replaces: "zoperator.v0.1.0", Skips: []string{"zoperator.v0.2.0-rc.1", "zoperator.v0.2.0"}},
	}, releases.entries("stable"))
	require.Equal(t, []channelEntry{
		{Name: "zoperator.v0.1.0"},
		{Name: "zoperator.v0.2.0", Replaces: "zoperator.v0.1.0", Skips: []string{"zoperator.v0.2.0-rc.1"}},
		{Name: "zoperator.v0.3.0", Replaces: "zoperator.v0.2.0"},
	}, releases.entries("fast"))
	require.Len(t, releases.entries("candidate"), 5)
}

func TestAReleaseThatWouldBreakTheGraphIsRefused(t *testing.T) {
	releases := history(t, release("0.1.0", "stable"), release("0.3.0", "fast"))
	for cause, bad := range map[string]Release{
		"strand its users":         release("0.3.0", "candidate"),
		"below the latest release": release("0.2.0", "stable"),
		"is not one of":            release("0.4.0", "beta"),
		"build metadata":           release("0.4.0+1", "fast"),
	} {
		_, err := releases.With(bad)
		require.ErrorContains(t, err, cause)
	}
}

func TestAnEarlierEntryFollowsTheRegistry(t *testing.T) {
	first := release("0.1.0", "stable")
	entry, err := os.ReadFile(filepath.Join(toolbox.Root(), "catalog", "zoperator", first.CSVName()+".yaml"))
	require.NoError(t, err)
	bare := first.moveImages(entry, "")
	moved := first.moveImages(first.moveImages(entry, "old.example.com:5000/a"), "new.example.com/b")
	require.Equal(t, []string{
		"new.example.com/b/zoperator-bundle:0.1.0", "new.example.com/b/zoperator:0.1.0", "new.example.com/b/zoperator-bundle:0.1.0", "new.example.com/b/zoperator:0.1.0",
	}, regexp.MustCompile(`\S*zoperator\S*:0.1.0`).FindAllString(string(moved), -1))
	require.Equal(t, string(bare), strings.ReplaceAll(string(moved), "new.example.com/b/", ""))
}

// OLM copies it into every namespace. The file is larger than the JSON that the API server stores.
func TestTheClusterServiceVersionStaysSmall(t *testing.T) {
	csv, err := os.ReadFile(filepath.Join(toolbox.Root(), "bundle", "manifests", "zoperator.clusterserviceversion.yaml"))
	require.NoError(t, err)
	require.LessOrEqual(t, len(csv), 30_000)
}
