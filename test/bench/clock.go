package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

const longestRun = 30 * time.Minute

// goal is reached once a watch has shown that many objects of the list's kind that count.
type goal struct {
	list   client.ObjectList
	number int
	counts func(client.Object) bool
}

func activeTenants(number int) goal {
	return goal{&v1alpha1.UserConfigList{}, number, func(obj client.Object) bool {
		return obj.(*v1alpha1.UserConfig).Status.DeploymentStatus == v1alpha1.Success
	}}
}

// timedUntil is the clock of both sides of a comparison, so that the API server serves the same watches for each.
func timedUntil(ctx context.Context, cluster *harness.Cluster, work func(context.Context) error, goals ...goal) (timing, error) {
	ctx, cancel := context.WithTimeout(ctx, longestRun)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for _, g := range goals {
		watcher, err := g.watch(ctx, cluster.Client)
		if err != nil {
			return timing{}, err
		}
		group.Go(func() error { return g.await(watcher) })
	}
	return timed(cluster, func() error {
		group.Go(func() error { return work(ctx) })
		return group.Wait()
	})
}

// watch begins now, and resumes if the API server cuts it off for being slow.
func (g goal) watch(ctx context.Context, api client.WithWatch) (watch.Interface, error) {
	if err := api.List(ctx, g.list, client.Limit(1)); err != nil {
		return nil, err
	}
	return watchtools.NewRetryWatcherWithContext(ctx, g.list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return api.Watch(ctx, g.list, &client.ListOptions{Raw: &options})
		},
	})
}

func (g goal) await(watcher watch.Interface) error {
	defer watcher.Stop()
	seen := sets.New[client.ObjectKey]()
	for event := range watcher.ResultChan() {
		if obj, is := event.Object.(client.Object); is && g.counts(obj) && seen.Insert(client.ObjectKeyFromObject(obj)).Len() == g.number {
			return nil
		}
	}
	return fmt.Errorf("the watch of a %T ended after %d of %d", g.list, seen.Len(), g.number)
}
