package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/seal"
	"github.com/zoperator/zoperator/internal/textfile"
)

type sealCommand struct {
	connection
	sources                             seal.Sources
	namespace, entry, certPath          string
	controllerName, controllerNamespace string
	scope, secretType, output           *choice
}

func newSealCommand(connection connection) *cobra.Command {
	s := &sealCommand{connection: connection}
	cmd := &cobra.Command{
		Use:   "seal TENANT SECRET",
		Short: "Print an entry for secrets, sealed for one of a tenant's namespaces",
		Example: `  zoperator seal payments db-creds --from-literal password=s3cret
  zoperator seal payments web-tls --type kubernetes.io/tls --from-file tls.crt --from-file tls.key
  zoperator seal payments app --from-env-file app.env --cert cert.pem
  zoperator seal payments db-creds --entry prod --from-file password=-`,
		Args: cobra.ExactArgs(2),
		RunE: s.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&s.sources.Literals, "from-literal", nil, "A KEY=VALUE to seal; may be repeated")
	flags.StringArrayVar(&s.sources.Files, "from-file", nil, "A file or folder to seal byte for byte, as [KEY=]PATH, or KEY=- for standard input; may be repeated")
	flags.StringArrayVar(&s.sources.EnvFiles, "from-env-file", nil, "A file of KEY=VALUE lines to seal; may be repeated")
	flags.StringVarP(&s.namespace, "namespace", "n", "", "The tenant's namespace (default: what the cluster says, or TENANT-namespace)")
	flags.StringVar(&s.entry, "entry", "", "Seal for the namespace of this entry of spec.namespaces, such as prod")
	flags.StringVar(&s.certPath, "cert", "", "The controller's certificate; with it, no cluster is asked")
	flags.StringVar(&s.controllerName, "controller-name", "sealed-secrets-controller", "The Service of the Sealed Secrets controller")
	flags.StringVar(&s.controllerNamespace, "controller-namespace", metav1.NamespaceSystem, "The namespace of that Service")
	s.scope = choiceFlag(cmd, "scope", "", "Where the result decrypts", "strict", "namespace-wide", "cluster-wide")
	s.secretType = choiceFlag(cmd, "type", "", "The type of the Secret", seal.Types...)
	s.output = outputFlag(cmd, "yaml", "json")
	cmd.MarkFlagsOneRequired("from-literal", "from-file", "from-env-file")
	cmd.MarkFlagsMutuallyExclusive("namespace", "entry")
	return cmd
}

func (s *sealCommand) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("entry") {
		if err := checkEntryName(args[0], s.entry); err != nil {
			return err
		}
	}
	values, err := s.sources.Read(cmd.InOrStdin())
	if err != nil {
		return err
	}
	certificate, err := s.certificate(cmd.Context())
	if err != nil {
		return err
	}
	namespace, assumed, err := s.tenantNamespace(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	entry, err := seal.Entry(cmd.Context(), seal.Request{
		Namespace: namespace, Name: args[1], Scope: s.scope.value, Type: s.secretType.value, Values: values, Certificate: certificate,
	})
	if err != nil {
		return err
	}
	for _, doubt := range values.Doubts(s.secretType.value) {
		warn(cmd, doubt)
	}
	if assumed && s.scope.value != "cluster-wide" {
		cmd.PrintErrf("Sealed for the namespace %s. If namespace.name or takesOverFrom gives it another, pass that as --namespace.\n", namespace)
	}
	return encode(cmd.OutOrStdout(), s.output, []v1alpha1.Secret{entry})
}

// tenantNamespace reports whether it had to assume the default name.
func (s *sealCommand) tenantNamespace(ctx context.Context, name string) (namespace string, assumed bool, err error) {
	if s.namespace != "" {
		return s.namespace, false, nil
	}
	if s.certPath == "" {
		tenant, err := s.tenant(ctx, name)
		if err == nil {
			namespace, declared := s.namespaceIn(tenant)
			return namespace, !declared, nil
		}
		if !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
			return "", false, fmt.Errorf("finding the tenant's namespace, which --namespace can give instead: %w", err)
		}
	}
	namespace, _ = s.namespaceIn(&v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: name}})
	return namespace, true, nil
}

// namespaceIn derives the name for an entry that is yet to be added, as it often is together with its secret.
func (s *sealCommand) namespaceIn(tenant *v1alpha1.UserConfig) (namespace string, declared bool) {
	if s.entry == "" {
		return tenant.NamespaceName(), true
	}
	if i := slices.IndexFunc(tenant.Spec.Namespaces, func(entry v1alpha1.NamespaceEntry) bool { return entry.Name == s.entry }); i >= 0 {
		return tenant.NamespaceOf(&tenant.Spec.Namespaces[i]), true
	}
	return tenant.DerivedNamespace(s.entry), false
}

var entryName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// checkEntryName refuses what no entry can be called, since the result would decrypt nowhere.
func checkEntryName(tenant, name string) error {
	switch {
	case name == v1alpha1.HomeName, name == v1alpha1.SiblingsRequested, strings.HasSuffix("-"+name, "-namespace"):
		return fmt.Errorf("--entry: no entry can be called %q; leave the flag out for the home namespace", name)
	case !entryName.MatchString(name):
		return fmt.Errorf("--entry: %q is not the short name of an entry, such as prod; give a namespace's whole name as --namespace", name)
	case len(tenant+"--"+name) > validation.DNS1123LabelMaxLength:
		return fmt.Errorf("--entry: %s--%s is longer than the 63 characters of a namespace's name", tenant, name)
	default:
		return nil
	}
}

func (s *sealCommand) certificate(ctx context.Context) ([]byte, error) {
	if s.certPath != "" {
		certificate, err := readCertificate(os.Open(s.certPath))
		if err != nil {
			return nil, fmt.Errorf("--cert %s: %w", s.certPath, err)
		}
		return certificate, nil
	}
	certificate, err := s.fetchCertificate(ctx)
	if err != nil {
		return nil, fmt.Errorf("fetching the certificate from the Service %s/%s (see --controller-name, --controller-namespace and --cert): %w",
			s.controllerNamespace, s.controllerName, err)
	}
	return certificate, nil
}

func (s *sealCommand) fetchCertificate(ctx context.Context) ([]byte, error) {
	config, err := s.config()
	if err != nil {
		return nil, err
	}
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	services := core.Services(s.controllerNamespace)
	service, err := services.Get(ctx, s.controllerName, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	var port string
	if len(service.Spec.Ports) > 0 {
		port = service.Spec.Ports[0].Name
	}
	return readCertificate(services.ProxyGet("http", s.controllerName, port, "/v1/cert.pem", nil).Stream(ctx))
}

func readCertificate(source io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return textfile.ReadAtMost(source, seal.LargestCertificate)
}
