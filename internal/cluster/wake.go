package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/refusal"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/sleep"
)

// ErrStillAsleep says that the API server has yet to see that a namespace is awake, as when its clock is behind.
var ErrStillAsleep = errors.New("the API server still holds the namespace asleep")

// podMakers are the sleeping kinds that show when they lack pods. A Deployment makes none itself.
var (
	podMakers   = slices.DeleteFunc(slices.Clone(sleep.Kinds), func(kind string) bool { return !refusal.MakesPods(kind) })
	nudgedKinds = slices.Concat(podMakers, []string{"CronJob"})
)

// Wake ends a namespace's sleep, and nudges the controllers that have backed off. The Namespace keeps its label until EndSleep, so that a crash loses no nudge.
func (c *Cluster) Wake(ctx context.Context, namespace *corev1.Namespace) error {
	state := sleep.On(namespace)
	if state.Asleep(time.Now()) {
		state.Until = time.Time{}
		if _, err := c.writeSleep(ctx, namespace, state); err != nil {
			return err
		}
	}
	// A controller that is nudged too early backs off for even longer.
	if awake, _ := c.awaitAdmission(ctx, namespace.Name, 100*time.Millisecond, passedAdmission); !awake {
		return ErrStillAsleep
	}
	// The API server's cache will do, since EndSleep looks again.
	return c.nudgeWhere(ctx, namespace.Name, "0", nudgedKinds, state.Holds)
}

// passedAdmission takes another's refusal of the dry run for a pass, but not an API server that is too busy to answer.
func passedAdmission(asleepAt string, answer error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](answer)
	busy := apierrors.IsTooManyRequests(answer) || apierrors.IsTimeout(answer) || apierrors.IsServerTimeout(answer) || apierrors.IsServiceUnavailable(answer)
	return answer == nil || asleepAt == "" && answered && !busy
}

// WakeEarlier moves the time of waking, and stops nothing.
func (c *Cluster) WakeEarlier(ctx context.Context, namespace *corev1.Namespace, until time.Time) (err error) {
	if state := sleep.On(namespace); until.Before(state.Until) {
		state.Until = until
		_, err = c.writeSleep(ctx, namespace, state)
	}
	return err
}

// EndSleep nudges what still lacks pods, since another API server may have lagged, and removes all trace of the sleep.
func (c *Cluster) EndSleep(ctx context.Context, namespace *corev1.Namespace) error {
	err := c.nudgeWhere(ctx, namespace.Name, "", podMakers, sleep.On(namespace).Holds)
	if err == nil {
		_, err = c.writeSleep(ctx, namespace, sleep.State{})
	}
	return err
}

// nudgeWhere nudges those of the chosen workloads that lack pods, and the chosen CronJobs, which do not show that they were refused.
func (c *Cluster) nudgeWhere(ctx context.Context, namespace, listVersion string, kinds []string, chosen func(kind string, workload object.Object) bool) error {
	now := time.Now().UTC().Format(time.RFC3339Nano)
	for _, kind := range sleepingKinds {
		if !slices.Contains(kinds, kind.Name) {
			continue
		}
		var waiting []string
		err := c.scan(ctx, workloadsIn(kind, namespace), metav1.ListOptions{ResourceVersion: listVersion}, func(item wire.Object) bool {
			if workload := blankOf(kind); decodeListed(item, workload) && chosen(kind.Name, workload) {
				if cronJob, is := workload.(*batchv1.CronJob); is && !ptr.Deref(cronJob.Spec.Suspend, false) || refusal.MissingPods(workload) > 0 {
					waiting = append(waiting, workload.GetName())
				}
			}
			return len(waiting) == sleep.MostWorkloads
		})
		if err != nil && !errors.Is(err, errListTooLong) {
			return err
		}
		_ = parallel.Each(len(waiting), 4, func(i int) error {
			c.nudge(ctx, workloadsIn(kind, namespace), waiting[i], now)
			return nil
		})
	}
	return nil
}

// WakeAll is for an uninstall, after which no manager would.
func (c *Cluster) WakeAll(ctx context.Context) error {
	var asleep []*corev1.Namespace
	err := paging.Each(ctx, c.API, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		if sleep.On(namespace).Marked && namespace.DeletionTimestamp == nil {
			asleep = append(asleep, namespace.DeepCopy())
		}
	}, client.HasLabels{v1alpha1.LabelAsleep})
	return errors.Join(err, parallel.Each(len(asleep), 16, func(i int) error {
		err := c.Wake(ctx, asleep[i])
		for errors.Is(err, ErrStillAsleep) && ctx.Err() == nil {
			err = c.Wake(ctx, asleep[i])
		}
		if err == nil {
			_, err = c.writeSleep(ctx, asleep[i], sleep.State{})
		}
		return err
	}))
}
