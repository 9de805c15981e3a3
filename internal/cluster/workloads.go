package cluster

import (
	"bytes"
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// observeWorkloads adds what the declared objects' steps depend on beside the objects themselves.
func (p *Pass) observeWorkloads(ctx context.Context, declared []render.Object, observed diff.Observed) {
	var rescaled []object.Ref
	for _, want := range declared {
		if want.Body == nil {
			continue
		}
		found := observed.Objects[want.Ref]
		switch current := observed.Ours(want.Ref).(type) {
		case *appsv1.Deployment, *appsv1.StatefulSet:
			// An autoscaler never scales up from zero, so it cannot have asked for that, and would not undo it.
			if asked, present := *want.Kind.Replicas(want.Body), *want.Kind.Replicas(current); asked != nil && !ptr.Equal(asked, present) && ptr.Deref(present, 0) > 0 {
				rescaled = append(rescaled, want.Ref)
			}
		case *batchv1.CronJob:
			found.Trouble, found.Err = p.refusedRun(ctx, current)
		case *corev1.PersistentVolumeClaim:
			found.AwaitsPod, found.Err = p.awaitsPod(ctx, current)
		}
		observed.Objects[want.Ref] = found
	}
	untargeted, err := p.withoutAutoscaler(ctx, slices.Clone(rescaled), observed)
	for _, ref := range rescaled {
		found := observed.Objects[ref]
		if found.Autoscaled = !slices.Contains(untargeted, ref); !found.Autoscaled {
			found.Err = err
		}
		observed.Objects[ref] = found
	}
}

// withoutAutoscaler drops the workloads that an autoscaler targets, an add-on's or the tenant's own. It lists at most once.
func (p *Pass) withoutAutoscaler(ctx context.Context, workloads []object.Ref, observed diff.Observed) ([]object.Ref, error) {
	for _, found := range observed.Objects {
		if autoscaler, ok := found.Object.(*autoscalingv2.HorizontalPodAutoscaler); ok {
			workloads = slices.DeleteFunc(workloads, func(ref object.Ref) bool { return targets(autoscaler, ref) })
		}
	}
	if len(workloads) == 0 {
		return nil, nil
	}
	kind := object.HorizontalPodAutoscaler
	err := p.cluster.scan(ctx, resourceOf(kind, p.namespace), metav1.ListOptions{}, func(item wire.Object) bool {
		mentions := func(ref object.Ref) bool { return bytes.Contains(item.Data, []byte(ref.Name)) }
		if !slices.ContainsFunc(workloads, mentions) {
			return false
		}
		// One that is too heavy to look into is taken for a match, rather than fought.
		matches, autoscaler := mentions, &autoscalingv2.HorizontalPodAutoscaler{}
		if decodeListed(item, autoscaler) {
			matches = func(ref object.Ref) bool { return targets(autoscaler, ref) }
		}
		if !slices.ContainsFunc(workloads, matches) {
			return false
		}
		if metadata, err := item.Metadata(); err == nil {
			p.await(object.Ref{Kind: kind, Name: metadata.Name}, metadata)
			workloads = slices.DeleteFunc(workloads, matches)
		}
		return len(workloads) == 0
	})
	return workloads, err
}

// targets resolves the reference as Kubernetes does, which also knows each kind in lower case.
func targets(autoscaler *autoscalingv2.HorizontalPodAutoscaler, workload object.Ref) bool {
	target, kind := autoscaler.Spec.ScaleTargetRef, workload.Kind
	return target.Name == workload.Name && strings.HasPrefix(target.APIVersion, kind.Group+"/") &&
		slices.Contains([]string{kind.Name(), strings.ToLower(kind.Name())}, target.Kind)
}

// refusedRun reports a CronJob whose latest run cannot make its pod. A run that has only just begun is no fault.
func (p *Pass) refusedRun(ctx context.Context, cronJob *batchv1.CronJob) (*object.Health, error) {
	if len(cronJob.Status.Active) == 0 {
		return nil, nil
	}
	encoded, err := p.cluster.wire.Get(ctx, resourceOf(object.Job, p.namespace), cronJob.Status.Active[len(cronJob.Status.Active)-1].Name)
	job := &batchv1.Job{}
	if err != nil || !decodeListed(encoded, job) || job.Status.Active > 0 || object.JobFinished(job) {
		return nil, client.IgnoreNotFound(err)
	}
	if cause := p.lastWarning(ctx, job.UID, job.CreationTimestamp.Time); cause != "" {
		return new(object.Waiting("its latest Job has no pod: %s", cause)), nil
	}
	return nil, nil
}
