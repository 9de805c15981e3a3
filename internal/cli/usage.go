package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zoperator/zoperator/internal/fleet"
)

func newUsageCommand(connection connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "usage [NAME]",
		Short:             "Show what tenants use of their budgets, and each namespace of its quota",
		Example:           "  zoperator usage payments\n  zoperator usage -l tier=gold --label cost-center -o csv",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: connection.completeTenant,
	}
	selection, output := selectorFlag(cmd), outputFlag(cmd, "text", "csv", "json", "yaml")
	labels := cmd.Flags().StringSlice("label", nil, "The key of a Namespace's label to show as a column; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, key := range *labels {
			if len(validation.IsQualifiedName(key)) > 0 {
				return fmt.Errorf("--label: %q is not the key of a label, such as cost-center; to choose tenants by a label, use --selector", key)
			}
		}
		selected, err := selection(args)
		if err != nil {
			return err
		}
		api, err := connection.client()
		if err != nil {
			return err
		}
		uses, err := fleet.Usage(cmd.Context(), api, selected, *labels)
		if err == nil && output.value == "csv" {
			return writeCSV(cmd.OutOrStdout(), usageRecords(uses, *labels))
		}
		return show(cmd, output, uses, func(uses []fleet.Use) string { return usageTable(uses, *labels) }, err)
	}
	return cmd
}

// percentOf is empty if there is nothing to divide.
func percentOf(use fleet.Use) string {
	if use.Used == nil || use.Hard == nil || use.Hard.IsZero() {
		return ""
	}
	return strconv.FormatFloat(100*use.Used.AsApproximateFloat64()/use.Hard.AsApproximateFloat64(), 'f', 0, 64)
}

func usageTable(uses []fleet.Use, labels []string) string {
	rows := [][]string{{"TENANT", "NAMESPACE", "RESOURCE", "USED", "HARD", "USE"}}
	for _, key := range labels {
		rows[0] = append(rows[0], strings.ToUpper(key))
	}
	if slices.ContainsFunc(uses, func(use fleet.Use) bool { return use.Reserved != nil || use.Short != nil }) {
		rows[0] = append(rows[0], "NOTE")
	}
	for _, use := range uses {
		row := []string{use.Tenant, cmp.Or(use.Namespace, "(budget)"), cmp.Or(use.Resource, "(no quota)"), "", "", percentOf(use)}
		for i, amount := range []*resource.Quantity{use.Used, use.Hard} {
			if amount != nil {
				row[3+i] = amount.String()
			}
		}
		if row[5] != "" {
			row[5] += "%"
		}
		for _, key := range labels {
			row = append(row, use.Labels[key])
		}
		if use.Reserved != nil {
			row = append(row, use.Reserved.String()+" reserved")
		} else if use.Short != nil {
			row = append(row, use.Short.String()+" short")
		}
		rows = append(rows, row)
	}
	return asTable(rows)
}

func usageRecords(uses []fleet.Use, labels []string) [][]string {
	rows := [][]string{append([]string{"tenant", "scope", "namespace", "resource", "used", "hard", "percent", "reserved", "short"}, labels...)}
	for _, use := range uses {
		row := []string{
			textCell(use.Tenant), use.Scope, textCell(use.Namespace), textCell(use.Resource),
			plainNumber(use.Used), plainNumber(use.Hard), percentOf(use), plainNumber(use.Reserved), plainNumber(use.Short),
		}
		for _, key := range labels {
			row = append(row, textCell(use.Labels[key]))
		}
		rows = append(rows, row)
	}
	return rows
}

// plainNumber is in cores, bytes or counts, so that a spreadsheet can add it up.
func plainNumber(amount *resource.Quantity) string {
	if amount == nil {
		return ""
	}
	number := new(amount.DeepCopy()).AsDec().String()
	if strings.Contains(number, ".") {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return number
}
