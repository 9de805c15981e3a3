package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/uninstall"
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
func NewUninstaller(cluster *cluster.Cluster, namespace string, policy uninstall.Policy) *Uninstaller {
	outside := newInstallation(cluster, Options{Namespace: namespace, UninstallPolicy: policy})
	outside.fromOutside = true
	return &Uninstaller{tenants: newUserConfigReconciler(outside), grace: &GraceReconciler{installation: outside}}
}

// pageSize bounds how many UserConfigs or Namespaces are decoded at once.
const pageSize = 250

// Remaining lists what is left to do, and changes nothing. It reads every UserConfig and Namespace: to wait, use Pending.
func (u *Uninstaller) Remaining(ctx context.Context) ([]uninstall.Step, error) {
	live, options := u.tenants.cluster, u.tenants.options
	namespaces := map[string]*corev1.Namespace{}
	err := paging.Each(ctx, live.API, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		namespace.ManagedFields, namespaces[namespace.Name] = nil, namespace
	}, client.Limit(pageSize))
	if err != nil {
		return nil, err
	}
	profiles, err := cluster.ReadProfiles(ctx, live.API)
	if err != nil {
		return nil, err
	}
	listed := snapshot.Listed{KnownProfiles: profiles}.WithNamespaces(namespaces)
	builder := snapshot.Builder{Source: listed, OperatorNamespace: options.Namespace, Uninstall: options.UninstallPolicy.ForNamespaces(), Now: time.Now()}
	var steps []uninstall.Step
	held, wanted := sets.Set[string]{}, sets.Set[string]{}
	err = paging.Each(ctx, live.API, &v1alpha1.UserConfigList{}, func(tenant *v1alpha1.UserConfig) {
		for _, name := range slices.Concat(tenant.KnownNamespaces(), listed.Recorded(tenant)) {
			if namespace := namespaces[name]; namespace != nil && wants(tenant, namespace) {
				wanted.Insert(name)
			}
		}
		if hasFinalizer(tenant) {
			in, _ := builder.Tenant(tenant) // No read of a Listed fails.
			steps = append(steps, stepsFor(in)...)
		}
	}, client.Limit(pageSize))
	if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
		return nil, err
	}
	for _, step := range steps {
		held.Insert(step.Namespace)
	}
	for _, name := range slices.Sorted(maps.Keys(namespaces)) {
		if !held.Has(name) && inGracePeriod(namespaces[name], options.Namespace) {
			left := resolve.Leftover(namespaces[name], wanted.Has(name), options.UninstallPolicy.ForNamespaces(), resolve.Uptime{}, time.Now())
			steps = append(steps, uninstall.Step{Tenant: left.Record.Owner, Namespace: name, Deletes: left.Mode.Deletes(), InGracePeriod: true})
		}
	}
	return steps, nil
}

func stepsFor(in resolve.Input) (steps []uninstall.Step) {
	for _, ns := range new(resolve.Outline(in)).Namespaces() {
		if step := (uninstall.Step{Tenant: in.Config.Name, Deletes: ns.Goes()}); ns.Claim.Held() {
			step.Namespace = ns.Name
			steps = append(steps, step)
		} else if ns.IsHome() {
			steps = append(steps, step)
		}
	}
	return steps
}

// Pending reports, by one request, whether a step is still to be done.
func (u *Uninstaller) Pending(ctx context.Context, step uninstall.Step) (bool, error) {
	if step.InGracePeriod {
		namespace, err := u.tenants.cluster.ReadNamespace(ctx, step.Namespace)
		return namespace != nil && inGracePeriod(namespace, u.tenants.options.Namespace), err
	}
	tenant, err := u.tenants.cluster.ReadTenant(ctx, step.Tenant)
	return tenant != nil && hasFinalizer(tenant), err
}

// Run returns once no finalizer and no grace period of ours is left. If ctx ends first, it says what stood in the way.
func (u *Uninstaller) Run(ctx context.Context) error {
	if err := u.removeSafeguards(ctx); err != nil {
		return err
	}
	var steps []uninstall.Step
	var failures error
	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, 5*time.Second) {
		var err error
		if steps, err = u.round(ctx, steps); len(steps) == 0 {
			if steps, err = u.Remaining(ctx); err == nil && len(steps) == 0 {
				return u.RemovePolicies(ctx)
			}
		}
		if ctx.Err() == nil {
			failures = err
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
	return errors.Join(ctx.Err(), failures)
}

// RemovePolicies ends an uninstall. A manager that had yet to hear of it may have put the safeguards back. The other admission policies and the directory stay with the orphans.
func (u *Uninstaller) RemovePolicies(ctx context.Context) error {
	if err := u.removeSafeguards(ctx); err != nil || u.tenants.options.UninstallPolicy != uninstall.Clean {
		return err
	}
	return errors.Join(u.tenants.cluster.RemoveUnusedPolicies(ctx), u.tenants.cluster.RemoveDirectory(ctx))
}

// removeSafeguards also wakes every namespace. Without the admission policy, controllers that cannot be nudged make their pods by themselves.
func (u *Uninstaller) removeSafeguards(ctx context.Context) error {
	if err := u.tenants.cluster.RemoveSafeguards(ctx); err != nil {
		return err
	}
	waking, cancel := context.WithTimeout(ctx, longestRetry)
	defer cancel()
	if err := u.tenants.cluster.WakeAll(waking); err != nil {
		log.FromContext(ctx).Error(err, "Could not wake every namespace at once; their pods come back within 17 minutes")
	}
	return nil
}

// round takes the steps that are still pending, and returns those.
func (u *Uninstaller) round(ctx context.Context, steps []uninstall.Step) ([]uninstall.Step, error) {
	groups := byPass(steps)
	failures := make([]error, len(groups))
	_ = parallel.Each(len(groups), 16, func(i int) error {
		pending, err := u.Pending(ctx, groups[i][0])
		if pending {
			err = u.take(ctx, groups[i])
		}
		if err != nil {
			failures[i] = fmt.Errorf("%s: %w", groups[i][0].Tenant, err)
		} else if !pending {
			groups[i] = nil
		}
		return nil
	})
	return slices.Concat(groups...), errors.Join(failures...)
}

// byPass groups the steps of each tenant, since one pass takes them all.
func byPass(steps []uninstall.Step) (groups [][]uninstall.Step) {
	for i, step := range steps {
		if i == 0 || step.InGracePeriod || steps[i-1].InGracePeriod || steps[i-1].Tenant != step.Tenant {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], step)
	}
	return groups
}

func (u *Uninstaller) take(ctx context.Context, steps []uninstall.Step) error {
	if steps[0].InGracePeriod {
		_, err := u.grace.Reconcile(ctx, requestFor(steps[0].Namespace))
		return err
	}
	var further []string
	for _, step := range steps[1:] {
		further = append(further, step.Namespace)
	}
	in, err := u.tenants.loadTenant(ctx, steps[0].Tenant, fromServer, further...)
	if in.Config == nil || err != nil {
		return err
	}
	anyStays := slices.ContainsFunc(steps, func(step uninstall.Step) bool { return !step.Deletes })
	if in.UsernamePrefix, err = u.usernamePrefix(ctx, in); err != nil && anyStays {
		return err
	}
	next, err := u.tenants.reconcileTenant(ctx, in)
	return errors.Join(err, next.failures)
}
