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
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// Pass is what one pass over a tenant started from, and what came of it.
type Pass struct {
	Home     resolve.Namespace
	Desired  render.Desired
	Observed diff.Observed
	Results  []diff.Result
	// Trouble is a failed request that belongs to no managed object.
	Trouble error
	// Patient says that requests have not failed often enough for the tenant to be in Error.
	Patient bool
	// Unchanged says that the last pass had the same inputs, so that any write in this one repaired drift.
	Unchanged bool
}

// Status returns the status, with lastUpdated as it was.
func (p Pass) Status() *v1alpha1.UserConfigStatus {
	config, words := p.Home.Config, newWording(p.Home.Config)
	before := &config.Status
	status := &v1alpha1.UserConfigStatus{
		ObservedGeneration: config.Generation,
		LastUpdated:        before.LastUpdated,
		FirstReady:         before.FirstReady,
		// It outlasts a lost namespace, since the next one takes its deletion default from it.
		NamespaceOrigin: before.NamespaceOrigin,
		Conditions:      slices.Clone(before.Conditions),
		Warnings:        append(Warnings(p.Home, p.namespace(), p.Observed), AddonWarnings(p.Desired, p.Observed)...),
		Addons:          p.addons(words),
		Resources:       p.resources(words),
	}
	if p.Home.Claim.Held() || p.recorded() {
		status.Namespace, status.NamespaceOrigin = p.Home.Name, p.Home.Claim.Origin
	}
	overall := p.summarize()
	overall.Message = words.fit(overall.Message, 2*longestMessage)
	if overall.OK() && status.FirstReady == nil {
		status.FirstReady = new(metav1.NewTime(p.Home.Now))
	}
	status.DeploymentStatus = overall.Status
	switch {
	case overall.Status == v1alpha1.Failure:
		status.State = v1alpha1.StateError
	case status.FirstReady == nil, config.DeletionTimestamp != nil, overall.Reason == v1alpha1.ReasonNamespaceTerminating:
		status.State = v1alpha1.StatePending
	default:
		status.State = v1alpha1.StateActive
	}
	setConditions(status, overall, config.Paused())
	return status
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
		if result.Kind == kinds.Namespace && p.Home.Claim.Verdict != tenancy.Keep && !p.recorded() {
			result.UID = ""
		}
		if !result.Gone {
			resources = append(resources, v1alpha1.ResourceStatus{
				APIVersion: result.Kind.GroupVersion().String(), Kind: result.Kind.Name(), Name: result.Name,
				Status: result.Status, Message: words.fit(result.Message, limit), UID: result.UID, ServerChanges: result.ServerChanges,
			})
		}
	}
	if !p.objectsStayUnseen() {
		return resources
	}
	for _, known := range p.Home.Config.Status.Resources {
		ref := kinds.Ref{Kind: kinds.Named(known.Kind), Name: known.Name}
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

// objectsStayUnseen reports whether the tenant still has objects that the pass did not look at.
func (p Pass) objectsStayUnseen() bool {
	going := p.Home.Live == nil || p.Home.Live.DeletionTimestamp != nil || p.Home.Mode == resolve.Deleting
	return !p.Home.Mode.Compared() && p.Home.Claim.Held() && !going
}

// addons gives each add-on the health of its worst object.
func (p Pass) addons(words wording) (statuses []v1alpha1.AddonStatus) {
	if len(p.Desired.Addons) == 0 {
		return nil
	}
	addonOf, results := map[kinds.Ref]string{}, map[string][]diff.Result{}
	for _, object := range p.Desired.Objects {
		addonOf[object.Ref] = object.Addon
	}
	for _, result := range p.Results {
		results[addonOf[result.Ref]] = append(results[addonOf[result.Ref]], result)
	}
	applied := tenancy.Read(p.namespace()).Addons
	for _, addon := range p.Desired.Addons {
		health := worst(results[addon.Name])
		if addon.Problem != nil {
			health = kinds.Failed(v1alpha1.ReasonAddonInvalid, "%v", addon.Problem)
		}
		statuses = append(statuses, v1alpha1.AddonStatus{
			Name: addon.Name, Version: applied[addon.Name].Version, Status: health.Status, Message: words.fit(health.Message, longestMessage),
		})
	}
	return statuses
}

// summarize puts what could not be rendered first, since objects wait for it.
func (p Pass) summarize() kinds.Health {
	overall, problem := worst(p.Results), p.Home.ProfileProblem
	broken := slices.IndexFunc(p.Desired.Addons, func(addon render.Addon) bool { return addon.Problem != nil })
	switch going := p.Home.Config.DeletionTimestamp != nil || !p.Home.Mode.Compared() || p.Home.Record.Orphaned; {
	case p.Trouble != nil && p.Patient:
		return kinds.Waiting("will try again after %v", p.Trouble)
	case p.Trouble != nil:
		return kinds.Failed(v1alpha1.ReasonRequestFailed, "requests keep failing; check the API server and its admission rules: %v", p.Trouble)
	case p.Home.Undecodable != "" && p.Home.Config.DeletionTimestamp == nil:
		return kinds.Failed(v1alpha1.ReasonSpecInvalid, "%s, so no access is granted and no guardrail is changed. Correct it", p.Home.Undecodable)
	case going && overall.OK():
		return kinds.Waiting("The tenant is being deleted or uninstalled")
	case going:
	case problem != nil:
		return kinds.Failed(problem.Reason, "TenantProfile/%s: %s", p.Home.Config.Spec.Profile, problem.Message)
	case broken >= 0:
		return kinds.Failed(v1alpha1.ReasonAddonInvalid, "TenantAddon/%s: %v", p.Desired.Addons[broken].Name, p.Desired.Addons[broken].Problem)
	case overall.OK():
		overall.Reason, overall.Message = v1alpha1.ReasonResourcesCreated, "Every object is in place and healthy"
	case overall.Reason == v1alpha1.ReasonProgressing && p.Home.Mode == resolve.Paused:
		overall.Reason = v1alpha1.ReasonPaused
	}
	return overall
}

// worst speaks of the worst objects, and of those the earliest, since later ones wait for it.
func worst(results []diff.Result) kinds.Health {
	for _, status := range []v1alpha1.DeploymentStatus{v1alpha1.Failure, v1alpha1.Deploying} {
		var first diff.Result
		count := 0
		for _, result := range results {
			if result.Status != status {
				continue
			}
			if count++; count == 1 || slices.Index(kinds.All, result.Kind) < slices.Index(kinds.All, first.Kind) {
				first = result
			}
		}
		if count == 0 {
			continue
		}
		health := kinds.Health{Status: status, Reason: first.Reason, Message: fmt.Sprintf("%s: %s", first.Ref, first.Message)}
		if count > 1 {
			health.Message += fmt.Sprintf(" (and %d more in status.resources)", count-1)
		}
		return health
	}
	return kinds.Healthy
}

func setConditions(status *v1alpha1.UserConfigStatus, overall kinds.Health, paused bool) {
	set := func(conditionType string, holds bool, reason, message string) {
		condition := metav1.Condition{
			Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message, ObservedGeneration: status.ObservedGeneration,
		}
		switch {
		case holds:
			meta.SetStatusCondition(&status.Conditions, condition)
		case conditionType == v1alpha1.ConditionReady:
			condition.Status = metav1.ConditionFalse
			meta.SetStatusCondition(&status.Conditions, condition)
		default:
			meta.RemoveStatusCondition(&status.Conditions, conditionType)
		}
	}
	set(v1alpha1.ConditionReady, overall.OK(), overall.Reason, overall.Message)
	set(v1alpha1.ConditionReconciling, overall.Status == v1alpha1.Deploying, overall.Reason, overall.Message)
	set(v1alpha1.ConditionStalled, overall.Status == v1alpha1.Failure, overall.Reason, overall.Message)
	set(v1alpha1.ConditionPaused, paused, v1alpha1.ReasonPaused, "Remove the annotation "+v1alpha1.AnnotationPaused+" to resume")
}

// Released returns the status for a UserConfig that outlives our finalizer, so that it does not go on claiming to be ready.
func (p Pass) Released() *v1alpha1.UserConfigStatus {
	config := p.Home.Config
	ready := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionUnknown, Reason: v1alpha1.ReasonUninstalled, ObservedGeneration: config.Generation,
		Message: "The operator was uninstalled and left the namespace in place; installing it again takes the tenant back",
	}
	status := config.Status.DeepCopy()
	status.Resources = p.resources(newWording(config))
	for i, resource := range status.Resources {
		if resource.Status != v1alpha1.Success {
			status.Resources[i].Message = "was not in order when the operator was uninstalled"
		}
	}
	if config.DeletionTimestamp != nil {
		ready.Status, ready.Reason = metav1.ConditionFalse, v1alpha1.ReasonReleased
		ready.Message = "The deletion policy has been carried out; only others' finalizers keep this UserConfig"
		status.ObservedGeneration, status.Resources, status.Addons = config.Generation, nil, nil
	}
	status.State, status.DeploymentStatus, status.Warnings = v1alpha1.StatePending, v1alpha1.Deploying, nil
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c metav1.Condition) bool { return c.Type != v1alpha1.ConditionReady })
	meta.SetStatusCondition(&status.Conditions, ready)
	return status
}
