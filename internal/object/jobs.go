package object

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// queueLabel hands a Job to Kueue, which suspends it and lowers its parallelism until there is room.
const queueLabel = "kueue.x-k8s.io/queue-name"

// keepJobRunning puts back the two fields by which a Job that exists can be stopped without failing.
func keepJobRunning(live, desired *batchv1.Job) {
	switch {
	case live.UID == "":
		live.Spec = desired.Spec
	case JobFinished(live), ptr.Deref(desired.Spec.Suspend, false), live.Labels[queueLabel] != "":
	default:
		// Any other parallelism stays, since lowering it would delete running pods.
		if live.Spec.Suspend = new(false); ptr.Deref(live.Spec.Parallelism, 1) == 0 {
			live.Spec.Parallelism = new(ptr.Deref(desired.Spec.Parallelism, 1))
		}
	}
}

// JobFinished reports whether a Job will make no more pods.
func JobFinished(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
	})
}

// jobHealth is stricter than kstatus, which takes any Job that has started for healthy.
func jobHealth(job *batchv1.Job) Health {
	status := job.Status
	finishing := status.UncountedTerminatedPods != nil && len(status.UncountedTerminatedPods.Succeeded) > 0 ||
		status.Succeeded >= ptr.Deref(job.Spec.Completions, 1)
	switch {
	case JobFinished(job):
	case ptr.Deref(job.Spec.Suspend, false):
		return Waiting("is suspended")
	case status.StartTime != nil && status.Active == 0 && !finishing:
		return withCause(Waiting("has no pod"), job)
	}
	return kstatusOf[*batchv1.Job](batch("Job"))(job)
}
