package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// terminal runs an admin's commands in one folder.
type terminal struct {
	t   *testing.T
	dir string
	env []string
}

func newTerminal(x *fixture.Tenant) terminal {
	cli, err := harness.Program(x.T.Context(), "zoperator")
	require.NoError(x.T, err)
	kubectl, err := toolbox.Path(x.T.Context(), "kubectl")
	require.NoError(x.T, err)
	dir := x.T.TempDir()
	require.NoError(x.T, os.Symlink(cli, filepath.Join(dir, "zoperator")))
	require.NoError(x.T, os.Symlink(kubectl, filepath.Join(dir, "kubectl")))
	return terminal{x.T, dir, []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "HOME=" + dir, "KUBECONFIG=" + x.Env.Kubeconfig, "TENANT=" + x.Name}}
}

func (s terminal) try(commands string) (string, error) {
	cmd := exec.CommandContext(s.t.Context(), "bash", "-ec", commands)
	cmd.Dir, cmd.Env = s.dir, s.env
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (s terminal) run(blocks ...string) string {
	s.t.Helper()
	output, err := s.try(strings.Join(blocks, "\n"))
	require.NoError(s.t, err, output)
	return output
}

func page(t *testing.T, path string) string {
	content, err := os.ReadFile(filepath.Join(toolbox.Root(), path))
	require.NoError(t, err)
	return string(content)
}
