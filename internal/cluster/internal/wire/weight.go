package wire

import (
	"bytes"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// MostDigits bounds a quantity. Parsing and comparing one take time that grows faster than its digits, and 1e999999999 is short.
	MostDigits = 100
	// Unbounded is the least weight of an object with a longer one.
	Unbounded = math.MaxInt / 4
)

// Weight estimates the bytes of memory that the object takes once it is decoded into one like the example.
// Its length alone says little: an empty list entry is sent in 2 bytes, and can take hundreds.
func (o Object) Weight(example runtime.Object) int {
	if o.JSON {
		return len(o.Data) + jsonOverhead(o.Data)
	}
	return len(o.Data) + layoutOf(reflect.TypeOf(example).Elem()).overhead(o.Data)
}

// jsonOverhead prices each value, list and map as an unstructured object holds it. Punctuation in strings counts too.
func jsonOverhead(data []byte) int {
	count := func(text string) int { return bytes.Count(data, []byte(text)) }
	return 64*count(",") + 48*count("[") + 64*count("{") + 320*count(`{"`)
}

// layout says what each field of a protobuf message costs beyond its own bytes.
type layout map[protowire.Number]field

type field struct {
	// each is what one occurrence allocates.
	each   int
	nested layout
	// quantity says that the field is the text of one.
	quantity bool
}

func (l layout) overhead(data []byte) (total int) {
	for len(l) > 0 && len(data) > 0 {
		number, wireType, tagLength := protowire.ConsumeTag(data)
		if tagLength < 0 {
			break // Decoding will fail here too.
		}
		length := protowire.ConsumeFieldValue(number, wireType, data[tagLength:])
		if length < 0 {
			break
		}
		field := l[number]
		if total += field.each; wireType == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(data[tagLength:])
			if total += field.nested.overhead(value); total >= Unbounded || field.quantity && tooManyDigits(value) {
				return Unbounded
			}
		}
		data = data[tagLength+length:]
	}
	return total
}

func tooManyDigits(quantity []byte) bool {
	if len(quantity) > MostDigits {
		return true
	}
	// Atoi gives 0 for a suffix that is no exponent, and the largest number for one that is out of range.
	exponent, _ := strconv.Atoi(string(quantity[bytes.LastIndexAny(quantity, "eE")+1:]))
	return bytes.ContainsAny(quantity, "eE") && (exponent > MostDigits || exponent < -MostDigits)
}

var layouts sync.Map

// layoutOf reads the struct's tags. No kind that the operator reads contains itself.
func layoutOf(message reflect.Type) layout {
	if known, ok := layouts.Load(message); ok {
		return known.(layout)
	}
	found := layout{}
	for declared := range message.Fields() {
		if tag := strings.Split(declared.Tag.Get("protobuf"), ","); len(tag) > 1 {
			number, _ := strconv.Atoi(tag[1])
			found[protowire.Number(number)] = fieldOf(declared.Type)
		}
	}
	layouts.Store(message, found)
	return found
}

func fieldOf(declared reflect.Type) field {
	switch declared.Kind() {
	case reflect.Struct:
		if declared == reflect.TypeFor[resource.Quantity]() {
			return field{nested: layout{1: {quantity: true}}}
		}
		return field{nested: layoutOf(declared)}
	case reflect.Pointer, reflect.Slice:
		element := fieldOf(declared.Elem())
		element.each += int(declared.Elem().Size())
		return element
	case reflect.Map:
		// A map that has just grown is half empty.
		return field{each: 2 * int(declared.Key().Size()+declared.Elem().Size()), nested: layout{2: fieldOf(declared.Elem())}}
	default:
		return field{}
	}
}
