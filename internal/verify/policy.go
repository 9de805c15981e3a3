package verify

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/policy"
)

// listProbes make, for each field, an object that its list does not allow. They give nil if the list allows all.
var listProbes = []struct {
	field, what string
	probe       func(allowed []string) client.Object
}{
	{"registries", "an image from another registry", func([]string) client.Object { return pod(func(*corev1.PodSpec) {}) }},
	{"hostnames", "an Ingress for another host", func([]string) client.Object { return ingress() }},
	{"storageClasses", "a claim of another class", func([]string) client.Object { return claim() }},
	{"ingressClasses", "an Ingress of another class", func([]string) client.Object { return ingress() }},
	{"priorityClasses", "another priority class", priorityProbe},
	{"serviceTypes", "a Service of another type", serviceProbe},
	{"nodeSelector", "a pod for other nodes", selectorProbe},
	{"tolerations", "another toleration", func([]string) client.Object {
		return pod(func(spec *corev1.PodSpec) {
			spec.Tolerations = []corev1.Toleration{{Key: probeName, Operator: corev1.TolerationOpExists}}
		})
	}},
}

func (t site) policy(ctx context.Context) (checks []Check) {
	declared := t.ns.Config.Spec.Policy
	lists := policy.Lists(declared, t.ns.Config.Name)
	for _, p := range listProbes {
		name := "policy." + p.field
		allowed, set := lists[p.field]
		inForce := policy.Deny.ListOn(t.ns.Live, p.field)
		switch probe := p.probe(allowed); {
		case !set:
			checks = append(checks, Check{Name: name, Result: NotDeclared})
		case slices.ContainsFunc(inForce, func(entry string) bool { return !slices.Contains(allowed, entry) }), p.field == "nodeSelector" && len(inForce) < len(allowed):
			checks = append(checks, failed(name, "the Namespace has another list than the spec: "+strings.Join(inForce, ", ")))
		case probe == nil:
			checks = append(checks, passed(name, "it allows everything, so there is nothing to try"))
		default:
			checks = append(checks, t.refused(ctx, name, p.what, probe, "is not allowed by "+name))
		}
	}
	if declared == nil {
		return append(checks, Check{Name: "policy: nodeName", Result: NotDeclared}, Check{Name: "policy: externalIPs", Result: NotDeclared})
	}
	borrowed := service(corev1.ServiceTypeClusterIP)
	borrowed.Spec.ExternalIPs = []string{"192.0.2.1"}
	return append(checks,
		t.refused(ctx, "policy: nodeName", "a pod that picks its node", pod(func(spec *corev1.PodSpec) { spec.NodeName = probeName }), `nodeName "`+probeName+`" is not allowed`),
		t.refused(ctx, "policy: externalIPs", "a Service with externalIPs", borrowed, `"192.0.2.1" is not allowed`))
}

func ingress() *networkingv1.Ingress {
	return &networkingv1.Ingress{Spec: networkingv1.IngressSpec{IngressClassName: new(probeName), Rules: []networkingv1.IngressRule{{Host: probeName + ".invalid"}}}}
}

func claim() *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: new(probeName), AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}
}

func service(kind corev1.ServiceType) *corev1.Service {
	probe := &corev1.Service{Spec: corev1.ServiceSpec{Type: kind, Ports: []corev1.ServicePort{{Port: 80}}}}
	if kind == corev1.ServiceTypeExternalName {
		probe.Spec.ExternalName = probeName + ".invalid"
	}
	return probe
}

func serviceProbe(allowed []string) client.Object {
	for _, kind := range []corev1.ServiceType{corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort, corev1.ServiceTypeExternalName, corev1.ServiceTypeClusterIP} {
		if !slices.Contains(allowed, string(kind)) {
			return service(kind)
		}
	}
	return nil
}

// priorityProbe needs a class that exists for a pod, but not for a template.
func priorityProbe(allowed []string) client.Object {
	for _, class := range []string{"system-node-critical", "system-cluster-critical"} {
		if !slices.Contains(allowed, class) {
			return pod(func(spec *corev1.PodSpec) { spec.PriorityClassName = class })
		}
	}
	labels := map[string]string{"app": probeName}
	return &appsv1.Deployment{Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod(func(spec *corev1.PodSpec) { spec.PriorityClassName = probeName }).Spec},
	}}
}

func selectorProbe(required []string) client.Object {
	if len(required) == 0 {
		return nil
	}
	key, _, _ := strings.Cut(required[0], "=")
	return pod(func(spec *corev1.PodSpec) { spec.NodeSelector = map[string]string{key: probeName} })
}
