package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

const mostAgainstFloor = 1.4

// runTeams measures a fleet of teams against its floor, and then single teams among the last of these fleets.
func runTeams(ctx context.Context, count, runs int, profiles string) error {
	fmt.Printf("\n%d teams of %d namespaces with %d objects each, %d clients, %d cores\n",
		count, len(team(0).DeclaredNamespaces()), objectsPerNamespace, clients, runtime.NumCPU())
	if _, err := harness.Program(ctx, "manager"); err != nil {
		return err
	}
	var floors, managers timings
	var peaks []float64
	var missed error
	floorSide := func(bool) error {
		return withCluster(ctx, func(cluster *harness.Cluster) error {
			spent, err := runFloor(ctx, cluster, count, team)
			row("the floor", "%s", spent)
			floors = append(floors, spent)
			return err
		})
	}
	managerSide := func(last bool) error {
		return withCluster(ctx, func(cluster *harness.Cluster) error {
			f := &fleet{Cluster: cluster, size: count}
			if last {
				f.profiles = profiles
			}
			onboarded, err := f.onboard(ctx, team)
			if err != nil {
				return err
			}
			row("the manager", "%s; peak %.0f MiB, %.2f writes for a team", onboarded.timing, onboarded.peakMiB, onboarded.writes)
			if managers, peaks = append(managers, onboarded.timing), append(peaks, onboarded.peakMiB); last {
				missed = errors.Join(f.measureRest(ctx), f.measureRequests(ctx), f.countWrites(ctx))
			}
			return nil
		})
	}
	if err := inTurn(runs, floorSide, managerSide); err != nil {
		return err
	}
	row("the manager, median", "%s; peak %.0f MiB", managers.median(), quantile(peaks, 0.5))
	if managers.against("the floor", floors) > mostAgainstFloor {
		missed = errors.Join(missed, fmt.Errorf("teams take over %.1f times the floor", mostAgainstFloor))
	}
	return missed
}

// await is for what no clock runs on.
func await(ctx context.Context, what string, condition wait.ConditionWithContextFunc) error {
	if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 5*time.Minute, true, condition); err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}

func (f *fleet) awaitRollout(ctx context.Context, name string) error {
	return await(ctx, name, func(ctx context.Context) (bool, error) {
		var config v1alpha1.UserConfig
		err := f.Client.Get(ctx, client.ObjectKey{Name: name}, &config)
		return config.Status.ObservedGeneration == config.Generation && config.Status.DeploymentStatus == v1alpha1.Success, err
	})
}

// add creates a tenant, and waits until it is ready.
func (f *fleet) add(ctx context.Context, config *v1alpha1.UserConfig) error {
	if err := f.Client.Create(ctx, config); err != nil {
		return err
	}
	return f.awaitRollout(ctx, config.Name)
}
