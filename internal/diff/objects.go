package diff

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// recordObjects adds the last step for a further namespace, which keeps on it what status.resources keeps for home.
func (b *builder) recordObjects() {
	if !b.ns.IsHome() && b.verdict(object.Record) == resolve.Write {
		b.add(Step{Ref: b.namespaceRef(), Action: Edit, Needs: []int{b.recorded}, incidental: true, recordsObjects: true})
	}
}

func (r *Run) recordingOfObjects(namespace object.Ref) func(object.Object) {
	var seen []v1alpha1.ResourceStatus
	results := r.Results()
	for _, result := range results {
		// The Namespace's own UID is a proof of ownership only where the status holds it.
		if result.Ref == namespace {
			result.UID = ""
		}
		if result.Ref == namespace || result.UID != "" && !result.Gone {
			one := result.Listing()
			one.UID, one.ServerChanges = result.UID, result.ServerChanges
			seen = append(seen, one)
		}
	}
	// The grants follow the count within moments, so one write can do for both passes.
	uncounted := slices.ContainsFunc(results, func(result Result) bool { return result.Object != nil && !isCounted(result.Object) })
	changedByServer := slices.ContainsFunc(seen, func(obj v1alpha1.ResourceStatus) bool { return obj.ServerChanges != "" })
	return func(obj object.Object) {
		if !uncounted || changedByServer || obj.GetAnnotations()[v1alpha1.AnnotationObjects] != "" {
			tenancy.RecordObjects(obj.(*corev1.Namespace), seen)
		}
	}
}
