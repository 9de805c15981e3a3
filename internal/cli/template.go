package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/rights"
	"github.com/zoperator/zoperator/internal/tenancy"
)

func newTemplateCommand(connection connection) *cobra.Command {
	cmd := &cobra.Command{Use: "template", Short: "Work with templates"}
	cmd.AddCommand(newRBACCommand(connection), newRenderCommand(connection))
	return cmd
}

func newRBACCommand(connection connection) *cobra.Command {
	var live bool
	var namespace string
	cmd := &cobra.Command{
		Use:   "rbac FILE...",
		Short: "Print the rights that the manager needs for the templates and add-ons in some files",
		Long: `Prints a ClusterRole and its binding for each TenantTemplate, and for each TenantAddon that needs one.
A FILE may be a folder, or - for standard input. It takes a resource's name to be the plural
of its kind. With --live it asks the cluster instead, which must then serve every kind.`,
		Example: "  zoperator template rbac issuer.yaml | kubectl apply -f -",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			world, err := admitAll(cmd, manifests.Read(args, cmd.InOrStdin()))
			if err != nil {
				return err
			}
			name, unknown := rights.Guess, error(nil)
			if live {
				api, err := connection.client()
				if err != nil {
					return err
				}
				name = func(kind schema.GroupVersionKind) string {
					mapping, err := api.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
					if err != nil {
						unknown = err
						return ""
					}
					return mapping.Resource.Resource
				}
			}
			objects, err := rightsIn(world, name, namespace)
			if err := errors.Join(err, unknown); err != nil {
				return err
			}
			return printManifests(cmd.OutOrStdout(), objects)
		},
	}
	cmd.Flags().BoolVar(&live, "live", false, "Ask the cluster for the name of each kind's resource")
	cmd.Flags().StringVar(&namespace, "operator-namespace", tenancy.DefaultOperatorNamespace, "The namespace that the operator runs in")
	return cmd
}

func rightsIn(world plan.World, name rights.Namer, operatorNamespace string) (objects []object.Object, _ error) {
	if len(world.Templates)+len(world.Addons) == 0 {
		return nil, errors.New("the input has no TenantTemplate and no TenantAddon")
	}
	templates := world.CompiledTemplates()
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		grant := rights.OfTemplate(templates[key], name, operatorNamespace)
		objects = append(objects, grant.Role, grant.Binding)
	}
	for _, key := range slices.Sorted(maps.Keys(world.Addons)) {
		if grant, err := rights.OfAddon(world.Addons[key], name, operatorNamespace); err != nil {
			return nil, err
		} else if len(grant.Role.Rules) > 0 {
			objects = append(objects, grant.Role, grant.Binding)
		}
	}
	return objects, nil
}

func newRenderCommand(connection connection) *cobra.Command {
	e := &explainCommand{connection: connection}
	var only string
	var values []string
	cmd := &cobra.Command{
		Use:   "render NAME [-f FILE | -k DIR]",
		Short: "Print the objects of a tenant's templates, for another cluster",
		Long: `Reads the tenant, its profiles and its templates from the cluster, or with -f or -k from the files alone.
The objects have none of the operator's metadata. A template's Secrets are printed with their data.`,
		Example:           `  zoperator template render payments --template argocd-project --set 'repos=["https://git.example.com/pay/*"]'`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: connection.completeTenant,
		RunE: func(cmd *cobra.Command, args []string) error {
			world, err := e.world(cmd, args[0])
			if err != nil {
				return err
			}
			entry, err := templateEntry(only, values, world.CompiledTemplates()[only])
			if err != nil {
				return err
			}
			e.options.Now = time.Now()
			objects, err := plan.Render(world, args[0], entry, e.options)
			if err != nil {
				return err
			} else if len(objects) == 0 {
				warn(cmd, "the tenant has no template; name one with --template")
			}
			return printManifests(cmd.OutOrStdout(), objects)
		},
	}
	e.sources.addFlags(cmd)
	cmd.Flags().StringVar(&only, "template", "", "Render only this template, also if the tenant does not have it")
	cmd.Flags().StringArrayVar(&values, "set", nil, "With --template, NAME=VALUE over the tenant's: text for a string, and else YAML; may be repeated")
	cmd.Flags().StringVar(&e.options.UsernamePrefix, "username-prefix", "", "As the manager's flag")
	return cmd
}

// templateEntry returns nil if no template is named.
func templateEntry(name string, values []string, compiled *template.Template) (*v1alpha1.Template, error) {
	if name == "" && len(values) > 0 {
		return nil, errors.New("--set needs --template")
	} else if name == "" {
		return nil, nil
	}
	entry := &v1alpha1.Template{Name: v1alpha1.ObjectName(name), Values: map[string]apiextensionsv1.JSON{}}
	for _, value := range values {
		key, text, found := strings.Cut(value, "=")
		encoded, err := yaml.YAMLToJSON([]byte(text))
		if text == "" || compiled != nil && compiled.TakesText(key) {
			encoded, err = json.Marshal(text)
		}
		if !found || err != nil {
			return nil, fmt.Errorf("--set %q: must be NAME=VALUE, with the value in YAML, such as repos=[a, b]", value)
		}
		entry.Values[key] = apiextensionsv1.JSON{Raw: encoded}
	}
	return entry, nil
}

func printManifests(out io.Writer, objects []object.Object) error {
	for _, obj := range objects {
		if _, err := fmt.Fprintln(out, "---"); err != nil {
			return err
		}
		if err := encode(out, &choice{value: "yaml"}, obj); err != nil {
			return err
		}
	}
	return nil
}
