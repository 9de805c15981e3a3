package main

import (
	"context"
	"path/filepath"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
)

func showTemplates(ctx context.Context, cluster *harness.Cluster) error {
	heading("Templates give payments a ConfigMap in each namespace, and its members the right to list storage classes")
	const templates = `{"spec": {"templates": [{"name": "team-info", "values": {"channel": "#payments"}}, {"name": "class-reader"}]}}`
	for _, args := range [][]string{
		{"apply", "-k", filepath.Join(toolbox.Root(), "config", "templates", "class-reader")},
		{"patch", "userconfig", "payments", "--type=merge", "--patch", templates},
		{"wait", "--for=condition=Ready", "--timeout=2m", "userconfig/payments"},
		{"get", "configmaps", "-A", "--field-selector=metadata.name=team-info", "-o", "custom-columns=NAMESPACE:.metadata.namespace,DATA:.data"},
		{"auth", "can-i", "list", "storageclasses", "-A", "--as=dana", "--as-group=oidc:payments"},
	} {
		if err := kubectl(ctx, cluster, args...); err != nil {
			return err
		}
	}
	return nil
}
