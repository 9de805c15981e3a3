package resolve

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	// oldestUnused is the age from which a namespace counts as used, whatever it holds.
	oldestUnused = 24 * time.Hour
	// longestPostponement is time enough for a GitOps tool or a restore to bring a UserConfig back.
	longestPostponement = time.Hour
	noGracePeriod       = v1alpha1.Duration("0s")
)

// Uptime tells which deadlines passed with no manager running. The zero Uptime knows of none.
type Uptime struct {
	// Since is when this manager started.
	Since time.Time
	// SawAhead reports whether it has seen the Namespace with a deadline in the future. One that is past now was then set by hand, or has just come.
	SawAhead func(types.UID) bool
}

// postponed returns the deadline, moved if it passed while the namespace was held, or else before this manager started or the namespace was restored, and was not moved yet.
func (u Uptime) postponed(namespace *corev1.Namespace, deadline time.Time, movedFor types.UID, period v1alpha1.Duration, now time.Time) (time.Time, types.UID) {
	missed := !u.Since.IsZero() && isPast(deadline, now) && (deadline.Before(u.Since) || deadline.Before(namespace.CreationTimestamp.Time))
	if held := movedFor == tenancy.HeldPast && isPast(deadline, now); !held && (!missed || movedFor == namespace.UID || u.SawAhead(namespace.UID)) {
		return deadline, movedFor
	}
	length, err := period.Parse()
	if err != nil || period == "" {
		length = longestPostponement
	}
	return roundUp(now.Add(min(length, longestPostponement))), namespace.UID
}

func (u Uptime) postpone(namespace *corev1.Namespace, d tenancy.Departure, now time.Time) tenancy.Departure {
	d.DeleteAfter, d.Postponed = u.postponed(namespace, d.DeleteAfter, d.Postponed, d.GracePeriod, now)
	return d
}

// roundUp goes to the second, which is what the record holds.
func roundUp(t time.Time) time.Time { return t.Add(time.Second - 1).UTC().Truncate(time.Second) }

// mayBeUnused reports whether only its content can tell if the namespace is used.
func mayBeUnused(in Input, namespace *corev1.Namespace, record tenancy.Record) bool {
	return namespace != nil && namespace.DeletionTimestamp == nil && in.Now.Sub(namespace.CreationTimestamp.Time) < oldestUnused &&
		!record.Guarded && !record.Scheduled() && awaitedBy(in, namespace) == ""
}

// gracePeriod fills in the default for a namespace that is to be deleted. It also reports whether a look at the content could change that.
func gracePeriod(in Input, declared v1alpha1.Duration, namespace *corev1.Namespace, record tenancy.Record) (_ v1alpha1.Duration, worthALook bool) {
	switch {
	case declared != "", !mayBeUnused(in, namespace, record):
		return cmp.Or(declared, v1alpha1.DefaultGracePeriod), false
	case in.Unused[namespace.Name]:
		return noGracePeriod, false
	default:
		return v1alpha1.DefaultGracePeriod, true
	}
}

// awaitedBy says how another tenant waits for the namespace, if one does.
func awaitedBy(in Input, namespace *corev1.Namespace) string {
	switch {
	case namespace == nil:
		return ""
	case in.Team.DeclaredElsewhere[namespace.Name]:
		return "another tenant declares it"
	case tenancy.Offered(namespace, in.Config.Name):
		return "it is annotated for adoption by " + namespace.Annotations[v1alpha1.AnnotationAdopt]
	default:
		return ""
	}
}

// countedFromRelease returns the departure of a namespace whose UserConfig may be released now. While that is
// put off, the deadline moves along. The slack spares a write for each pass.
func countedFromRelease(previous tenancy.Departure, period v1alpha1.Duration, length time.Duration, now time.Time) tenancy.Departure {
	if end := now.Add(length); !previous.CalledOff() && previous.DeleteAfter.Before(end) {
		slack := min(max(length/100, time.Second), 30*time.Second)
		return tenancy.Departure{DeleteAfter: roundUp(end.Add(slack)), GracePeriod: period}
	}
	return tenancy.Departure{DeleteAfter: previous.DeleteAfter, GracePeriod: cmp.Or(previous.GracePeriod, period)}
}

// Leftover resolves a namespace by its record alone, as one that its tenant has left. A wanted one
// has a UserConfig that holds it or waits for it, and is never deleted.
func Leftover(namespace *corev1.Namespace, wanted bool, uninstall v1alpha1.DeletionPolicy, uptime Uptime, now time.Time) Namespace {
	record := tenancy.Read(namespace)
	ns := Namespace{
		Name: namespace.Name, Live: namespace, Previous: record, Record: record, Now: now,
		Claim: tenancy.Claim{Verdict: tenancy.Keep, Origin: record.Origin},
	}
	inGracePeriod, moved := !record.DeleteAfter.IsZero(), uptime.postpone(namespace, record.Departure, now)
	switch {
	case record.Owner == "", !inGracePeriod && !record.Orphaned, namespace.DeletionTimestamp != nil:
		ns.Mode = Unmanaged
	case inGracePeriod && (uninstall == v1alpha1.DeletionPolicyOrphan || uninstall != "" && wanted):
		ns.Mode, ns.Record.Departure = Releasing, tenancy.Departure{Orphaned: true, Retained: true}
	case wanted && isPast(record.DeleteAfter, now) && record.Postponed != tenancy.HeldPast:
		ns.Mode, ns.Record.Postponed = Releasing, tenancy.HeldPast
	case !inGracePeriod, wanted, uninstall == "" && record.DeleteAfter.After(now):
		ns.Mode = LeftBehind
	case uninstall == "" && moved.Postponed != record.Postponed:
		ns.Mode, ns.Record.Departure = Releasing, moved
	default:
		ns.Mode = Deleting
	}
	return ns
}

// Abandoned resolves a namespace whose tenant was deleted with no pass to end it. It is retained, since no spec is left to allow its deletion.
func Abandoned(namespace *corev1.Namespace, now time.Time) Namespace {
	ns := Leftover(namespace, true, "", Uptime{}, now)
	ns.Mode, ns.Record.Departure = Dropped, tenancy.Departure{Orphaned: true, Retained: true}
	return ns
}
