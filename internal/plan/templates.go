package plan

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/resolve"
)

// withDefaults adds the templates' defaults to a copy of the namespace's spec. It leaves out the templates whose objects are home's.
func withDefaults(spec *v1alpha1.UserConfigSpec, ns resolve.Namespace, templates map[string]*template.Template) *v1alpha1.UserConfigSpec {
	spec.Templates = slices.DeleteFunc(spec.Templates, func(entry v1alpha1.Template) bool {
		compiled := templates[string(entry.Name)]
		return compiled != nil && compiled.OncePerTenant() && !ns.IsHome()
	})
	for i := range spec.Templates {
		entry := &spec.Templates[i]
		compiled := templates[string(entry.Name)]
		if compiled == nil {
			continue
		}
		if entry.Values == nil {
			entry.Values = map[string]apiextensionsv1.JSON{}
		}
		for _, parameter := range compiled.Spec.Parameters {
			if _, given := entry.Values[parameter.Name]; !given && parameter.Default != nil {
				entry.Values[parameter.Name] = *parameter.Default
			}
		}
	}
	return spec
}

// Render returns the objects of a tenant's templates, with none of the operator's metadata. With only, it renders
// that template alone, with those values over the tenant's, whether or not the tenant has it.
func Render(world World, name string, only *v1alpha1.Template, options Options) (objects []object.Object, _ error) {
	if tenant := world.Tenants[name]; tenant != nil && only != nil {
		tenant = tenant.DeepCopy()
		tenant.Spec.Templates, world.Tenants[name] = resolve.MergeTemplates(tenant.Spec.Templates, []v1alpha1.Template{*only}), tenant
	}
	p, tenant, err := resolveAlone(world, name, options)
	if err != nil {
		return nil, err
	}
	for _, ns := range tenant.Namespaces() {
		switch {
		case ns.ProfileProblem != nil:
			return nil, fmt.Errorf("%s", ns.ProfileProblem.Message)
		case ns.Dropped || !ns.Mode.Compared():
			continue
		}
		ns.Spec = new(*ns.Spec)
		ns.Spec.Templates = slices.DeleteFunc(slices.Clone(ns.Spec.Templates), func(entry v1alpha1.Template) bool { return only != nil && entry.Name != only.Name })
		rendered, err := render.Plain(*ns, render.Sources{Templates: p.after.templates, OwnerOf: p.ownerOf})
		if err != nil {
			return nil, err
		}
		for _, obj := range rendered {
			objects = append(objects, obj.Body)
		}
	}
	return objects, nil
}

// warnOfSharing warns each tenant that wants an object which an earlier one wants too.
func warnOfSharing(tenants []Tenant) {
	first := map[object.Ref]string{}
	for i := range tenants {
		tenant := &tenants[i]
		for _, ref := range tenant.outside {
			if other, wanted := first[ref]; wanted {
				(*warnings)(&tenant.Warnings).add(v1alpha1.ReasonResourceConflict, "%s: the tenant %s wants it too, and only one gets it. Put ${tenant.name} in its name", ref, other)
			} else {
				first[ref] = tenant.Name
			}
		}
	}
}
