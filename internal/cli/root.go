// Package cli holds the commands of zoperator.
package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/internal/version"
)

// Main runs the command line, and returns the exit code.
func Main(uninstalling Uninstalling) int {
	endOnInterrupt()
	log.SetLogger(logr.Discard())
	root := newRoot(uninstalling)
	root.SetOut(forTerminal(os.Stdout))
	root.SetErr(forTerminal(os.Stderr))
	switch cmd, err := root.ExecuteC(); {
	case err == nil:
		return 0
	case errors.Is(err, errChanges):
		return 2
	case cmd == root && strings.HasPrefix(err.Error(), "unknown command "):
		// Cobra quotes the user's word, and puts its suggestions on lines of their own.
		root.PrintErrln("error:", err)
	default:
		for _, line := range errorLines(err) {
			root.PrintErrln("error:", line)
		}
	}
	return 1
}

func newRoot(uninstalling Uninstalling) *cobra.Command {
	root := &cobra.Command{
		Use:           "zoperator",
		Short:         "Work with zoperator's tenants",
		Version:       version.Running().Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl zoperator"}
	}
	connection := newConnection(root.PersistentFlags())
	root.AddCommand(
		newPlanCommand(connection),
		newExplainCommand(connection),
		newStatusCommand(connection),
		newAccessCommand(connection),
		newUsageCommand(connection),
		newVerifyCommand(connection),
		newSealCommand(connection),
		newKubeconfigCommand(connection),
		newWakeCommand(connection),
		newQuarantineCommand(connection),
		newImportCommand(connection),
		newMigrateCommand(connection),
		newAddonCommand(),
		newTemplateCommand(connection),
		newUninstallCommand(connection, uninstalling),
		newCheckDowngradeCommand(connection),
		newVersionCommand(connection),
	)
	return root
}
