package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

type source int

const (
	fromCache source = iota
	fromServer
)

// withFreshFacts makes a pass from the caches, and another from the API server if they prove stale.
func withFreshFacts(pass func(source) (followUp, error)) (followUp, error) {
	if next, err := pass(fromCache); !errors.Is(err, live.ErrStale) {
		return next, err
	}
	return pass(fromServer)
}

// inputs is what a pass starts from.
type inputs struct {
	resolve.Input
	// pass does the pass's further reads, and its writes.
	pass *live.Pass
	// trouble is a read that failed. What it was for counts as missing, so that no revocation waits for it.
	trouble error
	// confirmed is when the API server showed the UserConfig and the Namespace, if it has.
	confirmed time.Time
}

// load reads what a tenant is resolved from. Config is nil if there is no UserConfig of that name.
func (i installation) load(ctx context.Context, name string, from source) (in inputs, err error) {
	in.Input = resolve.Input{
		Config: i.cluster.CachedTenant(name), Now: time.Now(),
		UsernamePrefix: i.options.UsernamePrefix, OwnerReferences: i.options.OwnerReferences, SettingsUnknown: i.fromOutside,
	}
	// Nothing is deleted or released on a cache's word.
	if in.Config != nil && i.mayBeGoing(in.Config) {
		from = fromServer
	}
	if from == fromServer {
		in.Config, err = i.cluster.ReadTenant(ctx, name)
	}
	if in.Config == nil {
		return in, err
	}
	in.pass = i.cluster.NewPass(in.Config.NamespaceName(), in.Config.Status.Resources)
	if in.pass.Uncached = from == fromServer; in.pass.Uncached {
		in.confirmed = in.Now
	}
	if in.Namespace, err = i.namespace(ctx, in.Config.NamespaceName(), from); err != nil {
		return in, err
	}
	if in.Claim, err = i.claim(ctx, in.Config, in.Namespace); err != nil {
		return in, err
	}
	if name := string(in.Config.Spec.Profile); name != "" {
		if in.Profile, err = in.pass.Profile(ctx, name); err != nil {
			in.trouble = fmt.Errorf("reading the TenantProfile %s: %w", name, err)
		}
	}
	if in.Neighbours, err = i.neighbours(ctx, in.Input); err != nil {
		return in, err
	}
	return i.withDeletions(ctx, in), nil
}

func hasFinalizer(config *v1alpha1.UserConfig) bool {
	return controllerutil.ContainsFinalizer(config, v1alpha1.Finalizer)
}

// mayBeGoing spares the usual pass a request. A known tenant without our
// finalizer may have been released before the cache heard of the uninstall.
func (i installation) mayBeGoing(config *v1alpha1.UserConfig) bool {
	return config.DeletionTimestamp != nil || i.fromOutside || !hasFinalizer(config) && config.Status.ObservedGeneration > 0 ||
		RequestedUninstall(i.cluster.Cached(kinds.ServiceAccount, i.options.Namespace, ServiceAccountName)) != ""
}

func (i installation) namespace(ctx context.Context, name string, from source) (*corev1.Namespace, error) {
	if from == fromServer {
		return i.cluster.ReadNamespace(ctx, name)
	}
	namespace, _ := i.cluster.Cached(kinds.Namespace, "", name).(*corev1.Namespace)
	return namespace, nil
}

func (i installation) claim(ctx context.Context, config *v1alpha1.UserConfig, namespace *corev1.Namespace) (tenancy.Claim, error) {
	claim := tenancy.Decide(config, namespace, i.options.Namespace)
	if claim.FormerOwner == "" {
		return claim, nil
	}
	former, err := i.cluster.ReadTenant(ctx, claim.FormerOwner)
	if former != nil && former.NamespaceName() == namespace.Name {
		return tenancy.StillOwned(former.Name), nil
	}
	return claim, err
}

// neighbours reads the other namespaces that have service accounts among the members, from the caches if there are any.
func (i installation) neighbours(ctx context.Context, in resolve.Input) (map[string]resolve.Neighbour, error) {
	names, from := resolve.AccountNamespaces(in), fromCache
	if i.fromOutside {
		from = fromServer
	} else {
		i.dependents.set(in.Config.Name, names) // Before the reads, or a change in between would be missed.
	}
	neighbours := make(map[string]resolve.Neighbour, len(names))
	for _, name := range names {
		namespace, err := i.namespace(ctx, name, from)
		neighbour, owner := resolve.Neighbour{Namespace: namespace}, tenancy.Read(namespace).Owner
		if neighbour.Owner = i.cluster.CachedTenant(owner); owner != "" && from == fromServer {
			neighbour.Owner, err = i.cluster.ReadTenant(ctx, owner)
		}
		if err != nil {
			return nil, err
		}
		neighbours[name] = neighbour
	}
	return neighbours, nil
}

// withDeletions adds whether an uninstall has begun, and how each deleted UserConfig was deleted.
func (i installation) withDeletions(ctx context.Context, in inputs) inputs {
	going := in.pass.Uncached && i.mayBeGoing(in.Config)
	ask := going
	for _, neighbour := range in.Neighbours {
		ask = ask || neighbour.Owner != nil && neighbour.Owner.DeletionTimestamp != nil
	}
	if !ask {
		return in
	}
	policy, err := i.uninstallUnderWay(ctx)
	if policy != "" && !in.pass.Uncached {
		policy, err = "", errors.New("an uninstall has begun, which the caches do not show yet")
	}
	if in.Uninstall = policy.forNamespaces(); err != nil {
		in.trouble = err
	}
	deletionOf := func(config *v1alpha1.UserConfig) resolve.Deletion {
		// Only the watch shows --cascade=orphan, and its event will ask for another pass.
		unwatched := config.DeletionTimestamp != nil && !i.fromOutside && !i.cluster.DeletionWatched(config)
		return resolve.Deletion{CascadeOrphan: i.cluster.OrphanRequested(config), Unclear: err != nil || unwatched}
	}
	if going {
		in.Deletion = deletionOf(in.Config)
	}
	for name, neighbour := range in.Neighbours {
		if neighbour.Owner != nil {
			neighbour.Deletion = deletionOf(neighbour.Owner)
			in.Neighbours[name] = neighbour
		}
	}
	return in
}
