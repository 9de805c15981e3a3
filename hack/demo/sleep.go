package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
)

func showSleep(ctx context.Context, cluster *harness.Cluster) error {
	heading("dev gets a schedule by which it is night now, and its developer wakes it")
	const dev = "--namespace=payments--dev"
	morning := time.Now().UTC().Add(8 * time.Hour)
	schedule := fmt.Sprintf(`[{"op": "add", "path": "/spec/namespaces/0/sleep", "value": {"timeZone": "UTC", "awake": [{"from": %q, "to": %q}]}}]`,
		morning.Format("15:00"), morning.Add(12*time.Hour).Format("15:00"))
	hasPods := []string{"wait", dev, "--for=jsonpath={.status.replicas}=2", "--timeout=2m", "deployment/web"}
	for _, args := range [][]string{
		{"create", dev, "deployment", "web", "--image=example.com/web", "--replicas=2"},
		hasPods,
		{"patch", "userconfig", "payments", "--type=json", "--patch", schedule},
		{"wait", "--for=condition=Asleep", "--timeout=2m", "userconfig/payments"},
		{"wait", dev, "--for=condition=ReplicaFailure", "--timeout=2m", "deployment/web"},
		{"get", "userconfig", "payments", `--output=jsonpath={.status.namespaces[?(@.name=="dev")].sleep}{"\n"}`},
		{"get", dev, "deployment", "web", `--output=jsonpath={.status.conditions[?(@.type=="ReplicaFailure")].message}{"\n"}`},
		{"create", "--filename", filepath.Join(toolbox.Root(), "config", "samples", "wakeups", "late-fix.yaml"), "--as=dana", "--as-group=oidc:payments"},
		hasPods,
		{"get", dev, "pods"},
	} {
		if err := kubectl(ctx, cluster, args...); err != nil {
			return err
		}
	}
	return nil
}
