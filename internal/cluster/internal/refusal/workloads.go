package refusal

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/internal/object"
)

// MakesPods reports whether the kind is one of Kubernetes' own whose controller creates pods.
func MakesPods(kind string) bool {
	return slices.Contains([]string{"ReplicaSet", "StatefulSet", "DaemonSet", "Job", "ReplicationController"}, kind)
}

// MissingPods returns how many its controller is trying to create.
func MissingPods(workload object.Object) int32 {
	if workload.GetDeletionTimestamp() != nil {
		return 0
	}
	switch w := workload.(type) {
	case *appsv1.ReplicaSet:
		return ptr.Deref(w.Spec.Replicas, 1) - w.Status.Replicas
	case *corev1.ReplicationController:
		return ptr.Deref(w.Spec.Replicas, 1) - w.Status.Replicas
	case *appsv1.StatefulSet:
		missing := ptr.Deref(w.Spec.Replicas, 1) - w.Status.Replicas
		// It goes no further than a pod that is not ready, but may lack one before that.
		if w.Spec.PodManagementPolicy != appsv1.ParallelPodManagement && w.Status.ReadyReplicas < w.Status.Replicas {
			return min(missing, 1)
		}
		return missing
	case *appsv1.DaemonSet:
		// A rollout may need one beside the old.
		return max(w.Status.DesiredNumberScheduled-w.Status.CurrentNumberScheduled, min(w.Status.DesiredNumberScheduled-w.Status.UpdatedNumberScheduled, 1))
	case *batchv1.Job:
		if object.JobFinished(w) || ptr.Deref(w.Spec.Suspend, false) || w.Spec.Completions == nil && w.Status.Succeeded > 0 {
			return 0
		}
		wanted := ptr.Deref(w.Spec.Parallelism, 1)
		return min(wanted, ptr.Deref(w.Spec.Completions, wanted)-w.Status.Succeeded) - w.Status.Active
	default:
		return 0
	}
}
