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

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/test/harness"
)

var (
	delay = flag.Duration("delay", 0, "The round trip from the clients and the manager to the API server, such as 10ms for a managed cluster.")
	scale = flag.Int("namespaces", 1000, "How many namespaces the parts teams, company, addons, templates and pool make, at least 110. Half as many sleep.")
)

func main() {
	parts := flag.String("parts", "fleet,teams,wide,company,hostile,addons,templates,pool,sleep,baseline,policy,commands,directory", "What to measure, comma-separated.")
	sizes := flag.String("tenants", "1000,10000", "The sizes of the part fleet, comma-separated.")
	runs := flag.Int("runs", 5, "How often to run the floor and the manager, in turn, at each size. The part company runs three times as often.")
	foreign := flag.Int("foreign", 20000, "How many foreign objects to add to the smallest fleet.")
	schemaless := flag.Bool("schemaless", true, "Also compare the smallest fleet with a floor whose CRD has no schema.")
	onboardOnly := flag.Bool("onboard-only", false, "Only time how a fleet is made, and leave out repairs, revocations and restarts.")
	profiles := flag.String("profile", "", "A folder for profiles of the last run at each size: the manager's CPU and heap, and the API server's CPU.")
	flag.Parse()
	*scale = max(*scale, 110) // Each loan that the part pool times needs a team of its own.
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	for part := range strings.SplitSeq(*parts, ",") {
		switch part {
		case "fleet":
			err = errors.Join(err, runFleets(ctx, *sizes, bench{runs: max(*runs, 1), foreign: *foreign, profiles: *profiles, schemaless: *schemaless, onboardOnly: *onboardOnly}))
		case "teams":
			err = errors.Join(err, runTeams(ctx, *scale/5, max(*runs, 1), *profiles))
		case "wide":
			err = errors.Join(err, runWideTeam(ctx, *profiles))
		case "company":
			// A fan-out takes only a second or two, so the median of a few would fail by chance.
			err = errors.Join(err, runCompany(ctx, 3*max(*runs, 1), *profiles))
		case "hostile":
			err = errors.Join(err, runHostile(ctx, true), runHostile(ctx, false))
		case "addons":
			err = errors.Join(err, runAddons(ctx, *scale))
		case "templates":
			err = errors.Join(err, runTemplates(ctx, max(*runs, 1), *profiles))
		case "pool":
			err = errors.Join(err, runPool(ctx, *scale/5))
		case "sleep":
			err = errors.Join(err, runSleep(ctx, max(*runs, 1), *profiles))
		case "baseline":
			err = errors.Join(err, runBaseline(ctx, *profiles))
		case "policy":
			err = errors.Join(err, runPolicy(ctx, *profiles))
		case "commands":
			err = errors.Join(err, runCommands(ctx, max(*runs, 1)))
		case "capsule":
			err = errors.Join(err, runCapsule(ctx, max(*runs, 1)))
		case "directory":
			err = errors.Join(err, runDirectory(ctx, 3*max(*runs, 1)))
		default:
			err = errors.Join(err, fmt.Errorf("-parts: %q is none of fleet, teams, wide, company, hostile, addons, templates, pool, sleep, baseline, policy, commands, directory and capsule", part))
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
		if b.foreign, b.schemaless = 0, false; err != nil {
			return err
		}
	}
	return nil
}

type bench struct {
	tenants, runs, foreign  int
	profiles                string
	schemaless, onboardOnly bool
}

func (b bench) run(ctx context.Context) error {
	fmt.Printf("\n%d tenants of %d objects, %d clients, %d cores\n", b.tenants, objectsPerNamespace, clients, runtime.NumCPU())
	if _, err := harness.Program(ctx, "manager"); err != nil {
		return err
	}
	var floors, schemaless, managers timings
	var peaks []float64
	floorSide := func(name string, runs *timings, prepare func(context.Context, *harness.Cluster) error) func(bool) error {
		return func(bool) error {
			return withCluster(ctx, func(cluster *harness.Cluster) error {
				if err := prepare(ctx, cluster); err != nil {
					return err
				}
				spent, err := runFloor(ctx, cluster, b.tenants, tenant)
				row(name, "%s", spent)
				*runs = append(*runs, spent)
				return err
			})
		}
	}
	managerSide := func(last bool) error {
		return withCluster(ctx, func(cluster *harness.Cluster) error {
			f := &fleet{Cluster: cluster, size: b.tenants}
			if last {
				f.profiles = b.profiles
			}
			onboarded, err := f.onboard(ctx, tenant)
			if err != nil {
				return err
			}
			row("the manager", "%s; peak %.0f MiB", onboarded.timing, onboarded.peakMiB)
			row("then, until it is idle", "%.1f CPU seconds of the manager", onboarded.afterwards.cpu["manager"])
			managers, peaks = append(managers, onboarded.timing), append(peaks, onboarded.peakMiB)
			if !last || b.onboardOnly {
				return nil
			}
			row("writes for a new tenant", "%.2f, and %.2f events", onboarded.writes, onboarded.events)
			return f.exercise(ctx, b.foreign)
		})
	}
	asInstalled := func(context.Context, *harness.Cluster) error { return nil }
	sides := []func(bool) error{floorSide("the floor", &floors, asInstalled), managerSide}
	if b.schemaless {
		sides = append(sides, floorSide("the floor with no schema", &schemaless, dropSchema))
	}
	if err := inTurn(b.runs, sides...); err != nil {
		return err
	}
	row("the manager, median", "%s; peak %.0f MiB", managers.median(), quantile(peaks, 0.5))
	managers.against("the floor", floors)
	if b.schemaless {
		managers.against("the floor with no schema", schemaless)
		floors.compareCPU("the API server with our schema, and with none", "kube-apiserver", schemaless)
	}
	return nil
}

func row(measure, format string, args ...any) {
	fmt.Printf("  %-42s %s\n", measure, fmt.Sprintf(format, args...))
}

// quantile takes the nearest rank, rounding up.
func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(len(sorted)-1, int(q*float64(len(sorted))))]
}
