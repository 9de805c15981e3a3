package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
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
func (p *Pass) send(ctx context.Context, request diff.Request) (stored object.Object, err error) {
	if request.Proof != nil {
		return nil, p.prove(ctx, *request.Proof, request.Current)
	}
	if request.Sweep != nil {
		return nil, p.sweep(ctx, *request.Sweep)
	}
	p.askAboutTemplates(ctx)
	if err := p.Confirm(request); err != nil {
		return nil, err
	}
	if request.Grants || request.Verb == "delete" && request.Kind.Applied() {
		if err := p.confirmTemplates(ctx); err != nil {
			return nil, err
		}
	}
	var answer wire.Object
	switch verb := request.Verb; {
	case verb == "delete":
		stored, err = p.delete(ctx, request)
		return stored, asStale(err)
	case verb != "patch" && request.Kind.Applied():
		answer, err = p.apply(ctx, request)
	case verb == "create":
		answer, err = p.create(ctx, request)
	case verb == "patch":
		answer, err = p.patch(ctx, request)
		if apierrors.IsNotFound(err) && request.Kind.HoldsData {
			return nil, nil // It is not put back, so there is no reason to look again.
		}
	default:
		answer, err = p.update(ctx, request)
	}
	if err != nil {
		return nil, asStale(err)
	}
	return p.keep(ctx, request, answer)
}

// keep lays the answer to a write over the cache.
func (p *Pass) keep(ctx context.Context, request diff.Request, answer wire.Object) (object.Object, error) {
	stored, weight, err := p.memory.decode(request.Ref, answer)
	if err != nil {
		return nil, err
	}
	written := stored
	if _, unread := stored.(*object.Unread); unread || weight > mostCached && request.Kind != object.Namespace {
		written = standIn(request.Kind, stored, weight)
	} else if live, applied := stored.(*object.Live); applied {
		written = packApplied(request.Kind, live)
	}
	p.cluster.store(request.Kind).remember(write{object: written, judged: request.Kind.Applied() && request.Verb == "update" && !request.Revokes})
	if quota, decoded := stored.(*corev1.ResourceQuota); decoded && request.AwaitsCount {
		return p.cluster.counted(ctx, quota), nil
	}
	return stored, nil
}

func (p *Pass) create(ctx context.Context, request diff.Request) (wire.Object, error) {
	answer, err := p.cluster.wire.Create(ctx, p.resource(request.Ref), request.Changed)
	if !render.Shared(request.Ref) || !apierrors.IsAlreadyExists(err) {
		return answer, err
	}
	// In a new namespace, Kubernetes may have been quicker.
	request.Current, _ = p.read(ctx, request.Ref)
	if _, decoded := request.Current.(*corev1.ServiceAccount); !decoded {
		return answer, err
	}
	request.Changed = request.Kind.Merge(request.Current, request.Changed)
	return p.update(ctx, request)
}

func (p *Pass) update(ctx context.Context, request diff.Request) (wire.Object, error) {
	resource := p.resource(request.Ref)
	answer, err := p.cluster.wire.Update(ctx, resource, request.Name, request.Changed)
	if err != nil || !request.Kind.StatusLacksGeneration {
		return answer, err
	}
	// The answer is as large as what was sent.
	stored := &unstructured.Unstructured{}
	inputs := func(obj object.Object) string { return obj.GetAnnotations()[v1alpha1.AnnotationInputs] }
	if err := answer.Decode(stored); err != nil || stored.GetGeneration() == request.Current.GetGeneration() && inputs(stored) == inputs(request.Current) {
		return answer, err
	}
	// The verdict on the former spec is removed, so that the next one is known to be about this.
	stored.Object["status"] = map[string]any{}
	cleared, err := p.cluster.wire.Update(ctx, resource, request.Name, stored, "status")
	if apierrors.IsConflict(err) { // The object's controller was quicker, and has judged it anew.
		return wire.Encode(stored, request.Kind.GroupVersionKind)
	}
	return cleared, err
}

// patch names no version, so a member who keeps writing to the object cannot make it fail.
func (p *Pass) patch(ctx context.Context, request diff.Request) (wire.Object, error) {
	base := object.Copy(request.Current)
	base.SetUID("") // So the patch holds the UID, which the API server takes as a precondition.
	data, err := client.MergeFrom(base).Data(request.Changed)
	if err != nil {
		return wire.Object{}, err
	}
	return p.cluster.wire.Patch(ctx, p.resource(request.Ref), request.Name, data)
}

// delete returns the object if something still holds it.
func (p *Pass) delete(ctx context.Context, request diff.Request) (object.Object, error) {
	if request.OnlyIfUnused {
		if err := p.checkUnused(ctx, request.Name); err != nil {
			return nil, err
		}
	}
	// Admission comes before storage, so a dry run that finds the name taken has passed it.
	if request.Replacement != nil {
		if _, err := p.cluster.wire.TryCreate(ctx, p.resource(request.Ref), request.Replacement); client.IgnoreAlreadyExists(err) != nil {
			return nil, fmt.Errorf("it must be made anew, and stays as it is while the new one cannot be made: %w", err)
		}
	}
	obj := request.Current
	judged := metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: new(obj.GetUID()), ResourceVersion: new(obj.GetResourceVersion())},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	if err := p.cluster.wire.Delete(ctx, p.resource(request.Ref), request.Name, &judged); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	p.cluster.store(request.Kind).remember(write{object: named(request.Kind, obj), deleted: true})
	if request.Kind.InAddons {
		p.usage.collected.Insert(obj.GetUID())
	}
	if request.Kind == object.Namespace {
		return obj, nil
	}
	if len(obj.GetFinalizers()) == 0 {
		return nil, nil
	}
	held, err := p.read(ctx, request.Ref)
	if held == nil || held.GetUID() != obj.GetUID() {
		return nil, err
	}
	return held, nil
}
