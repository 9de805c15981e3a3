package harness

import (
	"context"
	"crypto/rand"
	"net/http"
	"path/filepath"
	"sync"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var built sync.Map

// Program builds bin/<name> from cmd/<name>, once for each run, and returns its path.
func Program(ctx context.Context, name string) (string, error) {
	path := filepath.Join(toolbox.Root(), "bin", name)
	build, _ := built.LoadOrStore(name, sync.OnceValue(func() error { return toolbox.Build(context.WithoutCancel(ctx), "./cmd/"+name, path) }))
	return path, build.(func() error)()
}

// Manager is the real manager binary, running under its own service account.
type Manager struct {
	*Process
	// MetricsAddress serves plain HTTP, unless the flags said otherwise.
	MetricsAddress string
	probeAddress   string
}

// StartManager starts a manager and waits until it is ready. With a proxy, it reaches the API server through that.
func (c *Cluster) StartManager(ctx context.Context, proxy *Proxy, flags ...string) (*Manager, error) {
	manager, err := c.LaunchManager(ctx, proxy, flags...)
	if err != nil {
		return nil, err
	}
	return manager, manager.WaitUntilReady(ctx)
}

// LaunchManager is StartManager without the wait.
func (c *Cluster) LaunchManager(ctx context.Context, proxy *Proxy, flags ...string) (*Manager, error) {
	path, err := Program(ctx, "manager")
	if err != nil {
		return nil, err
	}
	return c.LaunchManagerAt(ctx, path, proxy, flags...)
}

// LaunchManagerAt is LaunchManager for another binary, such as an earlier release's.
func (c *Cluster) LaunchManagerAt(ctx context.Context, path string, proxy *Proxy, flags ...string) (*Manager, error) {
	config, err := c.AsServiceAccount(ctx, tenancy.DefaultOperatorNamespace, tenancy.ManagerAccount)
	if err != nil {
		return nil, err
	}
	if proxy != nil {
		config = proxy.Through(config)
	}
	kubeconfig := c.path("manager-" + rand.Text())
	if err := WriteKubeconfig(config, kubeconfig); err != nil {
		return nil, err
	}
	manager := &Manager{MetricsAddress: FreeAddress(), probeAddress: FreeAddress()}
	manager.Process, err = c.start("manager", nil, path, append([]string{
		"--kubeconfig", kubeconfig, "--health-probe-bind-address", manager.probeAddress,
		"--metrics-bind-address", manager.MetricsAddress, "--metrics-secure=false",
	}, flags...)...)
	return manager, err
}

// WaitUntilReady waits for the readiness probe.
func (m *Manager) WaitUntilReady(ctx context.Context) error {
	return m.WaitUntilServing(ctx, http.DefaultClient, "http://"+m.probeAddress+"/readyz")
}

// Metrics scrapes the manager.
func (m *Manager) Metrics(ctx context.Context) (string, error) {
	return Fetch(ctx, http.DefaultClient, "http://"+m.MetricsAddress+"/metrics")
}
