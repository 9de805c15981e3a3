// Command bench measures the real manager, with default flags, against the
// floor: a bare client that makes the same writes on the same CRD. Each
// measurement has a fresh etcd and kube-apiserver. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/test/harness"
)

func main() {
	parts := flag.String("parts", "fleet,teams,company,hostile,addons,policy,views", "What to measure, comma-separated.")
	sizes := flag.String("tenants", "1000,10000", "The fleet sizes, comma-separated.")
	teams := flag.Int("teams", 200, "How many teams of five namespaces to make.")
	runs := flag.Int("runs", 3, "How often to run the floor and the manager, in turn, at each size.")
	foreign := flag.Int("foreign", 20000, "How many foreign objects to add to the smallest fleet.")
	profiles := flag.String("profile", "", "A folder for a CPU and a heap profile of the manager's last run at each size.")
	flag.Parse()
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	for part := range strings.SplitSeq(*parts, ",") {
		switch part {
		case "fleet":
			err = errors.Join(err, runFleets(ctx, *sizes, bench{runs: max(*runs, 1), foreign: *foreign, profiles: *profiles}))
		case "teams":
			err = errors.Join(err, runTeams(ctx, max(*teams, 1), max(*runs, 1), *profiles))
		case "company":
			err = errors.Join(err, runCompany(ctx, max(*runs, 1), *profiles))
		case "hostile":
			err = errors.Join(err, runHostile(ctx, true), runHostile(ctx, false))
		case "addons":
			err = errors.Join(err, runAddons(ctx, 1000))
		case "policy":
			err = errors.Join(err, runPolicy(ctx))
		case "views":
			err = errors.Join(err, runViews(ctx, max(*runs, 1)))
		default:
			err = errors.Join(err, fmt.Errorf("-parts: %q is none of fleet, teams, company, hostile, addons, policy and views", part))
		}
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runFleets(ctx context.Context, sizes string, b bench) (err error) {
	for text := range strings.SplitSeq(sizes, ",") {
		if b.tenants, err = strconv.Atoi(text); err == nil {
			err = b.run(ctx)
		}
		if b.foreign = 0; err != nil {
			return err
		}
	}
	return nil
}

type bench struct {
	tenants, runs, foreign int
	profiles               string
}

func (b bench) run(ctx context.Context) error {
	fmt.Printf("\n%d tenants of %d objects, %d clients, %d cores\n", b.tenants, objectsPerNamespace, clients, runtime.NumCPU())
	if _, err := harness.Program(ctx, "manager"); err != nil {
		return err
	}
	var floors, times, ratios, peaks []float64
	for run := range b.runs {
		var floor time.Duration
		var onboarded onboarding
		err := withCluster(ctx, func(cluster *harness.Cluster) (err error) {
			floor, err = runFloor(ctx, cluster, b.tenants, tenant)
			return err
		})
		if err != nil {
			return err
		}
		err = withCluster(ctx, func(cluster *harness.Cluster) (err error) {
			f := &fleet{Cluster: cluster, size: b.tenants}
			last := run == b.runs-1
			if last {
				f.profiles = b.profiles
			}
			if onboarded, err = f.onboard(ctx, tenant); err != nil {
				return err
			}
			row(fmt.Sprintf("run %d", run+1), "floor %.1f s, manager %.1f s, %.2f x; %.0f MiB, %.1f s of the manager's CPU",
				floor.Seconds(), onboarded.took.Seconds(), onboarded.took.Seconds()/floor.Seconds(), onboarded.peakMiB, onboarded.cpuSeconds)
			if !last {
				return nil
			}
			row("writes for a new tenant", "%.2f, and %.2f events", onboarded.writes, onboarded.events)
			return f.exercise(ctx, b.foreign)
		})
		if err != nil {
			return err
		}
		floors, times = append(floors, floor.Seconds()), append(times, onboarded.took.Seconds())
		ratios, peaks = append(ratios, onboarded.took.Seconds()/floor.Seconds()), append(peaks, onboarded.peakMiB)
	}
	row("created to Active, median", "%.1f s against the floor's %.1f s; %.2f x", quantile(times, 0.5), quantile(floors, 0.5), quantile(ratios, 0.5))
	row("peak memory, median", "%.0f MiB", quantile(peaks, 0.5))
	return nil
}

func withCluster(ctx context.Context, measure func(*harness.Cluster) error) error {
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	if err := cluster.Client.Create(ctx, profile()); err != nil {
		return err
	}
	return measure(cluster)
}

func row(measure, format string, args ...any) {
	fmt.Printf("  %-42s %s\n", measure, fmt.Sprintf(format, args...))
}

// quantile takes the nearest rank, rounding up.
func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(len(sorted)-1, int(q*float64(len(sorted))))]
}
