package survey

import (
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	podsecurity "k8s.io/pod-security-admission/api"
	checks "k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/controllers/kinds"
)

var baselineLevel = podsecurity.LevelVersion{Level: podsecurity.LevelBaseline, Version: podsecurity.LatestVersion()}

var podSecurityChecks = sync.OnceValue(func() checks.Evaluator {
	evaluator, err := checks.NewEvaluator(checks.DefaultChecks(), nil)
	utilruntime.Must(err)
	return evaluator
})

// PodSecurityRefusal is empty for a pod that meets the level.
func PodSecurityRefusal(level podsecurity.LevelVersion, pod *corev1.PodTemplateSpec) string {
	result := checks.AggregateCheckResults(podSecurityChecks().EvaluatePod(level, &pod.ObjectMeta, &pod.Spec))
	return result.ForbiddenReason()
}

// liveTemplate returns nil for an object that is no pod or workload, or that has finished.
func liveTemplate(object client.Object) *corev1.PodTemplateSpec {
	switch object := object.(type) {
	case *corev1.Pod:
		if object.Status.Phase != corev1.PodSucceeded && object.Status.Phase != corev1.PodFailed {
			object.Spec.EphemeralContainers = nil // Its replacement has none.
			return &corev1.PodTemplateSpec{ObjectMeta: object.ObjectMeta, Spec: object.Spec}
		}
	case *batchv1.Job:
		if !kinds.JobFinished(object) {
			return &object.Spec.Template
		}
	case *batchv1.CronJob:
		return &object.Spec.JobTemplate.Spec.Template
	case *corev1.ReplicationController:
		return object.Spec.Template
	case *appsv1.Deployment:
		return &object.Spec.Template
	case *appsv1.StatefulSet:
		return &object.Spec.Template
	case *appsv1.DaemonSet:
		return &object.Spec.Template
	case *appsv1.ReplicaSet:
		return &object.Spec.Template
	}
	return nil
}
