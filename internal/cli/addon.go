package cli

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/zoperator/zoperator/internal/pack"
	"github.com/zoperator/zoperator/internal/textfile"
)

func newAddonCommand() *cobra.Command {
	var name string
	var output *choice
	cmd := &cobra.Command{
		Use:   "pack DIR",
		Short: "Turn a folder of version folders into a TenantAddon",
		Long: `Each folder in DIR is one version, and a Kustomize directory of its own.
DIR/channels.yaml, if there, maps channels to versions. Every version is rendered as a check,
and its warnings go to standard error. A file that no kustomization references is left out
if its name starts with a dot, or if an add-on cannot hold it.`,
		Example: "  zoperator addon pack addons/web | kubectl apply --server-side -f -",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			packed, warnings, err := pack.Folder(cmd.Context(), dir, cmp.Or(name, filepath.Base(dir)))
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			for _, warning := range warnings {
				cmd.PrintErrf("warning: %s: %s\n", warning.Reason, textfile.Printable(warning.Message))
			}
			return encode(cmd.OutOrStdout(), output, packed)
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "The add-on's name (default: the folder's)")
	output = outputFlag(cmd, "yaml", "json")
	parent := &cobra.Command{Use: "addon", Short: "Work with add-ons"}
	parent.AddCommand(cmd)
	return parent
}
