package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Listed is a Source whose objects are in memory, by their names, so no read fails. It knows nothing of requests, or of who waits for a namespace.
type Listed struct {
	KnownProfiles     *resolve.Profiles
	KnownClusterRoles *resolve.ClusterRoles
	Tenants           map[string]*v1alpha1.UserConfig
	// Quotas are by their namespaces.
	Quotas map[string]*corev1.ResourceQuota

	namespaces map[string]*corev1.Namespace
	recorded   map[string][]string
}

// WithNamespaces returns the source for a cluster that has those.
func (l Listed) WithNamespaces(namespaces map[string]*corev1.Namespace) Listed {
	l.namespaces, l.recorded = namespaces, map[string][]string{}
	for name, namespace := range namespaces {
		if owner := tenancy.FurtherOwner(namespace); owner != "" {
			l.recorded[owner] = append(l.recorded[owner], name)
		}
	}
	return l
}

// Profiles implements Source.
func (l Listed) Profiles(*v1alpha1.UserConfig) *resolve.Profiles { return l.KnownProfiles }

// ClusterRoles implements Source.
func (l Listed) ClusterRoles() (*resolve.ClusterRoles, error) { return l.KnownClusterRoles, nil }

// Namespace implements Source.
func (l Listed) Namespace(name string, _ bool) (*corev1.Namespace, error) {
	return l.namespaces[name], nil
}

// Recorded implements Source.
func (l Listed) Recorded(tenant *v1alpha1.UserConfig) []string {
	names := slices.Clip(l.recorded[tenant.Name])
	for _, former := range tenant.FormerTenants() {
		for _, name := range l.recorded[former] {
			if tenancy.FollowsHome(tenant, l.namespaces[name]) {
				names = append(names, name)
			}
		}
	}
	return names
}

// FormerOwner implements Source.
func (l Listed) FormerOwner(name string) (*v1alpha1.UserConfig, error) { return l.Tenants[name], nil }

// Declarers implements Source.
func (Listed) Declarers(string) []string { return nil }

// Trusters implements Source.
func (Listed) Trusters(string) []string { return nil }

// Quota implements Source.
func (l Listed) Quota(namespace string) (*corev1.ResourceQuota, error) {
	return l.Quotas[namespace], nil
}

// TookRequests implements Source.
func (Listed) TookRequests(string) bool { return false }

// Requests implements Source.
func (Listed) Requests(*corev1.Namespace, []string) (*resolve.Requests, error) { return nil, nil }

// Neighbours implements Source.
func (l Listed) Neighbours(_ string, names []string) (map[string]resolve.Neighbour, error) {
	if l.namespaces == nil {
		return nil, nil
	}
	neighbours := make(map[string]resolve.Neighbour, len(names))
	for _, name := range names {
		neighbours[name] = resolve.Neighbour{Namespace: l.namespaces[name], Owner: l.Tenants[tenancy.Read(l.namespaces[name]).Owner]}
	}
	return neighbours, nil
}
