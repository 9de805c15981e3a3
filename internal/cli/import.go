package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/importer"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/rights"
	"github.com/zoperator/zoperator/internal/tenancy"
)

type importCommand struct {
	connection
	contact     string
	strict      bool
	files       []string
	differences int
	// printed has the templates that are in the output already.
	printed           map[*v1alpha1.TenantTemplate]bool
	operatorNamespace string
}

func newImportCommand(connection connection) *cobra.Command {
	i := &importCommand{connection: connection, printed: map[*v1alpha1.TenantTemplate]bool{}}
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Print UserConfigs that adopt existing namespaces",
		Long: `Changes nothing. Whatever has no equal, or would be wider or looser, is named on standard error.
zoperator migrate capsule carries out the move: deleting a Capsule Tenant by hand deletes its namespaces.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar(&i.contact, "contact", "", "The tenant's email address (default: the first user whose name is one)")
	cmd.PersistentFlags().BoolVar(&i.strict, "strict", false, "Exit 1 if any difference is named")
	capsule := &cobra.Command{
		Use:     "capsule [TENANT...]",
		Short:   "Import Capsule's Tenants, or all of them, from the cluster or from files",
		Example: "  zoperator import capsule oil >oil.yaml\n  zoperator import capsule -f tenants/",
		RunE:    i.capsule,
	}
	capsule.Flags().StringArrayVarP(&i.files, "filename", "f", nil, "A file, a folder or - with Tenants, their Namespaces and Capsule's other objects; may be repeated")
	capsule.Flags().StringVar(&i.operatorNamespace, "operator-namespace", tenancy.DefaultOperatorNamespace, "The namespace that the operator runs in, for its rights to templates")
	cmd.AddCommand(capsule, &cobra.Command{
		Use:     "namespaces NAME NAMESPACE...",
		Short:   "Import namespaces as the tenant NAME, from their bindings, quotas, limits and labels",
		Example: "  zoperator import namespaces shop shop-prod shop-dev >shop.yaml",
		Args:    cobra.MinimumNArgs(2),
		RunE:    i.namespaces,
	})
	return cmd
}

func (i *importCommand) capsule(cmd *cobra.Command, names []string) error {
	source, err := i.readCapsule(cmd, names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = source.TenantNames()
	}
	if len(names) == 0 {
		return errors.New("there is no Capsule Tenant to import")
	}
	var failures []error
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		result, err := source.Capsule(cmd.Context(), name, i.contact)
		if err != nil {
			for _, line := range errorLines(err) {
				failures = append(failures, fmt.Errorf("the Tenant %q is not imported: %s", name, line))
			}
		} else if err := i.print(cmd, result); err != nil {
			return err
		}
	}
	printNotes(cmd, importer.CapsuleNote, source.Unsurveyed)
	return errors.Join(append(failures, i.verdict())...)
}

func (i *importCommand) readCapsule(cmd *cobra.Command, names []string) (*importer.Source, error) {
	if len(i.files) > 0 {
		return importer.ReadFiles(i.files, cmd.InOrStdin())
	}
	api, err := i.client()
	if err != nil {
		return nil, err
	}
	return importer.ReadCapsule(cmd.Context(), api, names)
}

func (i *importCommand) namespaces(cmd *cobra.Command, args []string) error {
	api, err := i.client()
	if err != nil {
		return err
	}
	source, err := importer.ReadNamespaces(cmd.Context(), api, args[1:])
	if err != nil {
		return err
	}
	result, err := source.Namespaces(cmd.Context(), args[0], args[1:], i.contact)
	if err == nil {
		err = i.print(cmd, result)
	}
	if err != nil {
		return err
	}
	printNotes(cmd, importer.NamespacesNote, source.Unsurveyed)
	return i.verdict()
}

func (i *importCommand) print(cmd *cobra.Command, result importer.Result) error {
	for _, difference := range result.Differences {
		warn(cmd, result.Config.Name+": "+difference)
	}
	i.differences += len(result.Differences)
	var shared []object.Object
	for _, one := range result.Templates {
		if !i.printed[one] {
			for _, obj := range append(importer.RightsFor(one, rights.Guess, i.operatorNamespace), one) {
				i.printed[one], shared = true, append(shared, obj)
			}
		}
	}
	if err := printManifests(cmd.OutOrStdout(), shared); err != nil {
		return err
	}
	head := "---\n" + comment("Before you apply this:", result.Before) + comment("Once it is ready, delete what it replaces:", result.After)
	if _, err := io.WriteString(cmd.OutOrStdout(), head); err != nil {
		return err
	}
	return encode(cmd.OutOrStdout(), &choice{value: "yaml"}, result.Config)
}

func printNotes(cmd *cobra.Command, notes ...string) {
	for _, note := range notes {
		if note != "" {
			cmd.PrintErrln("note:", note)
		}
	}
}

func comment(title string, commands []string) (text string) {
	for _, command := range commands {
		text += "#   " + command + "\n"
	}
	if text == "" {
		return ""
	}
	return "# " + title + "\n" + text
}

func (i *importCommand) verdict() error {
	if i.strict && i.differences > 0 {
		return fmt.Errorf("--strict allows no difference, and the warnings name %d", i.differences)
	}
	return nil
}
