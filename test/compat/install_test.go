//go:build compat

package compat

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/packaging"
	"github.com/zoperator/zoperator/hack/toolbox"
)

// Go fetches the module from a Git URL, which Git maps to a repository with this working tree.
func TestGoInstallFromAGitURLKnowsItsVersionAndPlansOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	const module = "github.com/zoperator/zoperator"
	scratch := t.TempDir()
	repository := filepath.Join(scratch, "repository")
	var environment []string
	run := func(program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = scratch, append(os.Environ(), environment...)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return strings.TrimSpace(string(output))
	}
	git := func(args ...string) string {
		return run("git", append([]string{"--git-dir", repository, "--work-tree", toolbox.Root(), "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	run("git", "init", "--bare", "--initial-branch=main", repository)
	git("add", "--all")
	git("commit", "--message", "The working tree")
	releases, err := packaging.ReadReleases(filepath.Join(toolbox.Root(), "catalog", "releases.yaml"))
	require.NoError(t, err)

	// The module cache is this machine's, so that what is compiled already need not be again. It is also the proxy.
	cache := run("go", "env", "GOMODCACHE")
	environment = []string{
		"GOBIN=" + scratch, "GOPRIVATE=" + module, "GOSUMDB=off", "GOPROXY=file://" + cache + "/cache/download", "GOFLAGS=-modcacherw",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module, "GIT_ALLOW_PROTOCOL=file",
	}
	commit := git("rev-parse", "HEAD")
	t.Cleanup(func() { forgetModule(t, cache, module) })
	run("go", "install", module+"/cmd/zoperator@"+commit)
	require.Regexp(t, `^Client: +`+releases.Latest().Version.String()+` \(revision `+commit[:12]+`, go1\.`, run(filepath.Join(scratch, "zoperator"), "version", "--client"))
	require.NoError(t, os.CopyFS(filepath.Join(scratch, "company"), os.DirFS(filepath.Join(toolbox.Root(), "config", "samples", "company"))))
	require.Contains(t, run(filepath.Join(scratch, "zoperator"), "plan", "-k", "company"), "Tenants: 3 to create")
}

// forgetModule takes the made-up commit out of the module cache, and Go's clone of its repository.
func forgetModule(t *testing.T, cache, module string) {
	made, _ := filepath.Glob(filepath.Join(cache, module+"@v0.0.0-*"))
	clones, _ := filepath.Glob(filepath.Join(cache, "cache", "vcs", "*.info"))
	for _, info := range clones {
		if origin, _ := os.ReadFile(info); strings.HasSuffix(string(origin), "https://"+module) {
			made = append(made, info, strings.TrimSuffix(info, ".info"))
		}
	}
	for _, path := range append(made, filepath.Join(cache, "cache", "download", module)) {
		require.NoError(t, os.RemoveAll(path))
	}
}
