package main

import (
	"context"
	"fmt"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/test/harness"
)

func showTeam(ctx context.Context, cluster *harness.Cluster) error {
	const developer, group, home = "dana", "oidc:payments", "payments-namespace"
	heading("payments also has dev and prod. Its developer %s asks for a preview", developer)
	for _, args := range [][]string{
		{"create", "-k", filepath.Join(toolbox.Root(), "config", "samples", "requests")},
		{"wait", "-n", home, "--for=condition=Ready", "--timeout=2m", "tenantnamespace/pr-42"},
		{"get", "-n", home, "tenantnamespaces"},
	} {
		if err := kubectl(ctx, cluster, append(args, "--as="+developer, "--as-group="+group)...); err != nil {
			return err
		}
	}
	user, err := cluster.As(developer, group)
	if err != nil {
		return err
	}
	const deploy = "create deployments.apps"
	if err := showAnswers(ctx, user, developer+" of the group "+group, []question{
		{deploy, "payments--pr-42"}, {deploy, "payments--dev"}, {deploy, "payments--prod"}, {"list pods", "payments--prod"},
	}); err != nil {
		return err
	}
	return showShares(ctx, cluster, "payments")
}

func showShares(ctx context.Context, cluster *harness.Cluster, name string) error {
	var tenant v1alpha1.UserConfig
	if err := cluster.Client.Get(ctx, client.ObjectKey{Name: name}, &tenant); err != nil {
		return err
	}
	heading("The quotas of %s share its budget of %s CPUs. The rest is set aside for more previews", name, tenant.Spec.Budget[string(corev1.ResourceRequestsCPU)])
	for _, listed := range tenant.Status.Namespaces {
		var quota corev1.ResourceQuota
		if err := cluster.Client.Get(ctx, client.ObjectKey{Namespace: listed.Namespace, Name: render.GuardrailName}, &quota); err != nil {
			return err
		}
		fmt.Printf("  %-8s %-20s %s\n", listed.State, listed.Namespace, new(quota.Status.Hard[corev1.ResourceRequestsCPU]))
	}
	return nil
}
