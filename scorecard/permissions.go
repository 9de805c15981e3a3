package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/rest"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	// csvPath is where scorecard mounts the bundle's ClusterServiceVersion.
	csvPath = "/bundle/manifests/zoperator.clusterserviceversion.yaml"
	// bystander names an account with only the rights that a cluster gives to all.
	bystander = "zoperator-bystander"
)

// permissions compares the CSV with what the API server says that the manager may do in all namespaces.
func permissions(ctx context.Context, t *trial) error {
	declared, err := declaredRules()
	if err != nil {
		return err
	}
	held, err := t.rulesOf(ctx, tenancy.ManagerAccount)
	if err != nil {
		return err
	}
	everyones, err := t.rulesOf(ctx, bystander)
	if err != nil {
		return err
	}
	tenant := t.newTenant("permissions")
	return t.take(ctx,
		do("the CSV has no wildcard", func(context.Context) error { return noWildcard(declared) }),
		do("the manager holds every right in the CSV", func(context.Context) error { return covers(held, declared) }),
		do("the manager holds no other right", func(context.Context) error { return covers(slices.Concat(declared, everyones), held) }),
		t.create(tenant), t.ready(tenant), t.complete(tenant),
	)
}

// declaredRules includes the namespaced permissions, which OLM grants everywhere in AllNamespaces mode.
func declaredRules() ([]rbacv1.PolicyRule, error) {
	content, err := os.ReadFile(csvPath)
	if err != nil {
		return nil, err
	}
	var csv operatorsv1alpha1.ClusterServiceVersion
	if err := yaml.Unmarshal(content, &csv); err != nil {
		return nil, err
	}
	var rules []rbacv1.PolicyRule
	install := csv.Spec.InstallStrategy.StrategySpec
	for _, permission := range slices.Concat(install.ClusterPermissions, install.Permissions) {
		rules = append(rules, permission.Rules...)
	}
	return rules, nil
}

// rulesOf asks about an account in the namespace that scorecard runs in, which must be the operator's.
func (t *trial) rulesOf(ctx context.Context, account string) ([]rbacv1.PolicyRule, error) {
	config := rest.CopyConfig(t.config)
	config.Impersonate.UserName = serviceaccount.MakeUsername(os.Getenv("SCORECARD_NAMESPACE"), account)
	impersonating, err := client.New(config, client.Options{Mapper: t.api.RESTMapper()})
	if err != nil {
		return nil, err
	}
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: metav1.NamespaceDefault}}
	if err := impersonating.Create(ctx, review); err != nil {
		return nil, err
	}
	var rules []rbacv1.PolicyRule
	for _, rule := range review.Status.ResourceRules {
		rules = append(rules, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	return rules, nil
}

func noWildcard(rules []rbacv1.PolicyRule) (problems error) {
	for _, rule := range rules {
		if slices.Contains(slices.Concat(rule.Verbs, rule.APIGroups, rule.Resources), "*") {
			problems = errors.Join(problems, errors.New(rule.String()))
		}
	}
	return problems
}

func covers(outer, inner []rbacv1.PolicyRule) error {
	if covered, beyond := validation.Covers(outer, inner); !covered {
		return fmt.Errorf("these differ: %v", beyond)
	}
	return nil
}
