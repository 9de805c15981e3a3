package plan

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/render/addon"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/policy"
)

// Options are the manager's settings, and what to plan with.
type Options struct {
	render.Options
	Now time.Time
	// Manifests includes each created or changed object in full.
	Manifests bool
}

// side is the world before or after. Each has its own renderings, as an add-on from a file has no revision.
type side struct {
	World
	renderings addon.Cache
}

type planner struct {
	Options
	before, after side
	// holders names the tenant that has each namespace, or else is first to ask for it.
	holders map[string]string
	// hosts has each namespace's host names as the plan leaves them.
	hosts policy.HostIndex
}

// Compare plans the way from one world to another. It fails only if the plan is too large.
func Compare(before, after World, options Options) (*Plan, error) {
	return compareWithin(mostBytes, before, after, options)
}

func compareWithin(limit int64, before, after World, options Options) (*Plan, error) {
	p := &planner{Options: options, before: side{World: before}, after: side{World: after}, holders: map[string]string{}}
	for _, tenants := range []map[string]*v1alpha1.UserConfig{before.Tenants, after.Tenants} {
		for _, name := range slices.Sorted(maps.Keys(tenants)) {
			if namespace := tenants[name].NamespaceName(); p.holders[namespace] == "" {
				p.holders[namespace] = name
			}
		}
	}
	p.indexHosts()
	names := slices.Sorted(maps.Keys(before.Overlay(after).Tenants))
	var size atomic.Int64
	tenants := parallel.Map(names, func(name string) (Tenant, bool) {
		tenant := p.tenant(name)
		return tenant, size.Add(tenant.size()) <= limit
	})
	if size.Load() > limit {
		return nil, errTooLarge
	}

	plan := Refused([]manifests.Problem{})
	plan.Valid = true
	plan.Shared = append(plan.Shared, slices.Concat(
		compareShared("TenantProfile", before.Profiles, after.Profiles, func(p *v1alpha1.TenantProfile) v1alpha1.TenantProfileSpec { return p.Spec }),
		compareShared("TenantAddon", before.Addons, after.Addons, func(a *v1alpha1.TenantAddon) v1alpha1.TenantAddonSpec { return a.Spec }),
	)...)
	counts := map[Action]*int{Create: &plan.Summary.Create, Update: &plan.Summary.Update, Delete: &plan.Summary.Delete, Unchanged: &plan.Summary.Unchanged}
	for _, tenant := range tenants {
		*counts[tenant.Action]++
		plan.Summary.Warnings += len(tenant.Warnings)
		if tenant.Deletion != nil && tenant.Deletion.DeletesNamespace {
			plan.Summary.DeletedNamespaces = append(plan.Summary.DeletedNamespaces, tenant.Namespace)
		}
		if tenant.Action != Unchanged || len(tenant.Warnings) > 0 {
			plan.Tenants = append(plan.Tenants, tenant)
		}
	}
	return plan, nil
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

func (p *planner) tenant(name string) Tenant {
	old, next := p.before.Tenants[name], p.after.Tenants[name]
	tenant, known := Tenant{Name: name, Action: Update}, old
	switch {
	case old == nil:
		tenant.Action, known = Create, next
	case next == nil:
		tenant.Action = Delete
	}
	tenant.Namespace = known.NamespaceName()
	claim := p.claim(known)
	if next != nil && claim.Verdict != tenancy.Keep {
		claim = p.claim(next)
	}
	if holder := p.holders[tenant.Namespace]; claim.Verdict == tenancy.Conflict && next != nil && p.losesNamespace(holder) {
		claim = tenancy.Claim{Verdict: tenancy.Create, Origin: v1alpha1.OriginCreated}
		tenant.warn(v1alpha1.ReasonNamespaceConflict, "waits until the namespace has been deleted with the tenant %s, and then gets a new, empty one", holder)
	}
	namespace := p.before.Namespaces[tenant.Namespace]
	if claim.Verdict == tenancy.Create {
		namespace = nil
	}
	var was stage
	if old != nil && claim.Held() && p.claim(old).Held() {
		was = p.stage(&p.before, old, claim, namespace)
	}
	namespace, observed := was.applied(namespace)
	switch {
	case next == nil:
		p.deletion(&tenant, old, claim, was, namespace)
	case claim.Verdict == tenancy.Conflict:
		tenant.warn(v1alpha1.ReasonNamespaceConflict, "gets nothing: the namespace %s %s", tenant.Namespace, claim.Objection)
		tenant.warnAsStatus(p.stage(&p.after, next, claim, namespace), observed)
	default:
		will := p.stage(&p.after, next, claim, namespace)
		tenant.Objects, tenant.Access = p.compareObjects(was, will, observed), compareAccess(was.Grants, will.grants(was.Grants))
		warnOfPause(&tenant, old, next)
		p.warn(&tenant, next, claim, was, will)
		if body := will.desired.Namespace.Body; body != nil {
			observed.Overlaps = p.hosts.Overlaps(tenant.Namespace, tenant.Name, policy.Hostnames(body))
		}
		tenant.warnAsStatus(will, observed)
	}
	if tenant.Action == Update {
		if tenant.Settings = compareSettings(old, next); len(tenant.Settings)+len(tenant.Objects)+len(tenant.Access) == 0 {
			tenant.Action = Unchanged
		}
	}
	return tenant
}

// claim assumes, with no cluster to ask, that the operator made every namespace: that is the case in which most is deleted.
func (p *planner) claim(tenant *v1alpha1.UserConfig) tenancy.Claim {
	name := tenant.NamespaceName()
	namespace := p.before.Namespaces[name]
	if holder := p.holders[name]; namespace == nil && (holder != tenant.Name || p.before.Namespaces == nil && p.before.Tenants[holder] != nil) {
		namespace = &corev1.Namespace{}
		owner := p.before.Tenants[holder]
		if owner == nil {
			owner = p.after.Tenants[holder]
		}
		tenancy.Record{}.HeldBy(owner, v1alpha1.OriginCreated).WriteTo(namespace)
	}
	claim := tenancy.Decide(tenant, namespace, tenancy.DefaultOperatorNamespace)
	if former := p.after.Tenants[claim.FormerOwner]; former != nil && former.NamespaceName() == name {
		return tenancy.StillOwned(former.Name)
	}
	// A UserConfig from a file has no UID to be known by.
	if claim.Verdict == tenancy.TakeBack && p.before.Tenants[tenant.Name] == tenant {
		claim.Verdict = tenancy.Keep
	}
	return claim
}

// losesNamespace reports whether the tenant is deleted together with its namespace.
func (p *planner) losesNamespace(name string) bool {
	old := p.before.Tenants[name]
	if old == nil || p.after.Tenants[name] != nil {
		return false
	}
	claim := p.claim(old)
	return claim.Held() && deletesNamespace(p.deleted(old, claim, p.before.Namespaces[old.NamespaceName()]))
}

func deletesNamespace(ns resolve.Namespace) bool {
	return ns.Mode == resolve.Deleting || ns.Mode == resolve.GracePeriod
}

func (p *planner) deletion(tenant *Tenant, old *v1alpha1.UserConfig, claim tenancy.Claim, was stage, namespace *corev1.Namespace) {
	if !claim.Held() {
		return
	}
	after := stage{Namespace: p.deleted(old, claim, namespace)}
	tenant.Deletion, tenant.Access = &Deletion{DeletesNamespace: deletesNamespace(after.Namespace)}, compareAccess(was.Grants, after.grants(was.Grants))
	if after.Mode == resolve.GracePeriod {
		tenant.Deletion.GracePeriod = string(old.Spec.DeletionGracePeriod)
	}
	action := Release
	if tenant.Deletion.DeletesNamespace {
		action = Delete
	}
	for _, object := range was.objects() {
		tenant.Objects = append(tenant.Objects, Object{Action: action, Kind: object.Kind.Name(), Name: object.Name})
	}
}
