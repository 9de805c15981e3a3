package resolve

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Part is what resolving a whole tenant has decided for one of its namespaces. It is small enough to be kept.
type Part struct {
	decisions
	// share lacks the quota that it was judged against.
	share    *Share
	siblings Siblings
	// Counted and Used sum up what that quota's status said of the budget's keys.
	Counted, Used string
}

// decisions has all that the tenant's requests, its other namespaces, a survey or the time can change.
type decisions struct {
	uid                                types.UID
	mode                               Mode
	claim                              tenancy.Claim
	departure                          tenancy.Departure
	entry                              tenancy.Entry
	request                            tenancy.Acceptance
	entryPolicy                        v1alpha1.DeletionPolicy
	deletionHeld, awaitedBy, inherited string
	requested, baseline, surveyFailed  bool
	memberExpiry                       time.Time
	// served is zero unless an object reads tenant.namespaces.
	served [sha256.Size]byte
}

// Part returns the namespace's part in its tenant.
func (ns *Namespace) Part() Part {
	part := Part{siblings: ns.Siblings, decisions: decisions{
		mode: ns.Mode, claim: ns.Claim, departure: ns.Record.Departure, entry: ns.Record.Entry, entryPolicy: ns.EntryPolicy, deletionHeld: ns.DeletionHeld,
		awaitedBy: ns.AwaitedBy, baseline: ns.Record.Baseline, surveyFailed: ns.SurveyErr != nil, memberExpiry: ns.NextMemberExpiry(),
	}}
	// Until it is recorded, a deadline moves with the clock.
	if !ns.Previous.Scheduled() {
		part.departure.DeleteAfter = time.Time{}
	}
	if ns.Previous.Reads().Namespaces {
		part.served = ns.Siblings.servedDigest
	}
	if ns.Live != nil {
		part.uid = ns.Live.UID
	}
	if part.requested = ns.Record.Request != nil; part.requested {
		part.request = *ns.Record.Request
	}
	if len(ns.Record.Inherited) > 0 {
		part.inherited = fmt.Sprint(ns.Record.Inherited)
	}
	if ns.Share != nil {
		part.share = new(*ns.Share)
		part.share.Present, part.share.limited, part.share.held = nil, nil, nil
		if quota := ns.Share.Present; quota != nil {
			part.Counted, part.Used = ns.inBudget(quota.Status.Hard), ns.inBudget(quota.Status.Used)
		}
	}
	return part
}

// inBudget sums up a list's amounts for the budget's keys.
func (ns *Namespace) inBudget(list corev1.ResourceList) (summary string) {
	for _, key := range slices.Sorted(maps.Keys(ns.Share.Budget)) {
		if amount, has := list[key]; has {
			summary += string(key) + "=" + amount.String() + ","
		}
	}
	return summary
}

// Equal reports whether the two call for the same objects and the same report.
func (p Part) Equal(other Part) bool {
	a, b := p.share, other.share
	sameShare := a == nil && b == nil || a != nil && b != nil && quotamath.Equals(a.Due, b.Due) && quotamath.Equals(a.Hard, b.Hard) &&
		slices.Equal(a.Waiting, b.Waiting) && slices.Equal(a.Uncapped, b.Uncapped)
	return sameShare && p.decisions == other.decisions && p.siblings.digest == other.siblings.digest
}

// Limits returns what the part lets a quota say of the budget's keys.
func (p Part) Limits() corev1.ResourceList {
	if p.share == nil {
		return nil
	}
	return p.share.Hard
}

// Within outlines one namespace without the others. It reports false unless that agrees with the part, and
// needs none of the steps that only the whole tenant's facts can justify: to make or delete a namespace, or to move its share.
func Within(in Input, name string, part Part) (_ Namespace, agrees bool) {
	var alone Tenant
	ns, ofTenant := alone.outlineOf(in, name)
	if !ofTenant || ns.Live == nil || !ns.Staying() || ns.NeedsSurvey() || alone.NeedsConfirmation {
		return ns, false
	}
	if ns.Siblings = part.siblings; part.share != nil {
		ns.Share = new(*part.share)
		if ns.Share.Present = in.Team.Quotas[name]; ns.Share.Present == nil || ns.inBudget(ns.Share.Present.Spec.Hard) != ns.inBudget(ns.Share.Hard) {
			return ns, false
		}
		ns.takeShare()
	}
	return ns, part.Equal(ns.Part())
}
