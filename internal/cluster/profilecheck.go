package cluster

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// profileList has the version of each profile, as the API server listed them.
type profileList struct {
	versions map[string]string
	sent     time.Time
	// tenants is the version that their cache had by then. A UserConfig that is no newer was written before the list was sent.
	tenants string
}

// ConfirmProfiles returns ErrStale unless the API server has the tenant's profiles as known does, and no other default one.
func (c *Cluster) ConfirmProfiles(ctx context.Context, known *resolve.Profiles, tenant *v1alpha1.UserConfig) error {
	ctx, cancel := withPartOfTheTime(ctx)
	defer cancel()
	list, err := c.profileLists.after(ctx, c.listProfiles)
	if err == nil && !list.confirms(known, c.CachedProfiles(), tenant) {
		return ErrStale
	}
	return err
}

// ProfilesConfirmedAt is ConfirmProfiles without a request. It returns when the latest list was sent, or zero
// unless that confirms the profiles and came after the given version of the UserConfig was written.
func (c *Cluster) ProfilesConfirmedAt(known *resolve.Profiles, tenant *v1alpha1.UserConfig, version string) time.Time {
	list := c.lastProfileList.Load()
	if list == nil {
		return time.Time{}
	}
	if order, err := resourceversion.CompareResourceVersion(list.tenants, version); err != nil || order < 0 || !list.confirms(known, c.CachedProfiles(), tenant) {
		return time.Time{}
	}
	return list.sent
}

func (l *profileList) confirms(known, cached *resolve.Profiles, tenant *v1alpha1.UserConfig) bool {
	for _, name := range append(known.Defaults(), tenant.NamedProfiles()...) {
		if versionOf(known.Get(name)) != l.versions[name] {
			return false
		}
	}
	for name, version := range l.versions {
		// Another tenant's profile may change, as long as it is seen not to have become a default.
		harmless := versionOf(cached.Get(name)) == version && !cached.Get(name).Spec.Default
		if versionOf(known.Get(name)) != version && !harmless {
			return false
		}
	}
	return true
}

func versionOf(profile *v1alpha1.TenantProfile) string {
	if profile == nil {
		return ""
	}
	return profile.ResourceVersion
}

// listProfiles finds none in a cluster without the CRD.
func (c *Cluster) listProfiles(ctx context.Context) (_ *profileList, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list := &profileList{tenants: c.tenants.version(), sent: time.Now()}
	if list.versions, err = c.versionsOf(ctx, tenantProfiles.Resource); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	// Lists can overtake each other, and an older one must not confirm what a newer one has shown to be stale.
	for last := c.lastProfileList.Load(); last == nil || last.sent.Before(list.sent); last = c.lastProfileList.Load() {
		c.lastProfileList.CompareAndSwap(last, list)
	}
	return list, nil
}
