// Command demo runs the operator against a control plane on loopback, and
// shows what the sample tenants get.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
)

func main() {
	once := flag.Bool("once", false, "Exit after the showing.")
	flag.Parse()
	log.SetLogger(logr.Discard())
	if err := run(*once); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(once bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()

	heading("Starting etcd, kube-apiserver and kube-controller-manager on %s", harness.Loopback)
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	if err := cluster.InstallCRDs(ctx, harness.SealedSecretsCRDs); err != nil {
		return err
	}
	if err := cluster.StartControllers(ctx); err != nil {
		return err
	}
	heading("Building and starting the manager, under its own service account")
	manager, err := cluster.StartManager(ctx, nil, "--leader-elect")
	if err != nil {
		return err
	}
	for _, show := range []func(context.Context, *harness.Cluster) error{showSamples, showTeam, showTemplates, showSleep} {
		if err := show(ctx, cluster); err != nil {
			return fmt.Errorf("%w\nThe manager's log:\n%s", err, manager.Log())
		}
	}
	if err := showSecret(ctx, cluster); err != nil {
		return err
	}
	if once {
		return nil
	}
	kubectl, err := toolbox.Path(ctx, "kubectl")
	if err != nil {
		return err
	}
	heading("Your turn, in another terminal")
	fmt.Printf("export KUBECONFIG=%s PATH=$PATH:%s\nkubectl get userconfigs,tenantnamespaces -A\nkubectl explain userconfig.spec\n\n", cluster.Kubeconfig, filepath.Dir(kubectl))
	fmt.Printf("There are no nodes, so pods stay Pending. The logs are in %s.\nCtrl-C stops and removes everything.\n", cluster.Dir)
	<-ctx.Done()
	return nil
}

func heading(format string, args ...any) {
	fmt.Printf("\n==> "+format+"\n", args...)
}
