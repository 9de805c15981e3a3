package object

import (
	"bytes"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/conversion"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// semantic does not compare a Secret's data byte by byte, through reflection.
var semantic = func() conversion.Equalities {
	equalities := equality.Semantic.Copy()
	utilruntime.Must(equalities.AddFuncs(bytes.Equal, func(a, b Live) bool { return equality.Semantic.DeepEqual(a.ObjectMeta, b.ObjectMeta) }))
	return equalities
}()

// Equal compares as equality.Semantic does, and faster. Most objects are identical, which takes less to find out.
func Equal[T any](a, b T) bool { return reflect.DeepEqual(a, b) || semantic.DeepEqual(a, b) }
