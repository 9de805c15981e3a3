package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/resolve"
)

// profileSnapshot keeps one view of the cached profiles for all passes, for as long as the cache stays as it is.
type profileSnapshot struct {
	mu      sync.Mutex
	version string
	known   *resolve.Profiles
	// withdrawn has the names of those that were last seen not to be defaults. One may be deleted before all its tenants have had a pass.
	withdrawn sync.Map
}

// notice sees every version of a profile before the cache has it.
func (s *profileSnapshot) notice(profile *v1alpha1.TenantProfile) {
	if profile.Spec.Default || lenient.Lost(profile) != nil {
		s.withdrawn.Delete(profile.Name)
	} else {
		s.withdrawn.Store(profile.Name, true)
	}
}

func (s *profileSnapshot) isWithdrawn(name string) bool {
	_, found := s.withdrawn.Load(name)
	return found
}

// CachedProfiles returns those that the cache has now.
func (c *Cluster) CachedProfiles() *resolve.Profiles {
	if !c.profiles.watched() {
		return nil
	}
	snapshot := &c.profileSnapshot
	snapshot.mu.Lock()
	defer snapshot.mu.Unlock()
	if all, listed := listIfChanged[v1alpha1.TenantProfile](&c.profiles, &snapshot.version); listed {
		// A bookmark changes the version alone.
		changed := slices.ContainsFunc(all, func(profile *v1alpha1.TenantProfile) bool { return snapshot.known.Get(profile.Name) != profile })
		if changed || snapshot.known == nil || snapshot.known.Count() != len(all) {
			snapshot.known = resolve.NewProfiles(all...).Withdrawn(snapshot.isWithdrawn)
		}
	}
	return snapshot.known
}

// Profiles returns the cluster's. It asks the API server if one that the tenant names is not cached, which may only mean that the cache is behind.
func (p *Pass) Profiles(ctx context.Context, tenant *v1alpha1.UserConfig) (*resolve.Profiles, error) {
	known := p.cluster.CachedProfiles()
	if !p.Uncached && known != nil && !slices.ContainsFunc(tenant.NamedProfiles(), func(name string) bool { return known.Get(name) == nil }) {
		return known, nil
	}
	// Those that the cache has as they are need not be sent again.
	if known != nil && p.cluster.ConfirmProfiles(ctx, known, tenant) == nil {
		return known, nil
	}
	ctx, cancel := withPartOfTheTime(ctx)
	defer cancel()
	known, err := ReadProfiles(ctx, p.cluster.API)
	if err != nil {
		return known, err
	}
	return known.Withdrawn(p.cluster.profileSnapshot.isWithdrawn), nil
}

// withPartOfTheTime keeps a read that hangs from using up the time of a revocation, which can do without it.
func withPartOfTheTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, bounded := ctx.Deadline(); bounded {
		return context.WithTimeout(ctx, time.Until(deadline)/5)
	}
	return ctx, func() {}
}

// ReadProfiles asks the API server. A cluster without the CRD has none.
func ReadProfiles(ctx context.Context, api client.Reader) (*resolve.Profiles, error) {
	all, err := paging.All[v1alpha1.TenantProfile](ctx, api, &v1alpha1.TenantProfileList{})
	if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
		return resolve.UnreadProfiles(), err
	}
	return resolve.NewProfiles(all...), nil
}
