package olm

import (
	"context"
	"errors"
	"os"
	"time"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/zoperator/zoperator/controllers"
	"github.com/zoperator/zoperator/internal/cluster"
)

// csvNameVariable is set by OLM v0, and by nothing else.
const csvNameVariable = "OPERATOR_CONDITION_NAME"

// Setup adds the uninstall hook to a manager that OLM runs, and nothing to any other.
func Setup(mgr manager.Manager, cluster *cluster.Cluster, options controllers.Options, settings Settings) error {
	ownCSV := os.Getenv(csvNameVariable)
	if ownCSV == "" {
		return nil
	}
	installed, err := connect(mgr.GetConfig(), options.Namespace)
	if err != nil {
		return err
	}
	// OLM copies each CSV into every namespace, so its kinds get a cache for ours alone.
	ownCache, err := cache.New(mgr.GetConfig(), cache.Options{
		Mapper: mgr.GetRESTMapper(), DefaultNamespaces: map[string]cache.Config{options.Namespace: {}},
	})
	if err != nil {
		return err
	}
	h := &hook{
		installation: installed, cluster: cluster, policy: options.UninstallPolicy, ownCSV: ownCSV,
		settings: settings, outdated: make(chan struct{}, 1),
	}
	request := reconcile.Request{NamespacedName: client.ObjectKey{Namespace: options.Namespace, Name: ownCSV}}
	inOwnNamespace := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		if object.GetNamespace() != options.Namespace {
			return nil
		}
		return []reconcile.Request{request}
	})
	retries := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, 10*time.Second)
	return errors.Join(
		mgr.Add(ownCache),
		mgr.Add(h),
		builder.ControllerManagedBy(mgr).Named("olm").
			WatchesRawSource(source.Kind(ownCache, metadataOf(operatorsv1alpha1.ClusterServiceVersionKind), inOwnNamespace)).
			WatchesRawSource(source.Kind(ownCache, metadataOf(operatorsv1alpha1.SubscriptionKind), inOwnNamespace)).
			// The manager's account says whether an uninstall has begun, so a restart resumes that.
			Watches(&corev1.ServiceAccount{}, inOwnNamespace).
			WithOptions(controller.Options{RateLimiter: retries}).
			Complete(h),
	)
}

// FinishUninstall is for a manager that cannot start because its CRDs are gone, as
// operator-sdk cleanup deletes them before the CSV. Without OLM it does nothing.
func FinishUninstall(ctx context.Context, config *rest.Config, cluster *cluster.Cluster, options controllers.Options, settings Settings) error {
	if os.Getenv(csvNameVariable) == "" {
		return nil
	}
	installed, err := connect(config, options.Namespace)
	if err != nil {
		return err
	}
	return (&hook{installation: installed, cluster: cluster, policy: options.UninstallPolicy, settings: settings}).finishUninstall(ctx)
}

func metadataOf(kind string) client.Object {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(operatorsv1alpha1.SchemeGroupVersion.WithKind(kind))
	return object
}
