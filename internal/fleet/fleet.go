// Package fleet answers questions about many tenants at once. It only lists, and each kind once.
package fleet

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Selection picks tenants by name or by the labels of their UserConfigs. The zero Selection picks all.
type Selection struct {
	Name   string
	Labels labels.Selector
}

// has takes nil for a UserConfig that is gone, and so has no labels.
func (s Selection) has(name string, config *v1alpha1.UserConfig) bool {
	if s.Name != "" && s.Name != name {
		return false
	}
	return s.Labels == nil || s.Labels.Empty() || config != nil && s.Labels.Matches(labels.Set(config.Labels))
}

// Tenants returns the selected UserConfigs, sorted by name.
func Tenants(ctx context.Context, api client.Reader, selection Selection) (tenants []*v1alpha1.UserConfig, err error) {
	if selection.Name != "" {
		tenant := &v1alpha1.UserConfig{}
		if err := api.Get(ctx, client.ObjectKey{Name: selection.Name}, tenant); err != nil || !selection.has(tenant.Name, tenant) {
			return nil, err
		}
		return []*v1alpha1.UserConfig{tenant}, nil
	}
	err = paging.Each(ctx, api, &v1alpha1.UserConfigList{}, func(tenant *v1alpha1.UserConfig) {
		if selection.has(tenant.Name, tenant) {
			tenants = append(tenants, tenant)
		}
	})
	return tenants, err
}

// Kept returns the namespaces that are orphaned, dropped or in a grace period: one tenant's, or with no name all.
func Kept(ctx context.Context, api client.Reader, tenant string) ([]tenancy.Kept, error) {
	all := []tenancy.Kept{}
	err := paging.Each(ctx, api, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		if kept, isKept := tenancy.AsKept(namespace); isKept && (tenant == "" || tenant == kept.Tenant) {
			all = append(all, kept)
		}
	})
	return all, err
}
