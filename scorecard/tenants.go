package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/render"
)

func lifecycle(ctx context.Context, t *trial) error {
	tenant := t.newTenant("lifecycle")
	return t.take(ctx,
		t.create(tenant), t.ready(tenant), t.complete(tenant),
		t.access(tenant, "create", tenant.NamespaceName(), true),
		do("freeze the tenant", func(ctx context.Context) error {
			return t.api.Patch(ctx, tenant, mergePatch(`{"spec":{"frozen":true}}`))
		}),
		t.access(tenant, "create", tenant.NamespaceName(), false),
		t.access(tenant, "list", tenant.NamespaceName(), true),
		t.delete(tenant), t.gone(tenant), t.gone(namespaceOf(tenant)),
	)
}

func isolation(ctx context.Context, t *trial) error {
	one, other := t.newTenant("isolation"), t.newTenant("isolation")
	one.Spec.Members = append(one.Spec.Members, v1alpha1.Member{Kind: rbacv1.UserKind, Name: owner, Role: v1alpha1.RoleOwner})
	err := t.take(ctx,
		t.create(one), t.create(other), t.ready(one), t.ready(other),
		t.access(one, "list", one.NamespaceName(), true),
		t.access(other, "list", other.NamespaceName(), true),
		t.access(one, "list", other.NamespaceName(), false),
		t.access(other, "list", one.NamespaceName(), false),
		t.access(one, "list", metav1.NamespaceAll, false),
		t.closedToOthers(one.NamespaceName()), t.closedToOthers(other.NamespaceName()),
	)
	if err != nil {
		return err
	}
	return t.tryAsOwner(ctx, one.NamespaceName())
}

func drift(ctx context.Context, t *trial) error {
	tenant, intruder := t.newTenant("drift"), t.newTenant("intruder")
	quota := &corev1.ResourceQuota{ObjectMeta: guardrail(tenant.NamespaceName())}
	return t.take(ctx,
		t.create(tenant), t.ready(tenant),
		do("delete the network policy", func(ctx context.Context) error {
			return t.api.Delete(ctx, &networkingv1.NetworkPolicy{ObjectMeta: guardrail(tenant.NamespaceName())})
		}),
		t.closedToOthers(tenant.NamespaceName()),
		do("raise the quota", func(ctx context.Context) error {
			return t.api.Patch(ctx, quota, mergePatch(`{"spec":{"hard":{"pods":"500"}}}`))
		}),
		expect("the quota is as declared", func(ctx context.Context) error {
			if err := t.api.Get(ctx, client.ObjectKeyFromObject(quota), quota); err != nil || quota.Spec.Hard.Pods().Value() == 5 {
				return err
			}
			return fmt.Errorf("it allows %s pods", quota.Spec.Hard.Pods())
		}),
		do("give the developers' binding to another group", func(ctx context.Context) error { return t.rebind(ctx, tenant, intruder.Name) }),
		expect("no binding names that group", func(ctx context.Context) error {
			var bindings rbacv1.RoleBindingList
			if err := t.api.List(ctx, &bindings, client.InNamespace(tenant.NamespaceName())); err != nil {
				return err
			}
			for _, binding := range bindings.Items {
				if slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool { return subject.Name == intruder.Name }) {
					return fmt.Errorf("%s does", binding.Name)
				}
			}
			return nil
		}),
		t.access(intruder, "list", tenant.NamespaceName(), false),
		t.access(tenant, "create", tenant.NamespaceName(), true),
	)
}

func orphaning(ctx context.Context, t *trial) error {
	tenant := t.newTenant("orphaning")
	tenant.Spec.DeletionPolicy, tenant.Spec.OwnerReferences = v1alpha1.DeletionPolicyOrphan, new(true)
	data := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: tenant.NamespaceName(), Name: "data"}}
	intact := do("the namespace and its data are intact", func(ctx context.Context) error {
		namespace := namespaceOf(tenant)
		if err := t.api.Get(ctx, client.ObjectKeyFromObject(namespace), namespace); err != nil {
			return err
		}
		if namespace.DeletionTimestamp != nil {
			return errors.New("the namespace is being deleted")
		}
		return t.api.Get(ctx, client.ObjectKeyFromObject(data), data)
	})
	return t.take(ctx,
		t.create(tenant), t.ready(tenant),
		do("store data", func(ctx context.Context) error { return t.api.Create(ctx, data) }),
		t.delete(tenant), t.gone(tenant),
		intact, t.complete(tenant), t.access(tenant, "create", tenant.NamespaceName(), true),
		t.create(tenant), t.ready(tenant), intact,
	)
}

func (t *trial) closedToOthers(namespace string) step {
	return expect("the network policy of "+namespace+" admits only its own pods", func(ctx context.Context) error {
		policy := &networkingv1.NetworkPolicy{ObjectMeta: guardrail(namespace)}
		if err := t.api.Get(ctx, client.ObjectKeyFromObject(policy), policy); err != nil {
			return err
		}
		foreign := func(peer networkingv1.NetworkPolicyPeer) bool {
			return peer.NamespaceSelector != nil || peer.IPBlock != nil
		}
		open := func(rule networkingv1.NetworkPolicyIngressRule) bool {
			return len(rule.From) == 0 || slices.ContainsFunc(rule.From, foreign)
		}
		if spec := policy.Spec; spec.PodSelector.Size() > 0 || !slices.Contains(spec.PolicyTypes, networkingv1.PolicyTypeIngress) || slices.ContainsFunc(spec.Ingress, open) {
			return fmt.Errorf("it is %s", &spec)
		}
		return nil
	})
}

func (t *trial) rebind(ctx context.Context, tenant *v1alpha1.UserConfig, group string) error {
	var bindings rbacv1.RoleBindingList
	if err := t.api.List(ctx, &bindings, client.InNamespace(tenant.NamespaceName())); err != nil {
		return err
	}
	for _, binding := range bindings.Items {
		if binding.RoleRef.Name == "zoperator-tenant-developer" {
			binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: group}}
			return t.api.Update(ctx, &binding)
		}
	}
	return errors.New("there is no such binding")
}

func guardrail(namespace string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: render.GuardrailName}
}

func mergePatch(body string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(body)) }
