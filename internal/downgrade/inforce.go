package downgrade

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// releasedRoles are those that 0.1.0 binds.
var releasedRoles = []v1alpha1.TenantRole{
	v1alpha1.RoleViewer, v1alpha1.RoleTester, v1alpha1.RoleDeveloper, v1alpha1.RoleAdmin, resolve.RoleFrozenAdmin, resolve.RolePermissions,
}

// inNamespaces passes over an orphaned namespace that 0.1.0 would not take back, unless it is in quarantine.
func inNamespaces(ctx context.Context, api client.Reader, tenants []*v1alpha1.UserConfig) (blockers []Blocker, dropped []string, _ error) {
	homes, served := sets.New[string](), sets.New[string]()
	for _, tenant := range tenants {
		homes.Insert(tenant.NamespaceName())
	}
	err := paging.Each(ctx, api, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		record := tenancy.Read(namespace)
		if record.Owner == "" || namespace.DeletionTimestamp != nil {
			return
		}
		add := func(problem string) {
			blockers = append(blockers, Blocker{Object: "Namespace/" + namespace.Name, Problem: problem})
		}
		if record.Quarantined {
			add("it is in quarantine, which 0.1.0 would lift; lift it yourself, or delete the namespace")
		}
		kept, isKept := tenancy.AsKept(namespace)
		if kept.State == tenancy.Orphaned && !homes.Has(namespace.Name) {
			return
		}
		served.Insert(namespace.Name)
		switch short := namespace.Labels[v1alpha1.LabelNamespace]; {
		case kept.State == tenancy.Dropped:
			dropped = append(dropped, namespace.Name)
		case short == "", short == v1alpha1.HomeName, isKept:
		case namespace.Labels[v1alpha1.LabelRequested] == "true":
			add("0.1.0 would never end this requested namespace; wait until it expires, or save its data and delete its TenantNamespace or the namespace")
		default:
			add("0.1.0 would revoke no access here; drop its entry with deletionPolicy Orphan, which keeps its data and ends all access")
		}
		if record.Guarded && kept.State != tenancy.Dropped {
			add("0.1.0 would take the guard off, and leave the bindings that members made; turn the guard off as docs/roles.md says")
		}
		if record.Profiles != "" && homes.Has(namespace.Name) {
			add("it has settings from a default profile or from spec.profiles, which 0.1.0 would remove; deal with those first")
		}
	})
	if err != nil {
		return nil, nil, err
	}
	err = paging.Each(ctx, api, &rbacv1.RoleBindingList{}, func(binding *rbacv1.RoleBinding) {
		ref := object.Ref{Kind: object.RoleBinding, Name: binding.Name}
		if served.Has(binding.Namespace) && render.IsAccess(ref) && !slices.Contains(releasedRoles, render.RoleOf(ref)) {
			blockers = append(blockers, Blocker{
				Object:  "RoleBinding/" + binding.Namespace + "/" + binding.Name,
				Problem: "0.1.0 does not know this access; remove the owner, clusterRole, role extension or selfService that gives it",
			})
		}
	}, client.MatchingLabels{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy})
	return blockers, dropped, err
}
