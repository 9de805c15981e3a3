package status

import (
	"iter"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

const briefMessage = 120

// Forms yields the status, and then ever smaller forms of it for a UserConfig that has no room for
// it in etcd. The last is smaller than a Ready tenant's, so a failure can always take that one's place.
func Forms(whole *v1alpha1.UserConfigStatus) iter.Seq[*v1alpha1.UserConfigStatus] {
	return func(yield func(*v1alpha1.UserConfigStatus) bool) {
		if !yield(whole) {
			return
		}
		brief := whole.DeepCopy()
		brief.Warnings = append(brief.Warnings, v1alpha1.Warning{
			Reason: v1alpha1.WarningStatusTruncated, Message: "the status does not fit; make the spec smaller",
		})
		// Without its digest, an object that has defaults would be rewritten on every pass.
		brief.Resources = slices.DeleteFunc(brief.Resources, func(resource v1alpha1.ResourceStatus) bool {
			return resource.Namespace != "" || resource.Status == v1alpha1.Success && resource.ServerChanges == "" && resource.Kind != object.Namespace.Name()
		})
		for i := range brief.Resources {
			brief.Resources[i].Message = shorten(brief.Resources[i].Message, briefMessage)
		}
		for i := range brief.Namespaces {
			brief.Namespaces[i].Message = ""
		}
		if brief.Budget != nil {
			brief.Budget.Namespaces = nil
		}
		if !yield(brief) {
			return
		}
		bare := brief.DeepCopy()
		bare.Resources, bare.Addons = nil, nil
		if !yield(bare) {
			return
		}
		least := bare.DeepCopy()
		least.Warnings, least.Namespaces, least.Budget = least.Warnings[len(least.Warnings)-1:], nil, nil
		for i := range least.Conditions {
			if condition := &least.Conditions[i]; condition.Type == v1alpha1.ConditionReady {
				condition.Message = shorten(condition.Message, briefMessage/2)
			} else {
				condition.Message = ""
			}
		}
		yield(least)
	}
}

// Truncated reports whether a status is one of the smaller forms.
func Truncated(status *v1alpha1.UserConfigStatus) bool {
	return slices.ContainsFunc(status.Warnings, func(warning v1alpha1.Warning) bool { return warning.Reason == v1alpha1.WarningStatusTruncated })
}
