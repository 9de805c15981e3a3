package template

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
)

// ordered is the function that each loop's range goes through. No expression can spell its name.
const ordered = "@ordered"

var baseEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	key, value := cel.TypeParamType("K"), cel.TypeParamType("V")
	env, err := cel.NewEnv(
		cel.ParserExpressionSizeLimit(longestExpression), cel.ParserRecursionLimit(2*deepest), cel.OptionalTypes(), ext.Strings(), ext.Lists(), ext.Encoders(),
		cel.Function(ordered,
			cel.Overload("ordered_list", []*cel.Type{cel.ListType(value)}, cel.ListType(value)),
			cel.Overload("ordered_map", []*cel.Type{cel.MapType(key, value)}, cel.ListType(key)),
			cel.SingletonUnaryBinding(inOrder)),
	)
	if err != nil {
		return nil, err
	}
	return withGrowthLimits(env)
})

// inOrder sorts a map's keys. A loop over them would otherwise render another object in each pass.
func inOrder(collection ref.Val) ref.Val {
	mapper, isMap := collection.(traits.Mapper)
	if _, isList := collection.(traits.Lister); isList {
		return collection
	} else if !isMap {
		return types.NewErr("a value of type %s is neither a list nor a map", collection.Type().TypeName())
	}
	var keys []ref.Val
	for all := mapper.Iterator(); all.HasNext() == types.True; {
		keys = append(keys, all.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int { return strings.Compare(fmt.Sprint(a.Value()), fmt.Sprint(b.Value())) })
	return types.NewRefValList(types.DefaultTypeAdapter, keys)
}

// environment is what the expressions of one template can read. Each field is a variable of
// its own, such as tenant.name, so that the checker tells exactly which an expression reads.
type environment struct {
	*cel.Env
	variables map[string]*cel.Type
}

func newEnvironment(variables map[string]*cel.Type) (environment, error) {
	env, err := baseEnvironment()
	if err != nil {
		return environment{}, err
	}
	var declarations []cel.EnvOption
	for name, kind := range variables {
		declarations = append(declarations, cel.Variable(aliased(name), kind))
	}
	env, err = env.Extend(declarations...)
	return environment{env, variables}, err
}

func aliased(variable string) string {
	if field, found := strings.CutPrefix(variable, namespaceWord+"."); found {
		return namespaceAlias + "." + field
	}
	return variable
}

func unaliased(text string) string { return strings.ReplaceAll(text, namespaceAlias, namespaceWord) }

type expression struct {
	// source is for messages.
	source  string
	program cel.Program
	gives   *cel.Type
	reads   []string
}

func (env environment) compile(source string) (*expression, error) {
	compiled := &expression{source: fmt.Sprintf("${%.60s}", strings.Join(strings.Fields(unaliased(source)), " "))}
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("has an empty ${}; write $${ for a literal ${")
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, compiled.failed(issues.Errors()[0].Message)
	}
	selected := prepare(parsed.NativeRep())
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, compiled.failed(env.explain(issues.Errors()[0], selected))
	}
	for _, reference := range checked.NativeRep().ReferenceMap() {
		if name := unaliased(strings.TrimPrefix(reference.Name, ".")); env.variables[name] != nil {
			compiled.reads = append(compiled.reads, name)
		}
	}
	var err error
	compiled.gives = checked.OutputType()
	if compiled.program, err = env.Program(checked, cel.CostLimit(mostCost), priceFlatten); err != nil {
		return nil, compiled.failed(err.Error())
	}
	return compiled, nil
}

func (e *expression) failed(cause string) error {
	return fmt.Errorf("%s: %.400s", e.source, strings.TrimSuffix(unaliased(cause), " (in container '')"))
}

// prepare puts each loop in order. It returns each identifier with the field that is selected from it, by its ID.
func prepare(tree *ast.AST) (selected map[int64]string) {
	factory, free, selected := ast.NewExprFactory(), ast.MaxID(tree), map[int64]string{}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.IdentKind:
			selected[e.ID()] = unaliased(e.AsIdent())
		case ast.SelectKind:
			if operand := e.AsSelect().Operand(); operand.Kind() == ast.IdentKind {
				selected[operand.ID()] += "." + e.AsSelect().FieldName()
			}
		case ast.ComprehensionKind:
			loop := e.AsComprehension()
			free++
			e.SetKindCase(factory.NewComprehension(e.ID(), factory.NewCall(free, ordered, loop.IterRange()),
				loop.IterVar(), loop.AccuVar(), loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result()))
		}
	}))
	return selected
}

// explain names what there is in place of a variable that does not exist.
func (env environment) explain(problem *cel.Error, selected map[int64]string) string {
	name := selected[problem.ExprID]
	switch {
	case strings.Contains(problem.Message, ordered):
		return "only a list or a map can be looped over"
	case name == "" || !strings.HasPrefix(problem.Message, "undeclared reference"):
		return problem.Message
	case env.variables[name] != nil:
		return name + " always has a value, so has() cannot be used on it"
	}
	all := slices.Sorted(maps.Keys(env.variables))
	root, _, _ := strings.Cut(name, ".")
	switch alike := slices.DeleteFunc(slices.Clone(all), func(variable string) bool { return !strings.HasPrefix(variable, root+".") }); {
	case root == "params" && len(alike) == 0:
		return "there is no " + name + "; declare it in spec.parameters"
	case root == namespaceWord && len(alike) == 0:
		return "there is no " + name + " in a template of scope Tenant; use tenant.home or tenant.namespaces"
	case len(alike) == 0:
		return fmt.Sprintf("there is no %s, only %s; write $${ for a literal ${", name, strings.Join(all, ", "))
	default:
		all = alike
	}
	return fmt.Sprintf("there is no %s, only %s", name, strings.Join(all, ", "))
}
