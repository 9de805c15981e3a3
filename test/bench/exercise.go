package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const viewerBinding = "zoperator-viewer"

// exercise measures a fleet that is in place.
func (f *fleet) exercise(ctx context.Context, foreign int) error {
	if err := f.measureRest(ctx); err != nil {
		return err
	}
	samples := min(200, f.size/4)
	err := errors.Join(
		f.sample(ctx, "drift repair", samples, f.repair),
		f.sample(ctx, "revocation", samples, f.revoke),
		f.restart(ctx),
		// The first of these is the one that meets the pass at its start.
		f.sample(ctx, "revocation in the pass after a restart", samples/20+1, f.revoke),
		f.awaitIdle(ctx, f.size),
		f.Client.Patch(ctx, profile(), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"resourceQuota": {"pods": 21}}}`))),
		f.sample(ctx, fmt.Sprintf("revocation in a fan-out to %d tenants", f.size/profileShare), samples/20+1, f.revoke),
		f.awaitIdle(ctx, f.size+f.size/profileShare),
	)
	if err == nil && foreign > 0 {
		err = f.measureForeign(ctx, foreign)
	}
	if err != nil {
		return err
	}
	return f.measureHanging(ctx, samples/2+1)
}

func (f *fleet) measureRest(ctx context.Context) error {
	const rest = 10 * time.Second
	before, err := f.manager.Metrics(ctx)
	time.Sleep(rest)
	after, errAfter := f.manager.Metrics(ctx)
	start := time.Now()
	if err := errors.Join(err, errAfter, f.restart(ctx)); err != nil {
		return err
	}
	ready := time.Since(start)
	err = f.awaitIdle(ctx, f.size)
	restarted, errRestarted := f.manager.Metrics(ctx)
	peak, errPeak := f.peakMiB()
	row("writes in 10 s at rest", "%.0f", sum(after, writesMade)-sum(before, writesMade))
	row("after a restart", "%.0f writes or dry runs, ready in %.1f s, peak %.0f MiB", sum(restarted, writesMade), ready.Seconds(), peak)
	return errors.Join(err, errRestarted, errPeak)
}

func (f *fleet) sample(ctx context.Context, measure string, count int, once func(context.Context, int) (time.Duration, error)) error {
	var milliseconds []float64
	for i := range count {
		took, err := once(ctx, i)
		if err != nil {
			return fmt.Errorf("%s: %w", measure, err)
		}
		milliseconds = append(milliseconds, took.Seconds()*1000)
	}
	row(measure, "median %.0f ms, p99 %.0f ms, of %d", quantile(milliseconds, 0.5), quantile(milliseconds, 0.99), count)
	return nil
}

func (f *fleet) repair(ctx context.Context, i int) (time.Duration, error) {
	binding := &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: tenant(i).NamespaceName(), Name: viewerBinding}}
	return f.timeUntil(ctx, binding.Namespace, viewerBinding, watch.Added, func() error { return f.Client.Delete(ctx, binding) })
}

// revoke takes tenants from the far end, which a pass over all reaches last if it goes by name.
func (f *fleet) revoke(ctx context.Context, _ int) (time.Duration, error) {
	f.revoked++
	config := tenant(f.size - f.revoked)
	return f.timeUntil(ctx, config.NamespaceName(), viewerBinding, watch.Deleted, func() error {
		return f.Client.Patch(ctx, config, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"clusterRoles": []}}`)))
	})
}

// timeUntil runs from before the request until a watch shows that event for the binding.
func (f *fleet) timeUntil(ctx context.Context, namespace, binding string, awaited watch.EventType, request func() error) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	fromCache := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	watcher, err := f.Client.Watch(ctx, &rbacv1.RoleBindingList{}, fromCache, client.InNamespace(namespace), client.MatchingFields{"metadata.name": binding})
	if err != nil {
		return 0, err
	}
	defer watcher.Stop()
	<-watcher.ResultChan() // The binding as it is.
	start := time.Now()
	if err := request(); err != nil {
		return 0, err
	}
	for event := range watcher.ResultChan() {
		if event.Type == awaited {
			return time.Since(start), nil
		}
	}
	return 0, errors.New("the watch ended first")
}

// measureForeign compares the peaks of fresh managers, since one start differs from the next by a few percent.
func (f *fleet) measureForeign(ctx context.Context, count int) error {
	medianPeak := func() (float64, error) {
		peaks := make([]float64, 5)
		for i := range peaks {
			err := errors.Join(f.restart(ctx), f.awaitIdle(ctx, f.size))
			if err == nil {
				peaks[i], err = f.peakMiB()
			}
			if err != nil {
				return 0, err
			}
		}
		return quantile(peaks, 0.5), nil
	}
	without, err := medianPeak()
	if err != nil {
		return err
	}
	err = inParallel(ctx, count, func(ctx context.Context, i int) error {
		metadata := metav1.ObjectMeta{Namespace: tenant(i % f.size).NamespaceName(), Name: fmt.Sprint("foreign-", i)}
		return f.Client.Create(ctx, []client.Object{
			&corev1.Secret{ObjectMeta: metadata, Data: map[string][]byte{"value": make([]byte, 1024)}},
			&corev1.ConfigMap{ObjectMeta: metadata, BinaryData: map[string][]byte{"value": make([]byte, 1024)}},
			&rbacv1.RoleBinding{ObjectMeta: metadata, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"}},
		}[i%3])
	})
	if err != nil {
		return err
	}
	with, err := medianPeak()
	row(fmt.Sprintf("memory with %d foreign objects", count), "%.0f MiB against %.0f MiB, %+.1f%%", with, without, (with/without-1)*100)
	return err
}
