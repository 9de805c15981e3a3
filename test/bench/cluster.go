package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/test/harness"
)

func withCluster(ctx context.Context, measure func(*harness.Cluster) error, otherControllers ...string) error {
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	if err := prepare(ctx, cluster, otherControllers...); err != nil {
		return err
	}
	return measure(cluster)
}

// prepare adds the tenants' profile, and Kubernetes' quota controller, since access waits for that.
// It is at work before any clock starts.
func prepare(ctx context.Context, cluster *harness.Cluster, otherControllers ...string) error {
	probe := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "probe"}}
	probe.Spec.Hard = corev1.ResourceList{resolve.RequestQuotaKey: resource.MustParse("1")}
	err := errors.Join(startControllers(ctx, cluster, otherControllers...), cluster.Client.Create(ctx, probe), cluster.Client.Create(ctx, profile()))
	if err != nil {
		return err
	}
	return await(ctx, "the quota controller", func(ctx context.Context) (bool, error) {
		err := cluster.Client.Get(ctx, client.ObjectKeyFromObject(probe), probe)
		return len(probe.Status.Used) > 0, err
	})
}

// startControllers starts the quota controller and any others, with no rate limit, which would be all that is measured.
// They stay beside the API server, and all that follows is -delay away from it.
func startControllers(ctx context.Context, cluster *harness.Cluster, others ...string) error {
	err := cluster.StartControllers(ctx, "--controllers="+strings.Join(append(others, "resourcequota-controller"), ","),
		"--kube-api-qps=-1", fmt.Sprint("--concurrent-resource-quota-syncs=", clients))
	if err != nil || *delay == 0 {
		return err
	}
	return cluster.Delay(ctx, *delay)
}
