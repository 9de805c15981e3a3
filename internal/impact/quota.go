package impact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/internal/amounts"
)

func (c *content) usePod(pod *corev1.Pod) { c.used = quotamath.Add(c.used, amounts.OfPod(pod)) }

func (c *content) addService(service *corev1.Service) {
	c.addOther("Service", service)
	if c.count("services"); service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		c.count("services.loadbalancers")
	}
	for _, port := range service.Spec.Ports {
		if port.NodePort != 0 {
			c.count("services.nodeports")
		}
	}
}

func (c *content) addClaim(claim *corev1.PersistentVolumeClaim) {
	c.addOther("PersistentVolumeClaim", claim)
	prefixes := []string{""}
	if class := claim.Spec.StorageClassName; class != nil {
		prefixes = append(prefixes, *class+".storageclass.storage.k8s.io/")
	}
	for _, prefix := range prefixes {
		c.count(prefix + "persistentvolumeclaims")
		c.use(prefix+"requests.storage", claim.Spec.Resources.Requests[corev1.ResourceStorage])
	}
}

// roomBeside returns what a namespace can have while its siblings use that much.
func (p *Pool) roomBeside(others corev1.ResourceList) corev1.ResourceList {
	room := quotamath.SubtractWithNonNegativeResult(p.Budget, quotamath.Mask(others, quotamath.ResourceNames(p.Budget)))
	for key, left := range room {
		if most := p.Most[key]; most.Cmp(left) < 0 {
			room[key] = most
		}
	}
	return room
}

// overuse words each key that is new or changed, and below its use.
func (c Change) overuse(in *content) (over []string) {
	for _, key := range slices.Sorted(maps.Keys(c.Hard)) {
		hard := c.Hard[key]
		former, limited := in.hard[key]
		used, counted := in.counted[key]
		if _, shared := c.Shares[key]; shared && counted || limited && former.Equal(hard) {
			continue
		}
		if !counted {
			used = in.used[key]
		}
		if used.Cmp(hard) > 0 {
			over = append(over, fmt.Sprintf("%s of %s for %s", &used, &hard, key))
		}
	}
	return over
}

// byLimits judges a pod as LimitRanger and the quota's own check do. A workload's pod is left to its template.
func byLimits(hard corev1.ResourceList, limits []corev1.LimitRangeItem) judge {
	of := func(limitType corev1.LimitType) corev1.LimitRangeItem {
		if i := slices.IndexFunc(limits, func(item corev1.LimitRangeItem) bool { return item.Type == limitType }); i >= 0 {
			return limits[i]
		}
		return corev1.LimitRangeItem{}
	}
	return func(object running) string {
		if claim, isClaim := object.other.(*corev1.PersistentVolumeClaim); isClaim {
			return outside(of(corev1.LimitTypePersistentVolumeClaim), claim.Spec.Resources.Requests)
		}
		if object.pod == nil || object.admitted {
			return ""
		}
		whole := cmp.Or(object.pod.Spec.Resources, &corev1.ResourceRequirements{})
		for _, container := range slices.Concat(object.pod.Spec.InitContainers, object.pod.Spec.Containers) {
			limit := of(corev1.LimitTypeContainer)
			asked := amounts.WithDefaults(container.Resources, limit)
			why := cmp.Or(outside(limit, asked.Requests), outside(limit, asked.Limits), aboveOwnLimit(asked))
			if why == "" {
				why = unspecified(hard, corev1.ResourceRequirements{Limits: amounts.Overlaid(asked.Limits, whole.Limits), Requests: amounts.Overlaid(asked.Requests, whole.Limits, whole.Requests)})
			}
			if why != "" {
				return "the container " + container.Name + " " + why
			}
		}
		together := corev1.LimitRangeItem{Max: of(corev1.LimitTypeContainer).Max.DeepCopy()}
		sidecars := slices.DeleteFunc(slices.Clone(object.pod.Spec.InitContainers), func(one corev1.Container) bool { return one.RestartPolicy == nil })
		for name, most := range together.Max {
			most.Mul(int64(len(object.pod.Spec.Containers) + len(sidecars)))
			together.Max[name] = most
		}
		if why := cmp.Or(outside(together, whole.Requests), outside(together, whole.Limits)); why != "" {
			return "spec.resources " + why
		}
		return ""
	}
}

func outside(limit corev1.LimitRangeItem, asked corev1.ResourceList) string {
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		amount := asked[name]
		if most, set := limit.Max[name]; set && amount.Cmp(most) > 0 {
			return fmt.Sprintf("has %s %s, above the max of %s", name, &amount, &most)
		}
		if least, set := limit.Min[name]; set && amount.Cmp(least) < 0 {
			return fmt.Sprintf("has %s %s, below the min of %s", name, &amount, &least)
		}
	}
	return ""
}

func aboveOwnLimit(asked corev1.ResourceRequirements) string {
	for _, name := range slices.Sorted(maps.Keys(asked.Limits)) {
		if request, limit := asked.Requests[name], asked.Limits[name]; request.Cmp(limit) > 0 {
			return fmt.Sprintf("requests %s %s, above its default limit of %s", name, &request, &limit)
		}
	}
	return ""
}

func unspecified(hard corev1.ResourceList, asked corev1.ResourceRequirements) string {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		for _, key := range []corev1.ResourceName{name, "requests." + name, "limits." + name} {
			given := asked.Requests
			if key == "limits."+name {
				given = asked.Limits
			}
			_, limited := hard[key]
			if _, set := given[name]; limited && !set {
				return "sets nothing for the quota on " + string(key)
			}
		}
	}
	return ""
}
