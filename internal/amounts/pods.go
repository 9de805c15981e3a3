package amounts

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	helpers "k8s.io/component-helpers/resource"
)

// OfPod returns what a quota counts for a pod, under each key that can limit it.
func OfPod(pod *corev1.Pod) corev1.ResourceList {
	use := corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(1, resource.DecimalSI)}
	for name, amount := range helpers.PodRequests(pod, helpers.PodResourcesOptions{}) {
		if use["requests."+name] = amount; !strings.Contains(string(name), "/") {
			use[name] = amount
		}
	}
	for name, amount := range helpers.PodLimits(pod, helpers.PodResourcesOptions{}) {
		if !strings.Contains(string(name), "/") {
			use["limits."+name] = amount
		}
	}
	return use
}

// WithDefaults returns a container's resources as the API server fills them in. Its own limit is its request before any default is.
func WithDefaults(own corev1.ResourceRequirements, defaults corev1.LimitRangeItem) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Limits: Overlaid(defaults.Default, own.Limits), Requests: Overlaid(defaults.DefaultRequest, own.Limits, own.Requests)}
}

// Overlaid lets a later list win.
func Overlaid(lists ...corev1.ResourceList) corev1.ResourceList {
	all := corev1.ResourceList{}
	for _, list := range lists {
		maps.Copy(all, list)
	}
	return all
}
