package cluster

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/internal/object"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch

// components watches each optional kind for as long as its CRD is there.
type components struct {
	cluster *Cluster
	stop    map[*object.Kind]func()
}

func crdName(kind *object.Kind) string { return kind.Resource + "." + kind.Group }

func optionalKind(crd string) *object.Kind {
	i := slices.IndexFunc(object.All, func(kind *object.Kind) bool { return kind.Component != "" && crdName(kind) == crd })
	if i < 0 {
		return nil
	}
	return object.All[i]
}

func (c *Cluster) askIfServed(ctx context.Context, kind *object.Kind) (bool, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := c.API.Get(ctx, client.ObjectKey{Name: crdName(kind)}, &crd); apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("reading the CRD %s: %w", crdName(kind), err)
	}
	established := apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established)
	return established && crd.DeletionTimestamp == nil && apihelpers.HasServedCRDVersion(&crd, kind.Version), nil
}

func (c *Cluster) followComponents(mgr manager.Manager) error {
	optional := predicate.NewPredicateFuncs(func(crd client.Object) bool { return optionalKind(crd.GetName()) != nil })
	return builder.ControllerManagedBy(mgr).Named("component").
		For(CRDMetadata(), builder.WithPredicates(optional)).
		WithOptions(controller.Options{NeedLeaderElection: new(false), MaxConcurrentReconciles: 1}).
		Complete(&components{cluster: c, stop: map[*object.Kind]func(){}})
}

// Reconcile starts or stops the watch on one optional kind.
func (c *components) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	kind := optionalKind(request.Name)
	served, err := c.cluster.askIfServed(ctx, kind)
	if err != nil {
		return reconcile.Result{}, err
	}
	switch stop, watching := c.stop[kind]; {
	case served && !watching:
		c.stop[kind] = c.start(ctx, kind)
	case !served && watching:
		stop()
		delete(c.stop, kind)
	}
	if served != c.cluster.Served(kind) {
		log.FromContext(ctx).Info("An optional kind has come or gone", "kind", kind.Name(), "served", served)
		c.cluster.setServed(kind, served)
		c.cluster.listener.EverythingChanged()
	}
	return reconcile.Result{}, nil
}

func (c *components) start(ctx context.Context, kind *object.Kind) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var listing sync.WaitGroup
	listing.Go(func() { c.cluster.watchContent(ctx, kind, resourceOf(kind, ""), func() {}) })
	return func() {
		cancel()
		listing.Wait()
		c.cluster.store(kind).attach(nil)
	}
}
