package resolve

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// DeferredCap says what a cap will do once the spec has been edited.
type DeferredCap string

// deferral decides which caps wait for an edit. An earlier release's namespace is known by its lack of the baseline.
type deferral struct {
	tenancy.Deferred
	config    *v1alpha1.UserConfig
	upgrading bool
}

func deferralOf(config *v1alpha1.UserConfig, claim tenancy.Claim, previous tenancy.Record) deferral {
	d := deferral{config: config, upgrading: claim.Held() && !previous.Baseline}
	if claim.Held() && previous.Deferred.Spec != "" && previous.Deferred.Spec == specDigest(config) {
		d.Deferred = previous.Deferred
	}
	return d
}

// specDigest leaves out what is edited in an incident.
func specDigest(config *v1alpha1.UserConfig) string {
	spec := config.Spec
	spec.Frozen, spec.Quarantine = false, nil
	encoded, _ := json.Marshal(spec) // It was decoded from JSON.
	return fmt.Sprintf("%.8x", sha256.Sum256(encoded))
}

// defers is asked only about a cap that an earlier release would not have enforced.
func (d *deferral) defers(name string) bool {
	if d.upgrading && !slices.Contains(d.Caps, name) {
		d.Deferred = tenancy.Deferred{Spec: specDigest(d.config), Caps: append(slices.Clone(d.Caps), name)}
	}
	return slices.Contains(d.Caps, name)
}

// settleCaps reads the keys of the merged spec, leaves out the caps that are deferred, and records those that others go by.
func (ns *Namespace) settleCaps(in Input) {
	d := deferralOf(ns.Config, ns.Claim, ns.Previous)
	ns.Spec = new(*ns.Spec)
	if d.upgrading || len(d.Caps) > 0 {
		ns.deferInLayers(&d)
	}
	ns.Spec.ResourceQuota = amounts.Respelt(ns.Spec.ResourceQuota, func(key string) bool { return d.defers("resourceQuota." + key) })
	ns.Spec.Reserved = amounts.Respelt(ns.Spec.Reserved, func(string) bool { return false })

	budget, _ := budgetOf(in)
	podCaps := admissionpolicy.PodResourceCaps(ns.Spec.LimitRange, ns.Spec.ResourceQuota, budget)
	const podResources = "pod resources"
	if podCaps != "" && (in.Surveys[ns.Name].PodResources || slices.Contains(d.Caps, podResources)) && d.defers(podResources) {
		podCaps, ns.Deferred = "", append(ns.Deferred, "a pod with spec.resources must keep to the quota and to the containers' max")
	}
	ns.Record.Deferred, ns.Record.PodResources, ns.Record.Budget = d.Deferred, ns.Previous.PodResources, ns.Previous.Budget
	if ns.Mode.Verdict(object.Guardrail) == Write && ns.Record.Baseline {
		ns.Record.PodResources, ns.Record.Budget = podCaps, nil
		if len(budget) > 0 {
			ns.Record.Budget = &tenancy.Budget{Hard: budget, Pooled: ns.Config.Spec.Pooled(), Reserved: within(budget, ns.Spec.Reserved)}
		}
	}
}

// deferInLayers merges them again as an earlier release did, as far as that is deferred.
func (ns *Namespace) deferInLayers(d *deferral) {
	var quota, asWritten v1alpha1.Quota
	var last *v1alpha1.LimitRange
	for _, origin := range ns.Origins() {
		enforced := maps.Clone(origin.Spec.ResourceQuota)
		for _, key := range slices.Sorted(maps.Keys(enforced)) {
			if amounts.Misspelt(key) && d.defers("resourceQuota."+key) {
				asWritten = union(asWritten, v1alpha1.Quota{key: enforced[key]})
				delete(enforced, key)
			}
		}
		if quota = amounts.Merge(quota, enforced); origin.Spec.LimitRange != nil {
			last = origin.Spec.LimitRange
		}
	}
	if asWritten != nil {
		ns.Spec.ResourceQuota = union(quota, asWritten)
	}
	for _, key := range slices.Sorted(maps.Keys(asWritten)) {
		ns.Deferred = append(ns.Deferred, readAs("resourceQuota", key))
	}
	for part, returns := range map[string]bool{
		"limitRange.limits": last != nil && last.Limits == nil && ns.Spec.LimitRange.Limits != nil,
		"limitRange.claims": last != nil && last.Claims == nil && last.Limits != nil && ns.Spec.LimitRange.Claims != nil,
	} {
		if returns && d.defers(part) {
			ns.Spec.LimitRange, ns.Deferred = last, append(ns.Deferred, DeferredCap("an earlier layer's "+part+" holds beside a later layer's limitRange"))
		}
	}
}

func readAs(field, key string) DeferredCap {
	read, _ := amounts.Read(key)
	return DeferredCap(fmt.Sprintf("the key %s of %s is read as %s", key, field, read))
}

// budgetOf returns the budget with its keys read. Home's record says which of them are deferred.
func budgetOf(in Input) (budget v1alpha1.Quota, deferred []string) {
	budget = amounts.Respelt(in.Config.Spec.Budget, func(key string) bool {
		d := deferralOf(in.Config, in.Claim, tenancy.Read(in.Namespace))
		if d.defers("budget." + key) {
			deferred = append(deferred, key)
		}
		return slices.Contains(deferred, key)
	})
	return budget, deferred
}

// within returns a quota's amounts for the budget's keys, under the budget's spelling.
func within(budget, quota v1alpha1.Quota) (found v1alpha1.Quota) {
	for key := range budget {
		if spelling := spellingIn(quota, key); spelling != "" {
			found = union(found, v1alpha1.Quota{key: quota[spelling]})
		}
	}
	return found
}

// spellingIn returns the quota's key that limits the same thing, if it has one.
func spellingIn(quota v1alpha1.Quota, key string) (spelling string) {
	if _, has := quota[key]; has {
		return key
	}
	for other := range quota {
		if amounts.Canonical(other) == amounts.Canonical(key) && !amounts.Misspelt(other) && other > spelling {
			spelling = other
		}
	}
	return spelling
}
