package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	podsOfSleeper  = 2
	slowestMorning = 1.5
	slowestWakeup  = 2 * time.Second
)

var nights = &v1alpha1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "nights"}, Spec: v1alpha1.TenantProfileSpec{Default: true}}

func webOf(i int) *appsv1.Deployment {
	labels := map[string]string{"app": "web"}
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: tenant(i).NamespaceName(), Name: "web"}, Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(podsOfSleeper)), Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "none"}}}},
	}}
}

func runSleep(ctx context.Context, runs int, profiles string) error {
	sleepers := *scale / 2
	fmt.Printf("\n%d namespaces that sleep, each with a Deployment of %d pods, %d cores\n", sleepers, podsOfSleeper, runtime.NumCPU())
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	err = errors.Join(startControllers(ctx, cluster, "serviceaccount-controller", "deployment-controller", "replicaset-controller"),
		cluster.Client.Create(ctx, profile()), cluster.Client.Create(ctx, nights.DeepCopy()))
	f := &fleet{Cluster: cluster, size: sleepers}
	if err == nil {
		_, err = f.onboard(ctx, tenant)
	}
	if f.profiles = profiles; err == nil {
		err = errors.Join(inParallel(ctx, f.size, func(ctx context.Context, i int) error { return f.Client.Create(ctx, webOf(i)) }), f.awaitPods(ctx, f.size*podsOfSleeper))
	}
	var floors, mornings timings
	var missed error
	if err == nil {
		err = inTurn(runs, func(bool) error {
			spent, err := f.scaleFromZero(ctx)
			floors = append(floors, spent)
			return err
		}, func(bool) error {
			spent, miss, err := f.morning(ctx)
			mornings, missed = append(mornings, spent), errors.Join(missed, miss)
			return err
		})
	}
	if err != nil {
		return err
	}
	if row("the morning, median", "%s", mornings.median()); mornings.against("scaling up", floors) > slowestMorning {
		missed = errors.Join(missed, fmt.Errorf("the morning takes over %.1f times as long as scaling up", slowestMorning))
	}
	return errors.Join(missed, f.wakeByHand(ctx))
}

// awaitPods also waits for the quotas to have counted them, so that no clock starts while Kubernetes is still at work.
func (f *fleet) awaitPods(ctx context.Context, count int) error {
	return await(ctx, fmt.Sprint(count, " pods"), func(ctx context.Context) (bool, error) {
		time.Sleep(time.Second)
		var quotas corev1.ResourceQuotaList
		var sets appsv1.ReplicaSetList
		err := errors.Join(f.Client.List(ctx, &quotas), f.Client.List(ctx, &sets, client.MatchingLabels(webOf(0).Spec.Template.Labels)))
		counted, made := 0, 0
		for _, quota := range quotas.Items {
			counted += int(quota.Status.Used.Pods().Value())
		}
		for _, set := range sets.Items {
			made += int(set.Status.Replicas)
		}
		return counted == count && made == count, err
	})
}

// timeNewPods lasts from before the request until a watch has shown that many.
func (f *fleet) timeNewPods(ctx context.Context, namespace string, count int, request func() error) (time.Duration, error) {
	return f.timeWatch(ctx, &corev1.PodList{}, client.InNamespace(namespace), request, func(event watch.Event) bool {
		if event.Type == watch.Added {
			count--
		}
		return count == 0
	})
}

// scaleFromZero is what Kubernetes takes with no manager running.
func (f *fleet) scaleFromZero(ctx context.Context) (spent timing, err error) {
	scale := func(replicas int) error {
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas))
		return inParallel(ctx, f.size, func(ctx context.Context, i int) error { return f.Client.Patch(ctx, webOf(i), patch) })
	}
	f.manager.Kill()
	if err := errors.Join(scale(0), f.awaitPods(ctx, 0)); err != nil {
		return spent, err
	}
	spent, err = timed(f.Cluster, func() error {
		_, err := f.timeNewPods(ctx, "", f.size*podsOfSleeper, func() error { return scale(podsOfSleeper) })
		return err
	})
	row("scaling up", "%s", spent)
	return spent, errors.Join(err, f.awaitPods(ctx, f.size*podsOfSleeper), f.restart(ctx))
}

// fallAsleep gives every tenant a schedule that begins then, and returns once all say that they sleep.
func (f *fleet) fallAsleep(ctx context.Context, morning time.Time) error {
	patch := fmt.Appendf(nil, `{"spec": {"sleep": {"timeZone": "UTC", "awake": [{"from": %q, "to": %q}]}}}`, morning.UTC().Format("15:04"), morning.UTC().Add(8*time.Hour).Format("15:04"))
	err := f.Client.Patch(ctx, nights.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
	return errors.Join(err, f.awaitAsleep(ctx, f.size), f.awaitPods(ctx, 0), f.awaitIdle(ctx, 0))
}

func (f *fleet) awaitAsleep(ctx context.Context, count int) error {
	return await(ctx, fmt.Sprint(count, " sleeping tenants"), func(ctx context.Context) (bool, error) {
		time.Sleep(time.Second)
		metrics, err := f.manager.Metrics(ctx)
		return int(sum(metrics, `zoperator_userconfig_condition\{.*type="Asleep"\}`)) == count, err
	})
}

// morning is timed from the minute in the schedule.
func (f *fleet) morning(ctx context.Context) (spent timing, missed, err error) {
	began, morning := time.Now(), time.Now().Add(3*time.Minute).Truncate(time.Minute)
	if err := f.fallAsleep(ctx, morning); err != nil {
		return spent, nil, err
	}
	asleep := time.Now()
	before, errBefore := f.manager.Metrics(ctx)
	time.Sleep(time.Until(morning) - time.Second)
	after, errAfter := f.manager.Metrics(ctx)
	writes := sum(after, writesMade) - sum(before, writesMade)
	if row("the night", "all asleep after %.0f s; %.0f writes in the next %.0f s", asleep.Sub(began).Seconds(), writes, time.Since(asleep).Seconds()); writes > 0 {
		missed = errors.New("sleeping namespaces cause writes")
	}
	if err := errors.Join(errBefore, errAfter); err != nil || morning.Sub(asleep) < 30*time.Second {
		return spent, nil, errors.Join(errors.New("they fell asleep too late to show a night"), err)
	}
	var meanwhile errgroup.Group
	var revocation time.Duration
	spent, err = timed(f.Cluster, func() error {
		_, err := f.timeNewPods(ctx, "", f.size*podsOfSleeper, func() error {
			time.Sleep(time.Until(morning))
			meanwhile.Go(func() error { return f.saveCPUProfiles(ctx, 5) })
			meanwhile.Go(func() (err error) {
				time.Sleep(time.Second)
				revocation, err = f.revoke(ctx, 0)
				return err
			})
			return nil
		})
		return err
	})
	spent.clock = time.Since(morning).Seconds()
	if err = errors.Join(err, meanwhile.Wait()); err == nil {
		err = f.awaitAsleep(ctx, 0)
	}
	row("the morning", "%s; a revocation meanwhile %.2f s; no status says Asleep after %.0f s", spent, revocation.Seconds(), time.Since(morning).Seconds())
	if revocation > slowestWakeup {
		missed = errors.Join(missed, fmt.Errorf("a revocation in the morning takes over %s", slowestWakeup))
	}
	return spent, missed, errors.Join(err, f.awaitPods(ctx, f.size*podsOfSleeper))
}

func (f *fleet) wakeByHand(ctx context.Context) error {
	if err := f.fallAsleep(ctx, time.Now().Add(8*time.Hour)); err != nil {
		return err
	}
	// A controller that has only just been refused would try again by itself.
	time.Sleep(30 * time.Second)
	var seconds []float64
	for i := range 9 {
		wakeup := &v1alpha1.TenantWakeup{ObjectMeta: metav1.ObjectMeta{Namespace: tenant(i).NamespaceName(), Name: "now"}, Spec: v1alpha1.TenantWakeupSpec{For: "1h"}}
		took, err := f.timeNewPods(ctx, wakeup.Namespace, podsOfSleeper, func() error { return f.Client.Create(ctx, wakeup) })
		if err != nil {
			return err
		}
		seconds = append(seconds, took.Seconds())
	}
	if row("from a TenantWakeup to its pods", "median %.2f s, worst %.2f s, of %d", quantile(seconds, 0.5), quantile(seconds, 1), len(seconds)); quantile(seconds, 1) > slowestWakeup.Seconds() {
		return fmt.Errorf("a namespace that is woken by hand waits over %s", slowestWakeup)
	}
	return nil
}
