package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

type kubeconfigCommand struct {
	connection
	account  string
	lifetime time.Duration
	output   *choice
}

func newKubeconfigCommand(connection connection) *cobra.Command {
	k := &kubeconfigCommand{connection: connection}
	cmd := &cobra.Command{
		Use:   "kubeconfig NAME --service-account ACCOUNT",
		Short: "Print a short-lived kubeconfig for one of a tenant's service accounts",
		Long: `The token is requested with your own rights, and is stored nowhere.
The account may do only what it has been granted, for instance as one of the tenant's members.
There is a context for each of the tenant's namespaces, and that of home is the current one.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: connection.completeTenant,
		RunE:              k.run,
	}
	cmd.Flags().StringVar(&k.account, "service-account", "", "The service account in the tenant's home namespace")
	cmd.Flags().DurationVar(&k.lifetime, "duration", time.Hour, "How long the token is valid; at least 10m")
	k.output = outputFlag(cmd, "yaml", "json")
	cobra.CheckErr(cmd.MarkFlagRequired("service-account"))
	return cmd
}

func (k *kubeconfigCommand) run(cmd *cobra.Command, args []string) error {
	if k.lifetime < 10*time.Minute {
		return errors.New("--duration must be at least 10m")
	}
	tenant, err := k.tenant(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	// The status names the namespace only once it is the tenant's.
	namespace := tenant.Status.Namespace
	if namespace == "" {
		return fmt.Errorf("the tenant %s has no namespace yet; see zoperator status %[1]s", tenant.Name)
	}
	config, err := k.config()
	if err != nil {
		return err
	}
	core, err := corev1client.NewForConfig(config)
	if err := errors.Join(err, rest.LoadTLSFiles(config)); err != nil {
		return err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(k.lifetime.Seconds()))}}
	granted, err := core.ServiceAccounts(namespace).CreateToken(cmd.Context(), k.account, request, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("in the namespace %s: %w", namespace, err)
	}
	cmd.PrintErrf("The token is valid until %s.\n", granted.Status.ExpirationTimestamp.UTC().Format(time.RFC3339))
	name := k.account + "@" + tenant.Name
	return encode(cmd.OutOrStdout(), k.output, clientcmdv1.Config{
		APIVersion: "v1", Kind: "Config", CurrentContext: name,
		Clusters: []clientcmdv1.NamedCluster{{Name: name, Cluster: clientcmdv1.Cluster{
			Server: config.Host, CertificateAuthorityData: config.CAData, TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure,
		}}},
		AuthInfos: []clientcmdv1.NamedAuthInfo{{Name: name, AuthInfo: clientcmdv1.AuthInfo{Token: granted.Status.Token}}},
		Contexts:  contextsOf(name, &tenant.Status),
	})
}

// contextsOf gives home the name itself. The others go by their namespaces, since an entry and a request can share a short name.
func contextsOf(name string, status *v1alpha1.UserConfigStatus) []clientcmdv1.NamedContext {
	contexts := []clientcmdv1.NamedContext{{Name: name, Context: clientcmdv1.Context{Cluster: name, AuthInfo: name, Namespace: status.Namespace}}}
	for _, listed := range status.Namespaces {
		if inUse(listed) {
			contexts = append(contexts, clientcmdv1.NamedContext{
				Name: name + "/" + listed.Namespace, Context: clientcmdv1.Context{Cluster: name, AuthInfo: name, Namespace: listed.Namespace},
			})
		}
	}
	return contexts
}

// inUse reports whether a further namespace is the tenant's, which its UID shows, and is neither dropped nor going.
func inUse(listed v1alpha1.NamespaceStatus) bool {
	return listed.UID != "" && listed.State != v1alpha1.NamespaceDropped && listed.State != v1alpha1.NamespaceTerminating
}
