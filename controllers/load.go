package controllers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
)

// source says what a pass reads from the API server. The zero source reads all from the caches.
type source struct {
	// server is for the UserConfig, its profiles, its Namespaces and its requests, and objects for what is in those namespaces.
	server, objects bool
}

var (
	fromCache  = source{}
	fromServer = source{server: true, objects: true}
)

// errUnconfirmed asks for a tenant's inputs from the API server, though nothing speaks against the cached objects.
var errUnconfirmed = fmt.Errorf("%w, or is yet to be confirmed", cluster.ErrStale)

// withFreshFacts makes a pass, and makes it again from the API server as far as the caches prove stale.
func withFreshFacts(from source, pass func(source) (followUp, error)) (followUp, error) {
	next, err := pass(from)
	if errors.Is(err, errUnconfirmed) {
		next, err = pass(source{server: true})
	}
	if errors.Is(err, cluster.ErrStale) {
		return pass(fromServer)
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
	// deletionWatched says that the cache showed the UserConfig's deletion before it was asked who waits for the namespaces.
	deletionWatched bool
	// confirmed is when the API server showed the UserConfig and the Namespaces, if it has.
	confirmed time.Time
	// spec sums up what a team's reports must have gone by. It, audit and fresh are shared by the passes over namespaces.
	spec  string
	audit *trail
	fresh *tenantFreshness
}

// passOver starts the reads and writes in one namespace.
func (i installation) passOver(in inputs, ns resolve.Namespace) *cluster.Pass {
	pass := i.cluster.NewPass(ns.Name, ns.Known)
	pass.OperatorNamespace, pass.Uncached = i.options.Namespace, in.from.objects
	return pass
}

// loadTenant reads what a whole tenant is resolved from, looking also at the hinted namespaces. Config is nil if there is no UserConfig of that name.
func (i installation) loadTenant(ctx context.Context, name string, from source, hinted ...string) (inputs, error) {
	return i.load(ctx, name, from, func(b snapshot.Builder, config *v1alpha1.UserConfig) (resolve.Input, error) {
		// Before the reads, or a write that ends in between would be in neither.
		busy := i.remembered.busy(name)
		in, err := b.Tenant(config, slices.AppendSeq(hinted, maps.Keys(busy))...)
		if in.Team.Busy = busy; !i.fromOutside {
			in.Team.Activity = i.cluster.Activity(config, in.Team.Quotas)
		}
		return in, err
	})
}

// load adds to a snapshot what only a running manager knows.
func (i installation) load(ctx context.Context, name string, from source, build func(snapshot.Builder, *v1alpha1.UserConfig) (resolve.Input, error)) (in inputs, err error) {
	config, now := i.cluster.CachedTenant(name), time.Now()
	if !from.server && (config == nil || !i.mayBeGoing(config)) {
		from = fromCache
	} else if config, err = i.cluster.ReadTenant(ctx, name); config != nil && (!from.server || i.mayBeGoing(config)) {
		from = fromServer // Nothing is deleted or released on a cache's word.
	}
	if config == nil {
		return in, err
	}
	in.Config, in.from, in.reads = config, from, i.cluster.NewPass(config.NamespaceName(), nil)
	in.deletionWatched = i.fromOutside || config.DeletionTimestamp != nil && i.cluster.DeletionWatched(config)
	builder := snapshot.Builder{
		Source: reader{i, ctx, &in}, Confirmed: from.server, Now: now,
		UsernamePrefix: i.options.UsernamePrefix, OwnerReferences: i.options.OwnerReferences, OperatorNamespace: i.options.Namespace,
	}
	if in.reads.Uncached = from.server; from.server {
		in.confirmed, builder.ReadsAtOnce = now, readsAtOnce
	}
	if in.Input, err = build(builder, config); err != nil {
		return in, err
	}
	if in.SettingsUnknown, in.Uptime = i.fromOutside, i.uptime.known(); config.Quarantined() {
		in.Nonce = rand.Text()
	}
	return i.withDeletions(ctx, in), nil
}

// share readies the inputs for the passes over namespaces.
func (i installation) share(in inputs) inputs {
	in.spec = fmt.Sprint(summarizeSpec(in), in.Config.Paused(), in.profilesUnread)
	in.audit, in.fresh = &trail{installation: i}, &tenantFreshness{installation: i, in: in, confirmed: in.confirmed}
	return in
}

// withNeighbours reads those again.
func (i installation) withNeighbours(ctx context.Context, in inputs) (_ inputs, err error) {
	if in.Neighbours, err = (reader{i, ctx, &in}).Neighbours(in.Config.Name, resolve.AccountNamespaces(in.Input)); err != nil {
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
		in.EndUnclear = err != nil || in.Config.DeletionTimestamp != nil && (in.profilesUnread || !in.deletionWatched)
	}
	for name, neighbour := range in.Neighbours {
		neighbour.EndUnclear = neighbour.Owner != nil && err != nil
		in.Neighbours[name] = neighbour
	}
	return in
}

// unusedAmong looks into namespaces that are about to get the default grace period.
func (i installation) unusedAmong(ctx context.Context, namespaces []*resolve.Namespace) map[string]bool {
	looked, unused := make([]bool, len(namespaces)), map[string]bool{}
	_ = parallel.Each(len(namespaces), readsAtOnce, func(at int) error {
		looked[at] = i.cluster.Unused(ctx, namespaces[at].Name, namespaces[at].Previous.Inventory)
		return nil
	})
	for at, ns := range namespaces {
		unused[ns.Name] = looked[at]
	}
	return unused
}
