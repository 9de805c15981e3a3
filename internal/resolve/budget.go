package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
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
		t.checkSum(key)
		if zero := t.zeroedBy(key); zero == "" {
			continue
		} else if problem := fmt.Sprintf("no namespace can use the budget of %s for %s, since %s", new(b.Hard[key]), key, zero); deferral.defers("unusable " + string(key)) {
			b.Deferred = append(b.Deferred, DeferredCap("it is an error that "+problem))
		} else {
			b.fail(v1alpha1.ReasonSpecInvalid, "spec.budget: %s. Give a namespace more in its resourceQuota, or take the key out of the budget", problem)
		}
	}
	t.Home.Record.Deferred = deferral.Deferred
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

// checkSum names the shares or the reserves one by one, and sums up those of self-service.
func (t *Tenant) checkSum(key corev1.ResourceName) {
	b, what := t.Budget, "shares"
	if b.Pooled {
		what = "reserves"
	}
	var parts []string
	sum, requested := b.SetAside[key].DeepCopy(), b.SetAside[key].DeepCopy()
	for _, ns := range t.Namespaces() {
		if share, has := ns.Share.promised[key]; has {
			if sum.Add(share); ns.Record.Request != nil {
				requested.Add(share)
			}
		}
	}
	if sum.Cmp(b.Hard[key]) <= 0 {
		return
	}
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
	b.fail(v1alpha1.ReasonBudgetExceeded, "spec.budget: the %s of %s come to %s, above the budget of %s, so no quota is raised or made. "+
		"Raise the budget, or lower the %[1]s: %[5]s", what, key, &sum, new(b.Hard[key]), strings.Join(parts, ", "))
}

// zeroedBy says which layers leave every namespace none of a key that the budget has some of. It is empty if one can use it.
func (t *Tenant) zeroedBy(key corev1.ResourceName) string {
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
	return "its resourceQuota is 0 in " + strings.Join(layers, " and in ")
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
