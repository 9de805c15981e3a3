package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/zoperator/zoperator/test/harness"
)

const (
	fewViewed, manyViewed = 10, 1000
	slowestView           = 5 * time.Second
)

var views = []string{"access", "usage", "status"}

// runViews times the commands that show the fleet, and compares their requests with those for a small one.
func runViews(ctx context.Context, runs int) error {
	fmt.Printf("\nThe CLI's views of %d tenants, %d cores\n", manyViewed, runtime.NumCPU())
	requests := map[string]map[int]int{}
	for _, view := range views {
		requests[view] = map[int]int{}
	}
	var failure error
	for _, size := range []int{fewViewed, manyViewed} {
		if err := withCluster(ctx, func(cluster *harness.Cluster) error {
			f := &fleet{Cluster: cluster, size: size}
			_, err := f.onboard(ctx, tenant)
			for _, view := range views {
				if err == nil {
					requests[view][size], err = f.countRequests(ctx, view)
				}
				if err == nil && size == manyViewed {
					failure = errors.Join(failure, f.timeView(ctx, view, runs, requests[view]))
				}
			}
			return err
		}); err != nil {
			return err
		}
	}
	return failure
}

// countRequests leaves out those for a further page.
func (f *fleet) countRequests(ctx context.Context, view string) (int, error) {
	proxy, err := f.StartProxy()
	if err != nil {
		return 0, err
	}
	defer proxy.Stop()
	kubeconfig := filepath.Join(f.Dir, "proxied.kubeconfig")
	if err := harness.WriteKubeconfig(proxy.Through(f.Config), kubeconfig); err != nil {
		return 0, err
	}
	_, err = f.view(ctx, view, kubeconfig)
	return len(proxy.Requests(func(r harness.Request) bool { return r.IsResourceRequest && !r.Continues })), err
}

func (f *fleet) timeView(ctx context.Context, view string, runs int, requests map[int]int) error {
	var times []float64
	for range runs {
		took, err := f.view(ctx, view, f.Kubeconfig)
		if err != nil {
			return err
		}
		times = append(times, took.Seconds())
	}
	row("zoperator "+view, "%.2f s, at worst %.2f; %d lists, and %d for %d tenants", quantile(times, 0.5), quantile(times, 1), requests[manyViewed], requests[fewViewed], fewViewed)
	if quantile(times, 1) > slowestView.Seconds() || requests[manyViewed] > requests[fewViewed] {
		return fmt.Errorf("zoperator %s takes over %s, or more requests for more tenants", view, slowestView)
	}
	return nil
}

func (f *fleet) view(ctx context.Context, view, kubeconfig string) (time.Duration, error) {
	program, err := harness.Program(ctx, "zoperator")
	if err != nil {
		return 0, err
	}
	start := time.Now()
	out, err := exec.CommandContext(ctx, program, view, "--kubeconfig", kubeconfig).CombinedOutput()
	took := time.Since(start)
	if shown := bytes.Count(out, []byte("\ntenant-")); err != nil || shown < f.size {
		return 0, errors.Join(err, fmt.Errorf("zoperator %s has %d lines for %d tenants: %.200s", view, shown, f.size, out))
	}
	return took, nil
}
