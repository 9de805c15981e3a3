package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zoperator/zoperator/internal/downgrade"
)

func newCheckDowngradeCommand(connection connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check-downgrade",
		Short: "Say whether it is safe to go back to the previous release, 0.2.0",
		Long: `Release 0.2.0 ignores or misreads what came after it, which can lose data or widen access: it takes
deletionPolicy Retain for Delete, and cannot give back what a quarantine has closed. This command
lists all that must go first, and exits with 1 if there is any. It changes nothing.`,
		Args: cobra.NoArgs,
	}
	output := outputFlag(cmd, "text", "json", "yaml")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := connection.config()
		if err != nil {
			return err
		}
		report, err := downgrade.Check(cmd.Context(), config)
		if len(report.NoGracePeriod) > 0 {
			warn(cmd, report.Release+" has no default grace period, so deleting their tenant would delete these namespaces at once: "+
				strings.Join(report.NoGracePeriod, ", ")+". Declare a deletionGracePeriod for those that hold data")
		}
		if err := show(cmd, output, report, downgradeText, err); err != nil || report.Safe {
			return err
		}
		return fmt.Errorf("going back to %s is not safe yet; review each edit with zoperator plan --live before you apply it", report.Release)
	}
	return cmd
}

func downgradeText(report downgrade.Report) string {
	if report.Safe {
		return fmt.Sprintf("It is safe to go back to %s: nothing in this cluster needs a later release.\n", report.Release)
	}
	rows := [][]string{{"OBJECT", "FIELD", "PROBLEM"}}
	for _, blocker := range report.Blockers {
		rows = append(rows, []string{blocker.Object, blocker.Field, blocker.Problem})
	}
	return asTable(rows)
}
