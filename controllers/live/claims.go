package live

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/controllers/kinds"
)

// Release 0.1.0 left its Argo CD tracking ID on the claims that it released, and no record lists those.

const (
	trackedClaimsByNamespace = "trackedClaims"
	// mostTrackedClaims bounds one pass, since members can forge such claims. Mending some asks for the next pass.
	mostTrackedClaims = 64
)

func isTrackedClaim(kind *kinds.Kind, object metav1.Object) bool {
	return kind == kinds.PersistentVolumeClaim && kind.Marked(object) && kinds.Tracked(object)
}

func (c *Cluster) indexTrackedClaims(ctx context.Context, informers cache.Informers) error {
	informer, err := informerFor(ctx, informers, kinds.PersistentVolumeClaim.New())
	if err != nil {
		return err
	}
	return informer.AddIndexers(toolscache.Indexers{trackedClaimsByNamespace: func(item any) ([]string, error) {
		if claim := item.(*packed); claim.trackedClaim {
			return []string{claim.Namespace}, nil
		}
		return nil, nil
	}})
}

func (p *Pass) trackedClaims(ctx context.Context) (refs []kinds.Ref, err error) {
	kind := kinds.PersistentVolumeClaim
	if claims := p.cluster.stores[kind]; claims.watched() {
		for _, claim := range claims.byIndex(trackedClaimsByNamespace, p.namespace) {
			refs = append(refs, kinds.Ref{Kind: kind, Name: claim.GetName()})
		}
		slices.SortFunc(refs, kinds.Ref.Compare)
		return refs[:min(len(refs), mostTrackedClaims)], nil
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Name() + "List"))
	err = p.cluster.API.List(ctx, &list, client.InNamespace(p.namespace), client.MatchingLabelsSelector{Selector: managedOnly})
	for _, claim := range list.Items {
		if isTrackedClaim(kind, &claim) {
			refs = append(refs, kinds.Ref{Kind: kind, Name: claim.Name})
		}
	}
	return refs, err
}
