package controllers

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/metrics"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
)

// installation is what all reconcilers share.
type installation struct {
	cluster *cluster.Cluster
	options Options
	// fromOutside is set when the CLI, not the manager, uninstalls. There are then no caches, Events or metrics.
	fromOutside bool
	events      events.EventRecorder
	metrics     *metrics.Collector
	remembered  *remembered
	templates   *template.Cache
	dependents  dependents
	deletions   *deletions
	uptime      uptime
	// directoryErrs has, by tenant, why its entry in the directory could not be written.
	directoryErrs *sync.Map
	// sleepErrs has, by namespace, why it could not be put to sleep.
	sleepErrs                  *sync.Map
	directoryQueue, sleepQueue *lateQueue
}

func newInstallation(cluster *cluster.Cluster, options Options) installation {
	return installation{
		cluster: cluster, options: options, remembered: &remembered{byTenant: map[string]*tenantMemory{}}, templates: &template.Cache{},
		dependents: newDependents(), deletions: newDeletions(), uptime: newUptime(), directoryErrs: &sync.Map{}, sleepErrs: &sync.Map{},
		directoryQueue: &lateQueue{}, sleepQueue: &lateQueue{},
	}
}

// uninstallUnderWay asks the API server. It returns the policy in force, or none if the operator is staying.
func (i installation) uninstallUnderWay(ctx context.Context) (uninstall.Policy, error) {
	if i.fromOutside {
		return i.options.UninstallPolicy, nil
	}
	account, err := i.cluster.Read(ctx, object.ServiceAccount, i.options.Namespace, tenancy.ManagerAccount)
	if err != nil {
		return "", fmt.Errorf("reading the manager's account, to tell a deletion from an uninstall: %w", err)
	}
	if requested := uninstall.Requested(account); requested != "" {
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
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []reconcile.Request {
		if obj.GetName() != v1alpha1.UserConfigCRD && obj.GetNamespace() != i.options.Namespace {
			return nil
		}
		return requests()
	})
}
