package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// mostTemplated keeps a namespace's record within what its annotations can hold.
const mostTemplated = 128

// Template is one of a namespace's templates.
type Template struct {
	Name string
	// Problem says why it has no objects. Those that it had stay as they are.
	Problem error
	// Guardrail says that new access waits for it. So does access for a missing one that was never applied.
	Guardrail bool
	// InHome says that its objects are home's, since its scope is Tenant.
	InHome bool
	// Objects counts them then, and BrokenInHome stands for the Problem of a guardrail, of which home tells.
	Objects      int
	BrokenInHome bool
}

var errNoTemplate = errors.New("does not exist; create it, or remove it from templates")

func (o *Desired) addTemplates(in input) {
	if len(in.Spec.Templates) == 0 {
		return
	}
	for ref := range in.Previous.Templated {
		if ref.Namespace != "" && object.IsRoleBinding(ref.Kind.GroupVersionKind) {
			if owner, _ := in.ownerOf(ref.Namespace); owner != "" && owner != in.Config.Name {
				o.Intruding = append(o.Intruding, ref)
			}
		}
	}
	access, count := accessOf(in.Namespace), 0
	for _, entry := range slices.SortedFunc(slices.Values(in.Spec.Templates), func(a, b v1alpha1.Template) int { return cmp.Compare(a.Name, b.Name) }) {
		rendered, objects := in.template(entry, access)
		if rendered.Problem == nil {
			rendered.Problem = o.clash(objects)
		}
		if rendered.Problem == nil && count+len(objects) > mostTemplated {
			rendered.Problem = fmt.Errorf("the namespace's templates together have more than the limit of %d objects", mostTemplated)
		}
		if o.Templates = append(o.Templates, rendered); rendered.Problem == nil {
			o.Objects, count = append(o.Objects, objects...), count+len(objects)
		}
	}
}

func (o *Desired) clash(objects []Object) error {
	for i, obj := range objects {
		same := func(other Object) bool { return other.Same(obj.Ref) }
		switch at := slices.IndexFunc(o.Objects, same); {
		case slices.ContainsFunc(objects[:i], same):
			return fmt.Errorf("spec.objects[%d]: %s is there twice", i, obj.Ref)
		case at < 0:
		case o.Objects[at].Template != "":
			return fmt.Errorf("spec.objects[%d]: %s is also in the template %s; rename one", i, obj.Ref, o.Objects[at].Template)
		default:
			return fmt.Errorf("spec.objects[%d]: %s is also declared by the tenant or an add-on; rename one", i, obj.Ref)
		}
	}
	return nil
}

func (in input) template(entry v1alpha1.Template, access access) (rendered Template, objects []Object) {
	rendered.Name = string(entry.Name)
	compiled := in.Templates[rendered.Name]
	if compiled == nil {
		return Template{Name: rendered.Name, Problem: errNoTemplate, Guardrail: in.mayBeGuardrail(rendered.Name)}, nil
	}
	rendered.Guardrail, rendered.Problem = compiled.Spec.Guardrail, compiled.Problem
	switch rendered.InHome = compiled.OncePerTenant() && !in.IsHome(); {
	case rendered.InHome && in.NamesTemplate(entry.Name):
		rendered.Problem = fmt.Errorf("%s.templates: its scope is Tenant, so only spec.templates or a profile of the whole tenant can name it", in.LastLayer())
	case rendered.InHome:
		if rendered.Guardrail && rendered.Problem == nil {
			_, rendered.Problem = in.objectsOf(compiled, entry, access)
		}
		rendered.Problem, rendered.BrokenInHome, rendered.Objects = nil, rendered.Problem != nil, len(compiled.Spec.Objects)
	case rendered.Problem == nil:
		objects, rendered.Problem = in.objectsOf(compiled, entry, access)
	}
	return rendered, objects
}

// mayBeGuardrail goes by the records, for a template that is missing.
func (in input) mayBeGuardrail(name string) bool {
	for _, recorded := range []map[object.Ref]tenancy.Templated{in.Previous.Templated, in.HomeTemplated} {
		for _, one := range recorded {
			if one.Template == name && !one.Guardrail {
				return false
			}
		}
	}
	return true
}

func (in input) objectsOf(compiled *template.Template, entry v1alpha1.Template, access access) ([]Object, error) {
	values, err := compiled.Parameters(entry.Values)
	if err != nil {
		return nil, err
	}
	maps.Copy(values, template.Values{
		template.TenantName: in.Config.Name, template.TenantLabels: overlay(in.Config.Labels, nil), template.TenantHome: in.Config.NamespaceName(),
		template.NamespaceName: in.Name, template.NamespaceShort: in.Short,
	})
	evaluation := template.NewEvaluation(access.addTo(values))
	objects := make([]Object, len(compiled.Objects))
	for i, one := range compiled.Objects {
		body, err := one.Render(evaluation)
		if err != nil {
			return nil, err
		}
		if objects[i], err = in.place(body, compiled.OncePerTenant()); err != nil {
			return nil, &template.Error{Path: one.Path + ".metadata.namespace", Cause: err}
		}
		objects[i].Templated = tenancy.Templated{Template: compiled.Name, Guardrail: compiled.Spec.Guardrail}
		noteOrigin(&objects[i], one, values, access)
	}
	return objects, rendersRevoked(compiled, objects, values)
}

// rendersRevoked finds now what would otherwise hold up a quarantine or the tenant's deletion.
func rendersRevoked(compiled *template.Template, objects []Object, values template.Values) error {
	if !slices.ContainsFunc(objects, func(obj Object) bool { return obj.IsAccess() }) {
		return nil
	}
	evaluation := template.NewEvaluation(access{}.addTo(maps.Clone(values)))
	for i, one := range compiled.Objects {
		if !objects[i].IsAccess() {
			continue
		} else if _, err := one.Render(evaluation); err != nil {
			return fmt.Errorf("%w; it must also render once members and tenant.namespaces are empty", err)
		}
	}
	return nil
}

// place gives a rendered object its ID.
func (in input) place(body *unstructured.Unstructured, oncePerTenant bool) (Object, error) {
	kind, namespace := body.GroupVersionKind(), body.GetNamespace()
	obj, owner, exists := Object{Ref: object.Ref{Kind: object.AppliedKind(kind.GroupKind()), Name: body.GetName()}, Body: body}, in.Config.Name, true
	switch {
	case !oncePerTenant && namespace != "" && namespace != in.Name:
		return obj, errors.New("leave it unset, or set spec.scope to Tenant")
	case object.KnownClusterScoped(kind) && namespace != "":
		return obj, fmt.Errorf("leave it unset, since a %s is cluster-scoped", kind.Kind)
	case !oncePerTenant, namespace == in.Name:
	case namespace == "" && slices.Contains([]string{"", "apps", "batch", "autoscaling"}, kind.Group) && !object.KnownClusterScoped(kind):
		return obj, fmt.Errorf("is required in scope Tenant, since a %s is namespaced", kind.Kind)
	case namespace == "":
		obj.Namespace, owner = object.ClusterScope, ""
	default:
		obj.Namespace = namespace
		owner, exists = in.ownerOf(namespace)
	}
	switch {
	case owner != "" && owner != in.Config.Name:
		return obj, fmt.Errorf("%s belongs to the tenant %s", namespace, owner)
	case owner != "" && object.IsRoleBinding(kind):
		return obj, object.ErrBindsInTenant
	case !exists:
		obj.Body, obj.Problem = nil, new(object.Waiting("waiting for the namespace %s to be made", namespace))
	}
	return obj, nil
}

func (in input) ownerOf(namespace string) (tenant string, exists bool) {
	if exists = true; in.OwnerOf != nil {
		tenant, exists = in.OwnerOf(namespace)
	}
	if tenancy.Declares(in.Config, namespace) {
		tenant = cmp.Or(tenant, in.Config.Name)
	}
	return tenant, exists
}

// TemplatedRecord returns what the namespace records of the templates' objects, given what it did.
func (o Desired) TemplatedRecord(previous map[object.Ref]tenancy.Templated) map[object.Ref]tenancy.Templated {
	if len(o.Templates)+len(previous) == 0 {
		return nil
	}
	record := map[object.Ref]tenancy.Templated{}
	maps.Copy(record, previous)
	for _, obj := range o.Objects {
		if record[obj.Ref] = obj.Templated; obj.Template == "" {
			delete(record, obj.Ref)
		}
	}
	return record
}

// Plain returns a template's objects without the operator's metadata, for someone else to apply.
func Plain(ns resolve.Namespace, sources Sources) (objects []Object, _ error) {
	var desired Desired
	desired.addTemplates(input{ns, sources})
	for _, one := range desired.Templates {
		if one.Problem != nil {
			return nil, fmt.Errorf("TenantTemplate/%s: %w", one.Name, one.Problem)
		}
	}
	for _, obj := range desired.Objects {
		obj.Body.SetNamespace(obj.In(ns.Name))
		annotations := obj.Body.GetAnnotations()
		if delete(annotations, v1alpha1.AnnotationRenderedFrom); len(annotations) == 0 {
			annotations = nil
		}
		obj.Body.SetAnnotations(annotations)
	}
	return desired.Objects, nil
}
