package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/version"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheReleaseArchiveAndInstallManifestWork(t *testing.T) {
	e, dir := fixture.Dedicated(t), t.TempDir()
	run := func(in string, program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = in, append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"))
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run(toolbox.Root(), "go", "run", "./hack/dist", "-out", dir, "-image", "example.com/zoperator:1", "-version", "1")
	archives, err := filepath.Glob(filepath.Join(dir, "zoperator_1_*.tar.gz"))
	require.NoError(t, err)
	run(dir, "tar", "xzf", archives[0])
	require.NoError(t, os.CopyFS(filepath.Join(dir, "samples"), os.DirFS(filepath.Join(toolbox.Root(), "config", "samples"))))
	kubectl, err := toolbox.Path(t.Context(), "kubectl")
	require.NoError(t, err)
	require.Contains(t, run(dir, "./zoperator", "plan", "-f", "samples"), "Tenants: 5 to create")
	require.Contains(t, run(dir, kubectl, "zoperator", "plan", "-k", "samples/company"), "Tenants: 3 to create")

	e.MustKubectl(t, "delete", "-k", filepath.Join(toolbox.Root(), "config", "default"), "--ignore-not-found")
	e.MustKubectl(t, "apply", "-f", filepath.Join(dir, "install.yaml"))
	require.NoError(t, e.AwaitCRDs(t.Context()))
	require.Contains(t, e.MustKubectl(t, "get", "deployment", "-n", "zoperator-system", "-o", "wide"), "example.com/zoperator:1")
	_, warning, _ := e.Zoperator(t, "", "version")
	require.Contains(t, warning, "no manager runs")
	e.RunManager(t, "--leader-elect").Tenant(t, fixture.FullSpec).User().May("list pods")

	var reported struct{ Client, Manager version.Build }
	require.NoError(t, json.Unmarshal([]byte(e.MustZoperator(t, "version", "-o", "json")), &reported))
	require.Equal(t, version.Running().Version, reported.Manager.Version)
	require.Equal(t, reported.Client.Version, reported.Manager.Version)
	fixture.Reports(t, e.Manager, "zoperator_build_info", fmt.Sprintf(`zoperator_build_info{go_version=%q,revision=%q,version=%q} 1`,
		runtime.Version(), reported.Manager.Revision, reported.Manager.Version))
	require.Contains(t, run(dir, "tar", "xzOf", "zoperator-1.tgz", "zoperator/values.yaml"), "repository: example.com/zoperator")
}
