package impact

import (
	"reflect"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/cel/lazy"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/survey"
)

// Cluster is what the admission policy that the manager keeps depends on.
type Cluster struct {
	// AddsNodeSelectors says that it has MutatingAdmissionPolicy.
	AddsNodeSelectors bool
	DefaultPriority   string
}

// programs has, for each Cluster, a function that returns that policy's variables.
var programs sync.Map

func (c Cluster) programs() map[string]cel.Program {
	once, _ := programs.LoadOrStore(c, sync.OnceValue(c.compile))
	return once.(func() map[string]cel.Program)()
}

func (c Cluster) compile() map[string]cel.Program {
	compile, compiled := survey.Compiler("object", "oldObject", "request", "namespaceObject", "variables"), map[string]cel.Program{}
	enforcer, _ := admissionpolicy.Deny.Enforcer("", c.AddsNodeSelectors, c.DefaultPriority)
	for _, variable := range enforcer.Spec.Variables {
		compiled[variable.Name] = compile(variable.Expression)
	}
	return compiled
}

// PolicyRefusal returns what the API server would say to the object's creation under the namespace's policy, and is empty if it passes.
func PolicyRefusal(namespace *corev1.Namespace, kind string, object runtime.Object, cluster Cluster) string {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return "it cannot be judged: " + err.Error()
	}
	variables := lazy.NewMapValue(types.NewObjectType("variables"))
	inputs := map[string]any{
		"object": content, "oldObject": nil, "variables": variables,
		"request":         map[string]any{"kind": map[string]any{"kind": kind}},
		"namespaceObject": map[string]any{"metadata": map[string]any{"annotations": namespace.Annotations}},
	}
	for name, program := range cluster.programs() {
		variables.Append(name, func(*lazy.MapValue) ref.Val {
			value, _, err := program.Eval(inputs)
			if err != nil {
				return types.WrapErr(err)
			}
			return value
		})
	}
	problems, err := variables.Get(types.String("problems")).ConvertToNative(reflect.TypeFor[[]string]())
	if err != nil {
		return "it cannot be judged: " + err.Error()
	}
	return strings.Join(problems.([]string), "; ")
}
