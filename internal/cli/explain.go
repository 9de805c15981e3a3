package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/textfile"
)

type explainCommand struct {
	connection
	sources sources
	options plan.Options
	output  *choice
}

func newExplainCommand(connection connection) *cobra.Command {
	e := &explainCommand{connection: connection}
	cmd := &cobra.Command{
		Use:   "explain NAME [-f FILE | -k DIR]",
		Short: "Show each of a tenant's merged specs, with the layer that each value came from",
		Long: `Reads the tenant and its profiles from the cluster, or with -f or -k from the files alone.
It changes nothing and prints no secret.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: connection.completeTenant,
		RunE:              e.run,
	}
	e.sources.addFlags(cmd)
	cmd.Flags().StringVar(&e.options.UsernamePrefix, "username-prefix", "", "As the manager's flag")
	e.output = outputFlag(cmd, "text", "json", "yaml")
	return cmd
}

func (e *explainCommand) run(cmd *cobra.Command, args []string) error {
	world, err := e.world(cmd, args[0])
	if err != nil {
		return err
	}
	e.options.Now = time.Now()
	explanation, err := plan.Explain(world, args[0], e.options)
	return show(cmd, e.output, explanation, explanationTable, err)
}

func (e *explainCommand) world(cmd *cobra.Command, name string) (plan.World, error) {
	if e.sources.given() {
		return admitAll(cmd, e.sources.read(cmd))
	}
	api, err := e.client()
	if err != nil {
		return plan.World{}, err
	}
	world, err := plan.ReadWorld(cmd.Context(), api)
	if tenant := world.Tenants[name]; err == nil && tenant != nil && len(tenant.Spec.Budget) > 0 {
		err = world.ReadQuotas(cmd.Context(), api)
	}
	return world, err
}

func explanationTable(explanation plan.Explanation) string {
	var text strings.Builder
	for i, ns := range explanation.Namespaces {
		if i > 0 {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "Namespace %s (%s)\n", ns.Namespace, ns.Name)
		if len(ns.Layers) > 0 {
			fmt.Fprintf(&text, "Layers, the later winning: %s\n", textfile.Printable(strings.Join(ns.Layers, "; ")))
		}
		for _, note := range ns.Notes {
			fmt.Fprintf(&text, "! %s\n", textfile.Printable(note))
		}
		if len(ns.Values) > 0 {
			text.WriteString("FIELD\tFROM\tVALUE\n")
		}
		for _, value := range ns.Values {
			fmt.Fprintf(&text, "%s\t%s\t%s\n", textfile.Printable(value.Field), value.From, textfile.Printable(string(value.Value)))
		}
	}
	return text.String()
}
