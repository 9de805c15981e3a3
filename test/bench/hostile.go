package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

// What the manager must keep to.
const (
	mostMiB           = 200
	longestRevocation = 2 * time.Second
)

const (
	bystanders   = 100
	adminBinding = "zoperator-admin"
)

// runHostile measures a manager with one tenant whose member does the worst that the role admin allows.
func runHostile(ctx context.Context, streaming bool) error {
	fmt.Printf("\nA hostile tenant among %d others, %s streaming lists\n", bystanders, map[bool]string{true: "with", false: "without"}[streaming])
	cluster, err := harness.StartWithStreamingLists(ctx, streaming)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	f := &fleet{Cluster: cluster, size: bystanders}
	if err := prepare(ctx, cluster); err != nil {
		return err
	}
	calm, err := f.onboard(ctx, tenant)
	if err != nil {
		return err
	}
	row("before it", "peak %.0f MiB", calm.peakMiB)
	m, err := newMember(ctx, cluster)
	if err == nil {
		err = m.doItsWorst(ctx)
	}
	if err != nil {
		return err
	}
	missed := f.measureUnder(ctx, m, "while it goes on")
	start := time.Now()
	if err := f.restart(ctx); err != nil {
		return err
	}
	row("ready after a restart", "%.1f s", time.Since(start).Seconds())
	return errors.Join(missed, f.measureUnder(ctx, m, "right after the restart"))
}

// measureUnder revokes and freezes while the member keeps rewriting its objects, and thaws the tenant again.
func (f *fleet) measureUnder(ctx context.Context, m *member, when string) error {
	const samples = 5
	stop := m.keepWriting(ctx)
	defer stop()
	freeze := func(frozen bool) func() error {
		return func() error {
			return f.Client.Patch(ctx, m.tenant.DeepCopy(), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"frozen": %t}}`, frozen)))
		}
	}
	var revocation, freezing time.Duration
	for i := range samples {
		revoked, errRevoked := f.revoke(ctx, i)
		frozen, errFrozen := f.timeUntil(ctx, m.namespace, adminBinding, watch.Deleted, freeze(true))
		if err := errors.Join(errRevoked, errFrozen, freeze(false)(), m.awaitRights(ctx)); err != nil {
			return err
		}
		revocation, freezing = max(revocation, revoked), max(freezing, frozen)
	}
	stop()
	if err := f.awaitTooLarge(ctx, m.tenant.Name); err != nil {
		return err
	}
	metrics, errMetrics := f.manager.Metrics(ctx)
	peak, errPeak := f.peakMiB()
	row(when, "peak %.0f MiB, %.1f s of CPU; worst of %d: its freeze %d ms, another's revocation %d ms",
		peak, sum(metrics, "process_cpu_seconds_total"), samples, freezing.Milliseconds(), revocation.Milliseconds())
	if peak > mostMiB || max(revocation, freezing) > longestRevocation {
		return fmt.Errorf("%s: past %d MiB or %s", when, mostMiB, longestRevocation)
	}
	return errors.Join(errMetrics, errPeak)
}

// awaitTooLarge shows that the manager has met every padded account and the deep patch, and has said so.
func (f *fleet) awaitTooLarge(ctx context.Context, name string) error {
	var config v1alpha1.UserConfig
	err := wait.PollUntilContextTimeout(ctx, time.Second, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		err := f.Client.Get(ctx, client.ObjectKey{Name: name}, &config)
		refused := 0
		for _, resource := range config.Status.Resources {
			if strings.Contains(resource.Message, "is not read or repaired") {
				refused++
			}
		}
		ready := meta.FindStatusCondition(config.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.ObservedGeneration == config.Generation && ready.Reason == v1alpha1.ReasonAddonInvalid && refused >= paddedAccounts, err
	})
	if err != nil {
		return fmt.Errorf("the status does not name what is too large: %w: %v", err, config.Status.Conditions)
	}
	return nil
}
