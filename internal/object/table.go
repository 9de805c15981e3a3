package object

import (
	"slices"

	sealed "github.com/bitnami/sealed-secrets/pkg/apis/sealedsecrets/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// The manager's rights follow from this table; a test keeps the two in step.
// +kubebuilder:rbac:groups="",resources=namespaces;resourcequotas;limitranges;serviceaccounts;secrets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=networkpolicies,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=rolebindings,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles,verbs=get;list;watch;create;update;patch;delete;escalate;bind
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,verbs=bind
// +kubebuilder:rbac:groups=bitnami.com,resources=sealedsecrets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=external-secrets.io,resources=secretstores;externalsecrets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=external-secrets.io,resources=secretstores/status;externalsecrets/status,verbs=update

// All lists every managed kind.
var All = []*Kind{
	Namespace, ResourceQuota, LimitRange, NetworkPolicy, Role, RoleBinding,
	ServiceAccount, Secret, SealedSecret, SecretStore, ExternalSecret,
	ConfigMap, PersistentVolumeClaim, Service, Deployment, StatefulSet, DaemonSet, Job, CronJob,
	HorizontalPodAutoscaler, PodDisruptionBudget, Ingress, Certificate,
}

var (
	core            = corev1.SchemeGroupVersion.WithKind
	networking      = networkingv1.SchemeGroupVersion.WithKind
	rbac            = rbacv1.SchemeGroupVersion.WithKind
	externalSecrets = schema.GroupVersion{Group: "external-secrets.io", Version: "v1"}.WithKind
)

// The managed kinds.
var (
	Namespace = define(
		Traits{GroupVersionKind: core("Namespace"), Resource: "namespaces", WriteGroup: Guardrail, Ownerless: true},
		behaviour[*corev1.Namespace]{content: stopLabelSync})

	ResourceQuota = define(
		Traits{GroupVersionKind: core("ResourceQuota"), Resource: "resourcequotas", WriteGroup: Guardrail},
		behaviour[*corev1.ResourceQuota]{
			content: func(live, desired *corev1.ResourceQuota) { live.Spec = desired.Spec },
			immutable: func(live, desired *corev1.ResourceQuota) bool {
				return !slices.Equal(live.Spec.Scopes, desired.Spec.Scopes)
			},
		})

	LimitRange = define(
		Traits{GroupVersionKind: core("LimitRange"), Resource: "limitranges", WriteGroup: Guardrail},
		behaviour[*corev1.LimitRange]{content: func(live, desired *corev1.LimitRange) { live.Spec = desired.Spec }})

	NetworkPolicy = define(
		Traits{GroupVersionKind: networking("NetworkPolicy"), Resource: "networkpolicies", WriteGroup: Guardrail, Ownerless: true},
		behaviour[*networkingv1.NetworkPolicy]{content: func(live, desired *networkingv1.NetworkPolicy) { live.Spec = desired.Spec }})

	Role = define(
		Traits{GroupVersionKind: rbac("Role"), Resource: "roles", WriteGroup: Access},
		behaviour[*rbacv1.Role]{content: func(live, desired *rbacv1.Role) { live.Rules = desired.Rules }, narrow: narrowRole})

	RoleBinding = define(
		Traits{GroupVersionKind: rbac("RoleBinding"), Resource: "rolebindings", WriteGroup: Access},
		behaviour[*rbacv1.RoleBinding]{
			content: func(live, desired *rbacv1.RoleBinding) {
				live.Subjects, live.RoleRef = desired.Subjects, desired.RoleRef
			},
			narrow:    narrowBinding,
			immutable: func(live, desired *rbacv1.RoleBinding) bool { return live.RoleRef != desired.RoleRef },
		})

	ServiceAccount = define(
		Traits{GroupVersionKind: core("ServiceAccount"), Resource: "serviceaccounts", WriteGroup: Content, InAddons: true},
		behaviour[*corev1.ServiceAccount]{content: mergeAccount})

	Secret = define(
		Traits{GroupVersionKind: core("Secret"), Resource: "secrets", WriteGroup: Content},
		behaviour[*corev1.Secret]{
			content: func(live, desired *corev1.Secret) {
				live.Type, live.Data, live.Immutable = desired.Type, desired.Data, nil
			},
			immutable: func(live, desired *corev1.Secret) bool {
				return live.Type != desired.Type || ptr.Deref(live.Immutable, false)
			},
		})

	SealedSecret = define(
		Traits{GroupVersionKind: sealed.SchemeGroupVersion.WithKind("SealedSecret"), Resource: "sealedsecrets", WriteGroup: Content, Component: "Sealed Secrets"},
		behaviour[*sealed.SealedSecret]{
			content: copySealedSpec,
			health:  sealedSecretHealth,
		})

	// External Secrets' kinds are untyped: its Go module would bring in every cloud's SDK.
	SecretStore = define(
		Traits{GroupVersionKind: externalSecrets("SecretStore"), Resource: "secretstores", WriteGroup: Content, Component: "External Secrets", StatusLacksGeneration: true},
		behaviour[*unstructured.Unstructured]{content: copyUntypedSpec, health: secretStoreHealth})

	ExternalSecret = define(
		Traits{GroupVersionKind: externalSecrets("ExternalSecret"), Resource: "externalsecrets", WriteGroup: Content, Component: "External Secrets", StatusLacksGeneration: true},
		behaviour[*unstructured.Unstructured]{content: copyUntypedSpec, health: externalSecretHealth})
)
