package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// InheritedFor is how long an inherited exception outlasts its objects, so that a failover or a reinstall does not lose it.
const InheritedFor = 24 * time.Hour

// NeedsSurvey reports whether the baseline is to begin in a namespace that exists. Resolve cannot look into one, so it needs a survey first.
func (ns Namespace) NeedsSurvey() bool {
	verdict := ns.Mode.Verdict(object.Record)
	return ns.Live != nil && !ns.Record.Baseline && (verdict == Write || verdict == Tighten && ns.Claim.Held())
}

// Excepts reports whether a rule of the baseline is lifted, by the spec or by inheritance.
func (ns Namespace) Excepts(exception v1alpha1.Exception) bool {
	_, inherited := ns.Record.Inherited[exception]
	return inherited || slices.Contains(ns.Spec.Exceptions, exception)
}

// Unsettled returns, sorted, the inherited exceptions about which the spec says nothing.
func (ns Namespace) Unsettled() []v1alpha1.Exception {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ns.Record.Inherited)), ns.settles)
}

func (ns Namespace) settles(exception v1alpha1.Exception) bool {
	spec := ns.Spec
	return slices.Contains(spec.Exceptions, exception) || exception == v1alpha1.ExceptionNoIsolation && spec.NetworkPolicy != nil ||
		exception == v1alpha1.ExceptionPodSecurity && ns.DeclaredPodSecurity() != ""
}

// DeclaredPodSecurity returns the level that the merged spec names, if any.
func (ns Namespace) DeclaredPodSecurity() string {
	return ptr.Deref(ns.Spec.Namespace, v1alpha1.Namespace{}).PodSecurity
}

// InheritedUntil returns when an inherited exception ends, and zero while objects need it.
func (ns Namespace) InheritedUntil(exception v1alpha1.Exception) time.Time {
	end, _ := time.Parse(time.RFC3339, ns.Record.Inherited[exception])
	return end
}

// withBaseline adds the baseline to the record.
func (ns Namespace) withBaseline(surveys map[string]admissionpolicy.Survey) Namespace {
	switch ns.Claim.Verdict {
	case tenancy.Create:
		ns.Record.Baseline = true
		return ns
	case tenancy.Conflict:
		return ns
	case tenancy.Adopt: // Whoever had the namespace may have written anything on it.
	default:
		ns.Record.Baseline, ns.Record.Inherited = ns.Previous.Baseline, ns.Previous.Inherited
	}
	if survey, made := surveys[ns.Name]; made {
		ns = ns.WithSurvey(survey)
	}
	if ns.Mode.Verdict(object.Guardrail) == Write && len(ns.Record.Inherited) > 0 {
		// The API server goes by the Namespace, and the write of the spec's exceptions may yet be refused.
		inForce := append(admissionpolicy.DeclaredOn(ns.Live), v1alpha1.ExceptionNoIsolation, v1alpha1.ExceptionPodSecurity)
		ns.Record.Inherited = maps.Clone(ns.Record.Inherited)
		maps.DeleteFunc(ns.Record.Inherited, func(exception v1alpha1.Exception, _ string) bool {
			return ns.settles(exception) && slices.Contains(inForce, exception)
		})
	}
	return ns
}

// WithSurvey lets the baseline begin, and inherit the exceptions that the objects need. It ends those that none has needed for long.
func (ns Namespace) WithSurvey(survey admissionpolicy.Survey) Namespace {
	if ns.SurveyErr = survey.Err; survey.Err != nil {
		return ns
	}
	needs, inherited := survey.Needs(ns.policyToBe()), map[v1alpha1.Exception]string{}
	for exception, value := range ns.Record.Inherited {
		switch end := ns.InheritedUntil(exception); {
		case survey.Only != nil && !slices.Contains(survey.Only, exception), end.After(ns.Now):
			inherited[exception] = value
		case end.IsZero():
			inherited[exception] = ns.Now.Add(InheritedFor).UTC().Format(time.RFC3339)
		}
	}
	// Once the baseline has begun, what a member does must not bring an exception.
	grounds := needs
	if ns.Record.Baseline {
		grounds = survey.Certain().Needs(ns.policyToBe())
	}
	for exception, breaches := range needs {
		if _, has := ns.Record.Inherited[exception]; has || survey.Only == nil && grounds[exception] != nil && ns.mayInherit(exception) {
			inherited[exception] = admissionpolicy.Describe(breaches)
		}
	}
	ns.Record.Baseline, ns.Record.Inherited, ns.Surveyed = true, inherited, true
	return ns
}

// policyToBe returns a Namespace with the policy that the baseline will find beside it.
func (ns Namespace) policyToBe() metav1.Object {
	if ns.Claim.Held() {
		return ns.Live
	}
	declared := &metav1.ObjectMeta{}
	admissionpolicy.Deny.Stamp(declared, ns.Spec, ns.Config.Name, ns.Short)
	return declared
}

// mayInherit keeps a namespace from losing the isolation or the level that it has. Only an adopted one can lack them.
func (ns Namespace) mayInherit(exception v1alpha1.Exception) bool {
	lacksDefaults := ns.Claim.Origin == v1alpha1.OriginAdopted && !ns.Record.Baseline
	switch exception {
	case v1alpha1.ExceptionNoIsolation:
		// A quarantine has a NetworkPolicy of its own.
		return lacksDefaults && (ns.Previous.Quarantined || !slices.ContainsFunc(ns.Previous.Inventory, func(ref object.Ref) bool { return ref.Kind == object.NetworkPolicy }))
	case v1alpha1.ExceptionPodSecurity:
		return lacksDefaults && !ns.enforcesPodSecurity()
	default:
		return true
	}
}

func (ns Namespace) enforcesPodSecurity() bool {
	level := ns.Live.Labels[object.PodSecurityEnforce]
	return level == "baseline" || level == "restricted"
}

// claimAfter refuses an adoption while the defaults would stop what runs in the namespace.
func (ns Namespace) claimAfter(surveys map[string]admissionpolicy.Survey) tenancy.Claim {
	survey, made := surveys[ns.Name]
	if !made || ns.Claim.Verdict != tenancy.Adopt {
		return ns.Claim
	}
	var objections []string
	if survey.Err != nil {
		objections = append(objections, fmt.Sprintf("its objects could not be read: %v", survey.Err))
	} else if ns.Claim.FormerOwner == "" {
		needs := survey.Needs(ns.Live)
		if running := needs[v1alpha1.ExceptionNoIsolation]; running != nil && !ns.settles(v1alpha1.ExceptionNoIsolation) {
			objections = append(objections, "the default isolation would cut others off from "+running[0].Object+
				". Declare a networkPolicy, which may be [], or add NoIsolation to exceptions")
		}
		level := ns.DeclaredPodSecurity()
		if privileged := needs[v1alpha1.ExceptionPodSecurity]; privileged != nil && !ns.enforcesPodSecurity() && (level == "" || level == "baseline") {
			objections = append(objections, "the Pod Security level baseline would refuse "+admissionpolicy.Describe(privileged)+
				". Correct that, or set namespace.podSecurity to privileged")
		}
	}
	if objections == nil {
		return ns.Claim
	}
	return tenancy.Claim{Verdict: tenancy.Conflict, Reason: v1alpha1.ReasonAdoptionBlocked, Objection: "is not adopted yet, since " + strings.Join(objections, ". Also, ")}
}
