package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

// The first step runs make, which has tests of its own. Here the fixture stands in for it.
func TestEveryCommandOfTheTutorialDoesWhatItSays(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	reader := newTerminal(e.Pick(t))
	_, tutorial, _ := strings.Cut(page(t, "docs/tutorial.md"), "\n## 2. ")
	reader.run("mkdir tenants")
	printed := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)(?:`([^`]+)`:\n\n)?```(yaml|sh)\n(.*?)```").FindAllStringSubmatch(tutorial, -1) {
		file, language, content := block[1], block[2], block[3]
		if language == "yaml" {
			require.NoError(t, os.WriteFile(filepath.Join(reader.dir, file), []byte(content), 0o644))
			continue
		}
		for command := range strings.Lines(content) {
			printed[strings.TrimSpace(command)] += reader.typed(command)
		}
	}
	require.Greater(t, len(printed), 15)
	plans := printed["zoperator plan -f tenants --live"]
	require.Contains(t, plans, "guard")
	require.Contains(t, plans, "oidc:sre")
	require.NotContains(t, plans, "rotated")
	require.Equal(t, 2, strings.Count(printed["kubectl --kubeconfig ci.kubeconfig get deployments"], "web"))
	e.Object(t, "", "Namespace/checkout--prod").IsAbsent()
}

// typed runs one line. A read is repeated until it ends as the tutorial says, since a reader is slower than the cluster.
func (s terminal) typed(command string) (output string) {
	if !strings.Contains(command, " get ") {
		return s.run(command)
	}
	fixture.Eventually(s.t, func(c *assert.CollectT) {
		var err error
		if output, err = s.try(command); strings.Contains(command, "# Forbidden") {
			require.Contains(c, output, "Forbidden", command)
		} else {
			require.NoError(c, err, "%s%s", command, output)
		}
	})
	return output
}

func TestTheREADMEShowsWhatPlanPrints(t *testing.T) {
	shown := regexp.MustCompile("(?s)```yaml\n(.*?)```.*?```diff\n(.*?)```.*?```console\n\\$ ([^\n]*)\n(.*?)```").FindStringSubmatch(page(t, "README.md"))
	require.NotNil(t, shown)
	reader, edited := newTerminal(fixture.Shared(t).Pick(t)), shown[1]
	for _, change := range regexp.MustCompile(`(?m)^-(.*)\n\+(.*)$`).FindAllStringSubmatch(shown[2], -1) {
		edited = strings.Replace(edited, change[1], change[2], 1)
	}
	require.NoError(t, os.WriteFile(filepath.Join(reader.dir, "main.yaml"), []byte(shown[1]), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(reader.dir, "pull-request.yaml"), []byte(edited), 0o644))
	require.Equal(t, shown[4], reader.run(shown[3]))
}
