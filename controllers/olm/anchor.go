package olm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"
	rbacapply "k8s.io/client-go/applyconfigurations/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	// AnchorName names the bundle's ClusterRole that repeats the CSV's permissions, and its binding.
	AnchorName = "zoperator-uninstall-hook"
	// DeploymentName names the manager's Deployment.
	DeploymentName = "zoperator-controller-manager"
)

// ClusterRules are the rights on cluster-scoped objects that the hook adds to the manager's.
// The API server lets the manager make a binding to the anchor only while that holds no right beyond the CSV's.
func ClusterRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rule(rbacv1.GroupName, "clusterroles", AnchorName, "get", "delete"),
		rule(rbacv1.GroupName, "clusterrolebindings", AnchorName, "get", "create", "patch", "delete"),
	}
}

// NamespaceRules are the hook's rights in the operator's namespace. OLM grants them
// everywhere, hence the names. Earlier CSVs are among them, since any of those
// may still be there to release.
func NamespaceRules(csvNames []string) []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rule(operatorsv1alpha1.GroupName, "clusterserviceversions", "", "list", "watch"),
		rule(operatorsv1alpha1.GroupName, "subscriptions", "", "list", "watch"),
		{APIGroups: []string{operatorsv1alpha1.GroupName}, Resources: []string{"clusterserviceversions"}, ResourceNames: csvNames, Verbs: []string{"get", "patch"}},
		// Changing an object's owners takes the right to delete it.
		rule(appsv1.GroupName, "deployments", DeploymentName, "get", "patch", "delete"),
		rule(corev1.GroupName, "serviceaccounts", tenancy.ManagerAccount, "patch"),
	}
}

func rule(group, resource, name string, verbs ...string) rbacv1.PolicyRule {
	allowed := rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: verbs}
	if name != "" {
		allowed.ResourceNames = []string{name}
	}
	return allowed
}

// anchor makes the manager's rights, account and pod last as long as the anchor does.
func (i installation) anchor(ctx context.Context) error {
	var role rbacv1.ClusterRole
	if err := i.api.Get(ctx, client.ObjectKey{Name: AnchorName}, &role); err != nil {
		return fmt.Errorf("the uninstall hook needs the bundle's ClusterRole: %w", err)
	}
	owner := metav1.OwnerReference{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole", Name: role.Name, UID: role.UID}
	return errors.Join(
		i.bind(ctx, owner),
		i.addOwner(ctx, i.account(), owner),
		i.addOwner(ctx, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: i.namespace, Name: DeploymentName}}, owner),
	)
}

// bind is left to the manager, since a bundle cannot know the namespace that it will be installed in.
func (i installation) bind(ctx context.Context, role metav1.OwnerReference) error {
	account := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: i.namespace, Name: tenancy.ManagerAccount}
	var binding rbacv1.ClusterRoleBinding
	if err := i.api.Get(ctx, client.ObjectKey{Name: AnchorName}, &binding); client.IgnoreNotFound(err) != nil {
		return err
	}
	if slices.Equal(binding.Subjects, []rbacv1.Subject{account}) && slices.Contains(binding.OwnerReferences, role) {
		return nil
	}
	// Unlike a plain create, an apply can be allowed for one name alone.
	return i.api.Apply(ctx, rbacapply.ClusterRoleBinding(AnchorName).
		WithOwnerReferences(metaapply.OwnerReference().WithAPIVersion(role.APIVersion).WithKind(role.Kind).WithName(role.Name).WithUID(role.UID)).
		WithRoleRef(rbacapply.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind(role.Kind).WithName(role.Name)).
		WithSubjects(rbacapply.Subject().WithKind(account.Kind).WithNamespace(account.Namespace).WithName(account.Name)),
		client.ForceOwnership)
}

func (i installation) addOwner(ctx context.Context, object client.Object, owner metav1.OwnerReference) error {
	return i.editMetadata(ctx, object, func() bool {
		if slices.Contains(object.GetOwnerReferences(), owner) {
			return false
		}
		object.SetOwnerReferences(append(object.GetOwnerReferences(), owner))
		return true
	})
}
