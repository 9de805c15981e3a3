package harness

import (
	"context"
	"path/filepath"

	"github.com/zoperator/zoperator/hack/toolbox"
)

// GatewayRouteCRD finds the Gateway API's own CRD for a resource such as httproutes.
func GatewayRouteCRD(resource string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		source, err := toolbox.Source(ctx, "gateway-api", "sigs.k8s.io/gateway-api")
		return filepath.Join(source, "config", "crd", "standard", "gateway.networking.k8s.io_"+resource+".yaml"), err
	}
}

// IssuerCRD finds cert-manager's own.
func IssuerCRD(ctx context.Context) (string, error) {
	source, err := toolbox.Source(ctx, "cert-manager", "github.com/cert-manager/cert-manager")
	return filepath.Join(source, "deploy", "crds", "cert-manager.io_issuers.yaml"), err
}

// PodMonitorCRD finds the Prometheus Operator's own.
func PodMonitorCRD(ctx context.Context) (string, error) {
	source, err := toolbox.Source(ctx, "prometheus-operator", "github.com/prometheus-operator/prometheus-operator")
	return filepath.Join(source, "example", "prometheus-operator-crd", "monitoring.coreos.com_podmonitors.yaml"), err
}
