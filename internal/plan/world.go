package plan

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/apply"
	"github.com/zoperator/zoperator/internal/impact"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/survey"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// World is a set of our resources and of ClusterRoles, by name.
type World struct {
	Tenants      map[string]*v1alpha1.UserConfig
	Profiles     map[string]*v1alpha1.TenantProfile
	Addons       map[string]*v1alpha1.TenantAddon
	Templates    map[string]*v1alpha1.TenantTemplate
	ClusterRoles map[string]*rbacv1.ClusterRole
	// AllClusterRoles says that those are all that a cluster has.
	AllClusterRoles bool
	// Namespaces is nil unless the world is a cluster's.
	Namespaces map[string]*corev1.Namespace
	// Sources has no data. Only ReadSources fills it.
	Sources map[render.Source]render.Shareable
	// Quotas has the operator's ResourceQuota of each namespace. Only ReadQuotas fills it.
	Quotas map[string]*corev1.ResourceQuota
	// Surveys has one for each namespace in which the baseline is yet to begin. Only ReadSurveys fills it.
	Surveys map[string]admissionpolicy.Survey
	// Kept is what Admit found that applying leaves in place.
	Kept []Kept

	// stored has, by Kind/name, the objects that the input is applied onto, in the way that applying says.
	stored   map[string]apply.Stored
	applying apply.Options
	present  map[string]present
	served   *served
	// priorities and defaultClasses are empty unless the cluster's classes were read.
	priorities     admissionpolicy.Priorities
	defaultClasses []admissionpolicy.DefaultClass
}

// NewWorld returns an empty world.
func NewWorld() World {
	return World{
		Tenants: map[string]*v1alpha1.UserConfig{}, Profiles: map[string]*v1alpha1.TenantProfile{}, Addons: map[string]*v1alpha1.TenantAddon{},
		Templates: map[string]*v1alpha1.TenantTemplate{}, ClusterRoles: map[string]*rbacv1.ClusterRole{},
	}
}

func (w World) put(object client.Object) {
	switch object := object.(type) {
	case *v1alpha1.UserConfig:
		w.Tenants[object.Name] = object
	case *v1alpha1.TenantProfile:
		w.Profiles[object.Name] = object
	case *v1alpha1.TenantAddon:
		w.Addons[object.Name] = object
	case *v1alpha1.TenantTemplate:
		w.Templates[object.Name] = object
	case *rbacv1.ClusterRole:
		w.ClusterRoles[object.Name] = object
	case *corev1.Namespace:
		w.Namespaces[object.Name] = object
	}
}

// Overlay returns the world as it would be with top applied to it.
func (w World) Overlay(top World) World {
	merged := NewWorld()
	merged.Kept = top.Kept
	for _, layer := range []World{w, top} {
		maps.Copy(merged.Tenants, layer.Tenants)
		maps.Copy(merged.Profiles, layer.Profiles)
		maps.Copy(merged.Addons, layer.Addons)
		maps.Copy(merged.Templates, layer.Templates)
		maps.Copy(merged.ClusterRoles, layer.ClusterRoles)
	}
	return merged
}

// KnownClusterRoles returns the ClusterRoles as resolving takes them.
func (w World) KnownClusterRoles() *resolve.ClusterRoles {
	roles := slices.Collect(maps.Values(w.ClusterRoles))
	if w.AllClusterRoles {
		return resolve.NewClusterRoles(roles)
	}
	return resolve.SomeClusterRoles(roles)
}

// keepingClusterRolesOf adds a cluster's own, which no file is expected to hold.
func (w World) keepingClusterRolesOf(before World) World {
	if before.Namespaces != nil {
		roles := maps.Clone(before.ClusterRoles)
		maps.Copy(roles, w.ClusterRoles)
		w.ClusterRoles, w.AllClusterRoles = roles, before.AllClusterRoles
	}
	return w
}

func (w World) extensions() map[string]*rbacv1.ClusterRole {
	found := map[string]*rbacv1.ClusterRole{}
	for name, role := range w.ClusterRoles {
		if resolve.IsExtension(role) {
			found[name] = role
		}
	}
	return found
}

// ReadWorld lists what a cluster holds.
func ReadWorld(ctx context.Context, api client.Reader) (World, error) {
	world := NewWorld()
	world.Namespaces = map[string]*corev1.Namespace{}
	for _, list := range []client.ObjectList{&v1alpha1.UserConfigList{}, &v1alpha1.TenantProfileList{}, &v1alpha1.TenantAddonList{}, &corev1.NamespaceList{}} {
		if err := paging.EachObject(ctx, api, list, world.put); err != nil {
			return World{}, err
		}
	}
	// An earlier release has no such kind, and whoever may not list it sees each template as missing.
	if err := paging.EachObject(ctx, api, &v1alpha1.TenantTemplateList{}, world.put); err != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
		return World{}, err
	}
	// Whoever could plan before there were extensions still can.
	err := paging.EachObject(ctx, api, &rbacv1.ClusterRoleList{}, world.put)
	if world.AllClusterRoles = err == nil; err != nil && !apierrors.IsForbidden(err) {
		return World{}, err
	}
	return world, nil
}

// Listed returns the world as a source of snapshots.
func (w World) Listed() snapshot.Listed {
	return snapshot.Listed{KnownProfiles: w.KnownProfiles(), KnownClusterRoles: w.KnownClusterRoles(), Tenants: w.Tenants, Quotas: w.Quotas}.WithNamespaces(w.Namespaces)
}

// CompiledTemplates returns the templates as rendering takes them.
func (w World) CompiledTemplates() map[string]*template.Template {
	compiled := make(map[string]*template.Template, len(w.Templates))
	for name, source := range w.Templates {
		compiled[name] = template.Compile(source)
	}
	return compiled
}

// KnownProfiles returns the profiles as resolving takes them.
func (w World) KnownProfiles() *resolve.Profiles {
	return resolve.NewProfiles(slices.Collect(maps.Values(w.Profiles))...)
}

// ReadSources adds whether each source that the tenants and profiles of next name may be copied. One in the files
// replaces the cluster's. It reads no data, and passes over a source that the caller may not look at.
func (w *World) ReadSources(ctx context.Context, api client.Reader, next World, inFiles []manifests.Source) error {
	var declared []v1alpha1.Copy
	for _, profile := range next.Profiles {
		declared = append(declared, profile.Spec.Copies...)
	}
	for _, tenant := range next.Tenants {
		declared = append(declared, tenant.Spec.Copies...)
		for _, entry := range tenant.Spec.Namespaces {
			declared = append(declared, entry.Copies...)
		}
		if offer := tenant.Spec.SelfService; offer != nil && offer.Template != nil {
			declared = append(declared, offer.Template.Copies...)
		}
	}
	w.Sources = map[render.Source]render.Shareable{}
	labelled := map[render.Source]string{}
	for _, one := range inFiles {
		labelled[render.SourceOf(one.Copy)] = one.Shareable
	}
	for _, one := range declared {
		source := render.SourceOf(one)
		if _, seen := w.Sources[source]; seen {
			continue
		}
		metadata, blank := &metav1.PartialObjectMetadata{}, source.Kind.New()
		metadata.SetGroupVersionKind(source.Kind.GroupVersionKind)
		var err error
		if value, found := labelled[source]; found {
			metadata.Labels = map[string]string{v1alpha1.LabelShareable: value}
		} else {
			err = api.Get(ctx, client.ObjectKey{Namespace: source.Namespace, Name: source.Name}, metadata)
		}
		switch {
		case apierrors.IsForbidden(err):
			w.Sources[source] = render.Shareable{Content: blank}
		case apierrors.IsNotFound(err):
			w.Sources[source] = render.ShareableOf(nil)
		case err != nil:
			return err
		default:
			blank.SetLabels(metadata.Labels)
			w.Sources[source] = render.ShareableOf(blank)
		}
	}
	return nil
}

func (w World) admission() impact.Cluster {
	return impact.Cluster{AddsNodeSelectors: w.served.addsNodeSelectors(), DefaultPriority: w.priorities.Default}
}

// HasBudget reports whether any tenant has one.
func (w World) HasBudget() bool {
	for _, tenant := range w.Tenants {
		if len(tenant.Spec.Budget) > 0 {
			return true
		}
	}
	return false
}

// ReadQuotas adds a cluster's quotas, which only a budget has a use for.
func (w *World) ReadQuotas(ctx context.Context, api client.Reader) error {
	w.Quotas = map[string]*corev1.ResourceQuota{}
	keep := func(quota *corev1.ResourceQuota) { w.Quotas[quota.Namespace] = quota }
	return paging.Each(ctx, api, &corev1.ResourceQuotaList{}, keep, client.MatchingFields{"metadata.name": render.GuardrailName})
}

// ReadSurveys looks into the namespaces that an earlier release has left, and those that the tenants of next may adopt.
func (w *World) ReadSurveys(ctx context.Context, api client.Reader, next World) (err error) {
	var names []string
	for name, tenant := range withTakeovers(*w, next, w.records()).Tenants {
		for _, declared := range tenant.DeclaredNamespaces() {
			if namespace := w.Namespaces[declared]; namespace != nil && tenancy.Read(namespace).Owner != name {
				names = append(names, declared)
			}
		}
	}
	for name, namespace := range w.Namespaces {
		if record := tenancy.Read(namespace); !record.Baseline && next.Tenants[record.Owner] != nil {
			names = append(names, name)
		}
	}
	// Only warnings rest on these, so a plan goes on without them.
	w.priorities, _ = survey.ReadPriorities(ctx, api)
	w.defaultClasses, _ = survey.ReadDefaultClasses(ctx, api)
	w.Surveys, err = survey.Read(ctx, api, names)
	return err
}
