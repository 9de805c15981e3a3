package harness

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zoperator/zoperator/hack/toolbox"
)

// CapsuleUsers is the group whose members Capsule treats as tenants' owners.
const CapsuleUsers = "projectcapsule.dev"

// CapsuleCRDs finds those of the real Capsule.
func CapsuleCRDs(ctx context.Context) (string, error) {
	source, err := toolbox.Source(ctx, "capsule", toolbox.CapsuleModule)
	return filepath.Join(source, "charts", "capsule", "crds"), err
}

// StartCapsule runs the real Capsule under its own account, with its chart's default webhooks. Install CapsuleCRDs first.
// It listens on every address and on one fixed port, so run it in a network namespace, and one at a time.
func (c *Cluster) StartCapsule(ctx context.Context, flags ...string) (*Process, error) {
	const namespace = "capsule-system"
	address := FreeAddress()
	manifests, err := c.renderCapsule(ctx, namespace, address)
	if err != nil {
		return nil, err
	}
	if _, err := c.Kubectl(ctx, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}\n"+manifests, "apply", "--server-side", "-f", "-"); err != nil {
		return nil, err
	}
	account, err := c.AsServiceAccount(ctx, namespace, "capsule")
	if err == nil {
		err = WriteKubeconfig(account, c.path("capsule.kubeconfig"))
	}
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(address)
	process, err := c.Run(ctx, "capsule", []string{"KUBECONFIG=" + c.path("capsule.kubeconfig"), "NAMESPACE=" + namespace, "SERVICE_ACCOUNT=capsule"},
		append(flags, "--metrics-addr=0", "--webhook-port", port, "--webhook-cert-path", c.Dir, "--webhook-cert-name", "server.crt", "--webhook-cert-key", "server.key")...)
	if err != nil {
		return nil, err
	}
	// It registers its webhooks itself. Only they refuse a Tenant with a malformed expression.
	const malformed = `{apiVersion: capsule.clastix.io/v1beta2, kind: Tenant, metadata: {name: probe}, spec: {containerRegistries: {allowedRegex: "("}}}`
	var answer error
	err = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		if process.Exited() {
			return false, errors.New("it has ended")
		}
		_, answer = c.Kubectl(ctx, malformed, "create", "--dry-run=server", "-f", "-")
		return answer != nil && strings.Contains(answer.Error(), "denied the request"), nil
	})
	if err != nil {
		return nil, fmt.Errorf("starting Capsule: %w\n%s", errors.Join(err, answer), process.Log())
	}
	return process, nil
}

func (c *Cluster) renderCapsule(ctx context.Context, namespace, address string) (string, error) {
	crds, err := CapsuleCRDs(ctx)
	if err != nil {
		return "", err
	}
	// The chart depends on that of capsule-proxy, which is off by default and not in the module. An empty one takes its place.
	chart := c.path("capsule-chart")
	proxy := filepath.Join(chart, "charts", "capsule-proxy")
	if err := errors.Join(os.CopyFS(chart, os.DirFS(filepath.Dir(crds))), os.MkdirAll(proxy, 0o700),
		os.WriteFile(filepath.Join(proxy, "Chart.yaml"), []byte("{apiVersion: v2, name: capsule-proxy, version: 0.14.1}"), 0o600)); err != nil {
		return "", err
	}
	return toolbox.Run(ctx, c.Dir, "helm", "template", "capsule", chart, "--namespace", namespace, "--no-hooks", "--set",
		"certManager.generateCertificates=false,tls.enableController=false,tls.create=false,webhooks.service.url=https://"+address+
			",webhooks.service.caBundle="+base64.StdEncoding.EncodeToString(c.Config.CAData))
}
