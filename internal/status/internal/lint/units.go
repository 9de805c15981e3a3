package lint

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
)

const (
	mebibyte = 1 << 20
	// No container gets so many cores by default, or is limited to so many, but millicores come in such numbers.
	mostDefaultCores, mostCores = 50, 500
)

// parse returns false for an amount that is missing, or that is an error of its own.
func parse(text v1alpha1.Quantity) (resource.Quantity, bool) {
	if text == "" {
		return resource.Quantity{}, false
	}
	amount, err := amounts.Parse("", "cpu", text)
	return amount, err == nil
}

func splitUnit(text v1alpha1.Quantity) (number, unit string) {
	number = strings.TrimRight(string(text), "numkKMGTPEi")
	return number, string(text[len(number):])
}

func (f *findings) addQuotaUnits(field string, quota v1alpha1.Quota) {
	for _, key := range slices.Sorted(maps.Keys(quota)) {
		name := strings.TrimPrefix(strings.TrimPrefix(key[strings.LastIndex(key, "/")+1:], "requests."), "limits.")
		read, remedy := amounts.Read(key)
		switch _, unit := splitUnit(quota[key]); {
		case remedy != "":
		case name == "cpu":
			f.addCores(field+"."+key, quota[key], 0)
		case strings.HasPrefix(read, "requests.") && strings.Contains(read, "/"): // Only its vendor knows the unit of an extended resource.
		case name == "memory", name == "ephemeral-storage", name == "storage", strings.HasPrefix(name, "hugepages-"):
			f.addBytes(field+"."+key, quota[key])
		case unit != "" && unit != "k":
			f.add(v1alpha1.WarningUnitUnlikely, "%s.%s: %s is a number of objects, and not a size. Write a plain number; the key for the size of claims is requests.storage", field, key, quota[key])
		}
	}
}

func (f *findings) addLimitUnits(limitRange *v1alpha1.LimitRange) {
	if limitRange == nil {
		return
	}
	for _, limit := range limitRange.Limits {
		for _, bound := range []bound{{"min", limit.Min}, {"defaultRequest", limit.DefaultRequest}, {"default", limit.Default}, {"max", limit.Max}} {
			field, most := "limitRange.limits[0]."+bound.field+".", int64(mostDefaultCores)
			if bound.field == "max" {
				most = mostCores
			}
			f.addCores(field+"cpu", bound.amounts["cpu"], most)
			for _, name := range []string{"memory", "ephemeral-storage"} {
				// A tiny minimum with a unit is a way to say that there is none.
				if _, unit := splitUnit(bound.amounts[name]); bound.field != "min" || unit != "Ki" && unit != "k" {
					f.addBytes(field+name, bound.amounts[name])
				}
			}
		}
	}
	if claims := limitRange.Claims; claims != nil {
		f.addBytes("limitRange.claims.min", claims.Min)
		f.addBytes("limitRange.claims.max", claims.Max)
	}
}

// addCores takes any plain number if most is 0.
func (f *findings) addCores(field string, text v1alpha1.Quantity, most int64) {
	amount, valid := parse(text)
	switch number, unit := splitUnit(text); {
	case !valid || amount.IsZero() || unit == "m":
	case unit == "n" || unit == "u":
		f.add(v1alpha1.WarningUnitUnlikely, "%s: %s comes to %s of a core. For millicores, write %sm", field, text, &amount, number)
	case unit != "" && (unit != "k" || most > 0), unit == "" && most > 0 && amount.CmpInt64(most) >= 0:
		f.add(v1alpha1.WarningUnitUnlikely, "%s: %s is %d cores. For millicores, write %sm", field, text, amount.Value(), number)
	}
}

func (f *findings) addBytes(field string, text v1alpha1.Quantity) {
	amount, valid := parse(text)
	if !valid || amount.IsZero() || amount.CmpInt64(mebibyte) >= 0 {
		return
	}
	switch number, unit := splitUnit(text); unit {
	case "M", "Mi":
	case "m":
		f.add(v1alpha1.WarningUnitUnlikely, "%s: %s is in thousandths of a byte. Write %sMi", field, text, number)
	default:
		f.add(v1alpha1.WarningUnitUnlikely, "%s: %s is only %d bytes. Give it a unit, such as %[4]sMi or %[4]sGi", field, text, amount.Value(), number)
	}
}

var likeMonths = regexp.MustCompile(`^([1-9]|1[0-2])m$`)

// addLifetime is for a time after which data is deleted.
func (f *findings) addLifetime(field string, duration v1alpha1.Duration) {
	if length, err := duration.Parse(); err == nil && likeMonths.MatchString(string(duration)) {
		f.add(v1alpha1.WarningUnitUnlikely, "%s: %s is in minutes, and the data is deleted after it. For months write %dd, or for minutes %ds",
			field, duration, 30*int(length.Minutes()), int(length.Seconds()))
	}
}
