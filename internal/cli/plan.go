package cli

import (
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/plan"
)

// errChanges stands for the exit code 2.
var errChanges = errors.New("the plan has changes")

type planCommand struct {
	connection
	files, from           []string
	live, prune, exitCode bool
	hosts                 string
	options               plan.Options
	output                *choice
}

func newPlanCommand(connection connection) *cobra.Command {
	p := &planCommand{connection: connection}
	cmd := &cobra.Command{
		Use:   "plan -f FILE [--from OLD | --live]",
		Short: "Show what applying some manifests would do",
		Long: `Validates UserConfigs, TenantProfiles, TenantAddons and TenantNamespaces as the API server would.
Shows each namespace's objects, the access gained and lost, the division of a budget, deletions and warnings.
It changes nothing and prints no secret.

The exit code is 0 for valid input and 1 otherwise; with --exit-code, 2 if there are changes.`,
		Example: `  zoperator plan -f tenants/
  git show main:tenants.yaml | zoperator plan -f tenants.yaml --from - -o markdown
  zoperator plan -f tenants/ --live --prune`,
		Args: cobra.NoArgs,
		RunE: p.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&p.files, "filename", "f", nil, "A file, a folder with all below it, or - for standard input; may be repeated")
	flags.StringArrayVar(&p.from, "from", nil, "The manifests as they were, given like -f; what only they hold is planned as deleted")
	flags.BoolVar(&p.live, "live", false, "Compare with the cluster")
	flags.BoolVar(&p.prune, "prune", false, "With --live, plan what only the cluster holds as deleted")
	flags.BoolVar(&p.exitCode, "exit-code", false, "Exit with 2 if there are changes")
	flags.BoolP("recursive", "R", true, "Accepted as in kubectl; folders are always read with all below them")
	flags.StringVar(&p.options.UsernamePrefix, "username-prefix", "", "As the manager's flag")
	flags.BoolVar(&p.options.OwnerReferences, "owner-references", false, "As the manager's flag")
	flags.StringVar(&p.hosts, "external-secret-hosts", "", "As the manager's flag")
	p.output = outputFlag(cmd, "text", "markdown", "json", "yaml")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("filename"), flags.MarkHidden("recursive")))
	cmd.MarkFlagsMutuallyExclusive("from", "live")
	return cmd
}

func (p *planCommand) run(cmd *cobra.Command, _ []string) error {
	p.options.Now, p.options.ExternalSecretHosts = time.Now(), render.SplitHosts(p.hosts)
	p.options.Manifests = p.output.value == "json" || p.output.value == "yaml"
	switch err := p.options.Validate(); {
	case err != nil:
		return err
	case p.prune && !p.live:
		return errors.New("--prune goes with --live")
	case slices.Contains(p.files, "-") && slices.Contains(p.from, "-"):
		return errors.New("only one of -f and --from can read standard input")
	}
	result, err := p.compute(cmd)
	if err != nil {
		return err
	}
	switch out := cmd.OutOrStdout(); p.output.value {
	case "text":
		colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
		if colour {
			out = os.Stdout // The plan has escaped all but its own colours.
		}
		_, err = io.WriteString(out, result.Text(colour))
	case "markdown":
		_, err = io.WriteString(out, result.Markdown())
	default:
		err = encodePlan(out, p.output, result)
	}
	switch {
	case err != nil:
		return err
	case !result.Valid:
		return errors.New("the manifests are not valid")
	case p.exitCode && result.HasChanges():
		return errChanges
	default:
		return nil
	}
}

func (p *planCommand) compute(cmd *cobra.Command) (*plan.Plan, error) {
	ctx := cmd.Context()
	before, fromErrors := plan.Admit(ctx, manifests.Read(p.from, cmd.InOrStdin()), plan.NewWorld())
	var api client.Client
	if p.live {
		var err error
		if api, err = p.client(); err != nil {
			return nil, err
		}
		if before, err = plan.ReadWorld(ctx, api); err != nil {
			return nil, err
		}
		if !before.AllClusterRoles {
			cmd.PrintErrln("You may not list ClusterRoles, so the plan leaves out the cluster's role extensions, and does not check members[].clusterRole.")
		}
	}
	input := manifests.Read(p.files, cmd.InOrStdin())
	sources := input.Sources // So that the manifests can be freed.
	after, problems := plan.Admit(ctx, input, before)
	// A mistake in the former manifests must not fail the change that mends it; input that was not read does.
	for _, problem := range fromErrors {
		if problem.Fatal {
			problems = append(problems, problem)
		}
	}
	if len(problems) > 0 {
		return plan.Refused(problems), nil
	}
	if p.live && (before.HasBudget() || after.HasBudget()) {
		if err := before.ReadQuotas(ctx, api); err != nil {
			return nil, err
		}
	}
	if p.live && !p.prune {
		after = before.Overlay(after)
	}
	if p.live {
		if err := before.ReadSources(ctx, api, after, sources); err != nil {
			return nil, err
		}
	}
	result, err := plan.Compare(before, after, p.options)
	if err != nil {
		return nil, err
	}
	result.FromErrors = fromErrors
	return result, nil
}
