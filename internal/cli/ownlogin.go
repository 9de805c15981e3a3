package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/tools/clientcmd/api/latest"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
)

// withOwnLogin keeps the names of the cluster and the user, so that the result merges into the kubeconfig that it came from.
func (k *kubeconfigCommand) withOwnLogin(cmd *cobra.Command, args []string) error {
	namespaces, err := k.ownNamespaces(cmd.Context(), args)
	if err != nil {
		return err
	}
	config, err := k.RawConfig()
	if err != nil {
		return err
	}
	config = *config.DeepCopy()
	config.CurrentContext = cmp.Or(k.overrides.CurrentContext, config.CurrentContext)
	if err := clientcmdapi.MinifyConfig(&config); err != nil {
		return fmt.Errorf("finding your login: %w", err)
	}
	login := *config.Contexts[config.CurrentContext]
	if user, as := config.AuthInfos[login.AuthInfo], k.overrides.AuthInfo; user != nil && as.Impersonate != "" {
		user.Impersonate, user.ImpersonateGroups, login.AuthInfo = as.Impersonate, as.ImpersonateGroups, login.AuthInfo+"/"+as.Impersonate
		config.AuthInfos = map[string]*clientcmdapi.AuthInfo{login.AuthInfo: user}
	}
	nameOf := func(namespace string) string { return namespace + "@" + login.Cluster }
	if k.namespace != "" && !slices.Contains(namespaces, k.namespace) {
		return fmt.Errorf("--namespace: %s is none of your namespaces; zoperator status lists them", k.namespace)
	}
	config.CurrentContext, config.Contexts = nameOf(cmp.Or(k.namespace, namespaces[0])), map[string]*clientcmdapi.Context{}
	for _, namespace := range namespaces {
		config.Contexts[nameOf(namespace)] = &clientcmdapi.Context{Cluster: login.Cluster, AuthInfo: login.AuthInfo, Namespace: namespace}
	}
	var written clientcmdv1.Config
	if err := latest.Scheme.Convert(&config, &written, nil); err != nil {
		return err
	}
	written.APIVersion, written.Kind = "v1", "Config"
	return encode(cmd.OutOrStdout(), k.output, written)
}

// ownNamespaces returns at least one.
func (k *kubeconfigCommand) ownNamespaces(ctx context.Context, args []string) (namespaces []string, _ error) {
	if len(args) > 0 {
		_, namespaces, err := k.namespacesOf(ctx, args[0])
		if err == nil && len(namespaces) == 0 {
			err = fmt.Errorf("the tenant %s has no namespace yet; see zoperator status %[1]s", args[0])
		}
		return namespaces, err
	}
	api, err := k.client()
	if err != nil {
		return nil, err
	}
	all, err := k.memberships(ctx, api)
	for _, one := range all {
		for _, found := range one.found {
			namespaces = append(namespaces, found.namespace)
		}
	}
	return namespaces, err
}
