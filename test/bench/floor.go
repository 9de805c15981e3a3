package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/test/harness"
)

// runFloor makes the least writes that a tenant needs, as a cluster admin, with
// no watch, read or Event. Its objects are rendered before the clock starts.
func runFloor(ctx context.Context, cluster *harness.Cluster, count int) (time.Duration, error) {
	objects := make([][]kinds.Object, count)
	for i := range objects {
		home := resolve.Config(resolve.Input{Config: tenant(i), Profile: profile(), Claim: tenancy.Decide(tenant(i), nil, "")}).Home
		for _, step := range diff.Steps(home, render.Namespace(home, render.Sources{}), diff.Observed{}) {
			if step.Action != diff.Apply {
				continue
			}
			body := step.Kind.Merge(nil, step.Body)
			body.GetObjectKind().SetGroupVersionKind(step.Kind.GroupVersionKind)
			objects[i] = append(objects[i], body)
		}
		if len(objects[i]) != objectsPerTenant {
			return 0, fmt.Errorf("a tenant has %d objects, not %d", len(objects[i]), objectsPerTenant)
		}
	}
	start := time.Now()
	err := inParallel(ctx, count, func(ctx context.Context, i int) error {
		return provisionByHand(ctx, cluster.Client, tenant(i), objects[i])
	})
	return time.Since(start), err
}

func provisionByHand(ctx context.Context, api client.Client, config *v1alpha1.UserConfig, objects []kinds.Object) error {
	if err := api.Create(ctx, config); err != nil {
		return err
	}
	before := config.DeepCopy()
	config.Finalizers = []string{v1alpha1.Finalizer}
	if err := api.Patch(ctx, config, client.MergeFrom(before)); err != nil {
		return err
	}
	before, now := config.DeepCopy(), metav1.Now()
	config.Status = v1alpha1.UserConfigStatus{
		State: v1alpha1.StateActive, DeploymentStatus: v1alpha1.Success, ObservedGeneration: 1, LastUpdated: &now, FirstReady: &now,
		Namespace: config.NamespaceName(), NamespaceOrigin: v1alpha1.OriginCreated,
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonResourcesCreated, LastTransitionTime: now}},
	}
	for _, object := range objects {
		apiVersion, kind := object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
		// The client sends built-in kinds as protobuf.
		if err := api.Create(ctx, object); err != nil {
			return err
		}
		config.Status.Resources = append(config.Status.Resources, v1alpha1.ResourceStatus{
			APIVersion: apiVersion, Kind: kind, Name: object.GetName(), Status: v1alpha1.Success, UID: object.GetUID(),
		})
	}
	return api.Status().Patch(ctx, config, client.MergeFrom(before))
}
