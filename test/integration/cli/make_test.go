package cli

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheMakeTargetsInstallAndRemoveTheOperator(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	kubectl, err := toolbox.Path(t.Context(), "kubectl")
	require.NoError(t, err)
	runMake := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "make", append(args, "KUBECTL="+kubectl+" --cache-dir="+t.TempDir())...)
		cmd.Dir, cmd.Env = toolbox.Root(), append(os.Environ(), "KUBECONFIG="+e.Kubeconfig)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	x := e.Tenant(t, "")

	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	require.Equal(t, v1alpha1.ReasonUninstalled, fixture.ReadyCondition(x.Status()).Reason)
	runMake("deploy", "IMG=example.com/zoperator:2")
	require.Contains(t, e.MustKubectl(t, "get", "deployment", "-n", "zoperator-system", "-o", "wide"), "example.com/zoperator:2")
	x.Ready()

	runMake("undeploy")
	e.Object(t, "", "Namespace/zoperator-system").IsAbsent()
	x.User().May("list pods")

	runMake("install")
	require.Contains(t, e.MustKubectl(t, "get", "crd"), v1alpha1.UserConfigCRD)
}
