package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// trial is one test's run: its connection, its log and the tenants that it must remove.
type trial struct {
	config   *rest.Config
	api      client.Client
	patience time.Duration
	log      strings.Builder
	tenants  []*v1alpha1.UserConfig
	// requested names the namespaces that were asked for.
	requested []string
}

func newTrial(patience time.Duration) (*trial, error) {
	connection, err := config.GetConfig()
	if err != nil {
		return nil, err
	}
	api, err := client.New(connection, client.Options{Scheme: cluster.Scheme})
	return &trial{config: connection, api: api, patience: patience}, err
}

// step is a thing to do once, or a thing that must come true, in time.
type step struct {
	what  string
	run   func(context.Context) error
	waits bool
}

func do(what string, action func(context.Context) error) step { return step{what: what, run: action} }

func expect(what string, check func(context.Context) error) step {
	return step{what: what, run: check, waits: true}
}

// take stops at the first step that fails.
func (t *trial) take(ctx context.Context, steps ...step) error {
	for _, next := range steps {
		var problem error
		err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, t.patience, true, func(context.Context) (bool, error) {
			problem = next.run(ctx)
			return problem == nil || !next.waits, nil
		})
		if err != nil || problem != nil {
			return fmt.Errorf("%s: %w", next.what, errors.Join(problem, err))
		}
		fmt.Fprintln(&t.log, "ok:", next.what)
	}
	return nil
}

// newTenant declares a tenant with one developer group, named as it is.
// A group, unlike identity.username, does not depend on the manager's flags.
func (t *trial) newTenant(purpose string) *v1alpha1.UserConfig {
	name := "scorecard-" + purpose + "-" + rand.String(6)
	tenant := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.UserConfigSpec{
		Identity:      v1alpha1.Identity{Username: name, Contact: "scorecard@example.com"},
		Members:       []v1alpha1.Member{{Kind: "Group", Name: name, Role: "developer"}},
		ResourceQuota: v1alpha1.Quota{"pods": "5"},
	}}
	t.tenants = append(t.tenants, tenant)
	return tenant
}

func (t *trial) create(tenant *v1alpha1.UserConfig) step {
	return do("create "+tenant.Name, func(ctx context.Context) error {
		*tenant = v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: tenant.Name}, Spec: tenant.Spec}
		return t.api.Create(ctx, tenant)
	})
}

func (t *trial) delete(tenant *v1alpha1.UserConfig) step {
	return do("delete "+tenant.Name, func(ctx context.Context) error { return t.api.Delete(ctx, tenant) })
}

func (t *trial) ready(tenant *v1alpha1.UserConfig) step {
	return expect(tenant.Name+" becomes ready", func(ctx context.Context) error {
		if err := t.api.Get(ctx, client.ObjectKeyFromObject(tenant), tenant); err != nil {
			return err
		}
		if status := tenant.Status; status.ObservedGeneration != tenant.Generation || !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady) {
			return fmt.Errorf("it is %s, with the conditions %v", status.State, status.Conditions)
		}
		return nil
	})
}

// complete expects each object that the operator's own renderer gives.
func (t *trial) complete(tenant *v1alpha1.UserConfig) step {
	return expect("every object of "+tenant.Name+" exists", func(ctx context.Context) (problems error) {
		home := resolve.Config(resolve.Input{Config: tenant, Claim: tenancy.Claim{Verdict: tenancy.Create, Origin: v1alpha1.OriginCreated}, Now: time.Now()}).Home
		for _, ref := range render.Namespace(home, render.Sources{}).Objects {
			problems = errors.Join(problems, t.api.Get(ctx, client.ObjectKey{Namespace: tenant.NamespaceName(), Name: ref.Name}, ref.Kind.New()))
		}
		return problems
	})
}

// access expects the API server's answer on whether a tenant's group may do something with pods.
func (t *trial) access(tenant *v1alpha1.UserConfig, verb, namespace string, allowed bool) step {
	return t.review(tenant, authorizationv1.ResourceAttributes{Verb: verb, Resource: "pods", Namespace: namespace}, allowed)
}

func (t *trial) review(tenant *v1alpha1.UserConfig, action authorizationv1.ResourceAttributes, allowed bool) step {
	return expect(fmt.Sprintf("%s may %s %s in %q is %t", tenant.Name, action.Verb, action.Resource, action.Namespace, allowed), func(ctx context.Context) error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{Groups: []string{tenant.Name}, ResourceAttributes: &action}}
		if err := t.api.Create(ctx, review); err != nil || review.Status.Allowed == allowed {
			return err
		}
		return errors.New("the API server says otherwise")
	})
}

func (t *trial) gone(object client.Object) step {
	return expect(object.GetName()+" is gone", func(ctx context.Context) error {
		err := t.api.Get(ctx, client.ObjectKeyFromObject(object), object)
		switch {
		case apierrors.IsNotFound(err):
			return nil
		case err == nil:
			return fmt.Errorf("it is there, with the finalizers %v", object.GetFinalizers())
		default:
			return err
		}
	})
}

func namespaceOf(tenant *v1alpha1.UserConfig) *corev1.Namespace {
	return namespaceNamed(tenant.NamespaceName())
}

func namespaceNamed(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// cleanUp deletes the namespaces itself, since an orphaned or a used one stays and the operator may be broken.
func (t *trial) cleanUp(ctx context.Context) (problems error) {
	var waits []step
	remove := func(object client.Object) {
		problems, waits = errors.Join(problems, client.IgnoreNotFound(t.api.Delete(ctx, object))), append(waits, t.gone(object))
	}
	namespaces := slices.Clone(t.requested)
	for _, tenant := range t.tenants {
		namespaces = append(namespaces, tenant.DeclaredNamespaces()...)
		remove(tenant)
	}
	for _, name := range namespaces {
		allow := mergePatch(`{"metadata":{"annotations":{"` + v1alpha1.AnnotationAllowDeletion + `":"true"}}}`)
		problems = errors.Join(problems, client.IgnoreNotFound(t.api.Patch(ctx, namespaceNamed(name), allow)))
		remove(namespaceNamed(name))
	}
	return errors.Join(problems, t.take(ctx, waits...))
}
