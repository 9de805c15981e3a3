package cluster

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
)

// unguarded says why a safeguard or the host names cannot be put in place. Every tenant relies on them.
func (p *policies) unguarded(ctx context.Context) error {
	for _, declared := range p.safeguards {
		if failure, failed := p.failures.Load(refOf(declared)); failed {
			if stored, _ := readPolicy(ctx, p.cache, declared); !asDeclared(stored, declared) {
				return fmt.Errorf("the %s cannot be put in place: %w", refOf(declared), failure.(error))
			}
		}
	}
	for _, declared := range noHosts {
		if failure, failed := p.failures.Load(refOf(declared)); failed {
			return fmt.Errorf("the %s cannot be put in place: %w", refOf(declared), failure.(error))
		}
	}
	return nil
}

// RemoveSafeguards begins an uninstall: no refusal that needs a manager, or guards the operator's own resources, may outlast it.
func (c *Cluster) RemoveSafeguards(ctx context.Context) error {
	stored, err := readPolicy(ctx, c.API, ofDenials(admissionpolicy.DeletionPolicy())[0])
	if stored != nil {
		err = c.leaveFormerOwners(ctx)
	}
	if err != nil {
		return err
	}
	// A manager that may not keep it has made none.
	if err := c.removePolicies(ctx, []*unstructured.Unstructured{revocationFlowSchema("")}); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	return c.removePolicies(ctx, append(ofDenials(admissionpolicy.Safeguards()...), noHosts...))
}

// leaveFormerOwners keeps the garbage collector from deleting the namespaces that only the safeguard has kept from it.
func (c *Cluster) leaveFormerOwners(ctx context.Context) error {
	var owned []*corev1.Namespace
	err := paging.Each(ctx, c.API, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		if len(namespace.OwnerReferences) > 0 && object.Namespace.Marked(namespace) && namespace.DeletionTimestamp == nil &&
			namespace.Annotations[v1alpha1.AnnotationAllowDeletion] != "true" {
			owned = append(owned, namespace.DeepCopy())
		}
	})
	for _, namespace := range owned {
		refusal := c.API.Patch(ctx, namespace, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"ownerReferences": null}}`)))
		if client.IgnoreNotFound(refusal) != nil {
			err = errors.Join(err, fmt.Errorf("the namespace %s would be deleted with its owner. Remove its metadata.ownerReferences, or accept that with the annotation %s=true: %w",
				namespace.Name, v1alpha1.AnnotationAllowDeletion, refusal))
		}
	}
	return err
}
