package diff

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
)

// protectSharedRoles lists on the Namespace the Roles that members must not write, since that would give a person access.
func (b *builder) protectSharedRoles(namespace metav1.Object) {
	var list string
	if b.ns.Live != nil && b.ns.Record.Guarded {
		list = b.ns.Live.Annotations[v1alpha1.AnnotationSharedRoles]
	}
	// The bindings that a quarantine has closed come back.
	if found := b.observed.SharedRoles; found != nil && (list == "" || b.ns.Previous.QuarantineKey == "") {
		list = admissionpolicy.SharedRoles(found.Names, found.Partial)
	}
	if list != "" {
		namespace.GetAnnotations()[v1alpha1.AnnotationSharedRoles] = list
	}
}

func (b *builder) isLocked() bool {
	return b.ns.Live != nil && b.ns.Live.Labels[v1alpha1.LabelLocked] == "true"
}

// lock revokes what members' own bindings give the namespace's service accounts.
// A namespace that comes under the guard only now gets its lock with the guard.
func (r revocation) lock() {
	if r.ns.Locked() && !r.isLocked() && r.ns.Previous.Guarded && r.ns.Claim.Held() {
		r.addRevocation(Change(r.namespaceRef(), func(obj object.Object) {
			metav1.SetMetaDataLabel(&obj.(*corev1.Namespace).ObjectMeta, v1alpha1.LabelLocked, "true")
		}))
	}
}

// unlock gives that back, and so waits for the guardrails like any grant.
func (b *builder) unlock() {
	if !b.isLocked() || b.ns.Locked() {
		return
	}
	step := Change(b.namespaceRef(), func(obj object.Object) { delete(obj.GetLabels(), v1alpha1.LabelLocked) })
	step.Held, step.Needs, step.Grants = b.heldUnless(b.verdict(object.Access) == resolve.Write), slices.Clone(b.guardrails), true
	b.add(step)
}
