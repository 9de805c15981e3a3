package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
)

// runAddons measures a fleet in which every tenant has the shipped CoreDNS, each with a config of its own, so that none shares a rendering.
// With no kubelet, the Deployments never become ready.
func runAddons(ctx context.Context, count int) error {
	fmt.Printf("\n%d tenants with the CoreDNS add-on\n", count)
	return withCluster(ctx, func(cluster *harness.Cluster) error {
		f := &fleet{Cluster: cluster, size: count}
		err := errors.Join(cluster.Install(ctx, "--kustomize", filepath.Join(toolbox.Root(), "config", "addons")), f.restart(ctx))
		if err != nil {
			return err
		}
		start := time.Now()
		err = inParallel(ctx, count, func(ctx context.Context, i int) error {
			config := tenant(i)
			hosts := v1alpha1.ConfigMapData{"hosts": v1alpha1.FileContent("192.0.2.1 " + config.Name)}
			config.Spec.Addons = []v1alpha1.Addon{{Name: "coredns", Channel: "stable", Config: map[string]v1alpha1.ConfigMapData{"coredns": hosts}}}
			return f.Client.Create(ctx, config)
		})
		if err != nil {
			return err
		}
		missed := f.reportAddons(ctx, "all applied", start)
		start = time.Now()
		if err := f.restart(ctx); err != nil {
			return err
		}
		return errors.Join(missed, f.reportAddons(ctx, "all checked after a restart", start))
	})
}

func (f *fleet) reportAddons(ctx context.Context, measure string, start time.Time) error {
	var metrics string
	err := errors.Join(f.awaitIdle(ctx, f.size), wait.PollUntilContextTimeout(ctx, time.Second, 10*time.Minute, true, func(ctx context.Context) (_ bool, err error) {
		metrics, err = f.manager.Metrics(ctx)
		applied := sum(metrics, `zoperator_managed_objects\{kind="(?:ConfigMap|Service)",status="Success"\}`) + sum(metrics, `zoperator_managed_objects\{kind="Deployment",status="Deploying"\}`)
		return applied == float64(3*f.size), err
	}))
	if err != nil {
		return err
	}
	peak, err := f.peakMiB()
	row(measure, "%.1f s, peak %.0f MiB, %.1f s of CPU, %.0f writes or dry runs", time.Since(start).Seconds(), peak, sum(metrics, "process_cpu_seconds_total"), sum(metrics, writesMade))
	if peak > mostMiB {
		return fmt.Errorf("%s: past %d MiB", measure, mostMiB)
	}
	return err
}
