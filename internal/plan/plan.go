package plan

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Options are the manager's settings, and what to plan with.
type Options struct {
	render.Options
	Now time.Time
	// Manifests includes each created or changed object in full.
	Manifests bool
	// Declare names a tenant of which all is wanted, and not only what changes.
	Declare string
}

// side is the world before or after. Each has its own renderings, as an add-on from a file has no revision.
type side struct {
	World
	listed     snapshot.Listed
	renderings addon.Cache
	templates  map[string]*template.Template
}

func newPlanner(before, after World, options Options) *planner {
	records := before.records()
	p := &planner{Options: options, records: records, before: side{World: before}, after: side{World: withTakeovers(before, after, records)}}
	for _, s := range []*side{&p.before, &p.after} {
		s.listed, s.templates = s.Listed(), s.CompiledTemplates()
	}
	p.indexHolders()
	return p
}

type planner struct {
	Options
	before, after side
	records       tenancy.Records
	// holders has each namespace that a tenant declares.
	holders map[string]holder
	// declarers names, by namespace, the tenants that declare it after the plan.
	declarers map[string][]string
	// deleted names the tenant of each namespace that the plan deletes.
	deleted map[string]string
	// hosts has each namespace's host names as the plan leaves them.
	hosts admissionpolicy.HostIndex
	// lenders has, by tenant, a function that returns the actors in each of its namespaces.
	lenders sync.Map
}

// Compare plans the way from one world to another. It fails only if the plan is too large.
func Compare(before, after World, options Options) (*Plan, error) {
	return compareWithin(mostBytes, before, after, options)
}

func compareWithin(limit int64, before, after World, options Options) (*Plan, error) {
	if max(before.countNamespaces(), after.countNamespaces()) > mostNamespaces {
		return nil, errTooManyNamespaces
	}
	after = after.keepingClusterRolesOf(before)
	p := newPlanner(before, after, options)
	names := slices.Sorted(maps.Keys(before.Overlay(after).Tenants))
	p.findNeighbours(names)
	var size atomic.Int64
	tenants := parallel.Map(names, func(name string) (Tenant, bool) {
		tenant := p.tenant(name)
		return tenant, size.Add(tenant.size()) <= limit
	})
	if size.Load() > limit {
		return nil, errTooLarge
	}

	warnOfSharing(tenants)
	plan := Refused([]manifests.Problem{})
	plan.Valid, plan.Kept, plan.Declared = true, after.Kept, p.declared(options.Declare)
	plan.Shared = append(plan.Shared, slices.Concat(
		compareShared("TenantProfile", before.Profiles, after.Profiles, func(p *v1alpha1.TenantProfile) v1alpha1.TenantProfileSpec { return p.Spec }),
		compareShared("TenantAddon", before.Addons, after.Addons, func(a *v1alpha1.TenantAddon) v1alpha1.TenantAddonSpec { return a.Spec }),
		compareShared("TenantTemplate", before.Templates, after.Templates, func(t *v1alpha1.TenantTemplate) v1alpha1.TenantTemplateSpec { return t.Spec }),
		compareShared("ClusterRole", before.extensions(), after.extensions(), func(r *rbacv1.ClusterRole) extension { return extension{r.Labels, r.Rules} }),
	)...)
	for _, name := range slices.Sorted(maps.Keys(before.Profiles)) {
		if before.Profiles[name].Spec.Default && after.Profiles[name] == nil {
			plan.Warn(DefaultProfileDeleted, "the API server refuses to delete the default profile "+name+". First set its spec.default to false, in a change of its own")
		}
	}
	counts := map[Action]*int{Create: &plan.Summary.Create, Update: &plan.Summary.Update, Delete: &plan.Summary.Delete, Unchanged: &plan.Summary.Unchanged}
	for _, tenant := range tenants {
		*counts[tenant.Action]++
		plan.Summary.Warnings += len(tenant.Warnings)
		plan.Summary.addDeletions(tenant)
		if tenant.Action != Unchanged || len(tenant.Warnings) > 0 {
			plan.Tenants = append(plan.Tenants, tenant)
		}
	}
	return plan, nil
}

// extension is the part of a ClusterRole that tenants go by.
type extension struct {
	Labels map[string]string   `json:"labels"`
	Rules  []rbacv1.PolicyRule `json:"rules"`
}

func compareShared[T, Spec any](kind string, before, after map[string]*T, spec func(*T) Spec) (objects []Object) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch {
		case before[name] == nil:
			objects = append(objects, Object{Action: Create, Kind: kind, Name: name})
		case after[name] == nil:
			objects = append(objects, Object{Action: Delete, Kind: kind, Name: name})
		case !equality.Semantic.DeepEqual(spec(before[name]), spec(after[name])):
			objects = append(objects, Object{Action: Update, Kind: kind, Name: name, Changes: compareValues("spec", treeOf(spec(before[name])), treeOf(spec(after[name])))})
		}
	}
	return objects
}
