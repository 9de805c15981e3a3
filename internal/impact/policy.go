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

// programs has the variables of the admission policy that the manager keeps, for a cluster with and without the mutator.
var programs = map[bool]func() map[string]cel.Program{
	true:  sync.OnceValue(func() map[string]cel.Program { return compile(true) }),
	false: sync.OnceValue(func() map[string]cel.Program { return compile(false) }),
}

func compile(mutating bool) map[string]cel.Program {
	compile, compiled := survey.Compiler("object", "oldObject", "request", "namespaceObject", "variables"), map[string]cel.Program{}
	enforcer, _ := admissionpolicy.Deny.Enforcer("", mutating)
	for _, variable := range enforcer.Spec.Variables {
		compiled[variable.Name] = compile(variable.Expression)
	}
	return compiled
}

// PolicyRefusal returns what the API server would say to the object's creation under the namespace's policy, and is empty if it passes.
func PolicyRefusal(namespace *corev1.Namespace, kind string, object runtime.Object, addsNodeSelectors bool) string {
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
	for name, program := range programs[addsNodeSelectors]() {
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
