package controllers

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// readsAtOnce bounds the requests that one tenant's load has under way.
const readsAtOnce = 8

// reader is the snapshot.Source of one pass: the caches, or the API server if the pass's inputs say so.
// A read that no revocation may wait for does not fail. It is noted in the inputs instead.
type reader struct {
	installation
	ctx context.Context
	in  *inputs
}

func (r reader) Profiles(tenant *v1alpha1.UserConfig) *resolve.Profiles {
	profiles, err := r.in.reads.Profiles(r.ctx, tenant)
	if err != nil {
		r.in.trouble, r.in.profilesUnread = fmt.Errorf("reading the TenantProfiles: %w", err), true
	}
	return profiles
}

func (r reader) ClusterRoles() (*resolve.ClusterRoles, error) { return r.cluster.ClusterRoles(r.ctx) }

func (r reader) Namespace(name string, expected bool) (*corev1.Namespace, error) {
	if !r.in.from.server {
		if namespace := r.cluster.CachedNamespace(name); namespace != nil || !expected {
			return namespace, nil
		}
	}
	return r.cluster.ReadNamespace(r.ctx, name)
}

func (r reader) Recorded(tenant *v1alpha1.UserConfig) []string {
	return r.cluster.FurtherNamespaces(tenant)
}

func (r reader) FormerOwner(name string) (*v1alpha1.UserConfig, error) {
	return r.cluster.ReadTenant(r.ctx, name)
}

func (r reader) Declarers(namespace string) []string { return r.cluster.Declarers(namespace) }

func (r reader) Trusters(namespace string) []string { return r.dependents.on(namespace) }

func (r reader) Quota(namespace string) (*corev1.ResourceQuota, error) {
	found, err := r.cluster.Cached(object.ResourceQuota, namespace, render.GuardrailName), error(nil)
	if found == nil || r.in.from.server {
		found, err = r.cluster.Read(r.ctx, object.ResourceQuota, namespace, render.GuardrailName)
	}
	quota, _ := found.(*corev1.ResourceQuota)
	return quota, err
}

// TookRequests goes by the quota that selfService leaves, so that waiting requests learn that it is off.
func (r reader) TookRequests(home string) bool {
	if quota, found := r.cluster.Cached(object.ResourceQuota, home, render.GuardrailName).(*corev1.ResourceQuota); found {
		if _, capped := quota.Spec.Hard[resolve.RequestQuotaKey]; capped {
			return true
		}
	}
	return r.cluster.FollowsRequestsIn(home)
}

func (r reader) Requests(home *corev1.Namespace, accepted []string) (*resolve.Requests, error) {
	if home == nil {
		return &resolve.Requests{}, nil // What is in someone else's namespace asks nothing of this tenant.
	}
	requests, err := r.in.reads.Requests(r.ctx, accepted)
	if err == nil && r.in.from.server {
		err = r.confirmHome(home)
	}
	switch {
	case err == nil, errors.Is(err, cluster.ErrStale):
		return requests, err
	case !r.mayBeGoing(r.in.Config):
		r.in.trouble = err
	}
	return nil, nil
}

// confirmHome shows that home stood as it was loaded while its requests were listed.
func (r reader) confirmHome(loaded *corev1.Namespace) error {
	present, err := r.cluster.ReadNamespace(r.ctx, loaded.Name)
	if err == nil && (present == nil || present.UID != loaded.UID || !present.DeletionTimestamp.Equal(loaded.DeletionTimestamp)) {
		return cluster.ErrStale
	}
	return err
}

// Neighbours reads the caches, if there are any.
func (r reader) Neighbours(tenant string, names []string) (_ map[string]resolve.Neighbour, err error) {
	if !r.fromOutside {
		r.dependents.set(tenant, names) // Before the reads, or a change in between would be missed.
	}
	neighbours := make(map[string]resolve.Neighbour, len(names))
	for _, name := range names {
		var neighbour resolve.Neighbour
		if !r.fromOutside {
			neighbour.Namespace = r.cluster.CachedNamespace(name)
			neighbour.Owner = r.cluster.CachedTenant(tenancy.Read(neighbour.Namespace).Owner)
		} else if neighbour.Namespace, err = r.cluster.ReadNamespace(r.ctx, name); tenancy.Read(neighbour.Namespace).Owner != "" {
			neighbour.Owner, err = r.cluster.ReadTenant(r.ctx, tenancy.Read(neighbour.Namespace).Owner)
		}
		if err != nil {
			return nil, err
		}
		neighbours[name] = neighbour
	}
	return neighbours, nil
}
