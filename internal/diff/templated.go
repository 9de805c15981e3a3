package diff

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// TemplatedRevocations returns only the steps that take access away in the objects of templates. They need no template.
func TemplatedRevocations(ns resolve.Namespace, observed Observed) []Step {
	b := newBuilder(ns, render.Desired{}, observed)
	b.revokeTemplated()
	return b.steps
}

// unrevoked is the error for an object that does not render without what was revoked. It is not deleted instead, since it may hold data.
type unrevoked struct{ error }

// FollowsRevocations reports whether a template's object is to be rendered anew when access is taken away.
func FollowsRevocations(ns resolve.Namespace, ref object.Ref) bool {
	switch {
	case !ns.Previous.Templated[ref].IsAccess(), ref.Namespace == "" && ns.Mode.Deletes():
		return false
	case ref.Kind.GroupKind() == object.NetworkPolicy.GroupKind() && (ref.Namespace == "" || tenancy.Declares(ns.Config, ref.Namespace)):
		// That would put back the rules which a quarantine has taken out.
		return !ns.Mode.Closes() && ns.Previous.QuarantineKey == ""
	default:
		return true
	}
}

func (b *builder) revokeTemplated() {
	if b.verdict(object.Access) == resolve.Hold || b.ns.Config == nil || !b.ns.Claim.Held() {
		return
	}
	for _, ref := range b.observed.refs() {
		if slices.Contains(b.desired.Intruding, ref) && b.observed.Ours(ref) != nil {
			revocation{builder: b}.addRevocation(Step{Ref: ref, Action: Delete})
			continue
		} else if !FollowsRevocations(b.ns, ref) {
			continue
		}
		step := Step{Ref: ref, Action: Apply, err: b.observed.Objects[ref].Err, owner: b.namespaceRef()}
		if step.err == nil {
			if step.Body, step.err = render.Tightened(b.allowed, ref, b.observed.Ours(ref)); step.err != nil {
				step.err = unrevoked{step.err}
			} else if step.Body == nil {
				continue
			}
		}
		// An object that cannot be read holds up only the release that is to end all access.
		index := revocation{builder: b}.addRevocation(step)
		b.steps[index].vital = step.Body != nil || b.verdict(object.Access) == resolve.Remove
	}
}

// templatedGuardrails adds a step for each object of a template with guardrail, and for each such template that has none here.
func (b *builder) templatedGuardrails() (added []int) {
	for _, obj := range b.desired.Objects {
		if obj.Guardrail {
			added = append(added, b.apply(obj))
		}
	}
	for _, one := range b.desired.Templates {
		if one.Guardrail && (one.Problem != nil || one.InHome && (one.BrokenInHome || !b.observed.InPlaceInHome[one.Name])) {
			step := report(object.Ref{Kind: object.TenantTemplate, Name: one.Name}, object.Waiting("is not in place"))
			step.incidental = true
			added = append(added, b.add(step))
		}
	}
	return added
}

// checkTemplated amends the step for a declared object.
func (b *builder) checkTemplated(step Step, want render.Object) Step {
	step.owner = b.namespaceRef()
	if current := b.observed.Ours(want.Ref); want.IsAccess() && (current == nil || !b.observed.settled(want.Ref, current, want.Body)) {
		if step.Grants = render.Widens(current, want.Body); step.Grants && b.inDoubt && step.Held == "" {
			step.Held = "waiting until it is certain who the members are"
		}
	}
	return step
}

// pruneTemplated keeps an object while its template is broken, and until that template's other objects are in place.
func (b *builder) pruneTemplated(ref object.Ref, from string) Step {
	step, kept := b.prune(ref), noted("kept until the rest of its template is in place")
	if step.err != nil || step.Held != "" || slices.Contains(b.desired.Intruding, ref) {
		return step
	}
	if slices.ContainsFunc(b.desired.Templates, func(one render.Template) bool { return one.Name == from && one.Problem != nil }) {
		return report(ref, noted("kept as it is while its template cannot be rendered"))
	}
	for _, obj := range b.desired.Objects {
		if obj.Template == from {
			step.Needs, step.meanwhile = append(step.Needs, b.stepFor[obj.Ref]), &kept
		}
	}
	// To take a template away may be a revocation, which nothing holds.
	switch was := b.ns.Previous.Templated[ref]; {
	case was.Guardrail:
		step.Needs, step.meanwhile = append(step.Needs, b.guardrails...), new(noted("kept until the other guardrails are in place"))
	case was.IsAccess(), strings.HasSuffix(ref.Kind.Name(), object.RoleBinding.Kind):
		return step
	}
	if slices.ContainsFunc(b.desired.Templates, b.isNewAndBroken) {
		return report(ref, noted("kept while a template that may be meant in place of its own cannot be rendered"))
	}
	return step
}

// isNewAndBroken holds for a name that is mistyped, among others.
func (b *builder) isNewAndBroken(one render.Template) bool {
	applied := slices.ContainsFunc(slices.Collect(maps.Values(b.ns.Previous.Templated)), func(was tenancy.Templated) bool { return was.Template == one.Name })
	return one.Problem != nil && !applied
}

// templatedRecord goes on calling an object access for as long as the live one is.
func (b *builder) templatedRecord() map[object.Ref]tenancy.Templated {
	record := b.desired.TemplatedRecord(b.ns.Previous.Templated)
	for ref, was := range b.ns.Previous.Templated {
		found := b.observed.Objects[ref]
		if will, stays := record[ref]; stays && (found.Err != nil || found.Object != nil && object.Annotation(found.Object, v1alpha1.AnnotationRenderedFrom) != "") {
			will.Members, will.Namespaces = will.Members || was.Members, will.Namespaces || was.Namespaces
			record[ref] = will
		}
	}
	return record
}

// tieToNamespaces makes Namespaces the owners of the objects outside home, so that Kubernetes deletes those with the last of them, manager or none.
// Home is one from the start. The others are added when the tenant goes, which spares a write for each that comes and goes before.
func (b *builder) tieToNamespaces() (added []int) {
	if b.ns.Config == nil || !b.ns.Claim.Held() || b.verdict(object.Ownership) == resolve.Hold && !b.ns.Mode.Deletes() {
		return nil
	}
	tie := func(obj object.Object) {
		for _, namespace := range append(slices.Clone(b.ns.Siblings.Kept), b.ns.Live) {
			if !slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == namespace.UID }) {
				obj.SetOwnerReferences(append(obj.GetOwnerReferences(), ownerReference(namespace)))
			}
		}
	}
	for _, ref := range slices.SortedFunc(maps.Keys(b.ns.Previous.Templated), object.Ref.Compare) {
		if ref.Namespace != "" && b.observed.Ours(ref) != nil {
			added = append(added, b.add(Step{Ref: ref, Action: Patch, change: tie, incidental: true, vital: !b.ns.Staying()}))
		}
	}
	return added
}

func ownerReference(namespace object.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: object.Namespace.Version, Kind: object.Namespace.Kind, Name: namespace.GetName(), UID: namespace.GetUID()}
}

// failureOf is Failure, with the causes that only an applied kind has.
func failureOf(ref object.Ref, verb string, err error, willRetry bool) object.Health {
	if cause, is := errors.AsType[unrevoked](err); is {
		return object.Failed(v1alpha1.ReasonTemplateInvalid,
			"still names a member or a namespace that was removed, since it does not render without them; mend its template, or delete it: %v", cause)
	}
	lacksRight := strings.Contains(err.Error(), " cannot ") && strings.Contains(err.Error(), " in API group ") || strings.Contains(err.Error(), "not currently held")
	if ref.Kind.Applied() && apierrors.IsForbidden(err) && lacksRight {
		return object.Failed(v1alpha1.ReasonKindNotGranted, "the manager may not %s it; apply what zoperator template rbac prints for its template or add-on. "+
			"If that no longer has this kind, give the former rights back until the object is gone: %v", verb, err)
	}
	return Failure(verb, err, willRetry)
}

// Unserved is the health of an object whose kind the cluster lacks.
func Unserved(want render.Object) object.Health {
	if !want.Kind.Applied() {
		return object.Failed(v1alpha1.ReasonComponentMissing, "the cluster does not serve %s %s; install %s", want.Kind.GroupVersion(), want.Kind.Resource, want.Kind.Component)
	}
	health := object.Waiting("waiting for the cluster to serve %s %s; install its CRD, or correct the apiVersion", want.Body.GetObjectKind().GroupVersionKind().GroupVersion(), want.Kind.Name())
	health.Reason = v1alpha1.ReasonComponentMissing
	return health
}

// Misplaced is the health of an object whose kind has another scope than it was declared for.
func Misplaced(want render.Object) object.Health {
	switch name := fmt.Sprint("TenantTemplate/", want.Template); {
	case want.Template == "":
		return object.Failed(v1alpha1.ReasonAddonInvalid, "is cluster-scoped, and so is not allowed in an add-on")
	case want.Namespace == object.ClusterScope:
		return object.Failed(v1alpha1.ReasonTemplateInvalid, "is namespaced; set its metadata.namespace in %s", name)
	default:
		return object.Failed(v1alpha1.ReasonTemplateInvalid, "is cluster-scoped; give %s the scope Tenant, and leave metadata.namespace unset", name)
	}
}
