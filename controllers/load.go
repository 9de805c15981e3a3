package controllers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
)

// source says what a pass reads from the API server. The zero source reads all from the caches.
type source struct {
	// server is for the UserConfig, its profiles, its Namespaces and its requests, and for the objects in those namespaces.
	server bool
	// cached names the namespaces whose objects are read from the caches all the same.
	cached []string
}

var (
	fromCache  = source{}
	fromServer = source{server: true}
)

// withFreshFacts makes a pass from the caches, and again from the API server as far as they prove stale.
func withFreshFacts(pass func(source) (followUp, error)) (followUp, error) {
	next, err := pass(fromCache)
	if errors.Is(err, cluster.ErrStale) && len(next.sound) > 0 {
		next, err = pass(source{server: true, cached: next.sound})
	}
	if errors.Is(err, cluster.ErrStale) {
		return pass(source{server: true, cached: next.sound})
	}
	return next, err
}

// inputs is what a pass starts from.
type inputs struct {
	resolve.Input
	from source
	// reads is for what belongs to the tenant as a whole: its profiles and its requests.
	reads *cluster.Pass
	// trouble is a read that failed. What it was for counts as missing, so that no revocation waits for it.
	trouble error
	// profilesUnread says that this was the list of profiles.
	profilesUnread bool
	// confirmed is when the API server showed the UserConfig and the Namespaces, if it has.
	confirmed time.Time
	// newAsOf is, in the pass that takes on a new tenant, the version of the UserConfig that its author wrote.
	newAsOf string
	// audit is set while the namespaces are served.
	audit *trail
}

// passOver starts the reads and writes in one namespace.
func (i installation) passOver(in inputs, ns resolve.Namespace) *cluster.Pass {
	pass := i.cluster.NewPass(ns.Name, ns.Config.Status.Resources)
	pass.OperatorNamespace = i.options.Namespace
	pass.Uncached = in.from.server && !slices.Contains(in.from.cached, ns.Name)
	return pass
}

// load reads what a whole tenant is resolved from, looking also at the hinted namespaces. Config is nil if there is no UserConfig of that name.
func (i installation) load(ctx context.Context, name string, from source, hinted ...string) (inputs, error) {
	in, err := i.loadConfig(ctx, name, from)
	if in.Config == nil || err != nil {
		return in, err
	}
	if in, err = i.withHome(ctx, in); err != nil {
		return in, err
	}
	if in, err = i.withTeam(ctx, in, hinted); err != nil {
		return in, err
	}
	return i.withNeighbours(ctx, in)
}

// loadOne reads what the access in one namespace is resolved from: a further one, or home if none is named.
func (i installation) loadOne(ctx context.Context, name, further string, from source) (inputs, error) {
	in, err := i.loadConfig(ctx, name, from)
	if in.Config == nil || err != nil {
		return in, err
	}
	if further == "" || further == in.Config.NamespaceName() {
		in, err = i.withHome(ctx, in)
	} else {
		err = i.addNamespaces(ctx, &in, []string{further})
	}
	if err != nil {
		return in, err
	}
	return i.withNeighbours(ctx, in)
}

func (i installation) loadConfig(ctx context.Context, name string, from source) (in inputs, err error) {
	in.Input = resolve.Input{
		Config: i.cluster.CachedTenant(name), Now: time.Now(), Team: resolve.Team{OperatorNamespace: i.options.Namespace},
		UsernamePrefix: i.options.UsernamePrefix, OwnerReferences: i.options.OwnerReferences, SettingsUnknown: i.fromOutside, Uptime: i.uptime.known(),
	}
	if !from.server && (in.Config == nil || !i.mayBeGoing(in.Config)) {
		from = fromCache
	} else if in.Config, err = i.cluster.ReadTenant(ctx, name); in.Config != nil && (!from.server || i.mayBeGoing(in.Config)) {
		from = fromServer // Nothing is deleted or released on a cache's word.
	}
	if in.Config == nil {
		return in, err
	}
	if in.Config.Quarantined() {
		in.Nonce = rand.Text()
	}
	if in.ClusterRoles, err = i.cluster.ClusterRoles(ctx); err != nil {
		return in, err
	}
	in.from, in.reads = from, i.cluster.NewPass(in.Config.NamespaceName(), nil)
	if in.reads.Uncached = from.server; from.server {
		in.confirmed = in.Now
	}
	if in.Profiles, err = in.reads.Profiles(ctx, in.Config); err != nil {
		in.trouble, in.profilesUnread = fmt.Errorf("reading the TenantProfiles: %w", err), true
	}
	return in, nil
}

func (i installation) withHome(ctx context.Context, in inputs) (_ inputs, err error) {
	if in.Namespace, err = i.namespace(ctx, in.Config.NamespaceName(), in.from); err != nil {
		return in, err
	}
	in.Claim, err = i.claim(ctx, in.Config, in.Namespace)
	return in, err
}

func (i installation) withNeighbours(ctx context.Context, in inputs) (_ inputs, err error) {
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
		uninstall.Requested(i.cluster.Cached(object.ServiceAccount, i.options.Namespace, tenancy.ManagerAccount)) != ""
}

func (i installation) namespace(ctx context.Context, name string, from source) (*corev1.Namespace, error) {
	if from.server {
		return i.cluster.ReadNamespace(ctx, name)
	}
	namespace, _ := i.cluster.Cached(object.Namespace, "", name).(*corev1.Namespace)
	return namespace, nil
}

func (i installation) claim(ctx context.Context, config *v1alpha1.UserConfig, namespace *corev1.Namespace) (tenancy.Claim, error) {
	claim := tenancy.Decide(config, namespace, i.options.Namespace)
	if claim.FormerOwner == "" {
		return claim, nil
	}
	former, err := i.cluster.ReadTenant(ctx, claim.FormerOwner)
	if tenancy.BarsHandover(former, namespace) {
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
		if neighbour.Owner = i.cluster.CachedTenant(owner); owner != "" && from.server {
			neighbour.Owner, err = i.cluster.ReadTenant(ctx, owner)
		}
		if err != nil {
			return nil, err
		}
		neighbours[name] = neighbour
	}
	return neighbours, nil
}

// withDeletions adds whether an uninstall has begun, and whose end is unclear.
func (i installation) withDeletions(ctx context.Context, in inputs) inputs {
	going := in.from.server && i.mayBeGoing(in.Config)
	ask := going
	for _, neighbour := range in.Neighbours {
		ask = ask || neighbour.Owner != nil && neighbour.Owner.DeletionTimestamp != nil
	}
	if !ask {
		return in
	}
	policy, err := i.uninstallUnderWay(ctx)
	if policy != "" && !in.from.server {
		policy, err = "", errors.New("an uninstall has begun, which the caches do not show yet")
	}
	if in.Uninstall = policy.ForNamespaces(); err != nil {
		in.trouble = err
	}
	if going {
		// A profile may have come to say that the namespace stays. And only a cache that shows the deletion has each tenant that waited by then.
		unwatched := !i.fromOutside && !i.cluster.DeletionWatched(in.Config)
		in.EndUnclear = err != nil || in.Config.DeletionTimestamp != nil && (in.profilesUnread || unwatched)
	}
	for name, neighbour := range in.Neighbours {
		neighbour.EndUnclear = neighbour.Owner != nil && err != nil
		in.Neighbours[name] = neighbour
	}
	return in
}
