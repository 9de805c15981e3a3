package migrate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/importer"
	"github.com/zoperator/zoperator/internal/paging"
)

// listOf reads all objects of one of Capsule's kinds, each also as the part that is of concern.
func listOf[T any](ctx context.Context, api client.Reader, like *unstructured.Unstructured, each func(*unstructured.Unstructured, T)) (failure error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(like.GroupVersionKind())
	err := paging.Each(ctx, api, list, func(obj *unstructured.Unstructured) {
		var part T
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &part); err != nil {
			failure = errors.Join(failure, fmt.Errorf("%s/%s: %w", obj.GetKind(), obj.GetName(), err))
		} else {
			each(obj, part)
		}
	})
	return errors.Join(err, failure)
}

// checkStanding fails unless Capsule counts the caller as an administrator, since it lets nobody else take a namespace from a Tenant or give one to it.
func (m *move) checkStanding(ctx context.Context) error {
	self := &authenticationv1.SelfSubjectReview{}
	if err := m.API.Create(ctx, self); err != nil {
		return err
	}
	user, listed, name := self.Status.UserInfo, false, "default"
	err := listOf(ctx, m.API, blank(capsule.Configuration, "", ""), func(obj *unstructured.Unstructured, config struct {
		Spec struct {
			Administrators []rbacv1.Subject `json:"administrators"`
		} `json:"spec"`
	},
	) {
		for _, admin := range config.Spec.Administrators {
			m.administrators = append(m.administrators, admin.Kind+" "+admin.Name)
		}
		name, listed = obj.GetName(), listed || slices.ContainsFunc(config.Spec.Administrators, func(admin rbacv1.Subject) bool {
			return admin.Kind == rbacv1.GroupKind && slices.Contains(user.Groups, admin.Name) || admin.Kind != rbacv1.GroupKind && admin.Name == user.Username
		})
	})
	if err != nil || listed {
		return err
	}
	return fmt.Errorf("Capsule lets only its administrators move a namespace, and being a cluster admin does not count. Add {kind: User, name: %q} to "+ //nolint:staticcheck // It is a name.
		"spec.administrators of the CapsuleConfiguration %s, or to the value manager.options.administrators of its chart", user.Username, name)
}

// checkTenant fails for what would undo the move, or keep it from ending.
func (m *move) checkTenant(context.Context) error {
	var problems []error
	if m.old.GetDeletionTimestamp() != nil {
		problems = append(problems, errors.New("the Tenant is being deleted"))
	}
	if only, _, _ := unstructured.NestedBool(m.old.Object, "spec", "namespaceOptions", "managedMetadataOnly"); only {
		problems = append(problems, errors.New("spec.namespaceOptions.managedMetadataOnly has Capsule remove the labels and annotations that adoption needs. Switch it off"))
	}
	if tool := importer.AppliedBy(m.old); tool != "" && m.Files == nil && m.config == nil {
		problems = append(problems, fmt.Errorf("%s applies the Tenant, so it must also get the UserConfig. Write that with zoperator import capsule %s >%[2]s.yaml, "+
			"pass it with -f, and commit it only once the namespaces have moved", tool, m.Tenant))
	}
	if cordoned, _, _ := unstructured.NestedBool(m.old.Object, "spec", "cordoned"); !cordoned && importer.AppliedBy(m.old) != "" && applies(m.old, "cordoned") {
		problems = append(problems, fmt.Errorf("%s applies the Tenant with cordoned: false, and would let its owners make a namespace that is deleted with it. "+
			"Remove that field from its manifest, and sync", importer.AppliedBy(m.old)))
	}
	for _, name := range m.attached() {
		if namespace := m.namespaces[name]; namespace.DeletionTimestamp != nil {
			problems = append(problems, fmt.Errorf("the namespace %s is being deleted. Wait until it is gone", name))
		} else if tool := importer.AppliedBy(namespace); tool != "" && applies(namespace, capsule.LabelTenant) {
			problems = append(problems, fmt.Errorf("%s applies the Namespace %s with the label %s, and would give it back to the Tenant. "+
				"Remove the label from its manifest, keep the manifest, and sync", tool, name, capsule.LabelTenant))
		}
	}
	return errors.Join(problems...)
}

// applies reports whether the manifest that an object was applied from has the key. Helm keeps no such record, but owns each label that it has set.
func applies(obj metav1.Object, key string) bool {
	if applied, found := obj.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; found {
		return strings.Contains(applied, `"`+key+`"`)
	}
	return slices.ContainsFunc(obj.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		declared := entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "" || strings.Contains(entry.Manager, "helm") && obj.GetLabels()[key] != ""
		return declared && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+key+`"`))
	})
}
