package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/zoperator/zoperator/internal/apply"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/render"
)

// errChanges stands for the exit code 2.
var errChanges = errors.New("the plan has changes")

type planCommand struct {
	connection
	sources                       sources
	from, allow                   []string
	live, prune, exitCode, strict bool
	apply                         apply.Options
	hosts                         string
	options                       plan.Options
	output                        *choice
	// prepare, if set, changes the cluster as it was read.
	prepare func(*plan.World)
}

func newPlanCommand(connection connection) *cobra.Command {
	p := &planCommand{connection: connection}
	cmd := &cobra.Command{
		Use:   "plan (-f FILE | -k DIR) [--from OLD | --live]",
		Short: "Show what applying some manifests would do",
		Long: `Validates UserConfigs, TenantProfiles, TenantAddons, TenantTemplates, TenantNamespaces and TenantWakeups as the API server would.
Shows each namespace's objects, the access gained and lost, the division of a budget, deletions and warnings.
It changes nothing and prints no secret.

The exit code is 0 for valid input and 1 otherwise; with --exit-code, 2 if there are changes.
With --strict, it is also 1 if a tenant would be in Error, if a namespace would be deleted,
or if there is a warning. --allow lets a warning pass by its reason, and a deletion by NamespaceDeleted.`,
		Example: `  zoperator plan -f tenants/
  git show main:tenants.yaml | zoperator plan -f tenants.yaml --from - -o markdown
  zoperator plan -k overlays/prod --from ../base/overlays/prod --strict --allow EgressClosed
  zoperator plan -f tenants/ --live --prune --server-side`,
		Args: cobra.NoArgs,
		RunE: p.run,
	}
	flags := cmd.Flags()
	p.sources.addFlags(cmd)
	flags.StringArrayVar(&p.from, "from", nil, "The manifests as they were, given like -f or -k; what only they hold is planned as deleted")
	flags.BoolVar(&p.live, "live", false, "Compare with the cluster, merging each file into its object as kubectl apply does")
	flags.BoolVar(&p.apply.ServerSide, "server-side", false, "With --live, merge as kubectl apply --server-side does")
	flags.StringVar(&p.apply.FieldManager, "field-manager", "kubectl", "With --server-side, the field manager that will apply")
	flags.BoolVar(&p.apply.ForceConflicts, "force-conflicts", false, "With --server-side, take over the fields that others have set")
	flags.BoolVar(&p.strict, "strict", false, "Exit with 1 if a tenant would be in Error, a namespace would be deleted, or there is a warning")
	flags.StringSliceVar(&p.allow, "allow", nil, "With --strict, NamespaceDeleted, or the reason of a warning that is no failure; may be repeated")
	flags.BoolVar(&p.prune, "prune", false, "With --live, plan what only the cluster holds as deleted")
	flags.BoolVar(&p.exitCode, "exit-code", false, "Exit with 2 if there are changes")
	flags.BoolP("recursive", "R", true, "Accepted as in kubectl; folders are always read with all below them")
	flags.StringVar(&p.options.UsernamePrefix, "username-prefix", "", "As the manager's flag")
	flags.BoolVar(&p.options.OwnerReferences, "owner-references", false, "As the manager's flag")
	flags.StringVar(&p.hosts, "external-secret-hosts", "", "As the manager's flag")
	p.output = outputFlag(cmd, "text", "markdown", "json", "yaml")
	cobra.CheckErr(flags.MarkHidden("recursive"))
	cmd.MarkFlagsOneRequired("filename", "kustomize")
	return cmd
}

func (p *planCommand) checkFlags(cmd *cobra.Command) error {
	switch failure := slices.IndexFunc(p.allow, plan.IsError); {
	case p.live && len(p.from) > 0:
		return errors.New("--from and --live each say what to compare with; give only one of them")
	case p.prune && !p.live:
		return errors.New("--prune goes with --live")
	case p.apply.ServerSide && !p.live:
		return errors.New("--server-side goes with --live")
	case !p.apply.ServerSide && (p.apply.ForceConflicts || cmd.Flags().Changed("field-manager")):
		return errors.New("--force-conflicts and --field-manager go with --server-side")
	case p.apply.FieldManager == "":
		return errors.New("--field-manager must not be empty")
	case len(p.allow) > 0 && !p.strict:
		return errors.New("--allow goes with --strict")
	case failure >= 0:
		return fmt.Errorf("--allow takes only warnings, and %s is an error: it says that a tenant would fail", p.allow[failure])
	case slices.Contains(p.sources.files, "-") && slices.Contains(p.from, "-"):
		return errors.New("only one of -f and --from can read standard input")
	default:
		return p.options.Validate()
	}
}

func (p *planCommand) run(cmd *cobra.Command, _ []string) error {
	p.options.Now, p.options.ExternalSecretHosts = time.Now(), render.SplitHosts(p.hosts)
	p.options.Manifests = p.output.value == "json" || p.output.value == "yaml"
	if err := p.checkFlags(cmd); err != nil {
		return err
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
	switch objections := result.Objections(p.allow); {
	case err != nil:
		return err
	case !result.Valid:
		return errors.New("the manifests are not valid")
	case p.strict && slices.ContainsFunc(objections, plan.IsError):
		return fmt.Errorf("--strict does not allow %s", strings.Join(objections, ", "))
	case p.strict && len(objections) > 0:
		return fmt.Errorf("--strict does not allow %s. If you mean a warning, name it in --allow", strings.Join(objections, ", "))
	case p.exitCode && result.HasChanges():
		return errChanges
	default:
		return nil
	}
}
