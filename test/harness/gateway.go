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
