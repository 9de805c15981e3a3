package template

import (
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// CEL prices a call once it has returned, and these three can return far more than they were given. So each is weighed first.
var growing = map[string]func(args []ref.Val) bool{
	"replace": func(args []ref.Val) bool {
		text, from, to := args[0].Value().(string), args[1].Value().(string), args[2].Value().(string)
		return strings.Count(text, from)*(len(to)-len(from)) > mostBytes
	},
	"join": func(args []ref.Val) bool {
		separator, _ := args[len(args)-1].(types.String)
		return weigh(args[0], len(separator), mostBytes) < 0
	},
	"flatten": func(args []ref.Val) bool { return weigh(args[0], 0, mostBytes) < 0 },
}

// weigh returns what is left of a number of bytes after a value and all lists in it. It stops below zero.
func weigh(value ref.Val, perItem, left int) int {
	text, _ := value.(types.String)
	left -= 1 + perItem + len(text)
	if list, isList := value.(traits.Lister); isList {
		for all := list.Iterator(); left >= 0 && all.HasNext() == types.True; {
			left = weigh(all.Next(), perItem, left)
		}
	}
	return left
}

// withGrowthLimits replaces the bindings of those functions.
func withGrowthLimits(env *cel.Env) (*cel.Env, error) {
	var limited []cel.EnvOption
	for name, tooLarge := range growing {
		function := env.Functions()[name]
		bindings, err := function.Bindings()
		if err != nil {
			return nil, err
		}
		// The last binding chooses among the overloads.
		call := bindings[len(bindings)-1].Function
		for _, overload := range function.OverloadDecls() {
			limited = append(limited, cel.Function(name, cel.MemberOverload(overload.ID(), overload.ArgTypes(), overload.ResultType(),
				cel.FunctionBinding(func(args ...ref.Val) ref.Val {
					if tooLarge(args) {
						return types.NewErr("%s would give more than the limit of %d KiB", name, mostBytes>>10)
					}
					return call(args...)
				}))))
		}
	}
	return env.Extend(limited...)
}

// priceFlatten goes by the result, where CEL itself goes by the outer list alone.
var priceFlatten = cel.CostTrackerOptions(interpreter.OverloadCostTracker("list_flatten", flattenedSize), interpreter.OverloadCostTracker("list_flatten_int", flattenedSize))

func flattenedSize(args []ref.Val, _ ref.Val) *uint64 {
	return new(uint64(mostBytes - weigh(args[0], 0, mostBytes))) //nolint:gosec // What is left is below what there was.
}
