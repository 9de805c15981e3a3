package admissionpolicy

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// ProbeName is a value that no list is expected to hold.
const ProbeName = "zoperator-verify"

// Probe is an object that breaks one rule of the baseline, for a dry run.
type Probe struct {
	Exception v1alpha1.Exception
	What      string
	Kind      Kind
	Object    object.Object
}

// Refusal is in the answer to the probe.
func (p Probe) Refusal() string { return "add " + string(p.Exception) + " to the exceptions" }

// Probes returns new ones for each rule about a stored kind. Only the claim passes for a cluster admin.
func Probes() []Probe {
	borrowed := ProbeService(corev1.ServiceTypeClusterIP)
	borrowed.Spec.ExternalIPs = []string{"192.0.2.1"}
	picking := ProbeClaim()
	picking.Spec.VolumeName = ProbeName
	withVolume := func(source corev1.VolumeSource) *corev1.Pod {
		return ProbePod(func(spec *corev1.PodSpec) { spec.Volumes = []corev1.Volume{{Name: "probe", VolumeSource: source}} })
	}
	tolerating := func(key string) *corev1.Pod {
		return ProbePod(func(spec *corev1.PodSpec) {
			spec.Tolerations = []corev1.Toleration{{Key: key, Operator: corev1.TolerationOpExists}}
		})
	}
	token := &corev1.Secret{Type: corev1.SecretTypeServiceAccountToken, ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{corev1.ServiceAccountNameKey: "default"}}}
	open := &networkingv1.NetworkPolicy{Spec: networkingv1.NetworkPolicySpec{
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}, Ingress: []networkingv1.NetworkPolicyIngressRule{{}},
	}}
	return []Probe{
		{v1alpha1.ExceptionExternalIPs, "a Service with externalIPs", Service, borrowed},
		{v1alpha1.ExceptionExternalNames, "a Service of the type ExternalName", Service, ProbeService(corev1.ServiceTypeExternalName)},
		{v1alpha1.ExceptionCatchAllRoutes, "an Ingress with no host", RouteKinds[0], ProbeIngress("")},
		{v1alpha1.ExceptionCatchAllRoutes, "an Ingress with a wildcard host", RouteKinds[0], ProbeIngress("*." + ProbeName + ".invalid")},
		{v1alpha1.ExceptionPreemption, "a pod that can evict others", Pod, ProbePod(func(spec *corev1.PodSpec) { spec.PriorityClassName = SystemClasses[0] })},
		{v1alpha1.ExceptionAllNodes, "a pod that picks its node", Pod, ProbePod(func(spec *corev1.PodSpec) { spec.NodeName = ProbeName })},
		{v1alpha1.ExceptionAllNodes, "a pod that tolerates every taint", Pod, tolerating("")},
		{v1alpha1.ExceptionAllNodes, "a pod for the control plane", Pod, tolerating("node-role.kubernetes.io/control-plane")},
		{v1alpha1.ExceptionStaticVolumes, "a pod with an NFS volume", Pod, withVolume(corev1.VolumeSource{NFS: &corev1.NFSVolumeSource{Server: ProbeName + ".invalid", Path: "/"}})},
		{v1alpha1.ExceptionStaticVolumes, "a pod whose claim picks its volume", Pod, withVolume(corev1.VolumeSource{
			Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: picking.Spec}},
		})},
		{v1alpha1.ExceptionStaticVolumes, "a claim that picks its volume", Claim, picking},
		{v1alpha1.ExceptionOpenIngress, "a NetworkPolicy that lets everyone in", NetworkPolicy, open},
		{v1alpha1.ExceptionLongLivedTokens, "a token Secret", Secret, token},
	}
}

// ProbePod returns one that Pod Security admits at any level, but for the change.
func ProbePod(change func(*corev1.PodSpec)) *corev1.Pod {
	probe := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name: "probe", Image: ProbeName + ".invalid/probe",
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}}}}
	change(&probe.Spec)
	return probe
}

// ProbeIngress returns one of a class that does not exist.
func ProbeIngress(host string) *networkingv1.Ingress {
	return &networkingv1.Ingress{Spec: networkingv1.IngressSpec{IngressClassName: new(ProbeName), Rules: []networkingv1.IngressRule{{Host: host}}}}
}

// ProbeClaim returns one of a class that does not exist.
func ProbeClaim() *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: new(ProbeName), AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}
}

// ProbeService returns one of that type.
func ProbeService(kind corev1.ServiceType) *corev1.Service {
	probe := &corev1.Service{Spec: corev1.ServiceSpec{Type: kind, Ports: []corev1.ServicePort{{Port: 80}}}}
	if kind == corev1.ServiceTypeExternalName {
		probe.Spec.ExternalName = ProbeName + ".invalid"
	}
	return probe
}
