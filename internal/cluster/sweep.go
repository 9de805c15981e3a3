package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/closure"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	// sweptAtOnce is the size of a page. Its objects are written while it is read, so it must not take long.
	sweptAtOnce = 50
	// mostPlatformBindings is how many a warning names.
	mostPlatformBindings = 16
)

// sweep closes or reopens others' objects one at a time. One that fails holds up no other.
func (p *Pass) sweep(ctx context.Context, sweep diff.Sweep) error {
	visit := p.close
	if sweep.Reopen {
		overflow, err := p.listOverflow(ctx)
		if err != nil {
			return err
		}
		visit = func(ctx context.Context, sweep diff.Sweep, kind *object.Kind, obj closure.Object) error {
			return p.reopen(ctx, sweep, kind, obj, overflow)
		}
	}
	// Side by side, or members could put the one kind off with many of the other.
	kinds := []*object.Kind{object.RoleBinding, object.NetworkPolicy}
	if err := parallel.Each(len(kinds), len(kinds), func(i int) error { return p.sweepKind(ctx, sweep, kinds[i], visit) }); err != nil || !sweep.Reopen {
		return err
	}
	return p.deleteOverflow(ctx)
}

func (p *Pass) sweepKind(ctx context.Context, sweep diff.Sweep, kind *object.Kind, visit func(context.Context, diff.Sweep, *object.Kind, closure.Object) error) error {
	var first error
	failed := 0
	err := p.eachInJSON(ctx, kind, func(obj closure.Object) error {
		err := visit(ctx, sweep, kind, obj)
		if errors.Is(err, ErrStale) || err == nil {
			return err
		}
		if failed++; first == nil {
			first = fmt.Errorf("%s/%s: %w", kind.Name(), obj.Metadata.Name, err)
		}
		return nil
	})
	if failed > 1 {
		first = fmt.Errorf("%w (and %d more)", first, failed-1)
	}
	return cmp.Or(err, first)
}

func inJSON(kind *object.Kind, namespace string) wire.Resource {
	resource := resourceOf(kind, namespace)
	resource.JSON = true
	return resource
}

// eachInJSON has no limit on the list's size, or members could hide an object behind others.
func (p *Pass) eachInJSON(ctx context.Context, kind *object.Kind, visit func(closure.Object) error) error {
	for options := (metav1.ListOptions{Limit: sweptAtOnce}); ; {
		ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
		page, err := p.cluster.wire.List(ctx, inJSON(kind, p.namespace), options, func(item wire.Object) error {
			var obj closure.Object
			if err := json.Unmarshal(item.Data, &obj); err != nil {
				return err
			}
			return visit(obj)
		})
		if cancel(); err != nil {
			return fmt.Errorf("going through its %s: %w", kind.Resource, err)
		}
		if options.Continue = page.Continue; page.Continue == "" {
			return nil
		}
	}
}

func (p *Pass) close(ctx context.Context, sweep diff.Sweep, kind *object.Kind, obj closure.Object) error {
	ref := object.Ref{Kind: kind, Name: obj.Metadata.Name}
	if sweep.Ours(ref) {
		return nil
	}
	patch, saved, platformStays := obj.Close(sweep.Key, func(namespace string) bool { return p.isPlatform(ctx, namespace) })
	if platformStays && len(p.Closure.PlatformBindings) < mostPlatformBindings {
		p.Closure.PlatformBindings, p.recheck = append(p.Closure.PlatformBindings, ref.Name), true // Others' bindings are not watched.
	}
	if patch == nil {
		return nil
	}
	err := p.patchOthers(ctx, diff.Request{Ref: ref}, *patch)
	if apierrors.IsInvalid(err) || diff.TooLarge(err) {
		// It has no room for the annotation. Padding must not keep it open.
		if err = p.saveOverflow(ctx, sweep.Namespace, obj.Metadata.UID, saved); err == nil {
			patch.Metadata.Annotations[v1alpha1.AnnotationSaved] = nil
			err = p.patchOthers(ctx, diff.Request{Ref: ref}, *patch)
		}
	}
	if err == nil {
		log.FromContext(ctx).Info("Closed an object for a quarantine", "object", ref.String(), "in", p.namespace)
	}
	return err
}

func (p *Pass) reopen(ctx context.Context, sweep diff.Sweep, kind *object.Kind, obj closure.Object, overflow map[string]bool) (err error) {
	ref := object.Ref{Kind: kind, Name: obj.Metadata.Name}
	saved, found := obj.Saved(sweep.Key)
	if !found && overflow[overflowName(obj.Metadata.UID, 0)] {
		saved, err = p.readOverflow(ctx, obj.Metadata.UID, overflow)
		found = saved.Key == sweep.Key
	}
	if !found || err != nil {
		return err
	}
	for _, patch := range obj.Reopen(saved) {
		if err := p.patchOthers(ctx, diff.Request{Ref: ref, Grants: true}, patch); err != nil {
			return err
		}
	}
	log.FromContext(ctx).Info("Reopened an object after a quarantine", "object", ref.String(), "in", p.namespace)
	return nil
}

func (p *Pass) patchOthers(ctx context.Context, request diff.Request, patch closure.Patch) error {
	if err := p.Confirm(request); err != nil {
		return err
	}
	_, err := p.cluster.wire.Patch(ctx, metadataOf(request.Kind, p.namespace), request.Name, closure.Encode(patch))
	return client.IgnoreNotFound(err)
}

// isPlatform is false for a namespace that does not exist or cannot be read, since a tenant may get it.
func (p *Pass) isPlatform(ctx context.Context, name string) bool {
	namespace := p.cluster.CachedNamespace(name)
	if !p.cluster.store(object.Namespace).watched() {
		namespace, _ = p.cluster.ReadNamespace(ctx, name)
	}
	return name != p.namespace && namespace != nil && tenancy.Read(namespace).Owner == ""
}
