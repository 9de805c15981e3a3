package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/live"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// Uninstaller carries out an uninstall policy with the reconcilers' own code,
// but with no cache and no manager. It is safe beside a manager that does the same.
type Uninstaller struct {
	// UsernamePrefix is the manager's --username-prefix. If it is nil, Run finds it out.
	UsernamePrefix *string

	tenants *UserConfigReconciler
	grace   *GraceReconciler
}

// NewUninstaller returns an Uninstaller for the operator in that namespace.
func NewUninstaller(cluster *live.Cluster, namespace string, policy UninstallPolicy) *Uninstaller {
	outside := newInstallation(cluster, Options{Namespace: namespace, UninstallPolicy: policy})
	outside.fromOutside = true
	retries := workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, longestRetry)
	return &Uninstaller{tenants: &UserConfigReconciler{installation: outside, retries: retries}, grace: &GraceReconciler{outside}}
}

// UninstallStep is what is left to do for one tenant.
type UninstallStep struct {
	Tenant string `json:"tenant"`
	// Namespace is empty for a tenant that has none.
	Namespace string `json:"namespace,omitempty"`
	// Deletes says that the namespace goes, with all in it.
	Deletes bool `json:"deletes"`
	// InGracePeriod says that the UserConfig is gone already.
	InGracePeriod bool `json:"inGracePeriod,omitempty"`
}

// Remaining lists what is left to do, and changes nothing.
func (u *Uninstaller) Remaining(ctx context.Context) ([]UninstallStep, error) {
	cluster, options := u.tenants.cluster, u.tenants.options
	var tenants v1alpha1.UserConfigList
	if err := cluster.API.List(ctx, &tenants); err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
		return nil, err
	}
	var list corev1.NamespaceList
	if err := cluster.API.List(ctx, &list); err != nil {
		return nil, err
	}
	namespaces := map[string]*corev1.Namespace{}
	for i := range list.Items {
		namespaces[list.Items[i].Name] = &list.Items[i]
	}
	var steps []UninstallStep
	for i := range tenants.Items {
		tenant := &tenants.Items[i]
		if !hasFinalizer(tenant) {
			continue
		}
		in := resolve.Input{
			Config: tenant, Namespace: namespaces[tenant.NamespaceName()], Uninstall: options.UninstallPolicy.forNamespaces(),
			Deletion: resolve.Deletion{CascadeOrphan: cluster.OrphanRequested(tenant)}, Now: time.Now(),
		}
		in.Claim = tenancy.Decide(tenant, in.Namespace, options.Namespace)
		resolved := resolve.Config(in)
		step := UninstallStep{Tenant: tenant.Name, Deletes: resolved.Fate == resolve.Delete || resolved.Home.Mode == resolve.Deleting}
		if in.Claim.Held() {
			step.Namespace = in.Namespace.Name
			delete(namespaces, step.Namespace)
		}
		steps = append(steps, step)
	}
	for _, listed := range list.Items {
		if namespace := namespaces[listed.Name]; inGracePeriod(namespace, options.Namespace) {
			wanted := slices.ContainsFunc(tenants.Items, func(config v1alpha1.UserConfig) bool { return claims(&config, namespace) })
			left := resolve.Leftover(namespace, wanted, options.UninstallPolicy.forNamespaces(), time.Now())
			steps = append(steps, UninstallStep{Tenant: left.Record.Owner, Namespace: left.Name, Deletes: left.Mode == resolve.Deleting, InGracePeriod: true})
		}
	}
	return steps, nil
}

// Run returns once no finalizer and no grace period of ours is left. If ctx ends first, it says what stood in the way.
func (u *Uninstaller) Run(ctx context.Context) error {
	var obstacles error
	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, 5*time.Second) {
		steps, err := u.Remaining(ctx)
		if err == nil && len(steps) == 0 {
			return nil
		}
		if err == nil {
			err = u.round(ctx, steps)
		}
		if ctx.Err() == nil {
			obstacles = err
		}
		// Only a running manager can get past this, and by now it would have.
		if errors.Is(err, errPrefixUnclear) && pause > 2*time.Second {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return errors.Join(ctx.Err(), obstacles)
}

func (u *Uninstaller) round(ctx context.Context, steps []UninstallStep) error {
	var group errgroup.Group
	group.SetLimit(16)
	obstacles := make([]error, len(steps))
	for i, step := range steps {
		group.Go(func() error {
			if err := u.take(ctx, step); err != nil {
				obstacles[i] = fmt.Errorf("%s: %w", step.Tenant, err)
			}
			return nil
		})
	}
	return errors.Join(append(obstacles, group.Wait())...)
}

func (u *Uninstaller) take(ctx context.Context, step UninstallStep) error {
	if step.InGracePeriod {
		_, err := u.grace.Reconcile(ctx, requestFor(step.Namespace))
		return err
	}
	in, err := u.tenants.load(ctx, step.Tenant, fromServer)
	if in.Config == nil || err != nil {
		return err
	}
	if in.UsernamePrefix, err = u.usernamePrefix(ctx, in); err != nil && !step.Deletes {
		return err
	}
	next, err := u.tenants.reconcile(ctx, in)
	return errors.Join(err, next.obstacles)
}
