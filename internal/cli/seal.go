package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/seal"
	"github.com/zoperator/zoperator/internal/textfile"
)

type sealCommand struct {
	connection
	sources                             seal.Sources
	namespace, certPath                 string
	controllerName, controllerNamespace string
	scope, secretType, output           *choice
}

func newSealCommand(connection connection) *cobra.Command {
	s := &sealCommand{connection: connection}
	cmd := &cobra.Command{
		Use:   "seal TENANT SECRET",
		Short: "Print an entry for spec.secrets, sealed for a tenant's namespace",
		Example: `  zoperator seal payments db-creds --from-literal password=s3cret
  zoperator seal payments web-tls --type kubernetes.io/tls --from-file tls.crt --from-file tls.key
  zoperator seal payments app --from-env-file app.env --cert cert.pem`,
		Args: cobra.ExactArgs(2),
		RunE: s.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&s.sources.Literals, "from-literal", nil, "A KEY=VALUE to seal; may be repeated")
	flags.StringArrayVar(&s.sources.Files, "from-file", nil, "A file or folder to seal byte for byte, as [KEY=]PATH, or KEY=- for standard input; may be repeated")
	flags.StringArrayVar(&s.sources.EnvFiles, "from-env-file", nil, "A file of KEY=VALUE lines to seal; may be repeated")
	flags.StringVarP(&s.namespace, "namespace", "n", "", "The tenant's namespace (default: what the cluster says, or TENANT-namespace)")
	flags.StringVar(&s.certPath, "cert", "", "The controller's certificate; with it, no cluster is asked")
	flags.StringVar(&s.controllerName, "controller-name", "sealed-secrets-controller", "The Service of the Sealed Secrets controller")
	flags.StringVar(&s.controllerNamespace, "controller-namespace", metav1.NamespaceSystem, "The namespace of that Service")
	s.scope = choiceFlag(cmd, "scope", "", "Where the result decrypts", "strict", "namespace-wide", "cluster-wide")
	s.secretType = choiceFlag(cmd, "type", "", "The type of the Secret", seal.Types...)
	s.output = outputFlag(cmd, "yaml", "json")
	cmd.MarkFlagsOneRequired("from-literal", "from-file", "from-env-file")
	return cmd
}

func (s *sealCommand) run(cmd *cobra.Command, args []string) error {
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
	if assumed && s.scope.value != "cluster-wide" {
		cmd.PrintErrf("Sealed for the namespace %s. If the tenant sets spec.namespace.name, pass that as --namespace.\n", namespace)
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
			return tenant.NamespaceName(), false, nil
		}
		if !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
			return "", false, fmt.Errorf("finding the tenant's namespace, which --namespace can give instead: %w", err)
		}
	}
	return (&v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: name}}).NamespaceName(), true, nil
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
