// Command zoperator is the platform admin's tool. Named kubectl-zoperator, it is a kubectl plugin.
package main

import (
	"os"

	// Lets a kubeconfig use OIDC.
	_ "k8s.io/client-go/plugin/pkg/client/auth"

	"github.com/zoperator/zoperator/controllers"
	"github.com/zoperator/zoperator/controllers/olm"
	"github.com/zoperator/zoperator/internal/cli"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/uninstall"
)

func main() { os.Exit(cli.Main(cli.Uninstalling{New: newUninstaller, RemoveHook: olm.RemoveHook})) }

func newUninstaller(live *cluster.Cluster, namespace string, policy uninstall.Policy, usernamePrefix *string) cli.Uninstaller {
	uninstaller := controllers.NewUninstaller(live, namespace, policy)
	uninstaller.UsernamePrefix = usernamePrefix
	return uninstaller
}
