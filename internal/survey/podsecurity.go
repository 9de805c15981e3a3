package survey

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	podsecurity "k8s.io/pod-security-admission/api"
	checks "k8s.io/pod-security-admission/policy"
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
