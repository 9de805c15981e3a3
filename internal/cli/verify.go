package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zoperator/zoperator/internal/textfile"
	"github.com/zoperator/zoperator/internal/verify"
)

func newVerifyCommand(connection connection) *cobra.Command {
	var output *choice
	cmd := &cobra.Command{
		Use:   "verify NAME",
		Short: "Try a live tenant's isolation, guardrails and policy, in each of its namespaces",
		Long: `Asks the API server what the tenant's users, groups and service accounts may do, and makes
dry runs as them. It creates nothing and sends no packet. The exit code is 1 if a check fails.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: connection.completeTenant,
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := connection.config()
			if err != nil {
				return err
			}
			report, err := verify.Run(cmd.Context(), config, args[0])
			if err := show(cmd, output, report, verifyTable, err); err != nil {
				return err
			}
			failed := 0
			for _, check := range report.Checks {
				if check.Result == verify.Fail {
					failed++
				}
			}
			if failed > 0 {
				return fmt.Errorf("%d of %d checks failed", failed, len(report.Checks))
			}
			return nil
		},
	}
	output = outputFlag(cmd, "text", "json", "yaml")
	return cmd
}

func verifyTable(report verify.Report) string {
	var text strings.Builder
	var namespace string
	for _, check := range report.Checks {
		if check.Namespace != namespace {
			namespace = check.Namespace
			fmt.Fprintf(&text, "\nIn the namespace %s:\n", namespace)
		}
		fmt.Fprintf(&text, "%s\t%s\t%s\n", check.Result, check.Name, textfile.Printable(check.Detail))
	}
	return text.String() + report.Scope + "\n"
}
