package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/impact"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/status"
	"github.com/zoperator/zoperator/internal/survey"
)

func (w *warnings) addFailures(will state) {
	if problem := will.ProfileProblem; problem != nil {
		w.add(problem.Reason, "%s", problem.Message)
	}
	if problem := status.MissingClusterRoles(will.Namespace); problem != nil {
		w.add(problem.Reason, "%s", problem.Message)
	}
	for _, addon := range will.desired.Addons {
		if addon.Problem != nil {
			w.add(v1alpha1.ReasonAddonInvalid, "TenantAddon/%s: %v", addon.Name, addon.Problem)
		}
	}
	for _, problem := range status.TemplateProblems(will.desired) {
		w.add(problem.Reason, "%s", problem.Message)
	}
	for _, obj := range will.desired.Objects {
		if obj.Problem != nil {
			message := obj.Problem.Message
			if obj.Problem.Reason == v1alpha1.ReasonSourceUnavailable {
				message = obj.String() + " " + message
			}
			w.add(obj.Problem.Reason, "%s", message)
		}
	}
}

// addRefusals foretells the objects that the API server will not take: for want of their kind, or by the tenant's own policy.
func (w *warnings) addRefusals(will state, before World) {
	cluster := before.served
	namespace, rendered := will.desired.Namespace.Body.(*corev1.Namespace)
	for _, obj := range will.desired.Objects {
		switch kind := obj.Kind; {
		case obj.Body == nil:
		case kind.Applied():
			if problem := cluster.problemOf(obj); problem != nil {
				w.add(problem.Reason, "%s: %s", obj.Ref, problem.Message)
			}
		case cluster.lacks(kind):
			w.add(v1alpha1.ReasonComponentMissing, "%s: the cluster does not serve %s %s; install %s", obj.Ref, kind.GroupVersion(), kind.Resource, kind.Component)
		case rendered && will.spec().Policy != nil && slices.Contains([]*object.Kind{object.Deployment, object.StatefulSet, object.DaemonSet, object.Job, object.CronJob}, kind):
			if refusal := impact.PolicyRefusal(namespace, kind.Name(), obj.Body, before.admission()); refusal != "" {
				w.add(v1alpha1.ReasonRequestFailed, "%s of an add-on cannot be made: %s", obj.Ref, refusal)
			}
		}
	}
}

// addBreaches foretells the objects of add-ons and templates that the baseline refuses.
func (w *warnings) addBreaches(will state, evicting []string) {
	if evicting == nil {
		evicting = admissionpolicy.SystemClasses
	}
	for _, obj := range will.desired.Objects {
		i := slices.IndexFunc(admissionpolicy.StoredKinds, func(kind admissionpolicy.Kind) bool {
			return kind.Name == obj.Kind.Name() && kind.Group == obj.Kind.Group
		})
		if obj.Body == nil || obj.Addon+obj.Template == "" || obj.Namespace != "" || i < 0 {
			continue
		}
		for _, breach := range survey.Judge(admissionpolicy.StoredKinds[i], obj.Body, evicting) {
			if !will.Excepts(breach.Exception) && !breach.AllowedIn(will.desired.Namespace.Body) {
				from, remedy := "an add-on", "Patch that out"
				if obj.Template != "" {
					from, remedy = "the template "+obj.Template, "Take that out"
				}
				w.add(v1alpha1.ReasonRequestFailed, "%s of %s cannot be made: the baseline refuses %s. %s, or add %s to exceptions", obj.Ref, from, breach.What, remedy, breach.Exception)
			}
		}
	}
}

// presentFailure tells of an Error that only the tenant's status knows of. It stays unless the tenant changes.
func presentFailure(tenant *v1alpha1.UserConfig, changes bool) (found warnings) {
	switch stalled := meta.FindStatusCondition(tenant.Status.Conditions, v1alpha1.ConditionStalled); {
	case stalled == nil || stalled.ObservedGeneration != tenant.Generation || !slices.Contains(unforeseen, stalled.Reason):
	case changes:
		found.add(InErrorNow, "is in Error now, and the plan cannot tell if this change mends it: %s: %s", stalled.Reason, stalled.Message)
	default:
		found.add(stalled.Reason, "is in Error now, and nothing here changes it: %s", stalled.Message)
	}
	return found
}
