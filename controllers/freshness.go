package controllers

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/live"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// freshFor is how long the API server's word on a pass's inputs is good for a grant, while the caches show nothing newer.
const freshFor = time.Second

// freshness keeps a pass from writing on the strength of inputs that have changed since it loaded them.
type freshness struct {
	installation
	in   inputs
	home resolve.Namespace
	// revokesOnly marks the revocation pass. It runs beside the full one, whose writes to the record are no news to it.
	revokesOnly bool

	mu sync.Mutex
	// confirmed is when the API server last showed the UserConfig and the Namespace as the pass has them.
	confirmed time.Time
	wrote     bool
	err       error
}

// guard has the pass ask before each of its writes.
func (f *freshness) guard(ctx context.Context) {
	f.in.pass.Confirm = func() error { return f.confirm(ctx, false) }
	f.in.pass.ConfirmGrant = func() error { return f.confirm(ctx, true) }
}

// confirm asks the API server before the first write, and again before a grant if that was long ago. It always asks the caches.
func (f *freshness) confirm(ctx context.Context, grants bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	due := (!f.wrote || grants) && time.Since(f.confirmed) > freshFor
	if f.err == nil && due {
		f.confirmed = time.Now()
		f.err = f.askServer(ctx)
	}
	if f.err == nil && (due || !f.wrote && !f.in.pass.Uncached) {
		// On incomplete input access may shrink, so a profile that cannot be read holds up no revocation.
		if err := f.in.pass.ConfirmShared(ctx); !f.revokesOnly || errors.Is(err, live.ErrStale) {
			f.err = err
		}
	}
	if f.err == nil && (f.cacheIsAhead() || grants && f.grantsHaveEnded(ctx)) {
		f.err = live.ErrStale
	}
	f.wrote = true
	return f.err
}

func (f *freshness) askServer(ctx context.Context) error {
	config, err := f.cluster.ReadTenant(ctx, f.in.Config.Name)
	if err != nil {
		return err
	}
	namespace, err := f.cluster.ReadNamespace(ctx, f.home.Name)
	if err != nil {
		return err
	}
	if config == nil || !sameInputs(config, f.in.Config) || !f.sameNamespace(config, namespace) {
		return live.ErrStale
	}
	return nil
}

func sameInputs(a, b *v1alpha1.UserConfig) bool {
	// A deletion raises the generation too.
	return a.UID == b.UID && a.Generation == b.Generation && a.Paused() == b.Paused() && (hasFinalizer(a) || !hasFinalizer(b))
}

func (f *freshness) sameNamespace(config *v1alpha1.UserConfig, present *corev1.Namespace) bool {
	loaded := f.in.Namespace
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
		wentByOtherProfile := f.home.ProfileProblem != nil && tenancy.Read(present).Profile != f.home.Record.Profile
		return !wentByOtherProfile && tenancy.Decide(config, present, f.options.Namespace).Held()
	}
}

// cacheIsAhead catches an edit that the revocation pass may have acted on already.
func (f *freshness) cacheIsAhead() bool {
	if cached := f.cluster.CachedTenant(f.in.Config.Name); cached != nil && newer(cached, f.in.Config) && !sameInputs(cached, f.in.Config) {
		return true
	}
	if f.in.Profile == nil {
		return false
	}
	cached := f.cluster.CachedProfile(f.in.Profile.Name)
	return cached != nil && newer(cached, f.in.Profile)
}

func newer(a, b metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order > 0
}

// grantsHaveEnded catches what ends a grant with no edit: an expiry, and the deletion of a service account's tenant.
func (f *freshness) grantsHaveEnded(ctx context.Context) bool {
	if expiry := f.home.Grants.NextExpiry(); !expiry.IsZero() && !expiry.After(time.Now()) {
		return true
	}
	if len(f.in.Neighbours) == 0 {
		return false
	}
	in := f.in
	var err error
	if in.Neighbours, err = f.neighbours(ctx, in.Input); err != nil {
		return true
	}
	return !slices.Equal(resolve.Config(f.withDeletions(ctx, in).Input).Home.Accounts, f.home.Accounts)
}
