// Package status turns the results of a pass into the status, its warnings and Events. It is pure.
package status

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/sleep"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Pass is what a pass over one namespace started from, and what came of it.
type Pass struct {
	// Home is that namespace, also if it is a further one.
	Home     resolve.Namespace
	Desired  render.Desired
	Observed diff.Observed
	Results  []diff.Result
	Closure  diff.Closure
	// Trouble is a failed request that belongs to no managed object.
	Trouble error
	// WillRetry says that requests have not failed often enough for the tenant to be in Error.
	WillRetry bool
	// Unchanged says that the last pass had the same inputs, so that any write in this one repaired drift.
	Unchanged bool
	// AccessWasInPlace is what AccessInPlace said of the last pass.
	AccessWasInPlace bool
}

// Report is all that the tenant's status needs of a pass over one namespace. It holds no object.
type Report struct {
	Entry     v1alpha1.NamespaceStatus
	Health    object.Health
	Warnings  []v1alpha1.Warning
	Addons    []v1alpha1.AddonStatus
	Resources []v1alpha1.ResourceStatus
	// Held says that the namespace is the tenant's.
	Held bool
	// SpecWarnings are those about the namespace's merged spec.
	SpecWarnings []v1alpha1.Warning
	// Frozen says that the spec has frozen, and that nobody is left with more than reads here.
	Frozen bool
	// Quarantined says that the spec has quarantine, and that no binding or NetworkPolicy here lets in a member or any traffic.
	Quarantined bool
}

// Report sums the pass up.
func (p Pass) Report() Report {
	words := newWording(p.Home.Spec, p.Desired)
	report := Report{
		Health: p.summarize(), Held: p.Home.Claim.Held() || p.recorded(),
		Warnings:  slices.Concat(p.openings(), Warnings(p.Home, p.namespace(), p.Observed), AddonWarnings(p.Desired, p.Observed)),
		Addons:    p.addons(words),
		Resources: p.resources(words),

		SpecWarnings: SpecWarnings(&p.Home, unservedKeys(p.Observed)), Frozen: p.frozen(), Quarantined: p.quarantined(),
	}
	if !report.Health.OK() {
		report.Health.Message = words.fit(report.Health.Message, 2*longestMessage)
	}
	report.Entry = entryOf(p.Home, report.Health)
	if report.Entry.Guarded = report.Held && p.guarded(); report.Held && !p.Home.IsHome() {
		report.Entry.Origin, report.Entry.UID = p.Home.Claim.Origin, p.namespace().UID
	}
	if report.Held {
		report.Entry.Exceptions = exceptionsOn(p.namespace())
	}
	return report
}

func exceptionsOn(namespace *corev1.Namespace) (names []string) {
	for _, exception := range admissionpolicy.ExceptionsOn(namespace) {
		names = append(names, shorten(string(exception), 63))
	}
	return names
}

// Unfinished is the report on a namespace whose pass is still under way, or yet to begin.
func Unfinished(ns resolve.Namespace, overdue bool) Report {
	before := &ns.Config.Status
	report := Report{Health: object.Waiting("it is being brought up to date"), Held: ns.Claim.Held(), SpecWarnings: SpecWarnings(&ns, nil)}
	if overdue {
		report.Health.Message = "its requests are taking long"
	}
	report.Entry = entryOf(ns, report.Health)
	if report.Entry.Guarded = report.Held && (Pass{Home: ns}).guarded(); ns.IsHome() {
		report.Addons, report.Resources = before.Addons, ns.Known
		report.Frozen = ns.Spec.Frozen && meta.IsStatusConditionTrue(before.Conditions, v1alpha1.ConditionFrozen)
		report.Quarantined = ns.Config.Quarantined() && meta.IsStatusConditionTrue(before.Conditions, v1alpha1.ConditionQuarantined)
	} else if report.Held {
		report.Entry.Origin, report.Entry.UID = ns.Claim.Origin, ns.Live.UID
	}
	if report.Held {
		report.Entry.Exceptions = exceptionsOn(ns.Live)
	}
	return report
}

func entryOf(ns resolve.Namespace, health object.Health) v1alpha1.NamespaceStatus {
	entry := v1alpha1.NamespaceStatus{Name: ns.Short, Namespace: ns.Name, Requested: ns.Record.Request != nil, DeletionPolicy: ns.EntryPolicy}
	entry.DeletionHeld = shorten(ns.DeletionHeld, longestMessage)
	if !ns.IsHome() {
		// It outlasts a lost namespace, since the next one takes its deletion default from it.
		entry.Origin = ns.KnownOrigin
	}
	if deadline := ns.Deadline(); !deadline.IsZero() {
		entry.DeleteAfter = new(metav1.NewTime(deadline))
	}
	if !health.OK() {
		entry.Message = health.Message
	}
	switch {
	case health.Status == v1alpha1.Failure:
		entry.State = v1alpha1.NamespaceError
	case health.Reason == v1alpha1.ReasonNamespaceTerminating:
		entry.State = v1alpha1.NamespaceTerminating
	case ns.Dropped:
		entry.State = v1alpha1.NamespaceDropped
	case health.OK():
		entry.State = v1alpha1.NamespaceActive
	default:
		entry.State = v1alpha1.NamespacePending
	}
	return entry
}

// namespace returns the Namespace as the pass left it, or nil.
func (p Pass) namespace() *corev1.Namespace {
	for _, result := range p.Results {
		if namespace, ok := result.Object.(*corev1.Namespace); ok {
			return namespace
		}
	}
	return p.Home.Live
}

// recorded reports whether the namespace's record names this very UserConfig.
func (p Pass) recorded() bool { return tenancy.Read(p.namespace()).OwnerUID == p.Home.Config.UID }

func (p Pass) resources(words wording) []v1alpha1.ResourceStatus {
	var resources []v1alpha1.ResourceStatus
	limit := min(longestMessage, messageBudget/max(len(p.Results), 1))
	for _, result := range p.Results {
		// A UID in the status is proof of ownership.
		if result.Kind == object.Namespace && p.Home.Claim.Verdict != tenancy.Keep && !p.recorded() {
			result.UID = ""
		}
		if !result.Gone {
			resource := result.Listing()
			resource.Status, resource.Message, resource.UID, resource.ServerChanges = result.Status, words.fit(result.Message, limit), result.UID, result.ServerChanges
			if resource.Applied {
				resource.APIVersion = p.apiVersionOf(result.Ref)
			}
			resources = append(resources, resource)
		}
	}
	if !p.objectsStayUnseen() {
		return resources
	}
	for _, known := range p.Home.Known {
		ref, _ := object.RefOf(known)
		found, seen := p.Observed.Objects[ref]
		gone := seen && found.Object == nil && found.Err == nil
		if !gone && !slices.ContainsFunc(p.Results, func(result diff.Result) bool { return result.Ref == ref }) {
			resources = append(resources, known)
		}
	}
	slices.SortFunc(resources, func(a, b v1alpha1.ResourceStatus) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return resources
}

// apiVersionOf is for an applied kind, which has no version of its own.
func (p Pass) apiVersionOf(ref object.Ref) string {
	for _, obj := range p.Desired.Objects {
		if obj.Ref == ref && obj.Body != nil {
			return obj.Body.GetObjectKind().GroupVersionKind().GroupVersion().String()
		}
	}
	return cmp.Or(p.Observed.Known[ref].APIVersion, ref.Listing().APIVersion)
}

// objectsStayUnseen reports whether the tenant still has objects that the pass did not look at.
func (p Pass) objectsStayUnseen() bool {
	going := p.Home.Live == nil || p.Home.Live.DeletionTimestamp != nil || p.Home.Mode.Deletes()
	return !p.Home.Mode.Compared() && p.Home.Claim.Held() && !going
}

// addons gives each add-on the health of its worst object.
func (p Pass) addons(words wording) (statuses []v1alpha1.AddonStatus) {
	if len(p.Desired.Addons) == 0 {
		return nil
	}
	addonOf, results := map[object.Ref]string{}, map[string][]diff.Result{}
	for _, obj := range p.Desired.Objects {
		addonOf[obj.Ref] = obj.Addon
	}
	for _, result := range p.Results {
		results[addonOf[result.Ref]] = append(results[addonOf[result.Ref]], result)
	}
	applied := tenancy.Read(p.namespace()).Addons
	for _, addon := range p.Desired.Addons {
		health := worst(results[addon.Name])
		if addon.Problem != nil {
			health = object.Failed(v1alpha1.ReasonAddonInvalid, "%v", addon.Problem)
		}
		statuses = append(statuses, v1alpha1.AddonStatus{
			Name: addon.Name, Version: applied[addon.Name].Version, Status: health.Status, Message: words.fit(health.Message, longestMessage),
		})
	}
	return statuses
}

// summarize puts what could not be rendered first, since objects wait for it.
func (p Pass) summarize() object.Health {
	overall := worst(p.Results)
	switch going := p.Home.Config.DeletionTimestamp != nil || !p.Home.Mode.Compared() || p.Home.Record.Orphaned; {
	case p.Trouble != nil:
		return troubled(p.Trouble, p.WillRetry)
	case p.Home.Undecodable != "" && p.Home.Config.DeletionTimestamp == nil:
		return object.Failed(v1alpha1.ReasonSpecInvalid, "%s, so no access is granted and no guardrail is changed. Correct it", p.Home.Undecodable)
	case p.Home.Dropped && p.Home.Staying() && (overall.OK() || p.Home.Mode.Defers()):
		return object.Healthy
	case going && overall.OK():
		return object.Waiting("The tenant is being deleted or uninstalled")
	case going:
		return overall
	default:
		return p.summarizeStaying(overall)
	}
}

func (p Pass) summarizeStaying(overall object.Health) object.Health {
	broken := slices.IndexFunc(p.Desired.Addons, func(addon render.Addon) bool { return addon.Problem != nil })
	templates := TemplateProblems(p.Desired)
	awaited, waits := p.Home.AwaitsRoom()
	_, badSchedule := sleep.Parse(p.Home.Spec.Sleep)
	switch problem, missing := p.Home.ProfileProblem, MissingClusterRoles(p.Home); {
	case problem != nil:
		return *problem
	case badSchedule != nil:
		return object.Failed(v1alpha1.ReasonSpecInvalid, "%v, so the namespace stays awake", badSchedule)
	case broken >= 0:
		return object.Failed(v1alpha1.ReasonAddonInvalid, "TenantAddon/%s: %v", p.Desired.Addons[broken].Name, p.Desired.Addons[broken].Problem)
	case len(templates) > 0:
		return templates[0]
	case missing != nil && (overall.Status != v1alpha1.Failure || overall.Reason == missing.Reason):
		return *missing
	case overall.OK() && waits:
		return object.Waiting("its share of %s waits for room in the budget", awaited)
	case overall.OK():
		overall.Reason, overall.Message = v1alpha1.ReasonResourcesCreated, "Every object is in place and healthy"
	case overall.Reason == v1alpha1.ReasonProgressing:
		overall.Reason = p.Home.Mode.HeldReason()
	}
	return overall
}

func troubled(trouble error, willRetry bool) object.Health {
	if willRetry {
		return object.Waiting("will try again after %v", trouble)
	}
	return object.Failed(v1alpha1.ReasonRequestFailed, "requests keep failing; check the API server and its admission rules: %v", trouble)
}

// worst speaks of the worst objects, and of those the earliest, since later ones wait for it.
func worst(results []diff.Result) object.Health {
	for _, status := range []v1alpha1.DeploymentStatus{v1alpha1.Failure, v1alpha1.Deploying} {
		var first diff.Result
		count := 0
		for _, result := range results {
			if result.Status != status {
				continue
			}
			if count++; count == 1 || placeOf(result.Kind) < placeOf(first.Kind) {
				first = result
			}
		}
		if count == 0 {
			continue
		}
		health := object.Health{Status: status, Reason: first.Reason, Message: fmt.Sprintf("%s: %s", first.Ref, first.Message)}
		if count > 1 {
			health.Message += fmt.Sprintf(" (and %d more in status.resources)", count-1)
		}
		return health
	}
	return object.Healthy
}

// placeOf puts the applied kinds between the guardrails, which they wait for, and the access, which may wait for them.
func placeOf(kind *object.Kind) int {
	if kind.Applied() {
		return 2*slices.Index(object.All, object.Role) - 1
	}
	return 2 * slices.Index(object.All, kind)
}
