package template

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// Evaluation is one rendering of a template's objects, which share its limits.
type Evaluation struct {
	values Values
	cost   uint64
	bytes  int
}

// NewEvaluation takes the value of each variable.
func NewEvaluation(values Values) *Evaluation { return &Evaluation{values: values} }

// activation hands CEL the values.
type activation Values

func (a activation) ResolveName(name string) (any, bool) {
	value, found := a[unaliased(name)]
	return value, found
}

func (activation) Parent() interpreter.Activation { return nil }

var (
	errTooCostly = fmt.Errorf("the template's expressions together cost more than the limit of %d steps", mostCost)
	errTooLarge  = fmt.Errorf("the template's expressions together give more than the limit of %d KiB", mostBytes>>10)
	errTooDeep   = fmt.Errorf("is nested deeper than the limit of %d", deepest)
)

func (ev *Evaluation) evaluate(e *expression, depth int) (any, error) {
	result, details, err := e.program.Eval(activation(ev.values))
	if details != nil && details.ActualCost() != nil {
		ev.cost += *details.ActualCost()
	}
	if ev.cost > mostCost {
		err = errTooCostly
	}
	var value any
	if err == nil {
		value, err = ev.plain(result, depth)
	}
	if err != nil {
		return nil, e.failed(err.Error())
	}
	return value, nil
}

// plain returns a value as JSON has it, or nil for none. It counts as it goes, since a cheap expression can repeat one list without end.
func (ev *Evaluation) plain(value ref.Val, depth int) (any, error) {
	const perValue = 4
	text, _ := value.(types.String)
	if ev.bytes += perValue + len(text); ev.bytes > mostBytes {
		return nil, errTooLarge
	} else if depth > deepest {
		return nil, errTooDeep
	}
	switch value := value.(type) {
	case types.Null:
		return nil, nil
	case *types.Optional:
		if !value.HasValue() {
			return nil, nil
		}
		return ev.plain(value.GetValue(), depth)
	case types.String, types.Bool, types.Int:
		return value.Value(), nil
	case types.Uint:
		return ev.plain(value.ConvertToType(types.IntType), depth)
	case types.Double:
		return number(float64(value))
	case traits.Lister:
		return ev.plainList(value, depth)
	case traits.Mapper:
		return ev.plainMap(value, depth)
	default:
		return nil, fmt.Errorf("gives a value of type %s, which a manifest cannot hold; convert it with string()", value.Type().TypeName())
	}
}

// number makes a whole one an integer, as it is once it has been stored.
func number(value float64) (any, error) {
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return nil, fmt.Errorf("gives %v, which a manifest cannot hold", value)
	case value == math.Trunc(value) && math.Abs(value) < 1<<63:
		return int64(value), nil
	default:
		return value, nil
	}
}

func (ev *Evaluation) plainList(list traits.Lister, depth int) (any, error) {
	items := []any{}
	for all := list.Iterator(); all.HasNext() == types.True; {
		item, err := ev.plain(all.Next(), depth+1)
		if err != nil {
			return nil, err
		} else if item != nil {
			items = append(items, item)
		}
	}
	return items, nil
}

func (ev *Evaluation) plainMap(mapper traits.Mapper, depth int) (_ any, err error) {
	fields := map[string]any{}
	for all := inOrder(mapper).(traits.Lister).Iterator(); all.HasNext() == types.True; {
		key, isText := all.Next().(types.String)
		if !isText {
			return nil, errors.New("gives a map with a key that is no string")
		}
		ev.bytes += len(key)
		if fields[string(key)], err = ev.plain(mapper.Get(key), depth+1); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

const notInText = "gives no string, number or boolean, and so cannot stand inside text"

// interpolate joins text and expressions. Nothing of the result is scanned again.
func (ev *Evaluation) interpolate(parts []part, expressions []*expression) (any, error) {
	var text strings.Builder
	for i, one := range parts {
		if !one.expression {
			text.WriteString(one.text)
			continue
		}
		value, err := ev.evaluate(expressions[i], 0)
		if err != nil {
			return nil, err
		}
		switch value := value.(type) {
		case float64:
			text.WriteString(strconv.FormatFloat(value, 'f', -1, 64))
		case string, int64, bool:
			fmt.Fprint(&text, value)
		default:
			return nil, expressions[i].failed(notInText)
		}
	}
	return text.String(), nil
}
