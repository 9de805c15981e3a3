package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/resolve"
)

const (
	// versionListPause keeps a source that changes without end from causing lists without end.
	versionListPause = 5 * time.Second
	versionListTTL   = 30 * time.Second
)

// A versionList has the version of every UserConfig and Namespace, as listed after the latest change to what tenants share.
// When such a change reaches most of a fleet, it takes the place of two reads for each tenant. It shows every edit
// that was made before the change, so a tenant whose copy was removed does not get the value that follows.
type versionList struct {
	after   sharedState
	started time.Time
	// addons is the version of their cache at that time.
	addons string
	// listed is closed once the maps are filled. They stay empty if a list fails.
	listed              chan struct{}
	tenants, namespaces map[string]string
	// used has the namespaces that it has confirmed.
	used map[string]bool
}

// sharedState changes whenever the caches show a change to a profile, a source or a template.
type sharedState struct {
	profiles           *resolve.Profiles
	sources, templates int64
}

type latestVersionList struct {
	mu sync.Mutex
	*versionList
}

// ConfirmByVersionList reports whether a version list shows the pass's inputs as it has them. It says so once for each namespace.
// It starts a version list only if wanted says that many passes will ask.
func (p *Pass) ConfirmByVersionList(ctx context.Context, profiles *resolve.Profiles, tenant *v1alpha1.UserConfig, namespace *corev1.Namespace, wanted bool) bool {
	c := p.cluster
	if p.Uncached || p.readSource || namespace == nil || !c.addons.watched() {
		return false
	}
	now := sharedState{c.CachedProfiles(), c.sources.changes.Load(), c.templateEdits()}
	taken := c.versionListAfter(ctx, now, wanted)
	if taken == nil || profiles != now.profiles || slices.ContainsFunc(p.shared, taken.predates) {
		return false
	}
	<-taken.listed
	c.versionList.mu.Lock()
	defer c.versionList.mu.Unlock()
	if taken.used[namespace.Name] || taken.tenants[tenant.Name] != tenant.ResourceVersion || taken.namespaces[namespace.Name] != namespace.ResourceVersion {
		return false
	}
	taken.used[namespace.Name] = true
	return true
}

func (c *versionList) predates(addon *metav1.PartialObjectMetadata) bool {
	order, err := resourceversion.CompareResourceVersion(c.addons, addon.ResourceVersion)
	return err != nil || order < 0
}

func (c *Cluster) versionListAfter(ctx context.Context, now sharedState, wanted bool) *versionList {
	c.versionList.mu.Lock()
	defer c.versionList.mu.Unlock()
	last := c.versionList.versionList
	if last != nil && last.after == now && time.Since(last.started) < versionListTTL {
		return last
	}
	if !wanted || last != nil && time.Since(last.started) < versionListPause {
		return nil
	}
	c.versionList.versionList = &versionList{after: now, started: time.Now(), addons: c.addons.cache.LastStoreSyncResourceVersion(), listed: make(chan struct{}), used: map[string]bool{}}
	go c.listVersions(context.WithoutCancel(ctx), c.versionList.versionList)
	return c.versionList.versionList
}

func (c *Cluster) listVersions(ctx context.Context, taken *versionList) {
	defer close(taken.listed)
	ctx, cancel := context.WithTimeout(ctx, versionListTTL/3)
	defer cancel()
	// Side by side, since the API server's cache may take 100 ms to prove itself current for each.
	resources, versions := []wire.Resource{tenantProfiles.Resource, userConfigs.Resource, resourceOf(object.Namespace, "")}, [3]map[string]string{}
	err := parallel.Each(len(resources), len(resources), func(i int) (err error) {
		versions[i], err = c.versionsOf(ctx, resources[i])
		return err
	})
	profiles, tenants, namespaces := versions[0], versions[1], versions[2]
	if err != nil || len(profiles) != taken.after.profiles.Count() {
		return
	}
	for name, version := range profiles {
		if versionOf(taken.after.profiles.Get(name)) != version {
			return
		}
	}
	taken.tenants, taken.namespaces = tenants, namespaces
}

// versionsOf asks the API server for the version of each object of a cluster-scoped kind.
func (c *Cluster) versionsOf(ctx context.Context, resource wire.Resource) (map[string]string, error) {
	versions := map[string]string{}
	resource.MetadataOnly = true
	_, err := c.wire.List(ctx, resource, metav1.ListOptions{}, func(item wire.Object) error {
		metadata, err := item.Metadata()
		versions[metadata.Name] = metadata.ResourceVersion
		return err
	})
	return versions, err
}
