// Package survey finds what a namespace holds against the baseline. It evaluates the admission policy's own rules.
package survey

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/cel/environment"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
)

// mostBreaches bounds what is kept of one exception. Beyond it, no policy is taken to list them all.
const mostBreaches = 1000

// Compiler returns a function that compiles this project's own CEL as the API server does, with those variables.
func Compiler(variables ...string) func(expression string) cel.Program {
	var inputs []cel.EnvOption
	for _, name := range variables {
		inputs = append(inputs, cel.Variable(name, cel.DynType))
	}
	env, err := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv().Extend(inputs...)
	utilruntime.Must(err)
	return func(expression string) cel.Program {
		// The API server has checked the types.
		parsed, issues := env.Parse(expression)
		utilruntime.Must(issues.Err())
		program, err := env.Program(parsed)
		utilruntime.Must(err)
		return program
	}
}

// programs has one for each of policy.BaselineRules.
var programs = sync.OnceValue(func() (all []cel.Program) {
	compile := Compiler("object", "kind", "evicting")
	for _, rule := range admissionpolicy.BaselineRules {
		all = append(all, compile(rule.Breaches()))
	}
	return all
})

// Judge returns the breaches of an object that is created as it is. What cannot be judged counts as one.
func Judge(kind admissionpolicy.Kind, object client.Object, evicting []string) (breaches []admissionpolicy.Breach) {
	content, failure := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	inputs := map[string]any{"object": content, "kind": kind.Name, "evicting": evicting}
	for i, rule := range admissionpolicy.BaselineRules {
		if !slices.Contains(rule.Kinds, kind) {
			continue
		}
		found, err := evaluate(programs()[i], inputs)
		// A member can forge what tells a volume or a node that it has picked from one that Kubernetes has.
		doubtful := kind == admissionpolicy.Claim || kind == admissionpolicy.Pod && rule.Exception == v1alpha1.ExceptionAllNodes
		if failure != nil || err != nil {
			found, doubtful = [][]string{{"", "", "it cannot be judged"}}, true
		}
		for _, one := range found {
			breaches = append(breaches, admissionpolicy.Breach{
				Exception: rule.Exception, Field: one[0], Value: one[1], What: one[2], Object: kind.Name + "/" + object.GetName(), Doubtful: doubtful,
			})
		}
	}
	return breaches
}

func evaluate(program cel.Program, inputs map[string]any) ([][]string, error) {
	value, _, err := program.Eval(inputs)
	if err != nil {
		return nil, err
	}
	found, err := value.ConvertToNative(reflect.TypeFor[[][]string]())
	if err != nil {
		return nil, err
	}
	return found.([][]string), nil
}

// Surveyor gathers the Survey of one namespace. Give it the objects in the order of Kinds.
type Surveyor struct {
	admissionpolicy.Survey
	// Evicting names the priority classes that can evict.
	Evicting []string
	kept     map[admissionpolicy.Breach]int
}

// Kinds returns those that can need one of the exceptions, or any if there are none.
func Kinds(only []v1alpha1.Exception) []admissionpolicy.Kind {
	return slices.DeleteFunc(slices.Clone(admissionpolicy.StoredKinds), func(kind admissionpolicy.Kind) bool {
		return only != nil && !slices.ContainsFunc(exceptionsOf(kind), func(exception v1alpha1.Exception) bool { return slices.Contains(only, exception) })
	})
}

func exceptionsOf(kind admissionpolicy.Kind) (exceptions []v1alpha1.Exception) {
	for _, rule := range admissionpolicy.BaselineRules {
		if slices.Contains(rule.Kinds, kind) {
			exceptions = append(exceptions, rule.Exception)
		}
	}
	if slices.Contains(admissionpolicy.PodKinds, kind) {
		exceptions = append(exceptions, v1alpha1.ExceptionNoIsolation, v1alpha1.ExceptionPodSecurity)
	}
	return exceptions
}

// Add takes a stored object, and may change it. Of Secrets it takes only those with tokens, and needs only their metadata.
func (s *Surveyor) Add(kind admissionpolicy.Kind, obj client.Object) {
	name := kind.Name + "/" + obj.GetName()
	if kind == admissionpolicy.Secret {
		obj = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: obj.GetName()}, Type: corev1.SecretTypeServiceAccountToken}
	}
	if isFormerRevision(obj) {
		return
	}
	asWritten(obj)
	breaches := Judge(kind, obj, s.Evicting)
	if template := object.LiveTemplate(obj); template != nil {
		s.PodResources = s.PodResources || template.Spec.Resources != nil
		breaches = append(breaches, admissionpolicy.Breach{Exception: v1alpha1.ExceptionNoIsolation, Object: name})
		if why := PodSecurityRefusal(baselineLevel, template); why != "" {
			breaches = append(breaches, admissionpolicy.Breach{Exception: v1alpha1.ExceptionPodSecurity, What: why, Object: name})
		}
	}
	for _, breach := range breaches {
		s.keep(breach, metav1.GetControllerOfNoCopy(obj) != nil)
	}
}

// AddUnread takes objects that could not be looked into to need every exception that their kind can.
func (s *Surveyor) AddUnread(kind admissionpolicy.Kind) {
	s.PodResources = s.PodResources || slices.Contains(admissionpolicy.PodKinds, kind)
	for _, exception := range exceptionsOf(kind) {
		s.keep(admissionpolicy.Breach{Exception: exception, What: "too large to read", Object: "some " + kind.Resource, Doubtful: true}, false)
	}
}

// keep passes over an owned object with a value that is known, so that a workload's pods do not stand beside it.
func (s *Surveyor) keep(breach admissionpolicy.Breach, owned bool) {
	if s.kept == nil {
		s.kept = map[admissionpolicy.Breach]int{}
	}
	total := admissionpolicy.Breach{Exception: breach.Exception, Object: "all"}
	if s.kept[total] >= mostBreaches && breach.Field != "" {
		breach.Field, breach.Doubtful = "", true
	}
	if breach.Field == "" {
		breach.Value = ""
	}
	value := admissionpolicy.Breach{Exception: breach.Exception, Field: breach.Field, Value: fmt.Sprintf("%.320s", breach.Value)}
	if s.kept[value] >= admissionpolicy.MostExamples || owned && s.kept[value] > 0 {
		return
	}
	breach.Value, breach.What = value.Value, fmt.Sprintf("%.100s", breach.What)
	s.kept[value]++
	s.kept[total]++
	s.Breaches = append(s.Breaches, breach)
}

func isFormerRevision(object client.Object) bool {
	set, is := object.(*appsv1.ReplicaSet)
	return is && metav1.GetControllerOfNoCopy(set) != nil && set.Spec.Replicas != nil && *set.Spec.Replicas == 0
}

// asWritten takes out what the scheduler and the volume binder have filled in.
func asWritten(object client.Object) {
	switch object := object.(type) {
	case *corev1.Pod:
		// A binding leaves no trace in managedFields.
		if !slices.ContainsFunc(object.ManagedFields, setsNodeName) {
			object.Spec.NodeName = ""
		}
	case *corev1.PersistentVolumeClaim:
		if metav1.HasAnnotation(object.ObjectMeta, "pv.kubernetes.io/bound-by-controller") {
			object.Spec.VolumeName = ""
		}
	}
	object.SetManagedFields(nil)
}

func setsNodeName(entry metav1.ManagedFieldsEntry) bool {
	var fields struct {
		Spec struct {
			NodeName *struct{} `json:"f:nodeName"`
		} `json:"f:spec"`
	}
	return entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) == nil && fields.Spec.NodeName != nil
}
