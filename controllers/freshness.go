package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// freshFor is how long the API server's word on a pass's inputs is good for a grant, while the caches show nothing newer.
const freshFor = time.Second

// tenantFreshness asks about the UserConfig and its profiles on behalf of all namespaces of a pass.
type tenantFreshness struct {
	installation
	in inputs

	mu sync.Mutex
	// confirmed is when the API server last showed the UserConfig as the pass has it, and profileConfirmed the profile.
	confirmed, profileConfirmed time.Time
}

// confirm returns when the API server showed the UserConfig, which is at most freshFor ago.
func (t *tenantFreshness) confirm(ctx context.Context) (time.Time, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if asked := time.Now(); asked.Sub(t.confirmed) > freshFor {
		config, err := t.cluster.ShareReadOfTenant(ctx, t.in.Config.Name)
		if err == nil && (config == nil || !sameInputs(config, t.in.Config)) {
			err = cluster.ErrStale
		}
		if err != nil {
			return time.Time{}, err
		}
		t.confirmed, t.profileConfirmed = asked, time.Time{}
	}
	return t.confirmed, nil
}

func (t *tenantFreshness) confirmProfile(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if asked := time.Now(); asked.Sub(t.profileConfirmed) > freshFor && !t.in.profilesUnread {
		if err := t.cluster.ConfirmProfiles(ctx, t.in.Profiles, t.in.Config); err != nil {
			return err
		}
		t.profileConfirmed = asked
	}
	return nil
}

// freshness keeps the work in one namespace from writing on the strength of inputs that have changed since they were loaded.
type freshness struct {
	tenant *tenantFreshness
	pass   *cluster.Pass
	ns     resolve.Namespace
	// revokesOnly marks the revocation pass. It runs beside the full one, whose writes to the record are no news to it.
	revokesOnly bool
	// manyWaiting reports whether much of the fleet waits for a pass.
	manyWaiting func() bool

	mu sync.Mutex
	// confirmed is when the API server last showed the UserConfig as the pass has it, and seen the Namespace.
	confirmed, seen time.Time
	wrote           bool
	// byVersionList says that only a version list has confirmed the inputs, which is enough for updates that grant nothing.
	byVersionList bool
	err           error
}

// guard has the pass ask before each of its writes.
func (f *freshness) guard(ctx context.Context) {
	f.pass.Confirm = func(write diff.Request) error {
		f.mu.Lock()
		defer f.mu.Unlock()
		if write.Verb == "update" && !write.Grants && !f.revokesOnly && f.confirmedByVersionList(ctx) {
			return nil
		}
		if write.Grants && f.ns.Previous.Templated[write.Ref].Namespaces && f.siblingHasGone() {
			return cluster.ErrStale
		}
		return f.confirm(ctx, write.Grants)
	}
}

func (f *freshness) confirmedByVersionList(ctx context.Context) bool {
	if in := f.tenant.in; !f.wrote && f.pass.ConfirmByVersionList(ctx, in.Profiles, in.Config, f.ns.Live, f.manyWaiting()) {
		f.wrote, f.byVersionList, f.err = true, true, f.pass.ConfirmShared(ctx)
	}
	return f.byVersionList && f.err == nil && !f.tenant.cacheIsAhead()
}

// confirm asks the API server before the first write, and again before a grant if that was long ago. It always asks the caches.
func (f *freshness) confirm(ctx context.Context, grants bool) error {
	due := (!f.wrote || f.byVersionList || grants) && (time.Since(f.confirmed) > freshFor || !f.creates() && time.Since(f.seen) > freshFor)
	if f.err == nil && due {
		f.err = f.askServer(ctx)
	}
	if f.err == nil && (due || !f.wrote && !f.pass.Uncached) {
		// On incomplete input access may shrink, so a profile that cannot be read holds up no revocation.
		if err := errors.Join(f.tenant.confirmProfile(ctx), f.pass.ConfirmShared(ctx)); !f.revokesOnly || errors.Is(err, cluster.ErrStale) {
			f.err = err
		}
	}
	if f.err == nil && (f.tenant.cacheIsAhead() || grants && f.grantsHaveEnded(ctx)) {
		f.err = cluster.ErrStale
	}
	if f.creates() {
		f.seen = time.Now()
	}
	f.wrote, f.byVersionList = true, false
	return f.err
}

func (f *freshness) askServer(ctx context.Context) (err error) {
	if f.confirmed, err = f.tenant.confirm(ctx); err != nil {
		return err
	}
	asked := time.Now()
	if f.creates() || asked.Sub(f.seen) <= freshFor {
		return nil
	}
	namespace, err := f.tenant.cluster.ReadNamespace(ctx, f.ns.Name)
	if f.seen = asked; err == nil && !f.sameNamespace(namespace) {
		return cluster.ErrStale
	}
	return err
}

// creates reports whether the write at hand makes the namespace, which proves that it was absent.
func (f *freshness) creates() bool { return !f.wrote && f.ns.Live == nil }

func sameInputs(a, b *v1alpha1.UserConfig) bool {
	// A deletion raises the generation too.
	return a.UID == b.UID && a.Generation == b.Generation && a.Paused() == b.Paused() && a.Status.SameTakeovers(&b.Status) && (hasFinalizer(a) || !hasFinalizer(b))
}

func (f *freshness) sameNamespace(present *corev1.Namespace) bool {
	loaded := f.ns.Live
	switch {
	case present == nil:
		return loaded == nil
	case loaded != nil && present.ResourceVersion == loaded.ResourceVersion:
		return true
	case !f.wrote && !f.revokesOnly:
		return false
	case loaded != nil && present.UID != loaded.UID:
		return false
	default:
		record := tenancy.Read(present)
		wentByOtherProfile := f.ns.ProfileProblem != nil && (record.Profile != f.ns.Record.Profile || record.Profiles != f.ns.Record.Profiles)
		// An entry's adoption of a requested namespace changes which layer it goes by.
		wentByOtherLayer := (record.Request == nil) != (f.ns.Record.Request == nil) && (record.Request == nil) != (f.ns.Previous.Request == nil)
		// Only the full pass reads the request that brings a namespace back.
		cameBack := f.revokesOnly && f.ns.Previous.Entry.Dropped && !record.Entry.Dropped
		return !wentByOtherProfile && !wentByOtherLayer && !cameBack &&
			tenancy.DecideAt(f.ns.Config, tenancy.Listed(f.ns.Config, f.ns.Name), present, record, f.tenant.options.Namespace).Held()
	}
}

// cacheIsAhead catches an edit that the revocation pass may have acted on already.
func (t *tenantFreshness) cacheIsAhead() bool {
	if cached := t.cluster.CachedTenant(t.in.Config.Name); cached != nil && newer(cached, t.in.Config) && !sameInputs(cached, t.in.Config) {
		return true
	}
	cached := t.cluster.CachedProfiles()
	if cached == t.in.Profiles || t.in.profilesUnread {
		return false
	}
	// A pass that has read the API server may itself be ahead, so for it only a newer version counts.
	for _, name := range slices.Concat(cached.Defaults(), t.in.Profiles.Defaults(), t.in.Config.NamedProfiles()) {
		now, then := cached.Get(name), t.in.Profiles.Get(name)
		if now != nil && then != nil && newer(now, then) || (now == nil) != (then == nil) && cmp.Or(now, then).Spec.Default && !t.in.from.server {
			return true
		}
	}
	return false
}

func newer(a, b metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order > 0
}

// grantsHaveEnded catches what ends a grant with no edit: an expiry, a change to a ClusterRole, and the deletion of a new tenant or a service account's.
func (f *freshness) grantsHaveEnded(ctx context.Context) bool {
	// A deletion that began before the finalizer was added does not wait for it, and a grant must not follow the end of access.
	if f.ns.Config.Status.ObservedGeneration < 1 {
		if exists, _ := f.tenant.cluster.TenantExists(ctx, f.ns.Config); !exists {
			return true
		}
	}
	if expiry := f.ns.Grants.NextExpiry(); !expiry.IsZero() && !expiry.After(time.Now()) {
		return true
	}
	if roles, err := f.tenant.cluster.ClusterRoles(ctx); err != nil || roles != f.ns.ClusterRoles && f.ns.RestsOn(roles) != f.ns.RestsOn(f.ns.ClusterRoles) {
		return true
	}
	if len(f.tenant.in.Neighbours) == 0 {
		return false
	}
	in, err := f.tenant.withNeighbours(ctx, f.tenant.in)
	if err != nil {
		return true
	}
	return !slices.Equal(f.ns.AccountsBy(in.Input), f.ns.Accounts)
}

// siblingHasGone keeps a template's object from getting back a namespace that a revocation has just taken out of it.
func (f *freshness) siblingHasGone() bool {
	return !f.pass.Uncached && slices.ContainsFunc(f.ns.Siblings.Served, func(sibling resolve.Served) bool {
		_, serves := resolve.Serves(f.ns.Config, f.tenant.cluster.CachedNamespace(sibling.Name), f.tenant.options.Namespace, time.Now())
		return !serves && sibling.Name != f.ns.Name
	})
}
