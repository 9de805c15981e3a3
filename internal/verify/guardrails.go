package verify

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// guardrail compares the live object with what the spec gives.
func (t site) guardrail(ctx context.Context, name string, kind *object.Kind) Check {
	i := slices.IndexFunc(t.declared.Objects, func(obj render.Object) bool { return obj.Kind == kind })
	if i < 0 {
		return Check{Name: name, Result: NotDeclared}
	}
	declared, stored := t.declared.Objects[i], kind.New()
	if declared.Problem != nil {
		return failed(name, declared.Problem.Message)
	}
	err := t.api.Get(ctx, client.ObjectKey{Namespace: t.ns.Name, Name: declared.Name}, stored)
	switch quota, isQuota := stored.(*corev1.ResourceQuota); {
	case apierrors.IsNotFound(err):
		return failed(name, declared.String()+" does not exist")
	case err != nil:
	case !sameSpec(stored, kind.Merge(stored, declared.Body)):
		return failed(name, declared.String()+" is not as declared")
	case isQuota && !equality.Semantic.DeepEqual(quota.Status.Hard, quota.Spec.Hard):
		return failed(name, declared.String()+" is not in force, since Kubernetes has not counted it")
	}
	return judged(name, nil, err, declared.String()+" is as declared")
}

func sameSpec(stored, declared object.Object) bool {
	declared.SetLabels(stored.GetLabels())
	declared.SetAnnotations(stored.GetAnnotations())
	declared.SetOwnerReferences(stored.GetOwnerReferences())
	return equality.Semantic.DeepEqual(stored, declared)
}

// networkPolicy also looks at the others, since what policies allow adds up.
func (t site) networkPolicy(ctx context.Context) Check {
	own := t.guardrail(ctx, "networkPolicy", object.NetworkPolicy)
	if own.Result == NotDeclared {
		if check, is := t.lifted(own.Name, v1alpha1.ExceptionNoIsolation); is {
			return check
		}
		return failed(own.Name, "the namespace is not isolated yet")
	}
	if own.Result != Pass {
		return own
	}
	var all networkingv1.NetworkPolicyList
	err := t.api.List(ctx, &all, client.InNamespace(t.ns.Name))
	var findings, opening []string
	for _, other := range all.Items {
		widensEgress := render.AllowsEgress(&other) && render.RestrictsEgress(t.ns.Spec.NetworkPolicy)
		switch {
		case other.Name == render.GuardrailName, !render.AllowsIngress(&other) && !render.AllowsEgress(&other):
		case t.ns.Config.Quarantined():
			findings = append(findings, "NetworkPolicy/"+other.Name+" allows traffic in spite of the quarantine")
		case isTemplated(t.ns.Previous, object.NetworkPolicy, "", &other), isTemplated(t.tenant.Home.Previous, object.NetworkPolicy, t.ns.Name, &other):
		case t.ns.Record.Guarded && widensEgress:
			findings = append(findings, "NetworkPolicy/"+other.Name+" has egress rules, though egress is restricted")
		case !t.ns.Record.Guarded:
			findings = append(findings, "NetworkPolicy/"+other.Name+" allows traffic beside what is declared")
		case render.AllowsIngress(&other):
			opening = append(opening, other.Name)
		}
	}
	if opening != nil {
		return judged(own.Name, findings, err, fmt.Sprintf("%s; %d others, such as %s, open ingress to the tenant's own pods, as the guard allows", own.Detail, len(opening), opening[0]))
	}
	return judged(own.Name, findings, err, own.Detail+", and no other allows more than is declared")
}

func (t site) podSecurity(ctx context.Context) Check {
	const name = "privileged pods"
	level := render.PodSecurity(t.ns)
	if check, is := t.lifted(name, v1alpha1.ExceptionPodSecurity); is {
		return check
	} else if level == "privileged" {
		return Check{Name: name, Result: Excepted, Detail: "namespace.podSecurity is privileged"}
	}
	// OpenShift's own admission comes first.
	refusals := []string{"violates PodSecurity", "security context constraint"}
	check := t.refused(ctx, name, "a pod with the node's processes and files", admissionpolicy.ProbePod(func(spec *corev1.PodSpec) {
		spec.HostPID = true
		spec.Volumes = []corev1.Volume{{Name: "node", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/"}}}}
	}), refusals...)
	if check.Result != Pass || level != "restricted" {
		return check
	}
	return t.refused(ctx, name, "a pod that runs as root", admissionpolicy.ProbePod(func(spec *corev1.PodSpec) {
		spec.Containers[0].SecurityContext.RunAsNonRoot, spec.Containers[0].SecurityContext.RunAsUser = nil, new(int64(0))
	}), refusals...)
}
