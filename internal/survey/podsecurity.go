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

	"github.com/zoperator/zoperator/internal/object"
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
func liveTemplate(obj client.Object) *corev1.PodTemplateSpec {
	switch obj := obj.(type) {
	case *corev1.Pod:
		if obj.Status.Phase != corev1.PodSucceeded && obj.Status.Phase != corev1.PodFailed {
			obj.Spec.EphemeralContainers = nil // Its replacement has none.
			return &corev1.PodTemplateSpec{ObjectMeta: obj.ObjectMeta, Spec: obj.Spec}
		}
	case *batchv1.Job:
		if !object.JobFinished(obj) {
			return &obj.Spec.Template
		}
	case *batchv1.CronJob:
		return &obj.Spec.JobTemplate.Spec.Template
	case *corev1.ReplicationController:
		return obj.Spec.Template
	case *appsv1.Deployment:
		return &obj.Spec.Template
	case *appsv1.StatefulSet:
		return &obj.Spec.Template
	case *appsv1.DaemonSet:
		return &obj.Spec.Template
	case *appsv1.ReplicaSet:
		return &obj.Spec.Template
	}
	return nil
}
