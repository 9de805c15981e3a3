package olm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Finalizer holds the CSV until the uninstall policy has been carried out.
const Finalizer = v1alpha1.Domain + "/uninstall-hook"

type csv = operatorsv1alpha1.ClusterServiceVersion

// installation is the operator as OLM installed it in one namespace.
type installation struct {
	api       client.Client
	namespace string
}

func connect(config *rest.Config, namespace string) (installation, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, operatorsv1alpha1.AddToScheme, operatorsv2.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return installation{}, err
	}
	api, err := client.New(config, client.Options{Scheme: scheme, FieldOwner: "zoperator"})
	return installation{api: api, namespace: namespace}, err
}

func (i installation) account() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: i.namespace, Name: tenancy.ManagerAccount}}
}

// RemoveHook releases the operator's CSVs and deletes the anchor, for an uninstall
// that has let go of every tenant from outside. Without OLM it does nothing.
func RemoveHook(ctx context.Context, config *rest.Config, namespace string) error {
	installed, err := connect(config, namespace)
	if err != nil {
		return err
	}
	if err := installed.removeHook(ctx); !meta.IsNoMatchError(err) {
		return err
	}
	return nil
}

func (i installation) removeHook(ctx context.Context) error {
	staying, leaving, err := i.versions(ctx)
	if err != nil {
		return err
	}
	all := slices.Concat(staying, leaving)
	if err := errors.Join(i.recordUninstallOf(ctx, all), i.setFinalizers(ctx, all, false)); err != nil {
		return err
	}
	var binding rbacv1.ClusterRoleBinding
	if err := i.api.Get(ctx, client.ObjectKey{Name: AnchorName}, &binding); client.IgnoreNotFound(err) != nil {
		return err
	}
	if len(binding.Subjects) > 0 && binding.Subjects[0].Namespace != i.namespace {
		return fmt.Errorf("the uninstall hook belongs to the operator in %s, not %s", binding.Subjects[0].Namespace, i.namespace)
	}
	return client.IgnoreNotFound(i.api.Delete(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: AnchorName}}))
}

// versions returns the operator's CSVs: one as a rule, two during an upgrade.
func (i installation) versions(ctx context.Context) (staying, leaving []*csv, err error) {
	var list operatorsv1alpha1.ClusterServiceVersionList
	if err := i.api.List(ctx, &list, client.InNamespace(i.namespace)); err != nil {
		return nil, nil, err
	}
	for _, version := range list.Items {
		switch {
		case version.IsCopied() || !version.OwnsCRD(v1alpha1.UserConfigCRD):
		case version.DeletionTimestamp == nil:
			staying = append(staying, &version)
		default:
			leaving = append(leaving, &version)
		}
	}
	return staying, leaving, nil
}

func (i installation) setFinalizers(ctx context.Context, versions []*csv, present bool) error {
	change := controllerutil.RemoveFinalizer
	if present {
		change = controllerutil.AddFinalizer
	}
	var problems error
	for _, version := range versions {
		if slices.Contains(version.Finalizers, Finalizer) != present {
			err := i.editMetadata(ctx, version, func() bool { return change(version, Finalizer) })
			problems = errors.Join(problems, client.IgnoreNotFound(err))
		}
	}
	return problems
}

// editMetadata reads the object, and writes if edit changed it. OLM writes these objects often, so conflicts are usual.
func (i installation) editMetadata(ctx context.Context, object client.Object, edit func() bool) error {
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := i.api.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(object.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
		if !edit() {
			return nil
		}
		return i.api.Patch(ctx, object, patch)
	})
	if err != nil {
		return fmt.Errorf("editing %s: %w", object.GetName(), err)
	}
	return nil
}
