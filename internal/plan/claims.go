package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// holder is the tenant that has a namespace, or else is first to ask for it.
type holder struct {
	*v1alpha1.UserConfig
	// former says that it declared the namespace before the plan.
	former bool
}

func (p *planner) indexHolders() {
	p.holders, p.declarers = map[string]holder{}, map[string][]string{}
	for name, tenant := range p.after.Tenants {
		for _, namespace := range tenant.DeclaredNamespaces() {
			p.declarers[namespace] = append(p.declarers[namespace], name)
		}
		for _, namespace := range p.before.listed.Recorded(tenant) {
			if requested := p.before.Namespaces[namespace]; tenancy.FollowsHome(tenant, requested) && p.after.Tenants[tenancy.Read(requested).Owner] == nil {
				p.declarers[namespace] = append(p.declarers[namespace], name)
			}
		}
	}
	for _, s := range []*side{&p.before, &p.after} {
		names := slices.Sorted(maps.Keys(s.Tenants))
		hold := func(tenant, namespace string) {
			if _, taken := p.holders[namespace]; !taken {
				p.holders[namespace] = holder{s.Tenants[tenant], s == &p.before}
			}
		}
		for _, name := range names {
			hold(name, s.Tenants[name].NamespaceName())
		}
		for _, name := range names {
			for _, namespace := range s.Tenants[name].DeclaredNamespaces()[1:] {
				hold(name, namespace)
			}
		}
	}
}

// uidOf makes one up for a UserConfig from a file, so that its namespaces stay its own when its username changes.
func uidOf(tenant *v1alpha1.UserConfig) types.UID { return cmp.Or(tenant.UID, types.UID(tenant.Name)) }

// standIn is a namespace as the manager would make it for the tenant.
func standIn(name string, tenant *v1alpha1.UserConfig) *corev1.Namespace {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}}
	record := tenancy.Record{Baseline: true}.HeldBy(tenant, v1alpha1.OriginCreated)
	record.OwnerUID = uidOf(tenant)
	record.WriteTo(namespace)
	return namespace
}

// found returns a namespace as the tenant finds it, or nil. With no cluster to ask, it
// assumes that the operator made every namespace: that is the case in which most is deleted.
func (p *planner) found(name, tenant string) *corev1.Namespace {
	if namespace := p.before.Namespaces[name]; namespace != nil {
		return namespace
	}
	if holder, held := p.holders[name]; held && (holder.Name != tenant || holder.former && p.before.Namespaces == nil) {
		return standIn(name, holder.UserConfig)
	}
	return nil
}
