package admissionpolicy

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

// SystemClasses are the priority classes that every cluster has.
var SystemClasses = []string{"system-cluster-critical", "system-node-critical"}

// Priorities is what the admission policies need to know of a cluster's PriorityClasses.
type Priorities struct {
	// Default names the class of a pod that names none, if there is one.
	Default string
	// Evicting names, sorted, the classes whose pods can evict such a pod.
	Evicting []string
}

// PrioritiesOf takes the lowest of several defaults, as Kubernetes does.
func PrioritiesOf(classes []schedulingv1.PriorityClass) (found Priorities) {
	var lowest schedulingv1.PriorityClass
	for _, class := range classes {
		if class.GlobalDefault && (lowest.Name == "" || cmp.Or(cmp.Compare(class.Value, lowest.Value), cmp.Compare(class.Name, lowest.Name)) < 0) {
			lowest = class
		}
	}
	for _, class := range classes {
		if class.Value > lowest.Value && (class.PreemptionPolicy == nil || *class.PreemptionPolicy != corev1.PreemptNever) {
			found.Evicting = append(found.Evicting, class.Name)
		}
	}
	found.Default = lowest.Name
	slices.Sort(found.Evicting)
	return found
}

// DefaultClass is the class that Kubernetes gives to an object which names none.
type DefaultClass struct {
	// Field is the list of a policy that it must be in, and Of words the object.
	Field, Of, Name string
}

// RefusedBy returns those that a policy's lists leave out. An empty list allows no such object at all, and means to.
func RefusedBy(lists map[string][]string, defaults []DefaultClass) []DefaultClass {
	return slices.DeleteFunc(slices.Clone(defaults), func(class DefaultClass) bool {
		return len(lists[class.Field]) == 0 || slices.Contains(lists[class.Field], class.Name)
	})
}
