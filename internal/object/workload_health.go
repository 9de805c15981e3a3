package object

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// kstatusOf judges a kind as Flux and kpt do.
func kstatusOf[T Object](kind schema.GroupVersionKind) func(T) Health {
	return func(object T) Health {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return Waiting("cannot be judged: %v", err)
		}
		untyped := &unstructured.Unstructured{Object: content}
		untyped.SetGroupVersionKind(kind)
		switch result, err := status.Compute(untyped); {
		case err != nil:
			return Waiting("cannot be judged: %v", err)
		case result.Status == status.CurrentStatus:
			return Healthy
		case result.Status == status.FailedStatus:
			return Failed(v1alpha1.ReasonAddonFailed, "%s%s; see its pods' events and logs, then mend the add-on's config or version", result.Message, replicaFailure(untyped))
		default:
			return Waiting("%s%s", result.Message, replicaFailure(untyped))
		}
	}
}

// replicaFailure gives the cause when pods are refused, by a quota say, since there are then none to look at.
func replicaFailure(workload *unstructured.Unstructured) string {
	if failure := readUntypedStatus(workload).condition("ReplicaFailure"); failure != nil && failure.Status == metav1.ConditionTrue {
		return " (" + failure.Message + ")"
	}
	return ""
}

// withCause is for the kinds whose controller says only in Events why it makes no pod.
func withCause(health Health, workload metav1.Object) Health {
	if !health.OK() {
		health.CauseInEventsSince = workload.GetCreationTimestamp().Time
	}
	return health
}

func statefulSetHealth(set *appsv1.StatefulSet) Health {
	health := kstatusOf[*appsv1.StatefulSet](apps("StatefulSet"))(set)
	// It makes its next pod once those before are ready, so an unready one is cause enough.
	if status := set.Status; status.Replicas < ptr.Deref(set.Spec.Replicas, 1) &&
		(status.ReadyReplicas == status.Replicas || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement) {
		return withCause(health, set)
	}
	return health
}

func daemonSetHealth(set *appsv1.DaemonSet) Health {
	health := kstatusOf[*appsv1.DaemonSet](apps("DaemonSet"))(set)
	if set.Status.CurrentNumberScheduled < set.Status.DesiredNumberScheduled {
		return withCause(health, set)
	}
	return health
}

// certificateHealth is stricter than kstatus, which takes a Certificate that nobody has looked at for ready.
func certificateHealth(certificate *unstructured.Unstructured) Health {
	reported := readUntypedStatus(certificate)
	current := func(name string) *metav1.Condition {
		if condition := reported.condition(name); condition != nil && condition.ObservedGeneration == certificate.GetGeneration() {
			return condition
		}
		return nil
	}
	switch ready, issuing := current("Ready"), current("Issuing"); {
	case ready == nil:
		return Waiting("waiting for cert-manager; if this lasts, check that it runs")
	case ready.Status == metav1.ConditionTrue:
		return Healthy
	case issuing != nil && issuing.Reason == "Failed":
		return Failed(v1alpha1.ReasonAddonFailed, "was not issued; check its issuer: %s", issuing.Message)
	default:
		return Waiting("%s", ready.Message)
	}
}
