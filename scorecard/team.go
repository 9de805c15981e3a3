package main

import (
	"context"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func team(ctx context.Context, t *trial) error {
	tenant := t.newTenant("team")
	tenant.Spec.ResourceQuota, tenant.Spec.Budget = nil, v1alpha1.Quota{"pods": "10"}
	tenant.Spec.Namespaces = []v1alpha1.NamespaceEntry{{Name: "dev"}, {Name: "prod", Layer: v1alpha1.Layer{
		ResourceQuota: v1alpha1.Quota{"pods": "5"},
		Members:       []v1alpha1.Member{{Kind: "Group", Name: tenant.Name, Role: "viewer"}},
	}}}
	tenant.Spec.SelfService = &v1alpha1.SelfService{
		MaxNamespaces: 1, Template: &v1alpha1.NamespaceTemplate{Layer: v1alpha1.Layer{ResourceQuota: v1alpha1.Quota{"pods": "1"}}},
	}
	home, dev, prod := tenant.NamespaceName(), tenant.DerivedNamespace("dev"), tenant.DerivedNamespace("prod")
	first, firstNamespace := t.newRequest(tenant, "first")
	second, secondNamespace := t.newRequest(tenant, "second")
	asking := authorizationv1.ResourceAttributes{Verb: "create", Group: v1alpha1.GroupVersion.Group, Resource: "tenantnamespaces", Namespace: home}
	return t.take(ctx,
		t.create(tenant), t.ready(tenant),
		t.share(home, 2), t.share(dev, 2), t.share(prod, 5),
		t.access(tenant, "create", dev, true), t.access(tenant, "list", prod, true), t.access(tenant, "create", prod, false),
		t.closedToOthers(dev), t.closedToOthers(prod),

		t.review(tenant, asking, true),
		t.ask(first), t.answered(first, v1alpha1.ReasonResourcesCreated),
		t.share(firstNamespace, 1), t.access(tenant, "create", firstNamespace, true), t.closedToOthers(firstNamespace),
		t.ask(second), t.answered(second, v1alpha1.ReasonLimitReached),
		do("delete the request "+first.Name, func(ctx context.Context) error { return t.api.Delete(ctx, first) }),
		t.gone(namespaceNamed(firstNamespace)), t.answered(second, v1alpha1.ReasonResourcesCreated),

		t.delete(tenant), t.gone(tenant),
		t.gone(namespaceNamed(home)), t.gone(namespaceNamed(dev)), t.gone(namespaceNamed(prod)), t.gone(namespaceNamed(secondNamespace)),
	)
}

func (t *trial) newRequest(tenant *v1alpha1.UserConfig, name string) (request *v1alpha1.TenantNamespace, namespace string) {
	namespace = tenant.DerivedNamespace(name)
	t.requested = append(t.requested, namespace)
	return &v1alpha1.TenantNamespace{ObjectMeta: metav1.ObjectMeta{Namespace: tenant.NamespaceName(), Name: name}}, namespace
}

// ask tries again, since the API server's quota admission may not have seen home's quota counted yet.
func (t *trial) ask(request *v1alpha1.TenantNamespace) step {
	return expect("ask for "+request.Name, func(ctx context.Context) error { return t.api.Create(ctx, request) })
}

func (t *trial) answered(request *v1alpha1.TenantNamespace, reason string) step {
	return expect("the request "+request.Name+" is answered with "+reason, func(ctx context.Context) error {
		if err := t.api.Get(ctx, client.ObjectKeyFromObject(request), request); err != nil {
			return err
		}
		if ready := meta.FindStatusCondition(request.Status.Conditions, v1alpha1.ConditionReady); ready == nil || ready.Reason != reason {
			return fmt.Errorf("it has the conditions %v", request.Status.Conditions)
		}
		return nil
	})
}

// share does not wait: Ready must mean that the API server enforces the quota.
func (t *trial) share(namespace string, pods int64) step {
	return do(fmt.Sprintf("%s has %d of the budget's pods", namespace, pods), func(ctx context.Context) error {
		quota := &corev1.ResourceQuota{ObjectMeta: guardrail(namespace)}
		if err := t.api.Get(ctx, client.ObjectKeyFromObject(quota), quota); err != nil || quota.Status.Hard.Pods().Value() == pods {
			return err
		}
		return fmt.Errorf("its quota enforces %s", quota.Status.Hard.Pods())
	})
}
