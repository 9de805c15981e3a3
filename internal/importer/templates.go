package importer

import (
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/rights"
)

// mostInTemplate is the schema's limit on a template's objects.
const mostInTemplate = 32

func newTemplate(name string, spec v1alpha1.TenantTemplateSpec) *v1alpha1.TenantTemplate {
	return &v1alpha1.TenantTemplate{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "TenantTemplate"}, Spec: spec,
		// Flux would take ${…} for its own variables.
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{"kustomize.toolkit.fluxcd.io/substitute": "disabled"}},
	}
}

// ownTemplate holds guardrails of one tenant that its UserConfig cannot say.
type ownTemplate struct {
	*v1alpha1.TenantTemplate
	among []*namespace
}

// addGuardrail keeps an object as it is, in a template for those namespaces. It has a new name, since Capsule deletes its own.
func (d *draft) addGuardrail(among []*namespace, kind schema.GroupVersionKind, spec any) {
	i := slices.IndexFunc(d.own, func(one ownTemplate) bool {
		return slices.Equal(one.among, among) && len(one.Spec.Objects) < mostInTemplate
	})
	if i < 0 {
		name := d.name + "-guardrails"
		if i = len(d.own); i > 0 {
			name += fmt.Sprint("-", i+1)
		}
		d.own = append(d.own, ownTemplate{newTemplate(name, v1alpha1.TenantTemplateSpec{Guardrail: true}), among})
		d.useTemplate(among, d.own[i].TenantTemplate)
	}
	d.guardrails++
	// These types encode, and hold no text that could begin an expression.
	encoded, _ := json.Marshal(map[string]any{
		"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind, "metadata": map[string]string{"name": fmt.Sprint("imported-", d.guardrails)}, "spec": spec,
	})
	d.own[i].Spec.Objects = append(d.own[i].Spec.Objects, runtime.RawExtension{Raw: encoded})
	for _, ns := range among {
		ns.hasNetworkPolicy = ns.hasNetworkPolicy || kind.Kind == "NetworkPolicy"
	}
}

func (d *draft) useTemplate(among []*namespace, template *v1alpha1.TenantTemplate) {
	if len(among) > 0 {
		d.result.Templates = append(d.result.Templates, template)
	}
	for _, ns := range among {
		ns.templates = append(ns.templates, template.Name)
	}
}

// RightsFor returns the manager's rights to a template's objects. It has those to guardrails already.
func RightsFor(source *v1alpha1.TenantTemplate, name rights.Namer, operatorNamespace string) []client.Object {
	compiled := template.Compile(source)
	if !slices.ContainsFunc(compiled.Objects, func(one *template.Object) bool { return !isGuardrail(one.GroupKind()) }) {
		return nil
	}
	grant := rights.OfTemplate(compiled, name, operatorNamespace)
	return []client.Object{grant.Role, grant.Binding}
}

func isGuardrail(kind schema.GroupKind) bool {
	return kind == object.NetworkPolicy.GroupKind() || kind == object.ResourceQuota.GroupKind() || kind == object.LimitRange.GroupKind()
}
