package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/resolve"
)

// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=tenantnamespaces,verbs=get;list;watch
// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=tenantnamespaces/status,verbs=patch

// mostRequests is above the 200 that a home's quota can allow. Any beyond it wait for an answer until some are deleted.
const mostRequests = 256

func requestsIn(home string) wire.Resource {
	return wire.Resource{GroupVersionKind: v1alpha1.GroupVersion.WithKind("TenantNamespace"), Plural: "tenantnamespaces", Namespace: home, JSON: true}
}

// Requests returns the requests in the pass's namespace. If there are too many to read, it still has those that are named.
func (p *Pass) Requests(ctx context.Context, named []string) (*resolve.Requests, error) {
	lists := &p.cluster.requests
	kept, version, watched := lists.recall(p.namespace)
	p.recheck = p.recheck || !watched
	if kept != nil && !p.Uncached {
		return &resolve.Requests{Items: kept, CRD: uidWhileStaying(p.cluster.crds.get("", v1alpha1.TenantNamespaceCRD))}, nil
	}
	crd, err := p.requestCRD(ctx)
	if err != nil {
		return nil, err
	}
	items, whole, err := p.listRequests(ctx)
	for _, name := range named {
		if err == nil && !whole && !slices.ContainsFunc(items, func(request resolve.Request) bool { return request.Name == name }) {
			items, err = p.addRequest(ctx, items, name)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("reading the TenantNamespaces: %w", err)
	}
	// A list that was made while the CRD was replaced says nothing about either.
	if after, err := p.requestCRD(ctx); err != nil || after != crd {
		return nil, errors.Join(ErrStale, err)
	}
	if whole {
		lists.keep(p.namespace, version, items)
	}
	return &resolve.Requests{Items: items, CRD: crd}, nil
}

func (p *Pass) requestCRD(ctx context.Context) (types.UID, error) {
	if !p.Uncached {
		return uidWhileStaying(p.cluster.crds.get("", v1alpha1.TenantNamespaceCRD)), nil
	}
	crd := CRDMetadata()
	if err := p.cluster.API.Get(ctx, client.ObjectKey{Name: v1alpha1.TenantNamespaceCRD}, crd); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	return uidWhileStaying(crd), nil
}

func uidWhileStaying(object metav1.Object) types.UID {
	if object == nil || object.GetDeletionTimestamp() != nil {
		return ""
	}
	return object.GetUID()
}

// listRequests returns an empty list, not nil, if there are none.
func (p *Pass) listRequests(ctx context.Context) (items []resolve.Request, whole bool, _ error) {
	items = []resolve.Request{}
	var malformed error
	err := p.cluster.scan(ctx, requestsIn(p.namespace), metav1.ListOptions{Limit: mostRequests}, func(item wire.Object) bool {
		var request resolve.Request
		request, malformed = decodeRequest(item)
		items = append(items, request)
		return malformed != nil || len(items) == mostRequests
	})
	if errors.Is(err, errListTooLong) {
		return items, false, malformed
	}
	return items, len(items) < mostRequests, errors.Join(client.IgnoreNotFound(err), malformed)
}

func (p *Pass) addRequest(ctx context.Context, items []resolve.Request, name string) ([]resolve.Request, error) {
	item, err := p.cluster.wire.Get(ctx, requestsIn(p.namespace), name)
	if err != nil {
		return items, client.IgnoreNotFound(err)
	}
	request, err := decodeRequest(item)
	return append(items, request), err
}

// slimMetadata is what is read of a member's custom resource. It lacks all that can be large.
type slimMetadata struct {
	Name              string
	UID               types.UID
	Generation        int64
	CreationTimestamp metav1.Time
	DeletionTimestamp *metav1.Time
}

// decodeRequest passes over all that a member can make large.
func decodeRequest(item wire.Object) (resolve.Request, error) {
	var slim struct {
		Metadata slimMetadata
		Spec     v1alpha1.TenantNamespaceSpec
		Status   json.RawMessage
	}
	err := json.Unmarshal(item.Data, &slim)
	request := resolve.Request{
		Name: slim.Metadata.Name, UID: slim.Metadata.UID, Generation: slim.Metadata.Generation, Created: slim.Metadata.CreationTimestamp.Time,
		Deleting: slim.Metadata.DeletionTimestamp != nil, Lifetime: slim.Spec.Lifetime,
	}
	// A status that is not like ours is written anew.
	if len(slim.Status) > largestRequestStatus || json.Unmarshal(slim.Status, &request.Status) != nil {
		request.Status = v1alpha1.TenantNamespaceStatus{}
	}
	return request, err
}

const largestRequestStatus = 32 << 10

// Reply writes the status of that very request. It patches, so a member who keeps writing cannot make it fail.
func (p *Pass) Reply(ctx context.Context, request resolve.Request, status v1alpha1.TenantNamespaceStatus) error {
	// A null removes what the former status had.
	var patch struct {
		Metadata struct {
			UID types.UID `json:"uid"`
		} `json:"metadata"`
		Status struct {
			ObservedGeneration int64              `json:"observedGeneration"`
			Namespace          *string            `json:"namespace"`
			ExpiresAt          *metav1.Time       `json:"expiresAt"`
			Conditions         []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	patch.Metadata.UID = request.UID
	patch.Status.ObservedGeneration, patch.Status.ExpiresAt, patch.Status.Conditions = status.ObservedGeneration, status.ExpiresAt, status.Conditions
	if status.Namespace != "" {
		patch.Status.Namespace = &status.Namespace
	}
	data, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = p.cluster.wire.Patch(ctx, requestsIn(p.namespace), request.Name, data, "status")
	p.cluster.requests.outdate(p.namespace)
	if errors.Is(asStale(err), ErrStale) {
		return nil // It is gone, and the watch will say so.
	}
	return err
}
