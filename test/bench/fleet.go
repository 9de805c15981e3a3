package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

// fleet is a cluster whose tenants the manager provisions.
type fleet struct {
	*harness.Cluster
	size    int
	manager *harness.Manager
	// profiles is a folder for the manager's profiles, if any are wanted, and profiler the address that serves them.
	profiles, profiler string
	// revoked counts the tenants that a revocation has used up.
	revoked int
}

type onboarding struct {
	timing
	// afterwards lasts until the manager has checked each tenant once more. It includes the scrapes that show this.
	afterwards              timing
	peakMiB, writes, events float64
}

// Series of the manager's own metrics, as patterns.
const (
	passesMade   = `controller_runtime_reconcile_time_seconds_count\{controller="userconfig"\}`
	passesQueued = `(?:workqueue_depth|controller_runtime_active_workers)\{controller="(?:userconfig|revocation)".*\}`
	writesMade   = `rest_client_requests_total\{.*method="(?:POST|PUT|PATCH|DELETE)".*\}`
)

func (f *fleet) onboard(ctx context.Context, config func(int) *v1alpha1.UserConfig) (result onboarding, err error) {
	if err := f.restart(ctx); err != nil {
		return result, err
	}
	var profiling errgroup.Group
	profiling.Go(func() error {
		return f.saveCPUProfiles(ctx, max(1, f.size*len(config(0).DeclaredNamespaces())/125))
	})
	if result.timing, err = f.create(ctx, 0, config); err != nil {
		return result, err
	}
	result.afterwards, err = timed(f.Cluster, func() error { return f.awaitIdle(ctx, f.size) })
	if err := errors.Join(err, profiling.Wait(), f.saveProfile(ctx, "heap", "heap?gc=1")); err != nil {
		return result, err
	}
	events, err := f.Kubectl(ctx, "", "get", "events", "--namespace=default", "--field-selector=involvedObject.kind=UserConfig", "--output=name")
	if err != nil {
		return result, err
	}
	metrics, err := f.manager.Metrics(ctx)
	if err != nil {
		return result, err
	}
	result.events = float64(bytes.Count([]byte(events), []byte("\n"))) / float64(f.size)
	result.writes = sum(metrics, writesMade)/float64(f.size) - result.events
	result.peakMiB, err = f.peakMiB()
	return result, err
}

// create makes the tenants from the first on, and times that until all of those are Active.
func (f *fleet) create(ctx context.Context, first int, config func(int) *v1alpha1.UserConfig) (timing, error) {
	return timedUntil(ctx, f.Cluster, func(ctx context.Context) error {
		return inParallel(ctx, f.size-first, func(ctx context.Context, i int) error { return f.Client.Create(ctx, config(first+i)) })
	}, activeTenants(f.size-first))
}

func (f *fleet) awaitIdle(ctx context.Context, passes int) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, 30*time.Minute, true, func(ctx context.Context) (bool, error) {
		metrics, err := f.manager.Metrics(ctx)
		return sum(metrics, passesMade) >= float64(passes) && sum(metrics, passesQueued) == 0, err
	})
}

func (f *fleet) restart(ctx context.Context) (err error) {
	if f.manager != nil {
		f.manager.Kill()
	}
	var flags []string
	if f.profiles != "" {
		f.profiler = harness.FreeAddress()
		flags = []string{"--pprof-bind-address", f.profiler}
	}
	f.manager, err = f.StartManager(ctx, nil, flags...)
	return err
}

func sum(metrics, series string) (total float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+series+` (\S+)$`).FindAllStringSubmatch(metrics, -1) {
		value, _ := strconv.ParseFloat(match[1], 64)
		total += value
	}
	return total
}

// peakMiB is the most that the manager has had resident, scrapes of its metrics included.
func (f *fleet) peakMiB() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", f.manager.PID()))
	if err != nil {
		return 0, err
	}
	kib, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]), 64)
	return kib / 1024, err
}

// saveCPUProfiles samples the manager and the API server side by side.
func (f *fleet) saveCPUProfiles(ctx context.Context, seconds int) error {
	if f.profiles == "" {
		return nil
	}
	path := fmt.Sprint("profile?seconds=", seconds)
	var group errgroup.Group
	group.Go(func() error { return f.saveProfile(ctx, "cpu", path) })
	group.Go(func() error {
		profile, err := f.Kubectl(ctx, "", "get", "--raw", "/debug/pprof/"+path)
		return errors.Join(err, os.WriteFile(filepath.Join(f.profiles, fmt.Sprintf("apiserver-%d.pprof", f.size)), []byte(profile), 0o644))
	})
	return group.Wait()
}

func (f *fleet) saveProfile(ctx context.Context, name, path string) error {
	if f.profiles == "" {
		return nil
	}
	profile, err := harness.Fetch(ctx, http.DefaultClient, "http://"+f.profiler+"/debug/pprof/"+path)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(f.profiles, fmt.Sprintf("%s-%d.pprof", name, f.size)), []byte(profile), 0o644)
}
