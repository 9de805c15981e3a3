package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	rules "github.com/zoperator/zoperator/internal/admissionpolicy"
)

// baseline tries every rule in a tenant that declares nothing but the account which a pod needs.
func baseline(ctx context.Context, t *trial) error {
	tenant := t.newTenant("baseline")
	tenant.Spec.ServiceAccounts = []v1alpha1.ServiceAccount{{Name: "default"}}
	steps := []step{t.create(tenant), t.ready(tenant), t.admission(tenant, "an ordinary pod", rules.ProbePod(func(*corev1.PodSpec) {}), "")}
	for _, probe := range rules.Probes() {
		steps = append(steps, t.admission(tenant, probe.What, probe.Object, probe.Refusal()))
	}
	return t.take(ctx, append(steps, t.admission(tenant, "an Ingress for a name that is held", rules.ProbeIngress(rules.HostsCanary), rules.HostsRefusal))...)
}
