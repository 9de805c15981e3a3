package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/plan"
)

// sources are the flags -f and -k.
type sources struct{ files, kustomizations []string }

func (s *sources) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&s.files, "filename", "f", nil, "A file, a folder with all below it, or - for standard input; may be repeated")
	cmd.Flags().StringArrayVarP(&s.kustomizations, "kustomize", "k", nil, "A folder to build with Kustomize, as kubectl apply -k does; may be repeated")
}

func (s sources) given() bool { return len(s.files)+len(s.kustomizations) > 0 }

// former takes the paths of --from in the same way: beside -k, a folder with a kustomization is built.
func (s sources) former(paths []string) (former sources) {
	for _, path := range paths {
		if dir, found := manifests.KustomizationAt(path); found && len(s.kustomizations) > 0 {
			former.kustomizations = append(former.kustomizations, dir)
		} else {
			former.files = append(former.files, path)
		}
	}
	return former
}

func (s sources) read(cmd *cobra.Command) manifests.Input {
	input := manifests.Read(s.files, cmd.InOrStdin())
	for _, dir := range s.kustomizations {
		built := manifests.Build(dir)
		// A build that has passed a limit may still be running.
		if input.Add(built); len(built.Problems) > 0 && built.Problems[0].Fatal {
			break
		}
	}
	return input
}

// admitAll fails unless all of the input is valid.
func admitAll(cmd *cobra.Command, input manifests.Input) (plan.World, error) {
	for _, notice := range input.Notices {
		warn(cmd, notice.Message)
	}
	world, problems := plan.Admit(cmd.Context(), input, plan.NewWorld())
	return world, joinProblems(problems)
}

func joinProblems(problems []manifests.Problem) error {
	var all []error
	for _, problem := range problems {
		all = append(all, problem)
	}
	return errors.Join(all...)
}
