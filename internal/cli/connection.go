package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
)

// connection finds the cluster as kubectl does, once a command asks for it.
type connection struct {
	clientcmd.ClientConfig
	rules     *clientcmd.ClientConfigLoadingRules
	overrides *clientcmd.ConfigOverrides
}

// largestKubeconfig leaves room for thousands of clusters with their certificates.
const largestKubeconfig = 16 << 20

func newConnection(flags *pflag.FlagSet) connection {
	rules, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}
	flags.StringVar(&rules.ExplicitPath, "kubeconfig", "", "The kubeconfig file to use")
	flags.StringVar(&overrides.CurrentContext, "context", "", "The kubeconfig context to use")
	flags.StringVar(&overrides.AuthInfo.Impersonate, "as", "", "The user to impersonate")
	flags.StringArrayVar(&overrides.AuthInfo.ImpersonateGroups, "as-group", nil, "A group to impersonate; may be repeated")
	flags.StringVar(&overrides.Timeout, "request-timeout", "30s", "How long to wait for one request")
	return connection{clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides), rules, overrides}
}

func (c connection) config() (*rest.Config, error) {
	for _, path := range c.rules.GetLoadingPrecedence() {
		if err := checkKubeconfig(path); err != nil {
			return nil, err
		}
	}
	config, err := c.ClientConfig.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured; set KUBECONFIG or --kubeconfig")
	}
	if err != nil {
		return nil, err
	}
	config.QPS = -1 // The API server's own flow control sets the pace.
	return config, nil
}

// checkKubeconfig looks ahead of kubectl's loader, which reads to the end of anything, and reports a missing file itself.
func checkKubeconfig(path string) error {
	info, err := os.Stat(path)
	switch found := err == nil; {
	case found && info.Size() > largestKubeconfig:
		return fmt.Errorf("the kubeconfig %s is larger than the limit of %d MiB", path, largestKubeconfig>>20)
	case found && info.Mode()&os.ModeDevice != 0 && path != os.DevNull:
		return fmt.Errorf("the kubeconfig %s is a device, not a file", path)
	default:
		return nil
	}
}

func (c connection) client() (client.Client, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	return cluster.NewClient(config)
}

func (c connection) tenant(ctx context.Context, name string) (*v1alpha1.UserConfig, error) {
	api, err := c.client()
	if err != nil {
		return nil, err
	}
	tenant := &v1alpha1.UserConfig{}
	return tenant, api.Get(ctx, client.ObjectKey{Name: name}, tenant)
}
