package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/object"
)

// Budget is a tenant's budget, divided.
type Budget struct {
	// Hard is the budget, and Used the sum of what the namespaces' quotas count.
	Hard, Used corev1.ResourceList
	// SetAside is kept for the requested namespaces that do not exist yet.
	SetAside corev1.ResourceList
	// Problem says why it cannot be divided. No quota is raised or made then.
	Problem *object.Health

	// even is the share of a namespace that declares none. A key that cannot be divided is not in it.
	even corev1.ResourceList
}

// divideBudget needs no request that is yet to be accepted, since the set-aside stands for those.
func (t *Tenant) divideBudget(in Input) {
	declared := in.Config.Spec.Budget
	if len(declared) == 0 {
		return
	}
	budget := &Budget{Used: corev1.ResourceList{}, SetAside: corev1.ResourceList{}, even: corev1.ResourceList{}}
	t.Budget, budget.Hard = budget, budget.parse("spec.budget", declared, declared)
	shares := make([]corev1.ResourceList, 0, 1+len(t.Further))
	for _, ns := range t.Namespaces() {
		ns.Share = budget.declaredBy(in, ns)
		shares = append(shares, ns.Share.Due)
	}
	budget.setAside(in, t.Further)
	if budget.Problem != nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(budget.Hard)) {
		fixed, splitting := budget.SetAside[key].DeepCopy(), int64(0)
		for i, ns := range t.Namespaces() {
			if share, has := shares[i][key]; has {
				fixed.Add(share)
			} else if !ns.keepsShare() {
				splitting++
			}
		}
		rest := budget.Hard[key].DeepCopy()
		if rest.Sub(fixed); rest.Sign() < 0 {
			budget.fail(v1alpha1.ReasonBudgetExceeded, "spec.budget: the shares of %s come to %s, above the budget of %s, so no quota is raised or made. "+
				"Raise the budget, or lower the shares: %s", key, &fixed, new(budget.Hard[key]), t.listShares(key, shares))
		} else {
			budget.even[key] = EvenShare(key, rest, max(splitting, 1), budget.Hard[key].Format)
		}
	}
}

func (b *Budget) fail(reason, format string, args ...any) {
	if b.Problem == nil {
		b.Problem = new(object.Failed(reason, format, args...))
	}
}

// quotaAliases pairs the keys that mean the same to Kubernetes.
var quotaAliases = map[string]string{
	"cpu": "requests.cpu", "memory": "requests.memory", "ephemeral-storage": "requests.ephemeral-storage",
	"requests.cpu": "cpu", "requests.memory": "memory", "requests.ephemeral-storage": "ephemeral-storage",
}

// parse returns a quota's amounts for the budget's keys, without those that are not valid.
func (b *Budget) parse(field string, quota, budget v1alpha1.Quota) corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, key := range slices.Sorted(maps.Keys(budget)) {
		spelling := key
		if _, has := quota[key]; !has {
			spelling = quotaAliases[key]
		}
		text, has := quota[spelling]
		if !has {
			continue
		}
		if amount, err := amounts.Parse(field, spelling, text); err != nil {
			b.fail(v1alpha1.ReasonSpecInvalid, "%v, so no quota is raised or made", err)
		} else {
			list[corev1.ResourceName(key)] = amount
		}
	}
	return list
}

func (b *Budget) setAside(in Input, further []Namespace) {
	offer := in.Config.Spec.SelfService
	if offer == nil || offer.MaxNamespaces == 0 {
		return
	}
	own := templateLayer(offer.Template).over(beyondHome(&in.Config.Spec), "").into(&in.Config.Spec)
	quota := stackOf(in.Config, in.Profiles, recordIfHeld(in.Claim, in.Namespace)).under(own, "").ResourceQuota
	template, free := b.parse("spec.selfService.template.resourceQuota", quota, in.Config.Spec.Budget), int64(offer.MaxNamespaces)
	for _, ns := range further {
		if ns.Record.Request != nil {
			free = max(free-1, 0)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(b.Hard)) {
		share, has := template[key]
		if !has {
			b.fail(v1alpha1.ReasonSpecInvalid, "spec.selfService.template.resourceQuota: needs a share of %s, which is in the budget, so no quota is raised or made", key)
		}
		share = share.DeepCopy()
		share.Mul(free) // It stays exact past 64 bits.
		b.SetAside[key] = share
	}
}

func (ns Namespace) quotaField() string { return ns.LastLayer() + ".resourceQuota" }

// keepsShare reports whether the namespace goes by the share that it has, since no layer gives it one any more.
func (ns Namespace) keepsShare() bool {
	return ns.Dropped || ns.Record.Request != nil && (ns.TemplateUnknown || ns.Mode.Deletes() || ns.Terminating())
}

// listShares names the declared shares one by one, and sums up those of self-service.
func (t *Tenant) listShares(key corev1.ResourceName, shares []corev1.ResourceList) string {
	var parts []string
	requested := t.Budget.SetAside[key].DeepCopy()
	for i, ns := range t.Namespaces() {
		switch share, has := shares[i][key]; {
		case !has:
		case ns.Record.Request != nil:
			requested.Add(share)
		case ns.Dropped:
			parts = append(parts, fmt.Sprintf("%s %s (dropped)", ns.Name, &share))
		default:
			parts = append(parts, fmt.Sprintf("%s %s", ns.Short, &share))
		}
	}
	if !requested.IsZero() {
		parts = append([]string{"selfService " + requested.String()}, parts...)
	}
	return strings.Join(parts, ", ")
}

// EvenShare rounds down: CPU to a thousandth, bytes that are written in Mi or above to a Mi, and all else to a whole number.
func EvenShare(key corev1.ResourceName, rest resource.Quantity, among int64, format resource.Format) resource.Quantity {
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
