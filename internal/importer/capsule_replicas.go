package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/render/template"
)

// replication is a GlobalTenantResource, or a TenantResource, which a Tenant's owners write.
type replication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Scope          string               `json:"scope"`
		Cordoned       bool                 `json:"cordoned"`
		DependsOn      setting              `json:"dependsOn"`
		TenantSelector metav1.LabelSelector `json:"tenantSelector"`
		Resources      []*replicated        `json:"resources"`
	} `json:"spec"`
	Status capsule.ReplicationStatus `json:"status"`
}

// replicated is one entry of its resources.
type replicated struct {
	Selector   *metav1.LabelSelector `json:"namespaceSelector"`
	Items      []reference           `json:"namespacedItems"`
	RawItems   []json.RawMessage     `json:"rawItems"`
	Metadata   metadata              `json:"additionalMetadata"`
	Generators []json.RawMessage     `json:"generators"`

	// converted is made once, for all tenants.
	converted *converted
}

type reference struct {
	Kind      string                `json:"kind"`
	Name      string                `json:"name"`
	Namespace string                `json:"namespace"`
	Selector  *metav1.LabelSelector `json:"selector"`
}

// converted is what becomes of rawItems.
type converted struct {
	templates        []*v1alpha1.TenantTemplate
	bindings         []rbacv1.RoleBinding
	hasNetworkPolicy bool
	// refusals says of each other item why no template can hold it.
	refusals []string
}

const unmanaged = "zoperator migrate leaves what exists in place, but nothing keeps it up to date"

func (d *draft) takeReplications(s *Source, t tenant) {
	for _, r := range s.replications {
		if selector, err := metav1.LabelSelectorAsSelector(&r.Spec.TenantSelector); err == nil && r.Spec.Scope != "None" && selector.Matches(labels.Set(t.Metadata.Labels)) {
			d.takeReplication(r, "")
		}
	}
	for _, ns := range d.namespaces {
		for _, r := range s.ownReplications[ns.Name] {
			d.takeReplication(r, " in "+ns.Name)
		}
	}
}

func (d *draft) takeReplication(r *replication, in string) {
	for i, entry := range r.Spec.Resources {
		if entry == nil {
			continue
		}
		where := fmt.Sprintf("%s/%s%s: spec.resources[%d]", r.Kind, r.Name, in, i)
		among := d.namespaces
		if r.Spec.Scope != "Tenant" {
			among = d.selected(where, entry.Selector)
		}
		if len(among) == 0 {
			continue
		}
		if r.Spec.Cordoned {
			d.differs(where, "is left out, since it is cordoned. It has made %s: %s", d.madeBy(r, ""), unmanaged)
			continue
		}
		d.hasNoEqual(fmt.Sprintf("%s/%s%s: spec.dependsOn", r.Kind, r.Name, in), r.Spec.DependsOn, "Its objects wait for nothing any more")
		for _, item := range entry.Items {
			// With that scope, Capsule copies nothing.
			if r.Spec.Scope != "Tenant" {
				d.takeCopies(among, where+".namespacedItems", r, item)
			}
		}
		if len(entry.Generators) > 0 {
			d.differs(where+".generators", "have no equal. They have made %s: %s. Write a template for them", d.madeBy(r, fmt.Sprint(i, "/generator-")), unmanaged)
		}
		// The manager applies a template with its own rights, so what a member wrote becomes none.
		if r.Namespace != "" && len(entry.RawItems) > 0 {
			d.differs(where+".rawItems", "are the team's own, so they become no template. They have made %s: %s", d.madeBy(r, fmt.Sprint(i, "/raw-")), unmanaged)
		} else if len(entry.RawItems) > 0 {
			d.takeRawItems(among, where+".rawItems", r.convert(i))
		}
	}
}

// madeBy names the tenant's objects that a part of the replication has made, as far as its status tells.
func (d *draft) madeBy(r *replication, origin string) string {
	var names []string
	for _, item := range r.Status.Items {
		if item.Tenant == d.name && strings.HasPrefix(item.Origin, origin) {
			names = append(names, item.Kind+"/"+item.Name)
		}
	}
	return cmp.Or(listed(slices.Compact(slices.Sorted(slices.Values(names)))), "nothing that its status lists")
}

func (d *draft) takeCopies(among []*namespace, where string, r *replication, item reference) {
	from, names := d.fill(cmp.Or(item.Namespace, r.Namespace), among[0]), []string{d.fill(item.Name, among[0])}
	what := item.Kind + "/" + cmp.Or(item.Name, "*")
	switch own := slices.ContainsFunc(d.namespaces, func(ns *namespace) bool { return ns.Name == from }); {
	case item.Kind != "Secret" && item.Kind != "ConfigMap", from == "", r.Namespace != "" && !own:
		d.differs(where, "%.100s of the namespace %q can be no copy: %s", what, from, unmanaged)
		return
	case item.Name == "":
		if names = r.selectedBy(item, d.name); names == nil {
			d.differs(where, "which %ss of %s it selects is not known, so list them in copies. Until then %s", item.Kind, from, unmanaged)
			return
		}
		d.differs(where, "selects by label, and a copy goes by name. Only %s of %s are copied, and none that is labelled later", listed(names), from)
	}
	for _, name := range names {
		one := v1alpha1.Copy{Kind: item.Kind, Namespace: from, Name: v1alpha1.ObjectName(name)}
		into := slices.DeleteFunc(slices.Clone(among), func(ns *namespace) bool { return ns.Name == from })
		// Its author may have rights in one namespace alone, and the manager reads the source with its own.
		if r.Namespace != "" {
			into = slices.DeleteFunc(into, func(ns *namespace) bool { return !r.hasApplied(item.Kind, ns.Name, name) })
			d.differs(where, "a member asked for %s/%.100s of %s. It is copied only where the status shows it: %s. Check that their members may read it",
				item.Kind, name, from, cmp.Or(namesOf(into), "nowhere"))
		}
		for _, ns := range into {
			if !slices.Contains(ns.copies, one) {
				ns.copies = append(ns.copies, one)
			}
		}
		if len(into) > 0 && !slices.Contains(d.result.Sources, one) {
			d.result.Sources = append(d.result.Sources, one)
		}
	}
}

func (r *replication) hasApplied(kind, namespace, name string) bool {
	return slices.ContainsFunc(r.Status.Items, func(made capsule.Replica) bool {
		return made.Kind == kind && made.Namespace == namespace && made.Name == name && made.Status.LastApply != ""
	})
}

// selectedBy goes by the status, which does not say where a replica is from. So it returns nil if another selector could have found it.
func (r *replication) selectedBy(item reference, tenant string) (names []string) {
	var named []string
	for _, entry := range r.Spec.Resources {
		for _, other := range cmp.Or(entry, &replicated{}).Items {
			if other.Kind == item.Kind && other.Name == "" && other.Selector != item.Selector {
				return nil
			} else if other.Kind == item.Kind {
				named = append(named, other.Name)
			}
		}
	}
	for _, made := range r.Status.Items {
		if made.Tenant == tenant && made.Kind == item.Kind && made.Origin == "replica" && !slices.Contains(named, made.Name) {
			names = append(names, made.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (d *draft) takeRawItems(among []*namespace, where string, items *converted) {
	for _, one := range items.templates {
		if one.Spec.Scope == v1alpha1.ScopeTenant {
			d.result.Templates, d.spec.Templates = append(d.result.Templates, one), append(d.spec.Templates, v1alpha1.Template{Name: v1alpha1.ObjectName(one.Name)})
		} else {
			d.useTemplate(among, one)
		}
	}
	for _, one := range items.bindings {
		for _, subject := range one.Subjects {
			d.grant(among, where, subject, one.RoleRef.Name)
		}
	}
	for _, ns := range among {
		ns.hasNetworkPolicy = ns.hasNetworkPolicy || items.hasNetworkPolicy
	}
	for _, refusal := range items.refusals {
		d.differs(where, "%s: %s", refusal, unmanaged)
	}
}

// convert makes the templates of one entry. Guardrails get one of their own, since access waits for all that is in such a template.
func (r *replication) convert(index int) *converted {
	entry := r.Spec.Resources[index]
	if entry.converted != nil {
		return entry.converted
	}
	entry.converted = &converted{}
	specs := map[bool]*v1alpha1.TenantTemplateSpec{true: {Guardrail: true}, false: {}}
	oncePerTenant := r.Spec.Scope == "Tenant"
	if oncePerTenant {
		specs[false].Scope = v1alpha1.ScopeTenant
	}
	for i, raw := range entry.RawItems {
		obj := &unstructured.Unstructured{}
		var binding rbacv1.RoleBinding
		err := obj.UnmarshalJSON(raw)
		if err == nil && obj.GetKind() == "RoleBinding" && !oncePerTenant {
			if json.Unmarshal(raw, &binding) == nil && binding.RoleRef.Kind == "ClusterRole" {
				entry.converted.bindings = append(entry.converted.bindings, binding)
				continue
			}
			err = errors.New("it is a binding, and a member can have only a ClusterRole")
		}
		spec := specs[!oncePerTenant && isGuardrail(obj.GroupVersionKind().GroupKind())]
		if err == nil {
			err = addObject(spec, obj, entry.Metadata)
		}
		if err != nil {
			entry.converted.refusals = append(entry.converted.refusals, fmt.Sprintf("[%d], %.60s/%.100s, fits no template (%.200v)", i, obj.GetKind(), obj.GetName(), err))
		}
		entry.converted.hasNetworkPolicy = entry.converted.hasNetworkPolicy || err == nil && spec.Guardrail && obj.GetKind() == "NetworkPolicy"
	}
	name := r.Name
	if index > 0 {
		name += fmt.Sprint("-", index+1)
	}
	for _, guardrail := range []bool{true, false} {
		if guardrail && len(specs[true].Objects) > 0 && len(specs[false].Objects) > 0 {
			entry.converted.templates = append(entry.converted.templates, newTemplate(name+"-guardrails", *specs[true]))
		} else if len(specs[guardrail].Objects) > 0 {
			entry.converted.templates = append(entry.converted.templates, newTemplate(name, *specs[guardrail]))
		}
	}
	return entry.converted
}

// tag matches what Capsule fills in, and what would begin one of our expressions.
var tag = regexp.MustCompile(`\$?\{\{[^{}]*\}\}|\$\{`)

func addObject(spec *v1alpha1.TenantTemplateSpec, obj *unstructured.Unstructured, more metadata) error {
	if spec.Scope != v1alpha1.ScopeTenant {
		obj.SetNamespace("")
	}
	if len(more.Labels) > 0 {
		obj.SetLabels(labels.Merge(obj.GetLabels(), more.Labels))
	}
	if annotations := obj.GetAnnotations(); len(more.Annotations) > 0 {
		obj.SetAnnotations(labels.Merge(annotations, more.Annotations))
	}
	if err := selectByBothLabels(obj); err != nil {
		return err
	}
	encoded, err := json.Marshal(obj.Object)
	if err != nil {
		return err
	}
	raw := runtime.RawExtension{Raw: tag.ReplaceAllFunc(encoded, func(found []byte) []byte { return []byte(expressionFor(string(found), spec.Scope)) })}
	if len(spec.Objects) == mostInTemplate {
		return fmt.Errorf("one can hold %d objects", mostInTemplate)
	}
	if problem := template.Compile(newTemplate("probe", v1alpha1.TenantTemplateSpec{Scope: spec.Scope, Objects: []runtime.RawExtension{raw}})).Problem; problem != nil {
		return cmp.Or(errors.Unwrap(problem), problem)
	}
	spec.Objects = append(spec.Objects, raw)
	return nil
}

// expressionFor gives nothing for a name that Capsule does not know, as Capsule does.
func expressionFor(found string, scope v1alpha1.TemplateScope) string {
	if found == "${" {
		return "$${"
	}
	rest, dollar := strings.CutPrefix(found, "$")
	known := map[string]string{"tenant.name": "${tenant.name}"}
	if scope != v1alpha1.ScopeTenant {
		known["namespace"] = "${namespace.name}"
	}
	return map[bool]string{true: "${'$'}"}[dollar] + known[strings.Trim(rest, "{} ")]
}

func selectByBothLabels(obj *unstructured.Unstructured) error {
	fields, isMap := obj.Object["spec"].(map[string]any)
	if obj.GroupVersionKind().GroupKind() != networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy").GroupKind() || !isMap {
		return nil
	}
	var spec networkingv1.NetworkPolicySpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec); err != nil {
		return err
	}
	spec = withOurLabel(spec)
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&spec)
	maps.Copy(fields, converted)
	return err
}
