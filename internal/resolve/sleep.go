package resolve

import (
	"strconv"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/sleep"
)

// Sleep is what a namespace's layers and its mode say about its sleep. The zero Sleep is always awake.
type Sleep struct {
	Schedule sleep.Schedule
	// Held says that it may wake, but may neither fall asleep nor sleep longer.
	Held bool
}

// Sleep wakes a namespace that its tenant has let go of, or whose schedule is not valid.
func (ns Namespace) Sleep() Sleep {
	if !ns.Mode.Managed() || !ns.Staying() || ns.Dropped {
		return Sleep{}
	}
	schedule, _ := sleep.Parse(ns.Spec.Sleep) // The status reports that.
	return Sleep{schedule, !ns.Mode.WritesAll()}
}

// SleepOf needs of the input what One does.
func SleepOf(in Input, name string) Sleep {
	ns, _ := new(Tenant).outlineOf(in, name)
	return ns.Sleep()
}

// withWakeupQuota takes a merged spec, which it may change. A layer's own cap wins.
func withWakeupQuota(spec *v1alpha1.UserConfigSpec) *v1alpha1.UserConfigSpec {
	if spec.Sleep.Scheduled() {
		spec.ResourceQuota = union(v1alpha1.Quota{sleep.WakeupQuotaKey: v1alpha1.Quantity(strconv.Itoa(sleep.MostWakeups))}, spec.ResourceQuota)
	}
	return spec
}
