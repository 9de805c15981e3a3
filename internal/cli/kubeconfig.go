package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

type kubeconfigCommand struct {
	connection
	account   string
	namespace string
	lifetime  time.Duration
	output    *choice
}

func newKubeconfigCommand(connection connection) *cobra.Command {
	k := &kubeconfigCommand{connection: connection}
	cmd := &cobra.Command{
		Use:   "kubeconfig [NAME] [--service-account ACCOUNT]",
		Short: "Print a kubeconfig with a context for each of your namespaces, or a short-lived one for a service account",
		Long: `With no account, the kubeconfig has your own login, and a context for each namespace of all your tenants, or of NAME.

For an account, the token is requested with your own rights, and is stored nowhere.
The account may do only what it has been granted, for instance as one of the tenant's members.
There is a context for each of the tenant's namespaces, and that of the account is the current one.
A member who may not read the UserConfig gets contexts for the namespaces that are open to it.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: connection.completeTenant,
		RunE:              k.run,
	}
	cmd.Flags().StringVar(&k.account, "service-account", "", "The service account's name")
	cmd.Flags().StringVarP(&k.namespace, "namespace", "n", "", "The account's namespace, if that is not the tenant's home; for a member, also a home that is not NAME-namespace")
	cmd.Flags().DurationVar(&k.lifetime, "duration", time.Hour, "How long the token is valid: at least 10m, and for a member at most 1h")
	k.output = outputFlag(cmd, "yaml", "json")
	return cmd
}

func (k *kubeconfigCommand) run(cmd *cobra.Command, args []string) error {
	switch {
	case k.account == "" && cmd.Flags().Changed("service-account"):
		return errors.New("--service-account is empty")
	case k.account == "" && cmd.Flags().Changed("duration"):
		return errors.New("--duration is for a --service-account; your own login lasts as long as it does now")
	case k.account == "":
		return k.withOwnLogin(cmd, args)
	case len(args) == 0:
		return errors.New("--service-account needs the tenant's NAME; zoperator status lists yours")
	case k.lifetime < 10*time.Minute:
		return errors.New("--duration must be at least 10m")
	}
	tenant := args[0]
	home, all, err := k.namespacesOf(cmd.Context(), tenant)
	if err != nil {
		return err
	}
	namespace := cmp.Or(k.namespace, home)
	switch {
	case namespace == "" && len(all) == 0:
		return fmt.Errorf("the tenant %s has no namespace yet; see zoperator status %[1]s", tenant)
	case !slices.Contains(all, namespace):
		return fmt.Errorf("--namespace must name the account's namespace, which is one of: %s", strings.Join(all, ", "))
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
	if apierrors.IsForbidden(err) && !strings.Contains(err.Error(), admissionpolicy.BaselineRefusal) {
		return fmt.Errorf("in the namespace %s: %w; a member needs the role admin or owner, in a tenant that is not frozen", namespace, err)
	} else if err != nil {
		return fmt.Errorf("in the namespace %s: %w", namespace, err)
	}
	cmd.PrintErrf("The token is valid until %s.\n", granted.Status.ExpirationTimestamp.UTC().Format(time.RFC3339))
	name := k.account + "@" + tenant
	return encode(cmd.OutOrStdout(), k.output, clientcmdv1.Config{
		APIVersion: "v1", Kind: "Config", CurrentContext: name,
		Clusters: []clientcmdv1.NamedCluster{{Name: name, Cluster: clientcmdv1.Cluster{
			Server: config.Host, CertificateAuthorityData: config.CAData, TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure,
		}}},
		AuthInfos: []clientcmdv1.NamedAuthInfo{{Name: name, AuthInfo: clientcmdv1.AuthInfo{Token: granted.Status.Token}}},
		Contexts:  contextsOf(name, namespace, all),
	})
}

// namespacesOf returns those that are in use, with home among them. Home is empty if there is none, or if it is closed to a member.
func (k *kubeconfigCommand) namespacesOf(ctx context.Context, name string) (home string, all []string, _ error) {
	api, err := k.client()
	if err != nil {
		return "", nil, err
	}
	var tenant v1alpha1.UserConfig
	if err = api.Get(ctx, client.ObjectKey{Name: name}, &tenant); apierrors.IsForbidden(err) {
		_, found, err := k.asMember(ctx, api, name, k.namespace)
		for _, one := range found {
			if all = append(all, one.namespace); one.name == v1alpha1.HomeName {
				home = one.namespace
			}
		}
		return home, all, err
	}
	// The status names a namespace only once it is the tenant's.
	if home = tenant.Status.Namespace; home != "" {
		all = append(all, home)
	}
	for _, listed := range tenant.Status.Namespaces {
		if inUse(listed) {
			all = append(all, listed.Namespace)
		}
	}
	return home, all, err
}

// contextsOf gives the account's namespace the name itself. The others go by their namespaces, since an entry and a request can share a short name.
func contextsOf(name, own string, all []string) []clientcmdv1.NamedContext {
	contexts := []clientcmdv1.NamedContext{{Name: name, Context: clientcmdv1.Context{Cluster: name, AuthInfo: name, Namespace: own}}}
	for _, namespace := range all {
		if namespace != own {
			contexts = append(contexts, clientcmdv1.NamedContext{
				Name: name + "/" + namespace, Context: clientcmdv1.Context{Cluster: name, AuthInfo: name, Namespace: namespace},
			})
		}
	}
	return contexts
}

// inUse reports whether a further namespace is the tenant's, which its UID shows, and is neither dropped nor going.
func inUse(listed v1alpha1.NamespaceStatus) bool {
	return listed.UID != "" && listed.State != v1alpha1.NamespaceDropped && listed.State != v1alpha1.NamespaceTerminating
}
