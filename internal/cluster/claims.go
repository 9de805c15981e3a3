package cluster

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=get

// selectedNode is set by the scheduler once a pod needs the claim's volume.
const selectedNode = "volume.kubernetes.io/selected-node"

// awaitsPod reports whether a claim is unbound only because no pod has used it yet.
func (p *Pass) awaitsPod(ctx context.Context, claim *corev1.PersistentVolumeClaim) (bool, error) {
	name, overridden := claim.Annotations[corev1.BetaStorageClassAnnotation]
	if !overridden {
		name = ptr.Deref(claim.Spec.StorageClassName, "")
	}
	if claim.Status.Phase != corev1.ClaimPending || len(validation.IsDNS1123Subdomain(name)) > 0 || claim.Spec.VolumeName != "" || claim.Annotations[selectedNode] != "" {
		return false, nil
	}
	var class storagev1.StorageClass
	if err := p.cluster.API.Get(ctx, client.ObjectKey{Name: name}, &class); err != nil {
		p.recheck = true // Classes are not watched.
		return false, client.IgnoreNotFound(err)
	}
	return ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer, nil
}

// Release 0.1.0 left its Argo CD tracking ID on the claims that it released, and no record lists those.

// mostTrackedClaims bounds one pass, since members can forge such claims. Mending some asks for the next pass.
const mostTrackedClaims = 64

func isTrackedClaim(kind *object.Kind, obj metav1.Object) bool {
	return kind == object.PersistentVolumeClaim && kind.Marked(obj) && object.Tracked(obj)
}

// trackedClaims finds those beside the listed ones. The watch tells which namespaces are worth a look.
func (p *Pass) trackedClaims(ctx context.Context, listed []object.Ref) (refs []object.Ref, err error) {
	kind := object.PersistentVolumeClaim
	if _, seen := p.cluster.withTrackedClaims.LoadAndDelete(p.namespace); !seen && p.cluster.store(kind).watched() {
		return nil, nil
	}
	err = p.cluster.scan(ctx, metadataOf(kind, p.namespace), metav1.ListOptions{LabelSelector: managedOnly.String()}, func(item wire.Object) bool {
		claim, err := item.Metadata()
		if ref := (object.Ref{Kind: kind, Name: claim.Name}); err == nil && isTrackedClaim(kind, claim) && !slices.Contains(listed, ref) {
			refs = append(refs, ref)
		}
		return len(refs) == mostTrackedClaims
	})
	if errors.Is(err, errListTooLong) {
		err = nil // Only forged claims come to that much, and they must hold up no uninstall.
	}
	if len(refs) > 0 || err != nil {
		p.cluster.withTrackedClaims.Store(p.namespace, true)
	}
	return refs, err
}
