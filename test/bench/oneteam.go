package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	toolswatch "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const medianRequest = time.Second

// offering is a team with a budget and self-service, for which a request takes the most work.
func offering(name string, requests int) *v1alpha1.UserConfig {
	config := team(withBudget)
	config.Name, config.Spec.Identity.Username = name, name
	config.Spec.SelfService = &v1alpha1.SelfService{MaxNamespaces: int32(requests), Template: &v1alpha1.NamespaceTemplate{
		Layer: v1alpha1.Layer{ResourceQuota: v1alpha1.Quota{"requests.cpu": "100m", "requests.memory": "128Mi", "pods": "1"}},
	}}
	return config
}

// measureRequests has one team ask again and again, so that each request finds more namespaces than the last.
func (f *fleet) measureRequests(ctx context.Context) error {
	samples := min(50, f.size)
	config := offering("asking", samples)
	if err := f.add(ctx, config); err != nil {
		return err
	}
	milliseconds := make([]float64, samples)
	for i := range milliseconds {
		took, err := f.ask(ctx, config, fmt.Sprint("pr-", i))
		if err != nil {
			return fmt.Errorf("a request: %w", err)
		}
		milliseconds[i] = took.Seconds() * 1000
	}
	row("a request, created to Ready", "median %.0f ms, worst %.0f ms, of %d", quantile(milliseconds, 0.5), slices.Max(milliseconds), samples)
	if quantile(milliseconds, 0.5) > medianRequest.Seconds()*1000 {
		return fmt.Errorf("a request takes over %s at the median", medianRequest)
	}
	return nil
}

func (f *fleet) ask(ctx context.Context, config *v1alpha1.UserConfig, name string) (time.Duration, error) {
	request := &v1alpha1.TenantNamespace{ObjectMeta: metav1.ObjectMeta{Namespace: config.NamespaceName(), Name: name}}
	return f.timeWatch(ctx, &v1alpha1.TenantNamespaceList{}, client.InNamespace(request.Namespace),
		func() error { return f.Client.Create(ctx, request) },
		func(event watch.Event) bool {
			seen, ok := event.Object.(*v1alpha1.TenantNamespace)
			return ok && seen.Name == name && meta.IsStatusConditionTrue(seen.Status.Conditions, v1alpha1.ConditionReady)
		})
}

// measureWideRevocation removes one member after another.
func (f *fleet) measureWideRevocation(ctx context.Context, config *v1alpha1.UserConfig) error {
	const samples = 5
	var milliseconds []float64
	for _, leaving := range config.Spec.Members[:samples] {
		if err := errors.Join(f.awaitRollout(ctx, config.Name), f.awaitIdle(ctx, 0)); err != nil {
			return err
		}
		took, err := f.removeFirstMember(ctx, config.DeepCopy(), leaving.Name)
		if err != nil {
			return fmt.Errorf("a revocation in a wide team: %w", err)
		}
		milliseconds = append(milliseconds, took.Seconds()*1000)
	}
	row("a member out of every namespace", "median %.0f ms, worst %.0f ms, of %d", quantile(milliseconds, 0.5), slices.Max(milliseconds), samples)
	if slices.Max(milliseconds) > longestRevocation.Seconds()*1000 {
		return fmt.Errorf("a member is not out of all namespaces in %s", longestRevocation)
	}
	return nil
}

func (f *fleet) removeFirstMember(ctx context.Context, config *v1alpha1.UserConfig, name string) (time.Duration, error) {
	left := config.KnownNamespaces()
	return f.timeWatch(ctx, &rbacv1.RoleBindingList{}, client.MatchingFields{"metadata.name": adminBinding},
		func() error {
			return f.Client.Patch(ctx, config, client.RawPatch(types.JSONPatchType, []byte(`[{"op": "remove", "path": "/spec/members/0"}]`)))
		},
		func(event watch.Event) bool {
			binding, ok := event.Object.(*rbacv1.RoleBinding)
			if ok && (event.Type == watch.Deleted || !slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool { return subject.Name == name })) {
				left = slices.DeleteFunc(left, func(namespace string) bool { return namespace == binding.Namespace })
			}
			return len(left) == 0
		})
}

// timeWatch runs from before the request until the changes that follow it are all that is awaited.
func (f *fleet) timeWatch(ctx context.Context, list client.ObjectList, which client.ListOption, request func() error, done func(watch.Event) bool) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	// A version from the watch cache, so that the watch need not wait for that to catch up.
	if err := f.Client.List(ctx, list, which, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}); err != nil {
		return 0, err
	}
	open := func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		return f.Client.Watch(ctx, list, which, &client.ListOptions{Raw: &options})
	}
	// The API server ends a watch that falls behind in a burst.
	watcher, err := toolswatch.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &toolscache.ListWatch{WatchFuncWithContext: open})
	if err != nil {
		return 0, err
	}
	defer watcher.Stop()
	start := time.Now()
	if err := request(); err != nil {
		return 0, err
	}
	for event := range watcher.ResultChan() {
		if done(event) {
			return time.Since(start), nil
		}
	}
	return 0, errors.New("the watch ended first")
}
