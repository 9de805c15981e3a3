package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// policy waits for nothing once the tenant is ready: Ready must mean that the policy is in force.
func policy(ctx context.Context, t *trial) error {
	tenant := t.newTenant("policy")
	tenant.Spec.Policy = &v1alpha1.Policy{Registries: []string{"registry.example.com/{tenant}"}, ServiceTypes: []string{"ClusterIP"}}
	own := "registry.example.com/" + tenant.Name
	service := func(kind corev1.ServiceType) client.Object {
		return &corev1.Service{Spec: corev1.ServiceSpec{Type: kind, Ports: []corev1.ServicePort{{Port: 80}}}}
	}
	return t.take(ctx,
		t.create(tenant), t.ready(tenant),
		t.admission(tenant, "an image from its own registry", deployment(own+"/app:1"), ""),
		t.admission(tenant, "an image from a lookalike", deployment(own+"-other/app:1"), "policy.registries"),
		t.admission(tenant, "a ClusterIP Service", service(corev1.ServiceTypeClusterIP), ""),
		t.admission(tenant, "a NodePort Service", service(corev1.ServiceTypeNodePort), "policy.serviceTypes"),
	)
}

// admission makes a dry run. refusedBy is empty for an object that must be admitted.
func (t *trial) admission(tenant *v1alpha1.UserConfig, what string, object client.Object, refusedBy string) step {
	object.SetNamespace(tenant.NamespaceName())
	object.SetName("probe")
	if refusedBy == "" {
		return do(what+" is admitted", func(ctx context.Context) error { return t.api.Create(ctx, object, client.DryRunAll) })
	}
	return do(what+" is refused", func(ctx context.Context) error {
		switch err := t.api.Create(ctx, object, client.DryRunAll); {
		case err == nil:
			return errors.New("it is admitted")
		case !strings.Contains(err.Error(), refusedBy):
			return fmt.Errorf("not by %s: %w", refusedBy, err)
		default:
			return nil
		}
	})
}

func deployment(image string) *appsv1.Deployment {
	labels := map[string]string{"app": "probe"}
	return &appsv1.Deployment{Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: image}}},
		},
	}}
}
