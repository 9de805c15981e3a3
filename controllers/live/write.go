package live

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
)

// ErrStale says that a pass was based on something that has changed since.
var ErrStale = diff.ErrStale

func asStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) ||
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return fmt.Errorf("%w: %s", ErrStale, err.Error())
	}
	return err
}

// send makes every write to a managed object. An update or a deletion holds
// only for the very version that was judged, and a patch for the very object.
func (p *Pass) send(ctx context.Context, request diff.Request) (stored kinds.Object, err error) {
	confirm := p.Confirm
	if request.Grants && p.ConfirmGrant != nil {
		confirm = p.ConfirmGrant
	}
	if confirm != nil {
		if err := confirm(); err != nil {
			return nil, err
		}
	}
	switch request.Verb {
	case "delete":
		stored, err = p.delete(ctx, request)
		return stored, asStale(err)
	case "create":
		stored, err = p.create(ctx, request)
	case "patch":
		stored, err = p.patch(ctx, request)
	default:
		stored, err = p.update(ctx, request)
	}
	if err != nil || stored == nil {
		return nil, asStale(err)
	}
	p.cluster.wrote(request.Kind, stored)
	return stored, nil
}

func (p *Pass) create(ctx context.Context, request diff.Request) (kinds.Object, error) {
	declared := kinds.Object(nil)
	if render.Shared(request.Ref) {
		declared = kinds.Copy(request.Changed)
	}
	err := p.cluster.API.Create(ctx, request.Changed)
	if declared == nil || !apierrors.IsAlreadyExists(err) {
		return request.Changed, err
	}
	// In a new namespace, Kubernetes may have been quicker.
	if request.Current, _ = p.cluster.Read(ctx, request.Kind, p.namespace, request.Name); request.Current == nil {
		return nil, err
	}
	request.Changed = request.Kind.Merge(request.Current, declared)
	return p.update(ctx, request)
}

func (p *Pass) update(ctx context.Context, request diff.Request) (kinds.Object, error) {
	current, changed := request.Current, request.Changed
	if err := p.cluster.API.Update(ctx, changed); err != nil {
		return nil, err
	}
	inputs := func(object kinds.Object) string { return object.GetAnnotations()[v1alpha1.AnnotationInputs] }
	if request.Kind.StatusLacksGeneration && (changed.GetGeneration() != current.GetGeneration() || inputs(changed) != inputs(current)) {
		return changed, p.clearStatus(ctx, changed.(*unstructured.Unstructured))
	}
	return changed, nil
}

// clearStatus removes a verdict on the former spec, so that the next one is known to be about this.
func (p *Pass) clearStatus(ctx context.Context, object *unstructured.Unstructured) error {
	object.Object["status"] = map[string]any{}
	// In a conflict the object's controller was quicker, and has judged it anew.
	if err := p.cluster.API.Status().Update(ctx, object); !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

// patch names no version, so a member who keeps writing to the object cannot make it fail.
func (p *Pass) patch(ctx context.Context, request diff.Request) (kinds.Object, error) {
	base := kinds.Copy(request.Current)
	base.SetUID("") // So the patch holds the UID, which the API server takes as a precondition.
	data, err := client.MergeFrom(base).Data(request.Changed)
	if err != nil {
		return nil, err
	}
	// The answer goes into an empty object, or what the patch removed would still show.
	stored := request.Kind.New()
	stored.SetNamespace(request.Current.GetNamespace())
	stored.SetName(request.Name)
	err = p.cluster.API.Patch(ctx, stored, client.RawPatch(client.Merge.Type(), data))
	if apierrors.IsNotFound(err) && request.Kind.HoldsData {
		return nil, nil // It is not put back, so there is no reason to look again.
	}
	return stored, err
}

// delete returns the object if something still holds it.
func (p *Pass) delete(ctx context.Context, request diff.Request) (kinds.Object, error) {
	object := request.Current
	judged := client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
	err := p.cluster.API.Delete(ctx, kinds.Copy(object), judged, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	p.cluster.stores[request.Kind].remember(write{object: object, deleted: true})
	if request.Kind == kinds.Namespace {
		return object, nil
	}
	if len(object.GetFinalizers()) == 0 {
		return nil, nil
	}
	held, err := p.cluster.Read(ctx, request.Kind, p.namespace, request.Name)
	if held == nil || held.GetUID() != object.GetUID() {
		return nil, err
	}
	return held, nil
}
