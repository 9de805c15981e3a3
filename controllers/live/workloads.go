package live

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

	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live/internal/wire"
	"github.com/zoperator/zoperator/controllers/render"
)

// observeWorkload adds what a declared object's step depends on beside the object itself.
func (p *Pass) observeWorkload(ctx context.Context, want render.Object, observed diff.Observed) {
	found := observed.Objects[want.Ref]
	if want.Body == nil {
		return
	}
	switch current := observed.Ours(want.Ref).(type) {
	case *appsv1.Deployment, *appsv1.StatefulSet:
		found.Autoscaled, found.Err = p.autoscaled(ctx, want, observed)
	case *batchv1.CronJob:
		found.Trouble, found.Err = p.refusedRun(ctx, current)
	case *corev1.PersistentVolumeClaim:
		found.AwaitsPod, found.Err = p.awaitsPod(ctx, current)
	default:
		return
	}
	observed.Objects[want.Ref] = found
}

// autoscaled reports whether the replica count differs because of an autoscaler, the add-on's or the tenant's own.
func (p *Pass) autoscaled(ctx context.Context, want render.Object, observed diff.Observed) (scaled bool, err error) {
	declared, present := *want.Kind.Replicas(want.Body), *want.Kind.Replicas(observed.Ours(want.Ref))
	// An autoscaler never scales up from zero, so it cannot have asked for that, and would not undo it.
	if declared == nil || ptr.Equal(declared, present) || ptr.Deref(present, 0) == 0 {
		return false, nil
	}
	for _, found := range observed.Objects {
		if autoscaler, ok := found.Object.(*autoscalingv2.HorizontalPodAutoscaler); ok && targets(autoscaler, want.Ref) {
			return true, nil
		}
	}
	kind := kinds.HorizontalPodAutoscaler
	err = p.cluster.scan(ctx, resourceOf(kind, p.namespace), metav1.ListOptions{}, func(item wire.Object) bool {
		autoscaler := &autoscalingv2.HorizontalPodAutoscaler{}
		if !bytes.Contains(item.Data, []byte(want.Name)) || decodeListed(item, autoscaler) && !targets(autoscaler, want.Ref) {
			return false
		}
		// One that is too heavy to look into is taken for a match, rather than fought.
		if metadata, err := item.Metadata(); err == nil {
			p.await(kinds.Ref{Kind: kind, Name: metadata.Name}, metadata)
			scaled = true
		}
		return scaled
	})
	return scaled, err
}

// targets resolves the reference as Kubernetes does, which also knows each kind in lower case.
func targets(autoscaler *autoscalingv2.HorizontalPodAutoscaler, workload kinds.Ref) bool {
	target, kind := autoscaler.Spec.ScaleTargetRef, workload.Kind
	return target.Name == workload.Name && strings.HasPrefix(target.APIVersion, kind.Group+"/") &&
		slices.Contains([]string{kind.Name(), strings.ToLower(kind.Name())}, target.Kind)
}

// refusedRun reports a CronJob whose latest run cannot make its pod. A run that has only just begun is no fault.
func (p *Pass) refusedRun(ctx context.Context, cronJob *batchv1.CronJob) (*kinds.Health, error) {
	if len(cronJob.Status.Active) == 0 {
		return nil, nil
	}
	encoded, err := p.cluster.wire.Get(ctx, resourceOf(kinds.Job, p.namespace), cronJob.Status.Active[len(cronJob.Status.Active)-1].Name)
	job := &batchv1.Job{}
	if err != nil || !decodeListed(encoded, job) || job.Status.Active > 0 || kinds.JobFinished(job) {
		return nil, client.IgnoreNotFound(err)
	}
	if cause := p.lastWarning(ctx, job.UID, job.CreationTimestamp.Time); cause != "" {
		return new(kinds.Waiting("its latest Job has no pod: %s", cause)), nil
	}
	return nil, nil
}
