package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/closure"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Openings words all that a quarantine of the tenant has not closed. With an error, it returns what it has found.
func Openings(ctx context.Context, api client.Reader, tenant *v1alpha1.UserConfig) (found []string, _ error) {
	add := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	existing, err := existingTenants(ctx, api)
	// In the namespaces of a tenant that is gone, the manager takes nobody out of its bindings.
	own, tended := map[string]bool{}, map[string]bool{}
	err = errors.Join(err, paging.Each(ctx, api, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		record := tenancy.Read(namespace)
		owner := record.OwnerUID
		if record.Owner == tenant.Name && owner != tenant.UID && namespace.DeletionTimestamp == nil {
			add("Namespace/%s was left by an earlier UserConfig of this name. To close it, declare it in an entry", namespace.Name)
		}
		own[namespace.Name], tended[namespace.Name] = owner == tenant.UID, owner == tenant.UID || existing[owner]
		if own[namespace.Name] && namespace.DeletionTimestamp != nil {
			add("Namespace/%s is being deleted, so its NetworkPolicy goes too, and a pod that has not stopped keeps its traffic", namespace.Name)
		}
	}))
	err = errors.Join(err,
		paging.Each(ctx, api, &rbacv1.RoleBindingList{}, func(binding *rbacv1.RoleBinding) {
			subjects := binding.Subjects
			if !own[binding.Namespace] {
				subjects = accountsOf(own, subjects)
			}
			if len(subjects) > 0 && (render.OpensQuarantine(binding) || !tended[binding.Namespace]) {
				add("RoleBinding/%s in %s gives %s/%s to %s", binding.Name, binding.Namespace, binding.RoleRef.Kind, binding.RoleRef.Name, describe(subjects))
			}
		}),
		paging.Each(ctx, api, &rbacv1.ClusterRoleBindingList{}, func(binding *rbacv1.ClusterRoleBinding) {
			if subjects := accountsOf(own, binding.Subjects); len(subjects) > 0 {
				add("ClusterRoleBinding/%s gives ClusterRole/%s to %s", binding.Name, binding.RoleRef.Name, describe(subjects))
			}
		}),
		paging.Each(ctx, api, &networkingv1.NetworkPolicyList{}, func(policy *networkingv1.NetworkPolicy) {
			if own[policy.Namespace] && render.OpensQuarantine(policy) {
				add("NetworkPolicy/%s in %s allows traffic", policy.Name, policy.Namespace)
			}
		}),
		paging.Each(ctx, api, &corev1.PodList{}, func(pod *corev1.Pod) {
			if own[pod.Namespace] {
				add("Pod/%s in %s is on its node's network, which no NetworkPolicy binds", pod.Name, pod.Namespace)
			}
		}, client.MatchingFields{"spec.hostNetwork": "true"}),
	)
	return found, err
}

// ForeignSaves names the tenant's objects whose annotation lacks their namespace's key, so that lifting its quarantine gives them nothing back.
func ForeignSaves(ctx context.Context, api client.Reader, tenant *v1alpha1.UserConfig) ([]string, error) {
	const atOnce = 16
	found := make([][]string, len(tenant.Status.Namespaces))
	err := parallel.Each(len(found), atOnce, func(i int) error {
		name := tenant.Status.Namespaces[i].Namespace
		var namespace corev1.Namespace
		err := client.IgnoreNotFound(api.Get(ctx, client.ObjectKey{Name: name}, &namespace))
		key := tenancy.Read(&namespace).QuarantineKey
		for _, kind := range []*object.Kind{object.RoleBinding, object.NetworkPolicy} {
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Name() + "List"))
			err = errors.Join(err, paging.Each(ctx, api, list, func(item *metav1.PartialObjectMetadata) {
				var obj closure.Object
				obj.Metadata.Annotations = item.Annotations
				if _, genuine := obj.Saved(key); !genuine && item.Annotations[v1alpha1.AnnotationSaved] != "" {
					found[i] = append(found[i], kind.Name()+"/"+item.Name+" in "+item.Namespace)
				}
			}, client.InNamespace(name)))
		}
		return err
	})
	return slices.Concat(found...), err
}

func existingTenants(ctx context.Context, api client.Reader) (map[types.UID]bool, error) {
	existing, list := map[types.UID]bool{}, &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("UserConfigList"))
	return existing, paging.Each(ctx, api, list, func(tenant *metav1.PartialObjectMetadata) { existing[tenant.UID] = true })
}

// accountsOf returns the subjects that stand for service accounts of those namespaces.
func accountsOf(namespaces map[string]bool, subjects []rbacv1.Subject) []rbacv1.Subject {
	return slices.DeleteFunc(slices.Clone(subjects), func(subject rbacv1.Subject) bool { return !namespaces[closure.AccountNamespace(subject, "")] })
}

func describe(subjects []rbacv1.Subject) string {
	const mostShown = 3
	var names []string
	for _, subject := range subjects[:min(len(subjects), mostShown)] {
		names = append(names, subject.Kind+" "+strings.TrimPrefix(subject.Namespace+"/"+subject.Name, "/"))
	}
	if more := len(subjects) - mostShown; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
