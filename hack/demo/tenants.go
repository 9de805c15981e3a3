package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
)

// kubectl shows a command and its output.
func kubectl(ctx context.Context, cluster *harness.Cluster, args ...string) error {
	fmt.Println("$ kubectl", strings.ReplaceAll(strings.Join(args, " "), toolbox.Root()+"/", ""))
	output, err := cluster.Kubectl(ctx, "", args...)
	fmt.Print(output)
	return err
}

func showSamples(ctx context.Context, cluster *harness.Cluster) error {
	heading("Applying the samples")
	for _, args := range [][]string{
		{"apply", "-k", filepath.Join(toolbox.Root(), "config", "samples")},
		{"wait", "--for=condition=Ready", "--timeout=2m", "userconfigs", "--all"},
		{"get", "userconfigs"},
	} {
		if err := kubectl(ctx, cluster, args...); err != nil {
			return err
		}
	}
	var tenants v1alpha1.UserConfigList
	if err := cluster.Client.List(ctx, &tenants); err != nil {
		return err
	}
	for i, tenant := range tenants.Items {
		heading("%s is %s, and got", tenant.Name, tenant.Status.State)
		for _, resource := range tenant.Status.Resources {
			fmt.Printf("  %-8s %s/%s\n", resource.Status, resource.Kind, resource.Name)
		}
		neighbour := tenants.Items[(i+1)%len(tenants.Items)]
		if err := showRights(ctx, cluster, tenant.Spec.Identity.Username, tenant.Status.Namespace, neighbour.Status.Namespace); err != nil {
			return err
		}
	}
	return nil
}

func showRights(ctx context.Context, cluster *harness.Cluster, username, own, other string) error {
	user, err := cluster.As(username)
	if err != nil {
		return err
	}
	return showAnswers(ctx, user, "the user "+username, []question{
		{"list pods", own}, {"create deployments.apps", own}, {"get secrets", own},
		{"update resourcequotas", own}, {"create rolebindings.rbac.authorization.k8s.io", own}, {"list pods", other},
	})
}

type question struct{ action, namespace string }

func showAnswers(ctx context.Context, user harness.User, who string, questions []question) error {
	fmt.Printf("The API server, asked as %s:\n", who)
	for _, question := range questions {
		allowed, err := user.Can(ctx, question.action, question.namespace)
		if err != nil {
			return err
		}
		action, _, _ := strings.Cut(question.action, ".")
		fmt.Printf("  %-8s %s in %s\n", map[bool]string{true: "may", false: "may not"}[allowed], action, question.namespace)
	}
	return nil
}
