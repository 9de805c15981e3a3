package division

import (
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// scale turns one key's amounts into whole numbers. Sums of them stop at the largest, since members choose some.
type scale struct {
	resource.Scale
	format resource.Format
	// step is the least that is worth handing out: a thousandth of a CPU, a Mi of what is written in Mi or above, and else one.
	step int64
}

func scaleOf(key corev1.ResourceName, budget resource.Quantity, members int) scale {
	const mebi, mostInMilli = 1 << 20, 1 << 50
	s := scale{resource.Milli, budget.Format, 1000}
	if budget.Value() >= mostInMilli {
		s.Scale, s.step = 0, 1
	}
	if key == corev1.ResourceCPU || strings.HasSuffix(string(key), ".cpu") && !strings.Contains(string(key), "/") {
		s.format, s.step = resource.DecimalSI, 1
	} else if budget.Format == resource.BinarySI && budget.Value() >= int64(members)*mebi {
		s.step *= mebi
	}
	return s
}

func (s scale) number(amount resource.Quantity) int64 {
	if amount.AsApproximateFloat64() >= math.MaxInt64*math.Pow10(int(s.Scale)) {
		return math.MaxInt64
	}
	return max(amount.ScaledValue(s.Scale), 0)
}

// quantity prefers one of the known amounts, as it is written.
func (s scale) quantity(number int64, known ...resource.Quantity) resource.Quantity {
	for _, amount := range known {
		if s.number(amount) == number {
			return amount.DeepCopy()
		}
	}
	amount := resource.NewScaledQuantity(number, s.Scale)
	amount.Format = s.format
	return *amount
}

// plus and times take no negative number.
func plus(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

func times(a, b int64) int64 {
	if b != 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}

// minus takes at most one.
func minus(a, b int64) int64 {
	if b < 0 {
		return plus(a, -b)
	}
	return max(a, b-math.MaxInt64) - b
}
