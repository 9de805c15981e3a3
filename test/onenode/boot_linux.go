package onenode

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/images"
)

const (
	// nodeIP is from a range reserved for documentation.
	nodeIP       = "192.0.2.1"
	registryHost = nodeIP + ":5443"
	podRange     = "10.244.0.0/24"
	serviceRange = "10.96.0.0/16"
	apiServiceIP = "10.96.0.1"
	dnsServiceIP = "10.96.0.10"
	// stateFolder is in memory, and goes with the mount namespace.
	stateFolder = "/run/onenode"
)

//go:embed config
var configFiles embed.FS

func statePath(name string) string { return filepath.Join(stateFolder, name) }

type node struct {
	*harness.Cluster
	admin *http.Client
}

// boot returns once a pod has been scheduled, pulled and started. Nothing needs stopping afterwards.
func boot(ctx context.Context, logs string) error {
	n := &node{Cluster: &harness.Cluster{Dir: logs, Kubeconfig: statePath("kubeconfig")}}
	for _, step := range []func(context.Context) error{n.writeCredentials, n.writeConfig, n.startControlPlane, n.startRegistry, n.startNode, n.startDNS} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// writeCredentials makes one certificate for the API server and the registry, and has every later process trust it.
func (n *node) writeCredentials(context.Context) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(nodeIP, []net.IP{net.ParseIP(apiServiceIP)}, []string{"kubernetes.default.svc"})
	if err != nil {
		return err
	}
	accountsKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	n.Config = &rest.Config{Host: "https://" + nodeIP + ":6443", BearerToken: rand.Text()}
	n.Config.CAData = certificate
	n.admin, err = rest.HTTPClientFor(n.Config)
	return errors.Join(err,
		os.WriteFile(statePath("server.crt"), certificate, 0o600),
		os.WriteFile(statePath("server.key"), key, 0o600),
		os.WriteFile(statePath("accounts.key"), accountsKey, 0o600),
		os.WriteFile(statePath("tokens.csv"), []byte(n.Config.BearerToken+",admin,admin,system:masters\n"), 0o600),
		harness.WriteKubeconfig(n.Config, n.Kubeconfig),
		os.Setenv("KUBECONFIG", n.Kubeconfig),
		os.Setenv("SSL_CERT_FILE", statePath("server.crt")),
		os.Setenv("E2E_REGISTRY", registryHost),
		os.Mkdir(statePath("tmp"), 0o755),
		os.Setenv("TMPDIR", statePath("tmp")),
	)
}

func (n *node) writeConfig(context.Context) error {
	fill := strings.NewReplacer("$STATE", stateFolder, "$LOGS", n.Dir, "$CGROUP", filepath.Base(n.Dir),
		"$REGISTRY", registryHost, "$POD_RANGE", podRange, "$DNS_IP", dnsServiceIP)
	entries, err := configFiles.ReadDir("config")
	for _, entry := range entries {
		content, readErr := configFiles.ReadFile("config/" + entry.Name())
		err = errors.Join(err, readErr, os.WriteFile(statePath(entry.Name()), []byte(fill.Replace(string(content))), 0o600))
	}
	return err
}

func (n *node) startControlPlane(ctx context.Context) error {
	if _, err := n.Run(ctx, "etcd", nil, "--data-dir", statePath("etcd"), "--unsafe-no-fsync"); err != nil {
		return err
	}
	apiServer, err := n.Run(ctx, "kube-apiserver", nil,
		"--etcd-servers", "http://127.0.0.1:2379", "--advertise-address", nodeIP, "--service-cluster-ip-range", serviceRange,
		"--tls-cert-file", statePath("server.crt"), "--tls-private-key-file", statePath("server.key"),
		"--token-auth-file", statePath("tokens.csv"), "--authorization-mode", "RBAC",
		"--enable-admission-plugins", "OwnerReferencesPermissionEnforcement", "--kubelet-preferred-address-types", "InternalIP",
		"--service-account-issuer", "https://kubernetes.default.svc",
		"--service-account-key-file", statePath("accounts.key"), "--service-account-signing-key-file", statePath("accounts.key"))
	if err != nil {
		return err
	}
	if err := apiServer.WaitUntilServing(ctx, n.admin, n.Config.Host+"/readyz"); err != nil {
		return err
	}
	shared := []string{"--kubeconfig", n.Kubeconfig, "--leader-elect=false", "--secure-port=0"}
	if _, err := n.Run(ctx, "kube-scheduler", nil, shared...); err != nil {
		return err
	}
	_, err = n.Run(ctx, "kube-controller-manager", nil, append(shared, "--kube-api-qps=200", "--kube-api-burst=400",
		"--service-account-private-key-file", statePath("accounts.key"), "--root-ca-file", statePath("server.crt"))...)
	return err
}

func (n *node) startRegistry(ctx context.Context) error {
	server, err := harness.StartProcess(filepath.Join(n.Dir, "registry.log"), nil, "docker-registry", "serve", statePath("registry.yaml"))
	if err != nil {
		return err
	}
	if err := server.WaitUntilServing(ctx, n.admin, "https://"+registryHost+"/v2/"); err != nil {
		return err
	}
	registry := images.Registry{Prefix: registryHost, Storage: statePath("buildah")}
	_, pauseErr := registry.PushStatic(ctx, "pause:node", images.Static{Entrypoint: []string{"sleep", "inf"}})
	_, dnsErr := registry.PushStatic(ctx, "coredns:node", images.Static{Tools: []string{"coredns"}, Entrypoint: []string{"coredns"}})
	// "operator-sdk run bundle-upgrade" has no flag for the image of its init container.
	_, shellErr := registry.PushStatic(ctx, "ubi9/ubi:9.4", images.Static{})
	return errors.Join(pauseErr, dnsErr, shellErr)
}

func (n *node) startNode(ctx context.Context) error {
	if _, err := harness.StartProcess(filepath.Join(n.Dir, "containerd.log"), nil, "containerd", "--config", statePath("containerd.toml")); err != nil {
		return err
	}
	identity := []string{"--kubeconfig", n.Kubeconfig, "--hostname-override=node"}
	kubelet, err := n.Run(ctx, "kubelet", nil, append(identity, "--config", statePath("kubelet.yaml"), "--node-ip", nodeIP,
		"--root-dir", statePath("kubelet"), "--cert-dir", statePath("kubelet-pki"))...)
	if err != nil {
		return err
	}
	if err := kubelet.WaitUntilServing(ctx, n.admin, n.Config.Host+"/api/v1/nodes/node"); err != nil {
		return err
	}
	// The zeros keep kube-proxy from tuning the machine's kernel.
	proxy, err := n.Run(ctx, "kube-proxy", nil, append(identity, "--cluster-cidr", podRange, "--oom-score-adj=0",
		"--conntrack-max-per-core=0", "--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0")...)
	if err != nil {
		return err
	}
	if err := proxy.WaitUntilServing(ctx, http.DefaultClient, "http://127.0.0.1:10256/healthz"); err != nil {
		return err
	}
	firewall, err := n.Run(ctx, "kube-router", nil, append(identity, "--service-cluster-ip-range", serviceRange,
		"--run-firewall", "--run-router=false", "--run-service-proxy=false", "--enable-cni=false")...)
	if err != nil {
		return err
	}
	return firewall.WaitUntilServing(ctx, http.DefaultClient, "http://127.0.0.1:20244/healthz")
}

func (n *node) startDNS(ctx context.Context) error {
	if _, err := n.Kubectl(ctx, "", "apply", "--server-side", "--filename", statePath("dns.yaml")); err != nil {
		return err
	}
	_, err := n.Kubectl(ctx, "", "rollout", "status", "--namespace=kube-system", "--timeout=3m", "deployment/coredns")
	return err
}
