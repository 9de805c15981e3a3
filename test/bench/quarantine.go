package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/render"
)

const (
	responder  = "responders"
	quarantine = `{"spec": {"quarantine": {"reason": "bench", "responders": [{"kind": "Group", "name": "` + responder + `", "role": "admin"}]}}}`
)

// measureQuarantine puts a team in quarantine, and lifts that again.
func (f *fleet) measureQuarantine(ctx context.Context, config *v1alpha1.UserConfig) error {
	const samples = 5
	var milliseconds []float64
	for range samples {
		if err := errors.Join(f.awaitRollout(ctx, config.Name), f.awaitIdle(ctx, 0)); err != nil {
			return err
		}
		took, err := f.timeQuarantine(ctx, config.DeepCopy())
		if err = errors.Join(err, f.awaitRollout(ctx, config.Name)); err != nil {
			return fmt.Errorf("a quarantine: %w", err)
		}
		milliseconds = append(milliseconds, took.Seconds()*1000)
		if err := f.Client.Patch(ctx, config.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"quarantine": null}}`))); err != nil {
			return err
		}
	}
	row("a quarantine of every namespace", "median %.0f ms, worst %.0f ms, of %d", quantile(milliseconds, 0.5), slices.Max(milliseconds), samples)
	if slices.Max(milliseconds) > longestRevocation.Seconds()*1000 {
		return fmt.Errorf("a quarantine does not land in %s", longestRevocation)
	}
	return f.awaitRollout(ctx, config.Name)
}

// timeQuarantine stops the clock when watches have shown every NetworkPolicy closed, and every binding without its members.
func (f *fleet) timeQuarantine(ctx context.Context, config *v1alpha1.UserConfig) (time.Duration, error) {
	own := client.MatchingLabels{v1alpha1.LabelName: config.Name}
	var bindings rbacv1.RoleBindingList
	if err := f.Client.List(ctx, &bindings, own); err != nil {
		return 0, err
	}
	openPolicies, openBindings := sets.New(config.KnownNamespaces()...), sets.New[client.ObjectKey]()
	for _, binding := range bindings.Items {
		openBindings.Insert(client.ObjectKeyFromObject(&binding))
	}
	if len(openBindings) < len(openPolicies) {
		return 0, errors.New("some namespace has no binding to close")
	}
	// The request is sent once both watches stand.
	var watching sync.WaitGroup
	watching.Add(1)
	ready := sync.OnceFunc(watching.Done)
	policiesClosed := make(chan error, 1)
	go func() {
		defer ready()
		_, err := f.timeWatch(ctx, &networkingv1.NetworkPolicyList{}, own, func() error { ready(); return nil }, func(event watch.Event) bool {
			if policy, ok := event.Object.(*networkingv1.NetworkPolicy); ok && render.IsClosed(policy) {
				openPolicies.Delete(policy.Namespace)
			}
			return len(openPolicies) == 0
		})
		policiesClosed <- err
	}()
	watching.Wait()
	var start time.Time
	_, err := f.timeWatch(ctx, &rbacv1.RoleBindingList{}, own, func() error {
		start = time.Now()
		return f.Client.Patch(ctx, config, client.RawPatch(types.MergePatchType, []byte(quarantine)))
	}, func(event watch.Event) bool {
		binding, ok := event.Object.(*rbacv1.RoleBinding)
		if ok && (event.Type == watch.Deleted || !slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool { return subject.Name != responder })) {
			openBindings.Delete(client.ObjectKeyFromObject(binding))
		}
		return len(openBindings) == 0
	})
	err = errors.Join(err, <-policiesClosed)
	return time.Since(start), err
}
