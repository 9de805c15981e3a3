package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/directory"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

var directoryRef = object.Ref{Kind: object.Namespace, Name: v1alpha1.DirectoryNamespace}

// AccessIn returns who has access to which of a tenant's namespaces. It goes by the bindings, so it follows whatever ends a grant, and holds for orphans too.
// Two tenants can have had one name. The entry is that of the UserConfig with the UID, or with none that of the first namespace's.
func (c *Cluster) AccessIn(ctx context.Context, tenant string, uid types.UID) (directory.Entry, error) {
	entry, bindings := directory.Entry{Tenant: tenant}, c.store(object.RoleBinding)
	for _, namespace := range c.namesRecordedTo(tenant) {
		cached := c.CachedNamespace(namespace)
		if cached == nil {
			continue
		}
		owner := types.UID(cached.Annotations[v1alpha1.AnnotationOwnerUID])
		if uid = cmp.Or(uid, owner); uid != owner {
			continue
		}
		refs := slices.DeleteFunc(slices.Clone(fixedAccess), func(ref object.Ref) bool { return ref.Kind != object.RoleBinding })
		for _, custom := range bindings.byIndex(customByNamespace, namespace) {
			refs = append(refs, object.Ref{Kind: object.RoleBinding, Name: custom.GetName()})
		}
		for _, ref := range refs {
			found := bindings.get(namespace, ref.Name)
			if _, tooHeavy := found.(*object.Unread); tooHeavy {
				var err error
				if found, err = c.NewPass(namespace, nil).read(ctx, ref); err != nil {
					return entry, err
				}
			}
			if binding, read := found.(*rbacv1.RoleBinding); read {
				entry.Add(namespace, binding.Subjects)
			}
		}
	}
	return entry.Normalized(), nil
}

// InDirectory reports whether the caches have any part of the tenant's entry.
func (c *Cluster) InDirectory(tenant string) bool {
	return c.store(object.Role).latest(v1alpha1.DirectoryNamespace, tenant) != nil || c.store(object.RoleBinding).latest(v1alpha1.DirectoryNamespace, tenant) != nil
}

// KeepInDirectory makes an entry as it is given. One with no subjects is removed.
func (c *Cluster) KeepInDirectory(ctx context.Context, entry directory.Entry) error {
	err := c.writeEntry(ctx, entry, false)
	if errors.Is(err, ErrStale) {
		return c.writeEntry(ctx, entry, true)
	}
	return err
}

func (c *Cluster) writeEntry(ctx context.Context, entry directory.Entry, uncached bool) error {
	pass, observed := c.NewPass(v1alpha1.DirectoryNamespace, nil), diff.Observed{Objects: map[object.Ref]diff.Found{}}
	pass.Uncached = uncached
	// The binding goes first, so that whoever is leaving does not learn of a new namespace.
	objects := []render.Object{
		{Ref: directoryRef, Body: directory.Namespace()},
		{Ref: object.Ref{Kind: object.RoleBinding, Name: entry.Tenant}, Body: entry.Binding()},
		{Ref: object.Ref{Kind: object.Role, Name: entry.Tenant}, Body: entry.Role()},
	}
	var steps []diff.Step
	for i, want := range objects {
		// If what the cache lacks exists all the same, its creation fails.
		if uncached || c.store(want.Kind).latest(want.In(pass.namespace), want.Name) != nil {
			observed.Objects[want.Ref] = c.lookInDirectory(ctx, pass, want.Ref)
		}
		switch {
		case len(entry.Subjects) > 0:
			steps = append(steps, diff.Put(want, observed))
			if i > 0 {
				steps[i].Needs = []int{0}
			}
		case i > 0:
			steps = append(steps, diff.Prune(want.Ref, observed))
		}
	}
	results, _ := pass.Run(ctx, steps, observed)
	for _, result := range results {
		if errors.Is(result.Err, ErrStale) {
			return result.Err
		} else if !result.OK() {
			return fmt.Errorf("%s: %s", result.Ref, result.Message)
		}
	}
	return nil
}

func (c *Cluster) lookInDirectory(ctx context.Context, pass *Pass, ref object.Ref) diff.Found {
	if cached := c.CachedNamespace(ref.Name); ref == directoryRef && cached != nil && !pass.Uncached {
		return diff.Found{Object: cached, Foreign: !ref.Kind.Marked(cached)}
	}
	return pass.look(ctx, ref)
}

// RemoveDirectory deletes its namespace, unless that is someone else's.
func (c *Cluster) RemoveDirectory(ctx context.Context) error {
	namespace, err := c.ReadNamespace(ctx, v1alpha1.DirectoryNamespace)
	if namespace == nil || !object.Namespace.Marked(namespace) || namespace.Annotations[v1alpha1.AnnotationOwner] != "" {
		return err
	}
	return client.IgnoreNotFound(c.API.Delete(ctx, namespace, client.Preconditions{UID: &namespace.UID}))
}
