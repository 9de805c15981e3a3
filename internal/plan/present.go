package plan

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// presentKinds are those that say who may do what.
var presentKinds = map[*object.Kind]client.ObjectList{
	object.Role: &rbacv1.RoleList{}, object.RoleBinding: &rbacv1.RoleBindingList{},
	object.ResourceQuota: &corev1.ResourceQuotaList{}, object.LimitRange: &corev1.LimitRangeList{}, object.NetworkPolicy: &networkingv1.NetworkPolicyList{},
}

// present is a Namespace with its access and guardrails, as the cluster has them.
type present map[object.Ref]object.Object

// settled reports whether a tenant's objects can be taken to be as its spec declares them.
func settled(tenant *v1alpha1.UserConfig) bool {
	return !tenant.Paused() && !tenant.Quarantined() && tenant.Status.ObservedGeneration == tenant.Generation && tenant.Status.DeploymentStatus == v1alpha1.Success
}

// ReadPresent adds the access and the guardrails of the tenants that are paused, in quarantine or not ready, whose specs say too much.
func (w *World) ReadPresent(ctx context.Context, api client.Reader) error {
	found := map[string]present{}
	for name, namespace := range w.Namespaces {
		record := tenancy.Read(namespace)
		if tenant := w.Tenants[record.Owner]; tenant != nil && tenant.UID == record.OwnerUID && !settled(tenant) {
			found[name] = present{{Kind: object.Namespace, Name: name}: namespace}
		}
	}
	if len(found) == 0 {
		return nil
	}
	for kind, blank := range presentKinds {
		if err := paging.EachObject(ctx, api, blank, func(obj client.Object) {
			ref := object.Ref{Kind: kind, Name: obj.GetName()}
			if in := found[obj.GetNamespace()]; in != nil && kind.Marked(obj) && (render.IsAccess(ref) || kind.WriteGroup == object.Guardrail && ref.Name == render.GuardrailName) {
				in[ref] = obj
			}
		}, client.MatchingLabels{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy}); err != nil {
			return err
		}
	}
	w.present = found
	return nil
}

// fromPresent starts a move from what the cluster holds, in place of what the former spec declares.
func (m move) fromPresent(objects present) move {
	if objects == nil || m.was.Config == nil {
		return m
	}
	observed := map[object.Ref]diff.Found{}
	maps.Copy(observed, m.observed.Objects)
	maps.DeleteFunc(observed, func(ref object.Ref, _ diff.Found) bool { return presentKinds[ref.Kind] != nil })
	former := slices.DeleteFunc(slices.Clone(m.was.desired.Objects), func(obj render.Object) bool { return presentKinds[obj.Kind] != nil })
	for _, ref := range slices.SortedFunc(maps.Keys(objects), object.Ref.Compare) {
		if obj := (render.Object{Ref: ref, Body: objects[ref]}); ref.Kind == object.Namespace {
			m.was.desired.Namespace = obj
		} else {
			former, observed[ref] = append(former, obj), diff.Found{Object: obj.Body}
		}
	}
	m.observed.Objects, m.was.desired.Objects = observed, former
	m.was.Grants = render.GrantsIn(m.observed.Access()...)
	return m.withContent(tenancy.Read(m.was.desired.Namespace.Body.(*corev1.Namespace)).Inventory)
}

// withContent goes by the Namespace's record for which content exists. That is not read, and so is taken to be as some spec declares it.
func (m move) withContent(inventory []object.Ref) move {
	missing := func(ref object.Ref) bool {
		return ref.Kind.WriteGroup == object.Content && !slices.Contains(inventory, ref)
	}
	maps.DeleteFunc(m.observed.Objects, func(ref object.Ref, _ diff.Found) bool { return missing(ref) })
	former := slices.DeleteFunc(m.was.desired.Objects, func(obj render.Object) bool { return missing(obj.Ref) })
	for _, ref := range inventory {
		if ref.Kind.WriteGroup != object.Content || m.observed.Ours(ref) != nil {
			continue
		}
		obj := render.Object{Ref: ref, Body: &unstructured.Unstructured{}}
		if !ref.Kind.Applied() {
			obj.Body = ref.Kind.New()
		}
		obj.Body.SetName(ref.Name)
		obj.Body.SetNamespace(m.will.Name)
		if i := slices.IndexFunc(m.will.desired.Objects, func(declared render.Object) bool { return declared.Ref == ref && declared.Body != nil }); i >= 0 {
			obj = m.will.desired.Objects[i]
		}
		former, m.observed.Objects[ref] = append(former, obj), diff.Found{Object: ref.Kind.Merge(nil, obj.Body)}
	}
	m.was.desired.Objects = former
	return m
}
