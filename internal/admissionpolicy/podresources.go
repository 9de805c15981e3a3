package admissionpolicy

import (
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
)

// A pod with spec.resources skips the quota's check that it states what is capped, and no LimitRange
// holds it to the containers' max. The baseline does both, by an annotation on the Namespace.

// PodResourceCaps returns the value of AnnotationPodResources.
func PodResourceCaps(limitRange *v1alpha1.LimitRange, quotas ...v1alpha1.Quota) string {
	var caps []string
	for _, quota := range quotas {
		for key := range quota {
			if key := amounts.Canonical(key); slices.Contains([]string{"requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}, key) {
				caps = append(caps, key)
			}
		}
	}
	if limitRange != nil && len(limitRange.Limits) > 0 {
		for name, text := range limitRange.Limits[0].Max {
			if most, err := amounts.Parse("", name, text); err == nil && name != "ephemeral-storage" {
				caps = append(caps, "max."+name+"="+most.String())
			}
		}
	}
	slices.Sort(caps)
	return strings.Join(slices.Compact(caps), ",")
}

// hasPodResources leaves alone a pod that runs, unless it is resized.
const hasPodResources = `request.kind.kind == 'Pod' && has(dyn(object).spec.resources) && (oldObject == null || dyn(object).spec.?resources != dyn(oldObject).spec.?resources)`

// addPodResources adds the variable podResources, which holds a sentence if a pod gets round a cap.
func (v *variables) addPodResources() {
	v.add("podCaps", "variables.annotations[?'%s'].orValue('').split(',').filter(entry, entry != '').map(entry, entry.replace('=', '.', 1).split('.', 3))", v1alpha1.AnnotationPodResources)
	v.add("unstated", `variables.podCaps.filter(c, c[0] != 'max' && !variables.pod.resources[?c[0]][?c[1]].hasValue() &&
		(variables.pod.containers + variables.pod.?initContainers.orValue([])).exists(one, !one.?resources[?c[0]][?c[1]].hasValue()))
		.map(c, 'the quota caps ' + c[0] + '.' + c[1] + ', so set that in spec.resources, or in each container')`)
	// A quantity cannot be multiplied. The last factor makes up for the rounding of doubles.
	v.add("aboveMax", `variables.podCaps.filter(c, c[0] == 'max' && ['requests', 'limits'].exists(field,
		quantity(string(variables.pod.resources[?field][?c[1]].orValue('0'))).asApproximateFloat() > quantity(c[2]).asApproximateFloat() *
		double(variables.pod.containers.size() + variables.pod.?initContainers.orValue([]).filter(one, has(one.restartPolicy)).size()) * 1.000000000001))
		.map(c, 'spec.resources has more ' + c[1] + ' than its containers may have together, at a max of ' + c[2] + ' each. Lower it, or ask a platform admin to raise limitRange in the UserConfig')`)
	v.add("podResources", "%s ? variables.unstated + variables.aboveMax : []", hasPodResources)
}
