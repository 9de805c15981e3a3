package v1alpha1

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Quantity is an amount such as 500m, 2Gi or 20, with no sign or exponent.
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:Type=""
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^[0-9.,]* ?[A-Za-z]*$`
type Quantity string

// UnmarshalJSON accepts a string or a bare number.
func (q *Quantity) UnmarshalJSON(data []byte) error {
	var number json.Number
	if data[0] != '"' && json.Unmarshal(data, &number) == nil {
		*q = Quantity(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(q))
}

// Duration is a length of time in whole days, hours, minutes and seconds, such as 90s, 72h or 1d12h.
// +kubebuilder:validation:MaxLength=27
// +kubebuilder:validation:XValidation:rule="self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')",message="must be a duration in whole days, hours, minutes or seconds, such as 90m, 72h or 7d"
type Duration string

// Parse returns the length of time, which is zero for the empty Duration.
func (d Duration) Parse() (time.Duration, error) {
	days, rest, found := strings.Cut(string(d), "d")
	if !found {
		days, rest = "0", days
	}
	count, err := strconv.ParseUint(days, 10, 16)
	if err != nil {
		return 0, fmt.Errorf("invalid duration %q: %w", d, err)
	}
	clock, err := time.ParseDuration("0s" + rest)
	if err != nil {
		return 0, fmt.Errorf("invalid duration %q: %w", d, err)
	}
	return time.Duration(count)*24*time.Hour + clock, nil
}
