package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zoperator/zoperator/internal/fleet"
)

// selectorFlag adds -l, and returns a function that reads it together with the optional NAME.
func selectorFlag(cmd *cobra.Command) func(args []string) (fleet.Selection, error) {
	selector := cmd.Flags().StringP("selector", "l", "", "Only the tenants whose UserConfigs have these labels, as in kubectl")
	return func(args []string) (selection fleet.Selection, err error) {
		if selection.Labels, err = labels.Parse(*selector); err != nil {
			return selection, fmt.Errorf("--selector: %w", err)
		}
		if len(args) == 1 {
			selection.Name = args[0]
		}
		return selection, nil
	}
}

func newAccessCommand(connection connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "access [NAME]",
		Short: "Show who can do what in tenants' namespaces, until when, and from which layer",
		Long: `Reads the live bindings. Those that are not the operator's are listed too, and marked as foreign.
A ClusterRoleBinding reaches every namespace, and is listed once, with * for the tenant.`,
		Example: `  zoperator access payments
  zoperator access --subject ann@example.com --subject Group:oidc:payments
  zoperator access -l tier=gold -o csv`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: connection.completeTenant,
	}
	var question fleet.Question
	cmd.Flags().StringArrayVar(&question.Subjects, "subject", nil, "Only this NAME or KIND:NAME, with NAMESPACE/NAME for a service account; may be repeated")
	cmd.Flags().BoolVar(&question.System, "system", false, "Also list the ClusterRoleBindings of Kubernetes' own components")
	cmd.Flags().StringVar(&question.UsernamePrefix, "username-prefix", "", "As the manager's flag")
	selection, output := selectorFlag(cmd), outputFlag(cmd, "text", "csv", "json", "yaml")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if question.Selection, err = selection(args); err != nil {
			return err
		}
		for _, subject := range question.Subjects {
			if kind, name, _ := strings.Cut(subject, ":"); strings.EqualFold(kind, rbacv1.ServiceAccountKind) && !strings.ContainsAny(name, "/:") {
				return fmt.Errorf("--subject %q: a service account needs its namespace, as in ServiceAccount:ci-namespace/deployer", subject)
			}
		}
		api, err := connection.client()
		if err != nil {
			return err
		}
		question.Now = time.Now()
		report, err := fleet.Ask(cmd.Context(), api, question)
		for _, secret := range report.TokenSecrets {
			warn(cmd, secret.String()+". Whoever has read it keeps that access until it is deleted")
		}
		if report.TokenSecretsUnknown {
			warn(cmd, "you may not list Secrets, so those with tokens that never expire are not named")
		}
		if err == nil && output.value == "csv" {
			return writeCSV(cmd.OutOrStdout(), accessRecords(report))
		}
		return show(cmd, output, report, accessTable, err)
	}
	return cmd
}

func accessTable(report fleet.Report) string {
	rows := [][]string{{"TENANT", "NAMESPACE", "KIND", "SUBJECT", "ROLE", "UNTIL", "VIA", "FROM"}}
	for _, a := range report.Access {
		from := a.Layer
		if a.Foreign {
			from = "FOREIGN " + a.Binding
		} else if from == "" {
			from = "not declared"
		}
		rows = append(rows, []string{a.Tenant, a.Namespace, a.Kind, a.Name, a.Role, timeCell(a.Until), a.Via, from})
	}
	return asTable(rows)
}

func accessRecords(report fleet.Report) [][]string {
	rows := [][]string{{"tenant", "namespace", "kind", "name", "role", "until", "via", "layer", "binding", "foreign"}}
	for _, a := range report.Access {
		rows = append(rows, []string{
			textCell(a.Tenant), textCell(a.Namespace), a.Kind, textCell(a.Name), textCell(a.Role), timeCell(a.Until),
			textCell(a.Via), textCell(a.Layer), textCell(a.Binding), strconv.FormatBool(a.Foreign),
		})
	}
	return rows
}
