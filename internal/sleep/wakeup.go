package sleep

import (
	"time"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	// WakeupQuotaKey caps the TenantWakeups in a namespace that has a schedule, at MostWakeups.
	WakeupQuotaKey = "count/" + v1alpha1.TenantWakeupCRD
	// MostWakeups counts those that have ended too.
	MostWakeups = 32

	longestWakeup = 12 * time.Hour
)

// WakeupEnd returns when a TenantWakeup that was created at that time ends.
func WakeupEnd(created time.Time, spec v1alpha1.TenantWakeupSpec) time.Time {
	length, _ := spec.For.Parse() // The schema has refused what does not parse.
	return created.Add(min(length, longestWakeup))
}
