package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/version"
)

// leaseSilence is how long after its last renewal a leader still counts as running. It allows for clocks that differ.
const leaseSilence = 2 * time.Minute

type versions struct {
	Client  version.Build  `json:"client"`
	Manager *version.Build `json:"manager,omitempty"`
}

func newVersionCommand(connection connection) *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Show the version of this CLI, and of the manager in the cluster", Args: cobra.NoArgs}
	clientOnly := cmd.Flags().Bool("client", false, "Do not ask the cluster")
	namespace := operatorNamespaceFlag(cmd)
	output := outputFlag(cmd, "text", "json", "yaml")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		found := versions{Client: version.Running()}
		if !*clientOnly {
			if found.Manager, err = managerBuild(cmd.Context(), connection, *namespace); err != nil {
				warn(cmd, "the manager's version is unknown: "+err.Error())
			}
		}
		return show(cmd, output, found, versions.text, nil)
	}
	return cmd
}

func (v versions) text() string {
	row := func(name string, build version.Build) []string {
		return []string{name, fmt.Sprintf("%s (revision %s, %s)", build.Version, build.Revision, build.GoVersion)}
	}
	rows := [][]string{row("Client:", v.Client)}
	if v.Manager != nil {
		rows = append(rows, row("Manager:", *v.Manager))
	}
	return asTable(rows)
}

func managerBuild(ctx context.Context, connection connection, namespace string) (*version.Build, error) {
	api, err := connection.client()
	if err != nil {
		return nil, err
	}
	if namespace, err = findOperator(ctx, api, namespace); err != nil {
		return nil, err
	}
	var lease coordinationv1.Lease
	if err := api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: version.LeaseName}, &lease); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if ptr.Deref(lease.Spec.HolderIdentity, "") == "" || lease.Spec.RenewTime == nil || time.Since(lease.Spec.RenewTime.Time) > leaseSilence {
		return nil, fmt.Errorf("no manager runs with --leader-elect in the namespace %s", namespace)
	}
	build, said := version.OfHolder(&lease)
	if !said {
		return nil, fmt.Errorf("the manager in the namespace %s does not report it, so it is older than 0.2.0", namespace)
	}
	return &build, nil
}
