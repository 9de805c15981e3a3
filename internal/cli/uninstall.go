package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/uninstall"
)

// Uninstaller carries out an uninstall. That is the reconcilers' work, so the program brings one.
type Uninstaller interface {
	// Remaining lists what is left to do, and changes nothing.
	Remaining(ctx context.Context) ([]uninstall.Step, error)
	Run(ctx context.Context) error
}

// Uninstalling is what the command uninstall needs of the controllers.
type Uninstalling struct {
	// New takes nil for a username prefix that is to be found out.
	New        func(live *cluster.Cluster, namespace string, policy uninstall.Policy, usernamePrefix *string) Uninstaller
	RemoveHook func(ctx context.Context, config *rest.Config, namespace string) error
}

type uninstallCommand struct {
	connection
	with           Uninstalling
	policy         uninstall.Policy
	namespace      *string
	usernamePrefix string
	dryRun, yes    bool
	timeout        time.Duration
	output         *choice
}

func newUninstallCommand(connection connection, with Uninstalling) *cobra.Command {
	u := &uninstallCommand{connection: connection, with: with}
	cmd := &cobra.Command{
		Use:   "uninstall --policy orphan|clean",
		Short: "Let go of every tenant, so that the operator can be removed",
		Long: `Releases every finalizer and settles pending grace periods, with the operator running or dead.

It covers each namespace of a tenant: home, the further ones and those that members asked for.
With orphan, all stay and keep working, and no requested one expires any more. With clean they
are deleted, but for those whose deletionPolicy is Retain or Orphan. Remove the operator afterwards.`,
		Args: cobra.NoArgs,
		RunE: u.run,
	}
	flags := cmd.Flags()
	flags.Var(&u.policy, "policy", "What becomes of the tenants")
	u.namespace = operatorNamespaceFlag(cmd)
	flags.StringVar(&u.usernamePrefix, "username-prefix", "", "The manager's --username-prefix (default: found out from the cluster)")
	flags.BoolVar(&u.dryRun, "dry-run", false, "Only show what would be done")
	flags.BoolVarP(&u.yes, "yes", "y", false, "Do not ask before deleting namespaces")
	flags.DurationVar(&u.timeout, "timeout", 10*time.Minute, "When to give up")
	u.output = outputFlag(cmd, "text", "json", "yaml")
	cobra.CheckErr(cmd.MarkFlagRequired("policy"))
	return cmd
}

func (u *uninstallCommand) run(cmd *cobra.Command, _ []string) error {
	ctx := cmd.Context()
	config, err := u.config()
	if err != nil {
		return err
	}
	live, err := cluster.Connect(config)
	if err != nil {
		return err
	}
	namespace, err := findOperator(ctx, live.API, *u.namespace)
	if err != nil {
		return err
	}
	var prefix *string
	if cmd.Flags().Changed("username-prefix") {
		prefix = &u.usernamePrefix
	}
	uninstaller := u.with.New(live, namespace, u.policy, prefix)
	steps, err := uninstaller.Remaining(ctx)
	if err != nil {
		return err
	}
	if err := u.show(cmd, steps); err != nil || u.dryRun {
		return err
	}
	if u.policy == uninstall.Clean && !u.yes && !confirmed(cmd) {
		return errors.New("not confirmed, so nothing was changed; --yes skips the question")
	}
	ctx, stop := cancelOnInterrupt(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, u.timeout)
	defer cancel()
	if err := uninstall.Begin(ctx, live.API, namespace, u.policy); apierrors.IsNotFound(err) {
		cmd.PrintErrf("No operator is installed in %s. If a manager runs elsewhere, stop it, or it takes the tenants back.\n", namespace)
	} else if err != nil {
		return err
	}
	if err := uninstaller.Run(ctx); err != nil {
		return fmt.Errorf("the uninstall is not finished. Until you run it again or call it off, the policy %s stays in force, and no removal of access takes effect: %w", u.policy, err)
	}
	if err := u.with.RemoveHook(ctx, config, namespace); err != nil {
		return fmt.Errorf("every tenant is released, but the hook for OLM is still in place: %w", err)
	}
	cmd.PrintErrln("Every tenant is released. The operator can be removed now.")
	return nil
}

func (u *uninstallCommand) show(cmd *cobra.Command, steps []uninstall.Step) error {
	if u.output.value != "text" {
		return encode(cmd.OutOrStdout(), u.output, append([]uninstall.Step{}, steps...))
	}
	lines, total := describeUninstall(steps)
	_, err := fmt.Fprint(cmd.OutOrStdout(), lines)
	cmd.PrintErr(total)
	return err
}

// describeUninstall gives a line for each step. If the lines are not one for each tenant, it also gives their total.
func describeUninstall(steps []uninstall.Step) (lines, total string) {
	stepsOf := map[string]int{}
	for _, step := range steps {
		stepsOf[step.Tenant]++
	}
	var text strings.Builder
	var deleted, kept int
	for _, step := range steps {
		switch {
		case step.Namespace == "" && stepsOf[step.Tenant] > 1:
			fmt.Fprintf(&text, "%s: has no home namespace\n", step.Tenant)
		case step.Namespace == "":
			fmt.Fprintf(&text, "%s: has no namespace\n", step.Tenant)
		case step.Deletes:
			deleted++
			fmt.Fprintf(&text, "%s: DELETE the namespace %s and all in it\n", step.Tenant, step.Namespace)
		default:
			kept++
			fmt.Fprintf(&text, "%s: keep the namespace %s\n", step.Tenant, step.Namespace)
		}
	}
	if len(steps) == 0 {
		total = "No tenant is left to release. Namespaces that were orphaned or retained earlier stay.\n"
	} else if len(stepsOf) < len(steps) {
		total = fmt.Sprintf("Tenants: %d. Namespaces: %d to delete, %d to keep.\n", len(stepsOf), deleted, kept)
	}
	return text.String(), total
}

func confirmed(cmd *cobra.Command) bool {
	cmd.PrintErr("Delete these tenants and their data for good? Type yes: ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is no.
	return strings.TrimSpace(answer) == "yes"
}
