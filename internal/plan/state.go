package plan

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// state is a namespace as the manager's own stages resolve and render it. The zero state is no namespace.
type state struct {
	resolve.Namespace
	desired render.Desired
}

// rendered renders nothing for a dropped namespace, whose objects stay as they are.
func (p *planner) rendered(s *side, ns resolve.Namespace) state {
	if ns.Dropped {
		return state{Namespace: ns}
	}
	return state{ns, render.Namespace(ns, render.Sources{
		Addons: s.Addons, Renderings: &s.renderings, ExternalSecretHosts: p.ExternalSecretHosts, Copies: p.before.Sources, Templates: s.templates, OwnerOf: p.ownerOf,
	})}
}

// ownerOf takes every namespace to exist: what makes one may be applied along with the plan.
func (p *planner) ownerOf(namespace string) (tenant string, exists bool) {
	if holder, held := p.holders[namespace]; held {
		tenant = holder.Name
	}
	return cmp.Or(tenancy.Read(p.before.Namespaces[namespace]).Owner, tenant), true
}

func unrendered(_ *side, ns resolve.Namespace) state { return state{Namespace: ns} }

// objects returns the Namespace and all in it.
func (s state) objects() []render.Object {
	if s.desired.Namespace.Body == nil {
		return s.desired.Objects
	}
	return append([]render.Object{s.desired.Namespace}, s.desired.Objects...)
}

func (s state) spec() *v1alpha1.UserConfigSpec {
	if s.Config == nil {
		return &v1alpha1.UserConfigSpec{}
	}
	return s.Spec
}

// goes reports whether the namespace is deleted, at once or after a grace period.
func (s state) goes() bool {
	return s.Mode.Deletes() || s.Mode.Retains() && !s.Record.DeleteAfter.IsZero() && s.DeletionHeld == "" && s.AwaitedBy == ""
}

// applied returns the Namespace and its objects as they are once the state has been applied.
// The plan reads no managed object, so it takes them to be so.
func (s state) applied() (*corev1.Namespace, diff.Observed) {
	observed := diff.Observed{Objects: map[object.Ref]diff.Found{}}
	if s.Dropped || !s.Mode.Compared() {
		return s.Live, observed
	}
	record, stored := s.Record, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Name}}
	record.Addons, record.Templated = s.desired.AddonRecord(), s.desired.TemplatedRecord(nil)
	for _, obj := range s.desired.Objects {
		if obj.Body != nil {
			observed.Objects[obj.Ref] = diff.Found{Object: obj.Kind.Merge(nil, obj.Body)}
			record.Inventory = append(record.Inventory, obj.Ref)
		}
	}
	if body := s.desired.Namespace.Body; body != nil {
		stored = object.Namespace.Merge(nil, body).(*corev1.Namespace)
	}
	if record.WriteTo(stored); s.Live != nil {
		stored.UID, stored.OwnerReferences = s.Live.UID, s.Live.OwnerReferences
		if adopter := s.Live.Annotations[v1alpha1.AnnotationAdopt]; adopter != "" {
			stored.Annotations[v1alpha1.AnnotationAdopt] = adopter
		}
	}
	observed.Objects[object.Ref{Kind: object.Namespace, Name: s.Name}] = diff.Found{Object: stored}
	return stored, observed
}

// listing is what the status then says of a further namespace, as far as resolving reads it back.
func (s state) listing() v1alpha1.NamespaceStatus {
	return v1alpha1.NamespaceStatus{
		Name: s.Short, Namespace: s.Name, Requested: s.Record.Request != nil, DeletionPolicy: s.Record.Entry.DeletionPolicy,
		DeletionHeld: s.DeletionHeld, Origin: s.Claim.Origin, UID: s.Live.UID,
	}
}

// grants returns the access that the state leaves. For a paused tenant, that is what resuming it leaves.
func (s state) grants(present resolve.Grants) resolve.Grants {
	if s.Mode.Defers() || s.Mode.Verdict(object.Access) == resolve.Write {
		return s.Grants
	}
	return s.Tightened(present)
}
