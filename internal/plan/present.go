package plan

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// presentKinds are those that say who may do what.
var presentKinds = map[*kinds.Kind]client.ObjectList{
	kinds.Role: &rbacv1.RoleList{}, kinds.RoleBinding: &rbacv1.RoleBindingList{},
	kinds.ResourceQuota: &corev1.ResourceQuotaList{}, kinds.LimitRange: &corev1.LimitRangeList{}, kinds.NetworkPolicy: &networkingv1.NetworkPolicyList{},
}

// present is a Namespace with its access and guardrails, as the cluster has them.
type present map[kinds.Ref]kinds.Object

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
			found[name] = present{{Kind: kinds.Namespace, Name: name}: namespace}
		}
	}
	if len(found) == 0 {
		return nil
	}
	for kind, blank := range presentKinds {
		list := blank.DeepCopyObject().(client.ObjectList)
		if err := api.List(ctx, list, client.MatchingLabels{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy}); err != nil {
			return err
		}
		if err := meta.EachListItem(list, func(item runtime.Object) error {
			object := item.(kinds.Object)
			ref := kinds.Ref{Kind: kind, Name: object.GetName()}
			if in := found[object.GetNamespace()]; in != nil && kind.Marked(object) && (render.IsAccess(ref) || kind.Stage == kinds.Guardrail && ref.Name == render.GuardrailName) {
				in[ref] = object
			}
			return nil
		}); err != nil {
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
	observed := map[kinds.Ref]diff.Found{}
	maps.Copy(observed, m.observed.Objects)
	maps.DeleteFunc(observed, func(ref kinds.Ref, _ diff.Found) bool { return presentKinds[ref.Kind] != nil })
	former := slices.DeleteFunc(slices.Clone(m.was.desired.Objects), func(object render.Object) bool { return presentKinds[object.Kind] != nil })
	for _, ref := range slices.SortedFunc(maps.Keys(objects), kinds.Ref.Compare) {
		if object := (render.Object{Ref: ref, Body: objects[ref]}); ref.Kind == kinds.Namespace {
			m.was.desired.Namespace = object
		} else {
			former, observed[ref] = append(former, object), diff.Found{Object: object.Body}
		}
	}
	m.observed.Objects, m.was.desired.Objects = observed, former
	m.was.Grants = render.GrantsIn(m.observed.Access()...)
	return m.withContent(tenancy.Read(m.was.desired.Namespace.Body.(*corev1.Namespace)).Inventory)
}

// withContent goes by the Namespace's record for which content exists. That is not read, and so is taken to be as some spec declares it.
func (m move) withContent(inventory []kinds.Ref) move {
	missing := func(ref kinds.Ref) bool { return ref.Kind.Stage == kinds.Content && !slices.Contains(inventory, ref) }
	maps.DeleteFunc(m.observed.Objects, func(ref kinds.Ref, _ diff.Found) bool { return missing(ref) })
	former := slices.DeleteFunc(m.was.desired.Objects, func(object render.Object) bool { return missing(object.Ref) })
	for _, ref := range inventory {
		if ref.Kind.Stage != kinds.Content || m.observed.Ours(ref) != nil {
			continue
		}
		object := render.Object{Ref: ref, Body: ref.Kind.New()}
		object.Body.SetName(ref.Name)
		object.Body.SetNamespace(m.will.Name)
		if i := slices.IndexFunc(m.will.desired.Objects, func(declared render.Object) bool { return declared.Ref == ref && declared.Body != nil }); i >= 0 {
			object = m.will.desired.Objects[i]
		}
		former, m.observed.Objects[ref] = append(former, object), diff.Found{Object: ref.Kind.Merge(nil, object.Body)}
	}
	m.was.desired.Objects = former
	return m
}
