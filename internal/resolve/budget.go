package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Budget is a tenant's budget, divided.
type Budget struct {
	// Hard is the budget, and Used the sum of what the namespaces' quotas count.
	Hard, Used corev1.ResourceList
	// Short is how much more it would need for all that is used, reserved and refused.
	Short corev1.ResourceList
	// SetAside is kept for the requested namespaces that do not exist yet.
	SetAside corev1.ResourceList
	Pooled   bool
	// Problem says why it cannot be divided. No quota is raised or made then.
	Problem  *object.Health
	Deferred []DeferredCap
	// NextMove is when a share may change with no event, or zero.
	NextMove time.Time
	// declared is the spec's, with its keys read.
	declared v1alpha1.Quota
	// offer is the namespace that a request would get, and nil if none can be made.
	offer *Namespace
}

// checkBudget needs no request that is yet to be accepted, since the set-aside stands for those.
func (t *Tenant) checkBudget(in Input) {
	declared, deferredKeys := budgetOf(in)
	if len(declared) == 0 {
		return
	}
	b := &Budget{Used: corev1.ResourceList{}, Pooled: in.Config.Spec.Pooled(), declared: declared}
	t.Budget, b.Hard = b, b.parse("spec.budget", declared)
	for _, ns := range t.Namespaces() {
		ns.Share = b.declaredBy(in, ns)
	}
	if offer := in.Config.Spec.SelfService; offer != nil && offer.MaxNamespaces > 0 {
		b.offer = new(offered(in))
		b.offer.Share = b.declaredBy(in, b.offer)
	}
	b.setAside(in, t.Further)

	deferral := deferralOf(in.Config, in.Claim, t.Home.Previous)
	deferral.Deferred = t.Home.Record.Deferred
	for _, key := range deferredKeys {
		if deferral.defers("budget." + key) {
			b.Deferred = append(b.Deferred, readAs("budget", key))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(b.Hard)) {
		// An earlier release took another of two spellings for the share, and so may have found that all adds up.
		if problem := t.excessOf(key); problem != "" && !wasExceeded(in.Config) && deferral.defers("sum of "+string(key)) {
			b.Deferred = append(b.Deferred, DeferredCap("it is an error that "+problem))
		} else if problem != "" {
			b.fail(v1alpha1.ReasonBudgetExceeded, "spec.budget: %s. So no quota is raised or made. Raise the budget, or lower one of these", problem)
		}
		if problem := t.uselessFor(key); problem != "" && deferral.defers("unusable "+string(key)) {
			b.Deferred = append(b.Deferred, DeferredCap("it is an error that "+problem))
		} else if problem != "" {
			b.fail(v1alpha1.ReasonSpecInvalid, "spec.budget: %s. Give a namespace more in its resourceQuota, or take the key out of the budget", problem)
		}
	}
	t.Home.Record.Deferred = deferral.Deferred
}

func wasExceeded(config *v1alpha1.UserConfig) bool {
	ready := meta.FindStatusCondition(config.Status.Conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Reason == v1alpha1.ReasonBudgetExceeded
}

func (b *Budget) fail(reason, format string, args ...any) {
	if b.Problem == nil {
		b.Problem = new(object.Failed(reason, format, args...))
	}
}

// parse returns a quota's amounts for the budget's keys, without those that are not valid.
func (b *Budget) parse(field string, quota v1alpha1.Quota) corev1.ResourceList {
	list := corev1.ResourceList{}
	if len(quota) == 0 {
		return list
	}
	for _, key := range slices.Sorted(maps.Keys(b.declared)) {
		spelling := spellingIn(quota, key)
		if spelling == "" {
			continue
		}
		if amount, err := amounts.Parse(field, spelling, quota[spelling]); err != nil {
			b.fail(v1alpha1.ReasonSpecInvalid, "%v, so no quota is raised or made", err)
		} else {
			list[corev1.ResourceName(key)] = amount
		}
	}
	return list
}

func (b *Budget) setAside(in Input, further []Namespace) {
	if b.SetAside = (corev1.ResourceList{}); b.offer == nil {
		return
	}
	free := int64(in.Config.Spec.SelfService.MaxNamespaces)
	for _, ns := range further {
		if ns.Record.Request != nil {
			free = max(free-1, 0)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(b.Hard)) {
		if _, has := b.offer.Share.Ceiling[key]; !has && !b.Pooled {
			b.fail(v1alpha1.ReasonSpecInvalid, "spec.selfService.template.resourceQuota: needs a share of %s, which is in the budget, so no quota is raised or made", key)
		}
		share := b.offer.Share.promised[key].DeepCopy()
		share.Mul(free) // It stays exact past 64 bits.
		b.SetAside[key] = share
	}
}

// promised is the sum of the declared shares or the reserves, with what is set aside.
func (t *Tenant) promised(key corev1.ResourceName) resource.Quantity {
	sum := t.Budget.SetAside[key].DeepCopy()
	for _, ns := range t.Namespaces() {
		sum.Add(ns.Share.promised[key])
	}
	return sum
}

// excessOf is empty if the shares or the reserves fit. It names them one by one, and sums up those of self-service.
func (t *Tenant) excessOf(key corev1.ResourceName) string {
	b, what := t.Budget, "shares"
	if b.Pooled {
		what = "reserves"
	}
	sum, requested := t.promised(key), b.SetAside[key].DeepCopy()
	if sum.Cmp(b.Hard[key]) <= 0 {
		return ""
	}
	for _, ns := range t.Further {
		if ns.Record.Request != nil {
			requested.Add(ns.Share.promised[key])
		}
	}
	var parts []string
	if !requested.IsZero() {
		parts = append(parts, "selfService "+requested.String())
	}
	for _, ns := range t.Namespaces() {
		switch share, has := ns.Share.promised[key]; {
		case !has, ns.Record.Request != nil:
		case ns.Dropped:
			parts = append(parts, fmt.Sprintf("%s %s (dropped)", ns.Name, &share))
		default:
			parts = append(parts, fmt.Sprintf("%s %s", ns.Short, &share))
		}
	}
	return fmt.Sprintf("the %s of %s come to %s, above the budget of %s: %s", what, key, &sum, new(b.Hard[key]), strings.Join(parts, ", "))
}

// uselessFor says which layers leave every namespace none of a key that the budget has some of. It is empty if one can use it.
func (t *Tenant) uselessFor(key corev1.ResourceName) string {
	namespaces := slices.DeleteFunc(append(t.Namespaces(), t.Budget.offer), func(ns *Namespace) bool { return ns == nil || ns.keepsShare() })
	if new(t.Budget.Hard[key]).IsZero() || slices.ContainsFunc(namespaces, func(ns *Namespace) bool {
		ceiling, has := ns.Share.Ceiling[key]
		return !has || !ceiling.IsZero()
	}) {
		return ""
	}
	var layers []string
	for _, ns := range namespaces {
		var last string
		for _, origin := range ns.Origins() {
			if spellingIn(amounts.Respelt(origin.Spec.ResourceQuota, func(string) bool { return false }), string(key)) != "" {
				last = origin.Name
			}
		}
		if !slices.Contains(layers, last) {
			layers = append(layers, last)
		}
	}
	return fmt.Sprintf("no namespace can use the budget of %s for %s, since its resourceQuota is 0 in %s", new(t.Budget.Hard[key]), key, strings.Join(layers, " and in "))
}

// declaredBy returns a share that has what the namespace declares, or else keeps.
func (b *Budget) declaredBy(in Input, ns *Namespace) *Share {
	share := &Share{Budget: b.Hard, Pooled: b.Pooled, Hard: corev1.ResourceList{}, limited: ns.limitedTo(in)}
	if share.held = share.limited; ns.Claim.Verdict != tenancy.Conflict && in.Team.Quotas[ns.Name] != nil {
		share.Present = in.Team.Quotas[ns.Name]
		share.held = quotamath.Max(share.limited, share.Present.Status.Used)
	}
	if ns.keepsShare() {
		// What a namespace has borrowed is no mistake of the spec's.
		if share.Due = quotamath.Mask(share.limited, quotamath.ResourceNames(b.Hard)); !b.Pooled {
			share.promised = share.Due
		}
		return share
	}
	share.Ceiling, share.Reserved = b.parse(ns.LastLayer()+".resourceQuota", ns.Spec.ResourceQuota), b.parse(ns.LastLayer()+".reserved", ns.Spec.Reserved)
	for _, key := range slices.Sorted(maps.Keys(share.Reserved)) {
		if ceiling, has := share.Ceiling[key]; has && ceiling.Cmp(share.Reserved[key]) < 0 {
			b.fail(v1alpha1.ReasonSpecInvalid, "%s.reserved: %s of %s is above the namespace's resourceQuota of %s, so no quota is raised or made. Lower the one, or raise the other",
				ns.LastLayer(), new(share.Reserved[key]), key, &ceiling)
		}
	}
	if share.promised = share.Reserved; !b.Pooled {
		share.promised = quotamath.Max(share.Reserved, share.Ceiling)
	}
	return share
}

// keepsShare reports whether the namespace goes by the share that it has, since no layer gives it one any more.
func (ns Namespace) keepsShare() bool {
	return ns.Dropped || ns.Record.Request != nil && (ns.TemplateUnknown || ns.Mode.Deletes() || ns.Terminating())
}
