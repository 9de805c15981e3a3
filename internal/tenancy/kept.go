package tenancy

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/internal/object"
)

// The states of a Kept namespace.
const (
	Orphaned    = "Orphaned"
	Retained    = "Retained"
	Dropped     = "Dropped"
	GracePeriod = "GracePeriod"
)

// Kept is a namespace that holds a tenant's data, though no spec declares it any more. Its JSON form is public.
type Kept struct {
	Namespace string `json:"namespace"`
	Tenant    string `json:"tenant"`
	State     string `json:"state"`
	// DeleteAfter is set in a grace period.
	DeleteAfter time.Time `json:"deleteAfter,omitzero"`
}

// AsKept goes by the record alone, since the UserConfig may be gone.
func AsKept(namespace *corev1.Namespace) (_ Kept, isKept bool) {
	if namespace.DeletionTimestamp != nil || !object.Namespace.Marked(namespace) {
		return Kept{}, false
	}
	record := Read(namespace)
	kept := Kept{Namespace: namespace.Name, Tenant: record.Owner, DeleteAfter: record.DeleteAfter}
	switch {
	case !record.DeleteAfter.IsZero():
		kept.State = GracePeriod
	case record.Retained, record.CalledOff() && !record.Entry.Dropped:
		kept.State = Retained
	case record.Orphaned:
		kept.State = Orphaned
	case record.Entry.Dropped:
		kept.State = Dropped
	}
	return kept, kept.State != "" && kept.Tenant != ""
}
