package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	policies "github.com/zoperator/zoperator/internal/admissionpolicy"
)

// owner is the one user that the tests may impersonate.
const owner = "zoperator-scorecard-owner"

// tryAsOwner makes dry runs of what an owner may do, and of what only the guard refuses it.
func (t *trial) tryAsOwner(ctx context.Context, namespace string) error {
	config := rest.CopyConfig(t.config)
	config.Impersonate = rest.ImpersonationConfig{UserName: owner}
	as, err := client.New(config, client.Options{Scheme: t.api.Scheme(), Mapper: t.api.RESTMapper(), DryRun: new(true)})
	if err != nil {
		return err
	}
	bind := func(subject rbacv1.Subject) func(context.Context) error {
		return func(ctx context.Context) error {
			return as.Create(ctx, &rbacv1.RoleBinding{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "chart"}, Subjects: []rbacv1.Subject{subject},
				RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "zoperator-tenant-viewer"},
			})
		}
	}
	refused := func(what string, try func(context.Context) error) step {
		return do("the guard keeps an owner from "+what, func(ctx context.Context) error {
			switch err := try(ctx); {
			case err == nil:
				return errors.New("it is admitted")
			case !strings.Contains(err.Error(), policies.GuardRefusal):
				return fmt.Errorf("it is refused, but not by the guard: %w", err)
			default:
				return nil
			}
		})
	}
	return t.take(ctx,
		expect("an owner may bind a service account of its namespace", bind(rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "default"})),
		refused("binding a group", bind(rbacv1.Subject{Kind: rbacv1.GroupKind, Name: "system:authenticated"})),
		refused("binding another namespace's account", bind(rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: "default", Name: "default"})),
		refused("deleting the network policy", func(ctx context.Context) error {
			return as.Delete(ctx, &networkingv1.NetworkPolicy{ObjectMeta: guardrail(namespace)})
		}),
		refused("deleting the members' bindings", func(ctx context.Context) error {
			return as.DeleteAllOf(ctx, &rbacv1.RoleBinding{}, client.InNamespace(namespace))
		}),
	)
}
