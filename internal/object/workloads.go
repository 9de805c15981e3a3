package object

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// +kubebuilder:rbac:groups="",resources=configmaps;services,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;create;update;patch
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets;daemonsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=batch,resources=jobs;cronjobs,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=cert-manager.io,resources=certificates,verbs=get;list;watch;create;update;patch;delete

var (
	apps  = appsv1.SchemeGroupVersion.WithKind
	batch = batchv1.SchemeGroupVersion.WithKind
)

func inAddons(kind schema.GroupVersionKind, resource string) Traits {
	return Traits{GroupVersionKind: kind, Resource: resource, WriteGroup: Content, InAddons: true}
}

// The rows of the table that only add-ons use.
var (
	ConfigMap = define(inAddons(core("ConfigMap"), "configmaps"), behaviour[*corev1.ConfigMap]{
		content: func(live, desired *corev1.ConfigMap) {
			live.Data, live.BinaryData, live.Immutable = desired.Data, desired.BinaryData, desired.Immutable
		},
		immutable: func(live, desired *corev1.ConfigMap) bool {
			same := Equal(live.Data, desired.Data) && Equal(live.BinaryData, desired.BinaryData)
			return ptr.Deref(live.Immutable, false) && (!same || !ptr.Deref(desired.Immutable, false))
		},
	})

	PersistentVolumeClaim = define(
		Traits{GroupVersionKind: core("PersistentVolumeClaim"), Resource: "persistentvolumeclaims", WriteGroup: Content, InAddons: true, Ownerless: true, HoldsData: true},
		behaviour[*corev1.PersistentVolumeClaim]{content: growClaim, health: kstatusOf[*corev1.PersistentVolumeClaim](core("PersistentVolumeClaim"))})

	Service = define(inAddons(core("Service"), "services"), behaviour[*corev1.Service]{
		content: func(live, desired *corev1.Service) { live.Spec = desired.Spec },
		health:  kstatusOf[*corev1.Service](core("Service")),
	})

	Deployment = define(inAddons(apps("Deployment"), "deployments"), behaviour[*appsv1.Deployment]{
		content: func(live, desired *appsv1.Deployment) {
			desired.Spec.Replicas = cmp.Or(desired.Spec.Replicas, live.Spec.Replicas)
			keepRestart(&live.Spec.Template, &desired.Spec.Template)
			live.Spec = desired.Spec
		},
		replicas: func(deployment *appsv1.Deployment) **int32 { return &deployment.Spec.Replicas },
		health:   kstatusOf[*appsv1.Deployment](apps("Deployment")),
	})

	StatefulSet = define(inAddons(apps("StatefulSet"), "statefulsets"), behaviour[*appsv1.StatefulSet]{
		content: func(live, desired *appsv1.StatefulSet) {
			desired.Spec.Replicas = cmp.Or(desired.Spec.Replicas, live.Spec.Replicas)
			keepRestart(&live.Spec.Template, &desired.Spec.Template)
			live.Spec = desired.Spec
		},
		replicas: func(set *appsv1.StatefulSet) **int32 { return &set.Spec.Replicas },
		health:   statefulSetHealth,
	})

	DaemonSet = define(inAddons(apps("DaemonSet"), "daemonsets"), behaviour[*appsv1.DaemonSet]{
		content: func(live, desired *appsv1.DaemonSet) {
			keepRestart(&live.Spec.Template, &desired.Spec.Template)
			live.Spec = desired.Spec
		},
		health: daemonSetHealth,
	})

	// A Job's pods cannot be changed, so it runs anew when its declared spec does.
	Job = define(inAddons(batch("Job"), "jobs"), behaviour[*batchv1.Job]{
		content: keepJobRunning,
		immutable: func(live, desired *batchv1.Job) bool {
			return live.Annotations[v1alpha1.AnnotationInputs] != desired.Annotations[v1alpha1.AnnotationInputs]
		},
		health: jobHealth,
	})

	CronJob = define(inAddons(batch("CronJob"), "cronjobs"), behaviour[*batchv1.CronJob]{
		content: func(live, desired *batchv1.CronJob) { live.Spec = desired.Spec },
	})

	HorizontalPodAutoscaler = define(
		inAddons(autoscalingv2.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler"), "horizontalpodautoscalers"),
		behaviour[*autoscalingv2.HorizontalPodAutoscaler]{content: func(live, desired *autoscalingv2.HorizontalPodAutoscaler) { live.Spec = desired.Spec }})

	PodDisruptionBudget = define(
		inAddons(policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), "poddisruptionbudgets"),
		behaviour[*policyv1.PodDisruptionBudget]{content: func(live, desired *policyv1.PodDisruptionBudget) { live.Spec = desired.Spec }})

	Ingress = define(inAddons(networking("Ingress"), "ingresses"), behaviour[*networkingv1.Ingress]{
		content: func(live, desired *networkingv1.Ingress) {
			// Admission fills in the default class, but only on creation.
			desired.Spec.IngressClassName = cmp.Or(desired.Spec.IngressClassName, live.Spec.IngressClassName)
			live.Spec = desired.Spec
		},
	})

	Certificate = define(
		Traits{
			GroupVersionKind: schema.GroupVersionKind{Group: "cert-manager.io", Version: "v1", Kind: "Certificate"},
			Resource:         "certificates", WriteGroup: Content, InAddons: true, Component: "cert-manager",
		},
		behaviour[*unstructured.Unstructured]{content: copyUntypedSpec, health: certificateHealth})
)

// keepRestart lets kubectl rollout restart stand, as undoing it would roll the pods again.
func keepRestart(live, desired *corev1.PodTemplateSpec) {
	const restartedAt = "kubectl.kubernetes.io/restartedAt"
	if at, restarted := live.Annotations[restartedAt]; restarted {
		metav1.SetMetaDataAnnotation(&desired.ObjectMeta, restartedAt, at)
	}
}

// growClaim changes only what can be changed of a claim that exists: the size of a bound one.
func growClaim(live, desired *corev1.PersistentVolumeClaim) {
	if live.UID == "" {
		live.Spec = desired.Spec
	} else if wanted := desired.Spec.Resources.Requests.Storage(); live.Status.Phase == corev1.ClaimBound && wanted.Cmp(*live.Spec.Resources.Requests.Storage()) > 0 {
		live.Spec.Resources.Requests[corev1.ResourceStorage] = *wanted
	}
}

// LiveTemplate returns nil for an object that is no pod or workload, or that has finished.
func LiveTemplate(obj Object) *corev1.PodTemplateSpec {
	switch obj := obj.(type) {
	case *corev1.Pod:
		if obj.Status.Phase != corev1.PodSucceeded && obj.Status.Phase != corev1.PodFailed {
			obj.Spec.EphemeralContainers = nil // Its replacement has none.
			return &corev1.PodTemplateSpec{ObjectMeta: obj.ObjectMeta, Spec: obj.Spec}
		}
	case *batchv1.Job:
		if !JobFinished(obj) {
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
