package admissionpolicy

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// StampExceptions lists on a Namespace the rules that its spec lifts.
func StampExceptions(namespace *metav1.ObjectMeta, exceptions []v1alpha1.Exception) {
	names := make([]string, len(exceptions))
	for i, exception := range exceptions {
		names[i] = string(exception)
	}
	if slices.Sort(names); len(names) > 0 {
		metav1.SetMetaDataAnnotation(namespace, v1alpha1.AnnotationExceptions, strings.Join(names, ","))
	}
}

// DeclaredOn returns what StampExceptions has listed.
func DeclaredOn(namespace metav1.Object) (exceptions []v1alpha1.Exception) {
	for _, name := range strings.Fields(strings.ReplaceAll(namespace.GetAnnotations()[v1alpha1.AnnotationExceptions], ",", " ")) {
		exceptions = append(exceptions, v1alpha1.Exception(name))
	}
	return exceptions
}

// InheritedOn returns the values of a Namespace's inherited exceptions.
func InheritedOn(namespace metav1.Object) (inherited map[v1alpha1.Exception]string) {
	for key, value := range namespace.GetAnnotations() {
		if name, found := strings.CutPrefix(key, v1alpha1.AnnotationPrefixInherited); found {
			if inherited == nil {
				inherited = map[v1alpha1.Exception]string{}
			}
			inherited[v1alpha1.Exception(name)] = value
		}
	}
	return inherited
}

// ExceptionsOn returns, sorted, all that are in force in a Namespace.
func ExceptionsOn(namespace metav1.Object) []v1alpha1.Exception {
	all := slices.AppendSeq(DeclaredOn(namespace), maps.Keys(InheritedOn(namespace)))
	slices.Sort(all)
	return slices.Compact(all)
}

// LiftsLess reports whether a Namespace loses an exception, or an entry of a list that lifts a rule.
func LiftsLess(before, after metav1.Object) bool {
	return !sets.New(ExceptionsOn(after)...).HasAll(ExceptionsOn(before)...) || slices.ContainsFunc(BaselineRules, func(r BaselineRule) bool {
		return !sets.New(Deny.ListOn(after, r.field)...).HasAll(Deny.ListOn(before, r.field)...)
	})
}

// Breach is a value that breaks a rule of the baseline.
type Breach struct {
	// Exception is NoIsolation for any pod or workload, and PodSecurity for one that is more than the level baseline allows.
	Exception v1alpha1.Exception
	// Field, if it is set, is the list of a policy that may allow the Value.
	Field, Value string
	// What names the value in a message.
	What string
	// Object is Kind/name.
	Object string
	// Doubtful says that a member can bring it about under the baseline, as by padding an object until it cannot be read.
	Doubtful bool
}

// AllowedIn reports whether a Namespace's policy lists the value.
func (b Breach) AllowedIn(namespace metav1.Object) bool {
	return b.Field != "" && Covers(Deny.ListOn(namespace, b.Field), b.Value)
}

// Survey has examples of all that a namespace holds against the baseline.
type Survey struct {
	Breaches []Breach
	// Only has the exceptions that were looked for, and is nil if all were.
	Only []v1alpha1.Exception
	// PodResources says that a pod or a workload has spec.resources, or may have.
	PodResources bool
	// Err says why nothing is known.
	Err error
}

// MostExamples is how many objects are named for one exception.
const MostExamples = 3

// Needs returns, for each exception that the objects need under that Namespace's policy, a few breaches in different objects.
func (s Survey) Needs(namespace metav1.Object) map[v1alpha1.Exception][]Breach {
	needs := map[v1alpha1.Exception][]Breach{}
	for _, breach := range s.Breaches {
		known := needs[breach.Exception]
		if len(known) < MostExamples && !breach.AllowedIn(namespace) && !listsAll(namespace, breach.Field) && !slices.ContainsFunc(known, func(b Breach) bool { return b.Object == breach.Object }) {
			needs[breach.Exception] = append(known, breach)
		}
	}
	return needs
}

// OutdoneBy has the exceptions that do nothing beside a list of the policy: that refuses what it lacks, and lifts the rule for the rest.
var OutdoneBy = map[string]v1alpha1.Exception{preemption.field: preemption.Exception, externalName.field: externalName.Exception}

func listsAll(namespace metav1.Object, field string) bool {
	_, set := namespace.GetAnnotations()[Deny.annotation(field)]
	return set && OutdoneBy[field] != ""
}

// Certain returns the survey without its doubtful breaches.
func (s Survey) Certain() Survey {
	s.Breaches = slices.DeleteFunc(slices.Clone(s.Breaches), func(breach Breach) bool { return breach.Doubtful })
	return s
}

// Describe names each breach's object, with its value.
func Describe(breaches []Breach) string {
	words := make([]string, len(breaches))
	for i, breach := range breaches {
		if words[i] = breach.Object; breach.What != "" {
			words[i] += " (" + breach.What + ")"
		}
	}
	return strings.Join(words, ", ")
}
