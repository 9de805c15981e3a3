package wire

import (
	"bytes"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"k8s.io/apimachinery/pkg/runtime"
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
}

func (l layout) overhead(data []byte) (total int) {
	for len(data) > 0 {
		number, wireType, tagLength := protowire.ConsumeTag(data)
		if tagLength < 0 {
			break // Decoding will fail here too.
		}
		length := protowire.ConsumeFieldValue(number, wireType, data[tagLength:])
		if length < 0 {
			break
		}
		field := l[number]
		if total += field.each; len(field.nested) > 0 && wireType == protowire.BytesType {
			message, _ := protowire.ConsumeBytes(data[tagLength:])
			total += field.nested.overhead(message)
		}
		data = data[tagLength+length:]
	}
	return total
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
		return field{nested: layoutOf(declared)}
	case reflect.Pointer, reflect.Slice:
		element := fieldOf(declared.Elem())
		element.each += int(declared.Elem().Size())
		return element
	case reflect.Map:
		// A map that has just grown is half empty.
		return field{each: 2 * int(declared.Key().Size()+declared.Elem().Size())}
	default:
		return field{}
	}
}
