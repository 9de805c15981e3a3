package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/migrate"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/tenancy"
)

type migrateCommand struct {
	connection
	options migrate.Options
	sources sources
	undo    bool
	timeout time.Duration
}

func newMigrateCommand(connection connection) *cobra.Command {
	m := &migrateCommand{connection: connection}
	capsule := &cobra.Command{
		Use:   "capsule TENANT",
		Short: "Move a Capsule Tenant's namespaces to a UserConfig, or with --undo back",
		Long: `Checks everything and shows what will change before its first write. It compares each subject's rights and
each guardrail, before and after, and stops on a loss whose code is not in --accept. No pod restarts.
After an interruption, run it again. You must be one of Capsule's administrators.`,
		Example: "  zoperator migrate capsule oil --dry-run\n  zoperator migrate capsule oil -f oil.yaml --accept 5c1e0a\n  zoperator migrate capsule oil --undo",
		Args:    cobra.ExactArgs(1),
		RunE:    m.run,
	}
	flags := capsule.Flags()
	m.sources.addFlags(capsule)
	flags.StringSliceVar(&m.options.Accept, "accept", nil, "The codes of the losses that may happen, as a run without them prints them")
	flags.BoolVar(&m.options.DryRun, "dry-run", false, "Only check, and show what would change")
	flags.BoolVar(&m.undo, "undo", false, "Give the namespaces back to Capsule")
	flags.StringVar(&m.options.Contact, "contact", "", "Without files, the tenant's email address (default: the first user whose name is one)")
	flags.StringVar(&m.options.OperatorNamespace, "operator-namespace", tenancy.DefaultOperatorNamespace, "The namespace that the operator runs in, where the move is recorded")
	flags.DurationVar(&m.timeout, "timeout", 5*time.Minute, "How long the whole move may take")
	cmd := &cobra.Command{Use: "migrate", Short: "Move a running team in from Capsule", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(capsule)
	return cmd
}

func (m *migrateCommand) run(cmd *cobra.Command, args []string) (err error) {
	if m.sources.given() {
		if m.undo {
			return errors.New("--undo takes no files: it goes by the record of the move")
		}
		input := m.sources.read(cmd)
		if _, err := admitAll(cmd, input); err != nil {
			return err
		}
		m.options.Files = append([]manifests.Manifest{}, input.Manifests...)
	}
	if m.options.API, err = m.client(); err != nil {
		return err
	}
	m.options.Tenant, m.options.Out = args[0], cmd.OutOrStdout()
	m.options.Plan = func(_ context.Context, input manifests.Input, prepare func(*plan.World)) (*plan.Plan, error) {
		planner := &planCommand{connection: m.connection, prepare: prepare, options: plan.Options{Now: time.Now(), Declare: args[0]}}
		return planner.compareLive(cmd, manifests.Input{}, input)
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), m.timeout)
	defer cancel()
	if m.undo {
		return migrate.Undo(ctx, m.options)
	}
	return migrate.In(ctx, m.options)
}
