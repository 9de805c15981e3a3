package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

// listProbes make, for each field, an object that its list does not allow. They give nil if the list allows all.
var listProbes = []struct {
	field, what string
	probe       func(allowed []string) client.Object
}{
	{"registries", "an image from another registry", func([]string) client.Object { return admissionpolicy.ProbePod(func(*corev1.PodSpec) {}) }},
	{"hostnames", "an Ingress for another host", func([]string) client.Object {
		return admissionpolicy.ProbeIngress(admissionpolicy.ProbeName + ".invalid")
	}},
	{"storageClasses", "a claim of another class", func([]string) client.Object { return admissionpolicy.ProbeClaim() }},
	{"ingressClasses", "an Ingress of another class", func([]string) client.Object {
		return admissionpolicy.ProbeIngress(admissionpolicy.ProbeName + ".invalid")
	}},
	{"priorityClasses", "another priority class", func([]string) client.Object {
		return templateProbe(func(spec *corev1.PodSpec) { spec.PriorityClassName = admissionpolicy.ProbeName })
	}},
	{"runtimeClasses", "another runtime class", func([]string) client.Object {
		return templateProbe(func(spec *corev1.PodSpec) { spec.RuntimeClassName = new(admissionpolicy.ProbeName) })
	}},
	{"deviceClasses", "a claim for another device class", deviceProbe},
	{"serviceTypes", "a Service of another type", serviceProbe},
	{"nodeSelector", "a pod for other nodes", selectorProbe},
	{"tolerations", "another toleration", func([]string) client.Object {
		return admissionpolicy.ProbePod(func(spec *corev1.PodSpec) {
			spec.Tolerations = []corev1.Toleration{{Key: admissionpolicy.ProbeName, Operator: corev1.TolerationOpExists}}
		})
	}},
}

func (t site) policy(ctx context.Context) (checks []Check) {
	declared := t.ns.Spec.Policy
	lists := admissionpolicy.Lists(declared, t.ns.Config.Name, t.ns.Short)
	for _, p := range listProbes {
		name := "policy." + p.field
		allowed, set := lists[p.field]
		refusedDefault := t.refusedDefault(lists, p.field)
		inForce := admissionpolicy.Deny.ListOn(t.ns.Live, p.field)
		switch probe := p.probe(allowed); {
		case !set:
			checks = append(checks, Check{Name: name, Result: NotDeclared})
		case slices.ContainsFunc(inForce, func(entry string) bool { return !slices.Contains(allowed, entry) }), p.field == "nodeSelector" && len(inForce) < len(allowed):
			checks = append(checks, failed(name, "the Namespace has another list than the spec: "+strings.Join(inForce, ", ")))
		case !t.serves(probe):
			checks = append(checks, passed(name, "the cluster does not serve the kind in version v1, so nothing was tried"))
		case refusedDefault != nil:
			checks = append(checks, failed(name, refusedDefault.Error()))
		case probe == nil:
			checks = append(checks, passed(name, "it allows everything, so there is nothing to try"))
		default:
			// The baseline may be first to refuse that type.
			checks = append(checks, t.refused(ctx, name, p.what, probe, "is not allowed by "+name, admissionpolicy.Probe{Exception: v1alpha1.ExceptionExternalNames}.Refusal()))
		}
	}
	return checks
}

// serves takes nil for a probe that needs no kind.
func (t site) serves(probe client.Object) bool {
	if probe == nil {
		return true
	}
	_, err := t.api.IsObjectNamespaced(probe)
	return !meta.IsNoMatchError(err)
}

// refusedDefault says so if the list refuses an object that names no class.
func (t site) refusedDefault(lists map[string][]string, field string) error {
	for _, class := range admissionpolicy.RefusedBy(lists, t.defaultClasses) {
		if class.Field == field {
			return fmt.Errorf("%s that names no class is refused, since the list lacks the cluster's default class %s", class.Of, class.Name)
		}
	}
	return nil
}

func serviceProbe(allowed []string) client.Object {
	for _, kind := range []corev1.ServiceType{corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort, corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName} {
		if !slices.Contains(allowed, string(kind)) {
			return admissionpolicy.ProbeService(kind)
		}
	}
	return nil
}

func deviceProbe([]string) client.Object {
	return &resourcev1.ResourceClaim{Spec: resourcev1.ResourceClaimSpec{Devices: resourcev1.DeviceClaim{Requests: []resourcev1.DeviceRequest{
		{Name: "probe", Exactly: &resourcev1.ExactDeviceRequest{DeviceClassName: admissionpolicy.ProbeName}},
	}}}}
}

// templateProbe is for a class, since a pod needs one that exists.
func templateProbe(change func(*corev1.PodSpec)) client.Object {
	labels := map[string]string{"app": admissionpolicy.ProbeName}
	return &appsv1.Deployment{Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: admissionpolicy.ProbePod(change).Spec},
	}}
}

func selectorProbe(required []string) client.Object {
	if len(required) == 0 {
		return nil
	}
	key, _, _ := strings.Cut(required[0], "=")
	return admissionpolicy.ProbePod(func(spec *corev1.PodSpec) { spec.NodeSelector = map[string]string{key: admissionpolicy.ProbeName} })
}
