package main

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	clients = 16
	// A namespace, a quota, a limit range, a network policy, a Role and two bindings.
	objectsPerNamespace = 7
	// Every fifth tenant takes its quota from the profile, so that there is a fan-out to measure.
	profileShare = 5
	// withBudget is the first of the teams that divide a budget.
	withBudget = 1
)

func quota() v1alpha1.Quota {
	return v1alpha1.Quota{"requests.cpu": "2", "requests.memory": "4Gi", "pods": "20"}
}

func profile() *v1alpha1.TenantProfile {
	return &v1alpha1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "small"}, Spec: v1alpha1.TenantProfileSpec{ResourceQuota: quota()}}
}

func tenant(i int) *v1alpha1.UserConfig {
	name := fmt.Sprintf("tenant-%05d", i)
	config := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.UserConfigSpec{
		Identity:      v1alpha1.Identity{Username: name, Contact: name + "@example.com"},
		Permissions:   &v1alpha1.Permissions{Resources: []v1alpha1.ResourcePermission{{Resource: "deployment", Level: v1alpha1.LevelEditor}}},
		ResourceQuota: quota(),
		LimitRange: &v1alpha1.LimitRange{Limits: []v1alpha1.Limit{{
			Type: "Container", Max: v1alpha1.ComputeResources{"cpu": "2", "memory": "2Gi"}, Default: v1alpha1.ComputeResources{"cpu": "500m", "memory": "512Mi"},
		}}},
	}}
	if i%profileShare == 0 {
		config.Spec.ResourceQuota, config.Spec.Profile = nil, v1alpha1.ObjectName(profile().Name)
	}
	return config
}

// team is a tenant with four further namespaces. Every fifth divides a budget, in place of a quota for each.
func team(i int) *v1alpha1.UserConfig {
	config := tenant(i)
	config.Spec.Namespaces = []v1alpha1.NamespaceEntry{{Name: "dev"}, {Name: "test"}, {Name: "staging"}, {Name: "prod"}}
	if i%profileShare == withBudget {
		config.Spec.ResourceQuota, config.Spec.Budget = nil, v1alpha1.Quota{"requests.cpu": "10", "requests.memory": "20Gi", "pods": "100"}
	}
	return config
}

// inParallel shares count pieces of work among the clients.
func inParallel(ctx context.Context, count int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for i := range count {
		group.Go(func() error { return work(ctx, i) })
	}
	return group.Wait()
}
