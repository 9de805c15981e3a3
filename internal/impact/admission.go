package impact

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	podsecurity "k8s.io/pod-security-admission/api"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/survey"
)

func byPodSecurity(namespace *corev1.Namespace) judge {
	// A label that does not parse counts as restricted, as in the API server.
	levels, _ := podsecurity.PolicyToEvaluate(namespace.Labels, podsecurity.Policy{
		Enforce: podsecurity.LevelVersion{Level: podsecurity.LevelPrivileged, Version: podsecurity.LatestVersion()},
	})
	return func(object running) string {
		if object.pod == nil {
			return ""
		}
		return survey.PodSecurityRefusal(levels.Enforce, object.pod)
	}
}

func byPolicy(namespace *corev1.Namespace, cluster Cluster) judge {
	return func(object running) string {
		if namespace.Labels[admissionpolicy.Deny.Label()] != "true" {
			return ""
		}
		kind, judged := object.kind, runtime.Object(object.other)
		if object.pod != nil {
			// Any kind with a template will do, and spares the pod's own rules about what is added to it later.
			template := *object.pod
			if object.admitted {
				template.Spec.NodeSelector = map[string]string{}
				for _, entry := range admissionpolicy.Deny.ListOn(namespace, "nodeSelector") {
					key, value, _ := strings.Cut(entry, "=")
					template.Spec.NodeSelector[key] = value
				}
			}
			kind, judged = "ReplicationController", &corev1.ReplicationController{Spec: corev1.ReplicationControllerSpec{Template: &template}}
		}
		return PolicyRefusal(namespace, kind, judged, cluster)
	}
}
