package controllers

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/resolve"
)

const (
	// secondSurveyAfter is long enough for the baseline to be in force. What was made after the first survey, but before that, inherits too.
	secondSurveyAfter = 5 * time.Second
	// surveyPeriod is how often the objects of inherited exceptions are looked for. No watch follows them.
	surveyPeriod = 10 * time.Minute
)

// lastSurvey is what is remembered of a namespace's latest survey.
type lastSurvey struct {
	at         time.Time
	generation int64
	// first says that the baseline began with it.
	first bool
}

// next returns when the namespace is due for another, or zero, and the exceptions to look for, or nil for all.
func (last lastSurvey) next(ns *resolve.Namespace) (due time.Time, only []v1alpha1.Exception) {
	switch {
	case !ns.Staying(), ns.Live == nil, ns.Mode.Verdict(object.Record) == resolve.Hold, ns.Mode.Verdict(object.Record) == resolve.Remove:
		return time.Time{}, nil
	case ns.NeedsSurvey():
		return ns.Now, nil
	case last.first && ns.Record.Baseline:
		return last.at.Add(secondSurveyAfter), nil
	case len(ns.Record.Inherited) == 0, ns.Mode.Verdict(object.Guardrail) != resolve.Write:
		return time.Time{}, nil
	}
	due, only = last.at.Add(surveyPeriod), slices.Sorted(maps.Keys(ns.Record.Inherited))
	for _, exception := range only {
		if end := ns.InheritedUntil(exception); !end.IsZero() && end.Before(due) {
			due = end
		}
	}
	// Whoever edits the tenant expects its warnings to be current.
	if last.generation != ns.Config.Generation {
		due = ns.Now
	}
	return due, only
}

// surveyDue is zero for a busy namespace. That could record nothing, and the end of its pass brings the tenant's.
func (r *UserConfigReconciler) surveyDue(in inputs, ns *resolve.Namespace) (due time.Time, only []v1alpha1.Exception) {
	if _, busy := in.Team.Busy[ns.Name]; busy {
		return time.Time{}, nil
	}
	return r.remembered.get(keyFor(ns.Config.Name, ns.Name)).survey.next(ns)
}

// survey looks into the namespaces that are due for it.
func (r *UserConfigReconciler) survey(ctx context.Context, in inputs, tenant *resolve.Tenant) map[string]admissionpolicy.Survey {
	wanted := map[string][]v1alpha1.Exception{}
	for _, ns := range tenant.Namespaces() {
		if due, only := r.surveyDue(in, ns); !due.IsZero() && !due.After(ns.Now) {
			// The pass may begin the baseline and yet fail.
			if wanted[ns.Name] = only; ns.NeedsSurvey() {
				r.remembered.with(ns.Config.Name, ns.Name, func(known *namespaceMemory) { known.survey = lastSurvey{at: time.Now(), first: true} })
			}
		}
	}
	found, _ := parallel.Read(slices.Collect(maps.Keys(wanted)), readsAtOnce, func(name string) (*admissionpolicy.Survey, error) {
		return new(r.cluster.Survey(ctx, name, wanted[name])), nil
	})
	surveys := make(map[string]admissionpolicy.Survey, len(found))
	for name, survey := range found {
		surveys[name] = *survey
	}
	return surveys
}

// note remembers a survey whose findings are recorded.
func (last *lastSurvey) note(ns *resolve.Namespace) {
	if ns.Surveyed {
		*last = lastSurvey{at: time.Now(), generation: ns.Config.Generation, first: !ns.Claim.Held() || !ns.Previous.Baseline}
	}
}

// nextSurvey asks for a pass when one is due.
func (r *UserConfigReconciler) nextSurvey(in inputs, tenant *resolve.Tenant) (next followUp) {
	for _, ns := range tenant.Namespaces() {
		if ns.SurveyErr != nil || ns.Claim.Reason == v1alpha1.ReasonAdoptionBlocked {
			next.recheck = true
		} else {
			due, _ := r.surveyDue(in, ns)
			next.add(followUp{expiry: due})
		}
	}
	return next
}
