package cluster

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// profileList has the version of each profile, as the API server listed them.
type profileList map[string]string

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

func (l profileList) confirms(known, cached *resolve.Profiles, tenant *v1alpha1.UserConfig) bool {
	for _, name := range append(known.Defaults(), tenant.NamedProfiles()...) {
		if versionOf(known.Get(name)) != l[name] {
			return false
		}
	}
	for name, version := range l {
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
func (c *Cluster) listProfiles(ctx context.Context) (profileList, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	versions, err := c.versionsOf(ctx, tenantProfiles.Resource)
	return versions, client.IgnoreNotFound(err)
}
