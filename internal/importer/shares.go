package importer

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// divide turns a pooled quota into a budget. Each namespace gets what it uses, and an even part of what is free.
func (d *draft) divide(where string, pool v1alpha1.Quota, quotas map[string][]resourceQuota) {
	if d.spec.Budget = pool; len(pool) == 0 || len(d.namespaces) < 2 {
		return
	}
	d.differs(where, "the pooled quota becomes a budget with a fixed share for each namespace, so none can use what another leaves free. zoperator plan shows the shares")
	var uncounted []string
	for _, key := range slices.Sorted(maps.Keys(pool)) {
		used, known := d.usesOf(key, quotas)
		if !known {
			uncounted = append(uncounted, key)
			continue
		}
		hard, _ := amountOf(key, pool[key])
		total, free := resource.Quantity{Format: hard.Format}, hard.DeepCopy()
		for _, amount := range used {
			total.Add(amount)
		}
		if free.Sub(total); free.Sign() < 0 {
			d.differs(where, "%s is raised from %s to %s, which the namespaces use already", key, pool[key], total.String())
			pool[key], free = asText(key, total), resource.Quantity{}
		}
		part := evenShare(corev1.ResourceName(key), free, int64(len(used)), free.Format)
		for i, ns := range d.namespaces {
			if used[i].Add(part); ns.share == nil {
				ns.share = v1alpha1.Quota{}
			}
			ns.share[key] = asText(key, used[i])
		}
	}
	if uncounted != nil {
		d.differs(where, "what each namespace uses of %s is not known, so it is split evenly, and a share may be below what is in use. "+
			"It is read from the status of a ResourceQuota in each namespace: add those to the files, or wait until Capsule has made them", strings.Join(uncounted, ", "))
	}
}

// usesOf returns what Kubernetes has counted in each namespace.
func (d *draft) usesOf(key string, quotas map[string][]resourceQuota) (used []resource.Quantity, known bool) {
	for _, ns := range d.namespaces {
		most, counted := resource.Quantity{}, false
		for _, quota := range quotas[ns.Name] {
			if amount, text := amountOf(key, quota.Status.Used[key]); text != "" && !quota.Spec.scoped() && amount.Cmp(most) >= 0 {
				most, counted = amount, true
			}
		}
		if !counted {
			return nil, false
		}
		used = append(used, most)
	}
	return used, true
}

func asText(key string, amount resource.Quantity) v1alpha1.Quantity {
	_, text := amountOf(key, v1alpha1.Quantity(amount.String()))
	return text
}

// evenShare rounds down: CPU to a thousandth, bytes that are written in Mi or above to a Mi, and all else to a whole number.
func evenShare(key corev1.ResourceName, rest resource.Quantity, among int64, format resource.Format) resource.Quantity {
	const mebi, mostInMilli = 1 << 20, 1 << 50
	whole := rest.Value()
	if resource.NewQuantity(whole, format).Cmp(rest) > 0 {
		whole--
	}
	switch share := whole / among; {
	case slices.Contains([]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceRequestsCPU, corev1.ResourceLimitsCPU}, key) && whole < mostInMilli:
		return *resource.NewMilliQuantity(rest.MilliValue()/among, resource.DecimalSI)
	case format == resource.BinarySI && share >= mebi:
		return *resource.NewQuantity(share-share%mebi, format)
	default:
		return *resource.NewQuantity(share, format)
	}
}
