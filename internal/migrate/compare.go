package migrate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/migrate/loss"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// compared are the kinds that give rights or set limits.
var compared = []*object.Kind{object.Role, object.RoleBinding, object.ResourceQuota, object.LimitRange, object.NetworkPolicy}

// contents reads those of a namespace. A quota that is shared gets its whole cap, in place of the room of the moment.
func (m *move) contents(ctx context.Context, namespace string) (all loss.Contents, _ error) {
	for i, list := range []client.ObjectList{&rbacv1.RoleList{}, &rbacv1.RoleBindingList{}, &corev1.ResourceQuotaList{}, &corev1.LimitRangeList{}, &networkingv1.NetworkPolicyList{}} {
		if err := paging.EachObject(ctx, m.API, list, func(obj client.Object) {
			obj.GetObjectKind().SetGroupVersionKind(compared[i].GroupVersionKind)
			all = append(all, obj)
		}, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
	}
	for _, obj := range all {
		if quota, is := obj.(*corev1.ResourceQuota); is {
			if err := m.showWholeCap(ctx, quota); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func (m *move) showWholeCap(ctx context.Context, quota *corev1.ResourceQuota) error {
	config := m.config
	if m.planned != nil {
		config = m.planned.Config
	}
	if isOurs(quota) && quota.Name == render.GuardrailName && config != nil && config.Spec.Pooled() {
		quota.Spec.Hard = amounts.Overlaid(quota.Spec.Hard, pooledCaps(config, quota.Namespace))
	}
	for _, ref := range quota.OwnerReferences {
		if !capsule.IsReference(ref) || ref.Kind == capsule.GlobalTenantResource.Kind || ref.Kind == capsule.TenantResource.Kind {
			continue
		}
		owner, err := found(ctx, m.API, blank(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind), "", ref.Name))
		if owner == nil {
			return err
		}
		var shared struct {
			Spec struct {
				Quota  corev1.ResourceQuotaSpec `json:"quota"`
				Quotas struct {
					Items []corev1.ResourceQuotaSpec `json:"items"`
				} `json:"resourceQuotas"`
			} `json:"spec"`
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(owner.Object, &shared); err != nil {
			return err
		}
		whole := shared.Spec.Quota
		if i, err := strconv.Atoi(quota.Labels[capsule.LabelQuotaIndex]); err == nil && i >= 0 && i < len(shared.Spec.Quotas.Items) {
			whole = shared.Spec.Quotas.Items[i]
		}
		quota.Spec.Hard = amounts.Overlaid(quota.Spec.Hard, whole.Hard)
	}
	return nil
}

// pooledCaps returns the most that a namespace can borrow. It leaves out a profile's ceilings, and so may say too much, but never too little.
func pooledCaps(config *v1alpha1.UserConfig, namespace string) corev1.ResourceList {
	ceilings := config.Spec.ResourceQuota
	if entry := tenancy.EntryFor(config, namespace, ""); entry != nil {
		ceilings = amounts.Merge(ceilings, entry.ResourceQuota)
	}
	caps := corev1.ResourceList{}
	for key, text := range config.Spec.Budget {
		most, _ := amounts.Parse("", key, text) // The API server has checked both.
		for other, text := range ceilings {
			if ceiling, _ := amounts.Parse("", other, text); amounts.Canonical(other) == amounts.Canonical(key) && ceiling.Cmp(most) < 0 {
				most = ceiling
			}
		}
		read, _ := amounts.Read(key)
		caps[corev1.ResourceName(read)] = most
	}
	return caps
}

// isOurs goes by the mark, whichever way the manager writes the kind.
func isOurs(obj client.Object) bool {
	return strings.HasSuffix(obj.GetAnnotations()[v1alpha1.AnnotationObject], "/"+obj.GetNamespace()+"/"+obj.GetName())
}

func idOf(obj client.Object) capsule.ID {
	kind := obj.GetObjectKind().GroupVersionKind()
	return capsule.ID{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func (m *move) replicaOf(obj client.Object) *replica {
	if i := slices.IndexFunc(m.record.Replicas, func(one replica) bool { return one.Same(idOf(obj)) }); i >= 0 {
		return &m.record.Replicas[i]
	}
	return nil
}

// goes reports whether an object leaves with Capsule.
func (m *move) goes(obj client.Object) bool {
	return capsule.Made(obj) || cmp.Or(m.replicaOf(obj), &replica{}).Goes
}

// comes reports whether an object is there only for the UserConfig.
func (m *move) comes(obj client.Object) bool { return isOurs(obj) && m.replicaOf(obj) == nil }

func without(contents loss.Contents, leftOut func(client.Object) bool) loss.Contents {
	return slices.DeleteFunc(slices.Clone(contents), func(obj object.Object) bool { return leftOut(obj) })
}

// uncounted holds for a quota that enforces nothing yet.
func uncounted(obj client.Object) bool {
	quota, is := obj.(*corev1.ResourceQuota)
	return is && len(quota.Status.Hard) == 0
}

// overlaid puts foreseen objects in the place of those with their names.
func overlaid(contents, foreseen loss.Contents) loss.Contents {
	return append(without(contents, func(obj client.Object) bool {
		return slices.ContainsFunc(foreseen, func(other object.Object) bool { return idOf(other).Same(idOf(obj)) })
	}), foreseen...)
}

// typed returns nil for an object of a kind that is not compared.
func typed(kind schema.GroupKind, namespace string, body object.Object) (object.Object, error) {
	i := slices.IndexFunc(compared, func(other *object.Kind) bool { return other.GroupKind() == kind })
	if i < 0 {
		return nil, nil
	}
	encoded, err := json.Marshal(body)
	obj := compared[i].New()
	if err == nil {
		err = json.Unmarshal(encoded, obj)
	}
	obj.SetNamespace(namespace)
	obj.GetObjectKind().SetGroupVersionKind(compared[i].GroupVersionKind)
	return obj, err
}

// foreseen returns what the plan gives a namespace.
func (m *move) foreseen(ctx context.Context, namespace string) (contents loss.Contents, _ error) {
	for _, declared := range m.planned.Namespaces[namespace].Objects {
		if declared.Body == nil || declared.Namespace != "" {
			continue
		}
		obj, err := typed(declared.Kind.GroupKind(), namespace, declared.Body)
		if quota, is := obj.(*corev1.ResourceQuota); is && err == nil {
			quota.Annotations = map[string]string{v1alpha1.AnnotationObject: declared.Mark(namespace)}
			err = m.showWholeCap(ctx, quota)
		}
		if err != nil {
			return nil, fmt.Errorf("%s in %s: %w", declared.Ref, namespace, err)
		} else if obj != nil {
			contents = append(contents, obj)
		}
	}
	return contents, nil
}

// saved keeps what a comparison goes by.
func saved(obj object.Object) (*unstructured.Unstructured, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	delete(fields, "metadata")
	delete(fields, "status")
	short := &unstructured.Unstructured{Object: fields}
	short.SetName(obj.GetName())
	return short, err
}

// labelled returns every namespace with its labels under Capsule alone, and then under the UserConfig alone. back swaps the two.
func (m *move) labelled(back bool) (cluster []loss.Namespace) {
	for _, name := range slices.Sorted(maps.Keys(m.namespaces)) {
		ns := loss.Namespace{Name: name, Before: m.namespaces[name].Labels, After: m.namespaces[name].Labels}
		if was := m.record.Namespaces[name]; was != nil {
			ns.Before = labels.Merge(ns.Before, labels.Set{capsule.LabelTenant: m.Tenant})
			maps.DeleteFunc(ns.Before, func(key, _ string) bool { return strings.Contains(key, v1alpha1.Domain) })
			ns.After = labels.Merge(ns.After, labels.Set{v1alpha1.LabelTenant: m.Tenant})
			if m.planned != nil && m.planned.Namespaces[name].Namespace.Body != nil {
				maps.Copy(ns.After, m.planned.Namespaces[name].Namespace.Body.GetLabels())
			}
			delete(ns.After, capsule.LabelTenant)
		}
		if back {
			ns.Before, ns.After = ns.After, ns.Before
		}
		cluster = append(cluster, ns)
	}
	return cluster
}

func (m *move) compare(namespace string, before, after loss.Contents, cluster []loss.Namespace) []loss.Loss {
	return slices.Concat(m.ofMembers(loss.Rights(namespace, before, after, m.clusterRoles)), loss.Limits(namespace, before, after), loss.Traffic(namespace, before, after, cluster))
}

// ofMembers leaves out the right to delete Namespaces that Capsule gives its administrators, of whom the caller has just become one.
func (m *move) ofMembers(losses []loss.Loss) []loss.Loss {
	return slices.DeleteFunc(losses, func(one loss.Loss) bool {
		return slices.Contains(m.administrators, one.Who) && strings.HasSuffix(one.What, "lose delete on namespaces")
	})
}

// lostElsewhere is for the NetworkPolicies of other namespaces, which may select the moving ones by a label that they lose.
func (m *move) lostElsewhere(ctx context.Context, cluster []loss.Namespace) (losses []loss.Loss, _ error) {
	policies := map[string]loss.Contents{}
	err := paging.Each(ctx, m.API, &networkingv1.NetworkPolicyList{}, func(policy *networkingv1.NetworkPolicy) {
		if m.record.Namespaces[policy.Namespace] == nil {
			policies[policy.Namespace] = append(policies[policy.Namespace], policy)
		}
	})
	moving := slices.DeleteFunc(slices.Clone(cluster), func(ns loss.Namespace) bool { return m.record.Namespaces[ns.Name] == nil })
	for _, name := range slices.Sorted(maps.Keys(policies)) {
		losses = append(losses, loss.Traffic(name, policies[name], policies[name], moving)...)
	}
	return losses, err
}

// lostLists names what the Namespace's policy allows beyond what Capsule did.
func (m *move) lostLists(namespace object.Object) []loss.Loss {
	return loss.Lists(namespace.GetName(), m.record.Namespaces[namespace.GetName()].Lists, admissionpolicy.Deny.ListsOn(namespace))
}

// lostBudget names each cap that the namespaces shared, and that each would now have to itself.
func (m *move) lostBudget() (losses []loss.Loss) {
	has := map[string]bool{}
	for key := range m.planned.Config.Spec.Budget {
		has[amounts.Canonical(key)] = true
	}
	for _, key := range slices.Sorted(maps.Keys(m.record.Budget)) {
		if len(m.record.Namespaces) > 1 && !has[amounts.Canonical(key)] {
			losses = append(losses, loss.Loss{What: fmt.Sprintf("The namespaces shared %s of %s, and no budget caps their sum", m.record.Budget[key], key)})
		}
	}
	return losses
}
