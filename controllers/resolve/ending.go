package resolve

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/internal/lenient"
)

// Deletion is what is known of how a UserConfig was deleted, beyond what it shows itself.
type Deletion struct {
	// CascadeOrphan says that it was deleted with --cascade=orphan.
	CascadeOrphan bool
	// Unclear says that it is not known yet whether it was, or whether an uninstall has begun.
	Unclear bool
}

// Fate is what becomes of the UserConfig itself.
type Fate int

// The fates.
const (
	// Wait leaves it as it is.
	Wait Fate = iota
	// Serve gives it our finalizer.
	Serve
	// Release takes the finalizer off, once the namespace is fit to be left.
	Release
	// Delete deletes it, for an uninstall that cleans.
	Delete
)

// ending is what becomes of a tenant's namespace.
type ending int

const (
	staying ending = iota
	undecided
	// released is a tenant that the manager has let go of already.
	released
	orphaned
	afterGracePeriod
	deleted
)

// endingOf also returns the deadline of a grace period.
func endingOf(in Input, record tenancy.Record) (ending, time.Time) {
	deletedAt, byPolicy := in.Config.DeletionTimestamp, policyEnding(in.Config, in.Claim.Origin)
	switch {
	case deletedAt == nil && in.Uninstall == "" && !in.Deletion.Unclear:
		return staying, time.Time{}
	case !slices.Contains(in.Config.Finalizers, v1alpha1.Finalizer):
		return released, time.Time{}
	case in.Deletion.Unclear:
		return undecided, time.Time{}
	case byPolicy == orphaned, in.Deletion.CascadeOrphan, record.Orphaned, in.Uninstall == v1alpha1.DeletionPolicyOrphan:
		return orphaned, time.Time{}
	case deletedAt == nil:
		return undecided, time.Time{}
	// After an uninstall nobody would be there to end a grace period.
	case byPolicy == deleted, in.Uninstall != "":
		return deleted, time.Time{}
	}
	grace, _ := in.Config.Spec.DeletionGracePeriod.Parse() // It parsed for policyEnding.
	if deadline := deletedAt.Add(grace); deadline.After(in.Now) {
		return afterGracePeriod, deadline
	}
	return deleted, time.Time{}
}

// policyEnding is what deleting the UserConfig would do, by its own fields.
func policyEnding(config *v1alpha1.UserConfig, origin v1alpha1.NamespaceOrigin) ending {
	switch grace, err := config.Spec.DeletionGracePeriod.Parse(); {
	// The schema admits only what parses. Should that fail, the data stays.
	case err != nil, slices.ContainsFunc(lenient.Lost(config), concernsDeletion), config.DeletionPolicyFor(origin) == v1alpha1.DeletionPolicyOrphan:
		return orphaned
	// What is in it is evidence.
	case config.Quarantined():
		return orphaned
	case grace > 0:
		return afterGracePeriod
	default:
		return deleted
	}
}

func concernsDeletion(path string) bool {
	return path == "spec" || strings.HasPrefix(path, "spec.deletion") || strings.HasPrefix(path, "spec.namespaces")
}

func fateOf(in Input, end ending, mode Mode) Fate {
	switch {
	case end == staying:
		return Serve
	case in.Deletion.Unclear:
		return Wait
	case mode == Unmanaged:
		return Release
	case end == undecided:
		return Delete
	// The UserConfig stays to show what holds its namespace up, unless the operator is going too.
	case mode == Deleting && in.Uninstall == "":
		return Wait
	default:
		return Release
	}
}

// fate lets the UserConfig go only when each of its namespaces does.
func (t *Tenant) fate() Fate {
	for _, fate := range []Fate{Delete, Wait} {
		if t.Home.fate == fate || slices.ContainsFunc(t.Further, func(ns Namespace) bool { return ns.fate == fate }) {
			return fate
		}
	}
	return t.Home.fate
}

// withDeletionOf returns the UserConfig with the deletion settings of one of its further namespaces.
func withDeletionOf(config *v1alpha1.UserConfig, entry tenancy.Entry, origin v1alpha1.NamespaceOrigin) *v1alpha1.UserConfig {
	view := *config
	if origin != v1alpha1.OriginCreated {
		view.Spec.DeletionPolicy = "" // The tenant's Delete never reaches what was adopted.
	}
	view.Spec.DeletionPolicy = cmp.Or(entry.DeletionPolicy, view.Spec.DeletionPolicy)
	view.Spec.DeletionGracePeriod = cmp.Or(entry.DeletionGracePeriod, view.Spec.DeletionGracePeriod)
	return &view
}

// Leftover resolves a namespace by its record alone, as one that its tenant has left. A wanted one
// has a UserConfig that holds it or waits for it, and is never deleted.
func Leftover(namespace *corev1.Namespace, wanted bool, uninstall v1alpha1.DeletionPolicy, now time.Time) Namespace {
	record := tenancy.Read(namespace)
	ns := Namespace{
		Name: namespace.Name, Live: namespace, Previous: record, Record: record, Now: now,
		Claim: tenancy.Claim{Verdict: tenancy.Keep, Origin: record.Origin},
	}
	inGracePeriod := !record.DeleteAfter.IsZero()
	switch {
	case record.Owner == "", !inGracePeriod && !record.Orphaned, namespace.DeletionTimestamp != nil:
		ns.Mode = Unmanaged
	case inGracePeriod && (uninstall == v1alpha1.DeletionPolicyOrphan || uninstall != "" && wanted):
		ns.Mode, ns.Record.Departure = Releasing, tenancy.Departure{Orphaned: true}
	case inGracePeriod && !wanted && (uninstall != "" || !record.DeleteAfter.After(now)):
		ns.Mode = Deleting
	default:
		ns.Mode = LeftBehind
	}
	return ns
}
