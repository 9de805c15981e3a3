// Package harness runs a real control plane on loopback, with no Docker and no
// root, and the operator and its neighbours against it. The tests, the demo
// and the benchmark all use it.
package harness

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/cluster"
)

// Cluster is etcd and kube-apiserver with zoperator's manifests installed.
type Cluster struct {
	// Dir holds the data and every log.
	Dir string
	// Config, Kubeconfig and Client act as a cluster admin.
	Config     *rest.Config
	Kubeconfig string
	Client     client.WithWatch

	apiServerArgs []string
	apiServer     *Process
	mu            sync.Mutex
	processes     []*Process
}

// Start returns a cluster without kube-controller-manager. Install any further
// CRDs, then call StartControllers: the garbage collector looks for new kinds
// only twice a minute.
func Start(ctx context.Context) (*Cluster, error) {
	return start(ctx, "etcd", "--enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
}

// StartWithDefaultAdmission is Start without the plugin that guards owner references, as most clusters run.
func StartWithDefaultAdmission(ctx context.Context) (*Cluster, error) { return start(ctx, "etcd") }

// StartWith starts an API server with further flags.
func StartWith(ctx context.Context, flags ...string) (*Cluster, error) {
	return start(ctx, "etcd", flags...)
}

// StartWithStreamingLists starts an API server that can, or cannot, send a list as a watch.
func StartWithStreamingLists(ctx context.Context, streaming bool) (*Cluster, error) {
	return start(ctx, "etcd-recent", fmt.Sprint("--feature-gates=WatchList=", streaming))
}

func start(ctx context.Context, etcdTool string, apiServerArgs ...string) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "zoperator-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), apiServerArgs: apiServerArgs}
	if err := c.boot(ctx, etcdTool); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) boot(ctx context.Context, etcdTool string) error {
	etcd, peer, address := "http://"+FreeAddress(), "http://"+FreeAddress(), FreeAddress()
	if err := c.writeCredentials(address); err != nil {
		return err
	}
	process, err := c.Run(ctx, etcdTool, nil, "--data-dir", c.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", peer)
	if err != nil {
		return err
	}
	if err := process.WaitUntilServing(ctx, http.DefaultClient, etcd+"/health"); err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(address)
	c.apiServerArgs = append(c.apiServerArgs,
		"--etcd-servers", etcd, "--bind-address", Loopback, "--secure-port", port,
		"--advertise-address", Loopback, "--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.96.0.0/16",
		"--tls-cert-file", c.path("server.crt"), "--tls-private-key-file", c.path("server.key"),
		"--token-auth-file", c.path("tokens.csv"), "--authorization-mode", "RBAC",
		"--service-account-issuer", "https://kubernetes.default.svc",
		"--service-account-key-file", c.path("accounts.key"), "--service-account-signing-key-file", c.path("accounts.key"),
	)
	if err := c.StartAPIServer(ctx); err != nil {
		return err
	}
	if c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: cluster.Scheme}); err != nil {
		return err
	}
	return c.Install(ctx, "--kustomize", filepath.Join(toolbox.Root(), "config", "default"))
}

func (c *Cluster) path(name string) string { return filepath.Join(c.Dir, name) }

func (c *Cluster) writeCredentials(address string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(Loopback, nil, nil)
	if err != nil {
		return err
	}
	accountsKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	c.Config = &rest.Config{Host: "https://" + address, BearerToken: rand.Text(), QPS: -1, WarningHandler: rest.NoWarnings{}}
	c.Config.CAData = certificate
	return errors.Join(
		os.WriteFile(c.path("server.crt"), certificate, 0o600),
		os.WriteFile(c.path("server.key"), key, 0o600),
		os.WriteFile(c.path("accounts.key"), accountsKey, 0o600),
		os.WriteFile(c.path("tokens.csv"), []byte(c.Config.BearerToken+",admin,admin,system:masters\n"), 0o600),
		WriteKubeconfig(c.Config, c.Kubeconfig),
	)
}

// WriteKubeconfig saves a configuration that logs in with a token.
func WriteKubeconfig(config *rest.Config, path string) error {
	const name = "zoperator"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

// Run starts one of the toolbox's programs, which ends with the cluster.
func (c *Cluster) Run(ctx context.Context, tool string, env []string, args ...string) (*Process, error) {
	path, err := toolbox.Path(ctx, tool)
	if err != nil {
		return nil, err
	}
	return c.start(tool, env, path, args...)
}

func (c *Cluster) start(name string, env []string, path string, args ...string) (*Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	process, err := StartProcess(c.path(fmt.Sprintf("%02d-%s.log", len(c.processes), name)), env, path, args...)
	if err == nil {
		c.processes = append(c.processes, process)
	}
	return process, err
}

// PIDs returns the ids of the running processes, by their programs' names.
func (c *Cluster) PIDs() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	pids := map[string]int{}
	for _, process := range c.processes {
		if !process.Exited() {
			pids[filepath.Base(process.cmd.Path)] = process.PID()
		}
	}
	return pids
}

// StartAPIServer starts kube-apiserver, at first or after KillAPIServer.
func (c *Cluster) StartAPIServer(ctx context.Context) error {
	admin, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	if c.apiServer, err = c.Run(ctx, "kube-apiserver", nil, c.apiServerArgs...); err != nil {
		return err
	}
	return c.apiServer.WaitUntilServing(ctx, admin, c.Config.Host+"/readyz")
}

// KillAPIServer crashes kube-apiserver.
func (c *Cluster) KillAPIServer() { c.apiServer.Kill() }

// StartControllers starts kube-controller-manager, for the garbage collector,
// the namespace controller, quota and the rest.
func (c *Cluster) StartControllers(ctx context.Context, args ...string) error {
	_, err := c.Run(ctx, "kube-controller-manager", nil, append([]string{
		"--kubeconfig", c.Kubeconfig, "--leader-elect=false", "--secure-port", "0",
		"--service-account-private-key-file", c.path("accounts.key"), "--root-ca-file", c.path("server.crt"),
	}, args...)...)
	return err
}

// Install applies manifests, given as to kubectl apply, and waits for their CRDs to be served.
func (c *Cluster) Install(ctx context.Context, source ...string) error {
	if _, err := c.Kubectl(ctx, "", append([]string{"apply", "--server-side"}, source...)...); err != nil {
		return err
	}
	return c.AwaitCRDs(ctx)
}

// AwaitCRDs waits until all are served. kubectl wait fails on one that has no conditions yet.
func (c *Cluster) AwaitCRDs(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		var crds apiextensionsv1.CustomResourceDefinitionList
		err := c.Client.List(ctx, &crds)
		return !slices.ContainsFunc(crds.Items, func(crd apiextensionsv1.CustomResourceDefinition) bool {
			return !apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established)
		}), err
	})
}

// Kubectl runs kubectl as a cluster admin, and returns its output. An error holds its diagnostics.
func (c *Cluster) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	path, err := toolbox.Path(ctx, "kubectl")
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, append([]string{"--kubeconfig", c.Kubeconfig, "--cache-dir", c.path("kubectl")}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return stdout.String(), nil
}

// Stop ends every process of the cluster and removes its folder.
func (c *Cluster) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, process := range slices.Backward(c.processes) {
		// Its log goes with the folder, and the tests say only that it no longer answers.
		if _, crash, crashed := strings.Cut(process.Log(), "\nfatal error: "); crashed {
			fmt.Fprintf(os.Stderr, "%s ends in a crash: %.3000s\n", filepath.Base(process.LogPath), crash)
		}
		process.Kill()
	}
	_ = os.RemoveAll(c.Dir) // A leftover temporary folder harms nothing.
}
