package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	mostEntries, mostRequests, wideMembers = 64, 100, 64
	// Events come slowly enough that the manager's queue merges none.
	eventSamples, eventPause = 20, 500 * time.Millisecond
	mostAgainstSmallTeam     = 3
)

// teamEvent is something that members can cause at will. It returns once the manager has answered, if it does.
type teamEvent struct {
	name  string
	cause func(ctx context.Context, team *v1alpha1.UserConfig, sample int) error
}

// runWideTeam compares a team of the most namespaces that the schema allows with one of three.
func runWideTeam(ctx context.Context, profiles string) error {
	fmt.Printf("\nA team of %d namespaces against one of 3, with %d members, %d cores\n", 1+mostEntries+mostRequests, wideMembers, runtime.NumCPU())
	return withCluster(ctx, func(cluster *harness.Cluster) error {
		f := &fleet{Cluster: cluster, profiles: profiles}
		if err := f.restart(ctx); err != nil {
			return err
		}
		small, errSmall := f.addFullTeam(ctx, "small", 1, 1)
		wide, err := f.addFullTeam(ctx, "wide", mostEntries, mostRequests)
		if err := errors.Join(errSmall, err); err != nil {
			return err
		}
		var missed error
		for i, event := range []teamEvent{{"a new pod", f.addPod}, {"a refused request", f.askInVain}, {"a deleted LimitRange", f.deleteLimitRange}} {
			f.size = i // It names the profiles.
			inSmall, errSmall := f.costOf(ctx, event, small)
			inWide, err := f.costOf(ctx, event, wide)
			if err := errors.Join(errSmall, err); err != nil {
				return fmt.Errorf("%s: %w", event.name, err)
			}
			row(event.name, "%.0f ms of the manager's CPU, against %.1f ms: %.1f x", inWide, inSmall, inWide/inSmall)
			if inWide > mostAgainstSmallTeam*inSmall {
				missed = errors.Join(missed, fmt.Errorf("%s costs over %d times as much in the wide team", event.name, mostAgainstSmallTeam))
			}
		}
		return errors.Join(missed, f.measureWideRevocation(ctx, wide), f.measureQuarantine(ctx, wide))
	})
}

// addFullTeam makes a team with a budget that has used up its requests.
func (f *fleet) addFullTeam(ctx context.Context, name string, entries, requests int) (*v1alpha1.UserConfig, error) {
	config := offering(name, requests)
	config.Spec.Budget, config.Spec.Namespaces = v1alpha1.Quota{"pods": "10000"}, nil
	for i := range entries {
		config.Spec.Namespaces = append(config.Spec.Namespaces, v1alpha1.NamespaceEntry{Name: fmt.Sprint("n", i)})
	}
	for i := range wideMembers {
		config.Spec.Members = append(config.Spec.Members, v1alpha1.Member{Kind: "User", Name: fmt.Sprint("member-", i), Role: v1alpha1.RoleAdmin})
	}
	if err := f.add(ctx, config); err != nil {
		return nil, err
	}
	err := errors.Join(
		inParallel(ctx, requests, func(ctx context.Context, i int) error {
			_, err := f.ask(ctx, config, fmt.Sprint("pr-", i))
			return err
		}),
		// No controller makes it here, and a pod needs it.
		f.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: config.DerivedNamespace("n0"), Name: "default"}}))
	return config, errors.Join(err, f.Client.Get(ctx, client.ObjectKeyFromObject(config), config))
}

// costOf returns the manager's CPU time for one event, in milliseconds.
func (f *fleet) costOf(ctx context.Context, event teamEvent, team *v1alpha1.UserConfig) (float64, error) {
	if err := f.awaitIdle(ctx, 0); err != nil {
		return 0, err
	}
	var profiling errgroup.Group
	profiling.Go(func() error { return f.saveCPUProfiles(ctx, int((eventSamples * eventPause).Seconds())) })
	spent, err := timed(f.Cluster, func() error {
		pace := time.Tick(eventPause)
		for sample := range eventSamples {
			if err := event.cause(ctx, team, sample); err != nil {
				return err
			}
			<-pace
		}
		return f.awaitIdle(ctx, 0)
	})
	return spent.cpu["manager"] * 1000 / eventSamples, errors.Join(err, profiling.Wait())
}

func (f *fleet) addPod(ctx context.Context, team *v1alpha1.UserConfig, sample int) error {
	pod := webPod(team.DerivedNamespace("n0"), team.Name)
	pod.Name, pod.Spec.Tolerations = fmt.Sprint("web-", sample), nil
	return f.Client.Create(ctx, pod)
}

// askInVain deletes the request once it is answered, since a quota bounds how many may wait.
func (f *fleet) askInVain(ctx context.Context, team *v1alpha1.UserConfig, sample int) error {
	request := &v1alpha1.TenantNamespace{ObjectMeta: metav1.ObjectMeta{Namespace: team.NamespaceName(), Name: fmt.Sprint("extra-", sample)}}
	_, err := f.timeWatch(ctx, &v1alpha1.TenantNamespaceList{}, client.InNamespace(request.Namespace),
		func() error { return f.Client.Create(ctx, request) },
		func(event watch.Event) bool {
			seen, ok := event.Object.(*v1alpha1.TenantNamespace)
			return ok && seen.Name == request.Name && len(seen.Status.Conditions) > 0
		})
	return errors.Join(err, f.Client.Delete(ctx, request))
}

func (f *fleet) deleteLimitRange(ctx context.Context, team *v1alpha1.UserConfig, _ int) error {
	limits := &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: team.DerivedNamespace("n0"), Name: render.GuardrailName}}
	_, err := f.timeWatch(ctx, &corev1.LimitRangeList{}, client.InNamespace(limits.Namespace),
		func() error { return f.Client.Delete(ctx, limits) },
		func(event watch.Event) bool { return event.Type == watch.Added })
	return err
}
