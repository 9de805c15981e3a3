package controllers

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live"
	"github.com/zoperator/zoperator/controllers/metrics"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// ServiceAccountName is the account that the manager runs as.
const ServiceAccountName = tenancy.ManagerAccount

// installation is what all reconcilers share.
type installation struct {
	cluster *live.Cluster
	options Options
	// fromOutside is set when the CLI, not the manager, uninstalls. There are then no caches, Events or metrics.
	fromOutside bool
	events      events.EventRecorder
	metrics     *metrics.Collector
	serving     *serving
	dependents  *dependents
	deletions   *deletions
	uptime      uptime
}

func newInstallation(cluster *live.Cluster, options Options) installation {
	return installation{cluster: cluster, options: options, serving: &serving{}, dependents: &dependents{}, deletions: newDeletions(), uptime: newUptime()}
}

// BeginUninstall tells the manager that runs in that namespace, also after a
// restart, to let go of every tenant by the given policy and to take on no more.
func BeginUninstall(ctx context.Context, api client.Client, namespace string, policy UninstallPolicy) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var account corev1.ServiceAccount
		if err := api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ServiceAccountName}, &account); err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&account.ObjectMeta, v1alpha1.AnnotationUninstall, string(policy))
		// A manager of 0.1.0 sees the account only with our label. Helm's stays, since Helm deletes only what has it.
		if account.Labels[v1alpha1.LabelManagedBy] != "Helm" {
			metav1.SetMetaDataLabel(&account.ObjectMeta, v1alpha1.LabelManagedBy, v1alpha1.ManagedBy)
		}
		return api.Update(ctx, &account)
	})
}

// RequestedUninstall returns the policy that BeginUninstall left on the manager's account, if any.
func RequestedUninstall(account metav1.Object) UninstallPolicy {
	if account == nil {
		return ""
	}
	switch requested := UninstallPolicy(account.GetAnnotations()[v1alpha1.AnnotationUninstall]); requested {
	case "", UninstallClean:
		return requested
	default:
		return UninstallOrphan
	}
}

// uninstallUnderWay asks the API server. It returns the policy in force, or none if the operator is staying.
func (i installation) uninstallUnderWay(ctx context.Context) (UninstallPolicy, error) {
	if i.fromOutside {
		return i.options.UninstallPolicy, nil
	}
	account, err := i.cluster.Read(ctx, kinds.ServiceAccount, i.options.Namespace, ServiceAccountName)
	if err != nil {
		return "", fmt.Errorf("reading the manager's account, to tell a deletion from an uninstall: %w", err)
	}
	if requested := RequestedUninstall(account); requested != "" {
		return requested, nil
	}
	going, err := i.cluster.CRDGoing(ctx)
	if err != nil {
		return "", fmt.Errorf("reading the CRD, to tell a deletion from an uninstall: %w", err)
	}
	if going {
		return i.options.UninstallPolicy, nil
	}
	return "", nil
}

// onUninstall handles the CRDs and the accounts that are named like the manager's. It acts on those that tell of an uninstall.
func (i installation) onUninstall(requests func() []reconcile.Request) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		if object.GetName() != v1alpha1.UserConfigCRD && object.GetNamespace() != i.options.Namespace {
			return nil
		}
		return requests()
	})
}
