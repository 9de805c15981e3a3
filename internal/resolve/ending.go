package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// DeletionAction is what becomes of the UserConfig itself.
type DeletionAction int

// The actions.
const (
	// Wait leaves it as it is.
	Wait DeletionAction = iota
	// Keep gives it our finalizer.
	Keep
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
	retained
	afterGracePeriod
	deleted
)

// outcome is an ending with what the record is to say of it.
type outcome struct {
	ending
	tenancy.Departure
	// worthALook says that the namespace would be deleted at once if it proved unused.
	worthALook bool
}

func endingOf(in Input, spec *v1alpha1.UserConfigSpec, p place) outcome {
	deleting, policy, record := in.Config.DeletionTimestamp != nil, policyOf(in.Config, spec, p.claim.Origin), p.record
	// An uninstall gives back no access that the deletion before it has ended.
	keepsAccess := in.Uninstall == v1alpha1.DeletionPolicyOrphan && (!deleting || !record.Retained && !record.Scheduled())
	switch {
	case !deleting && in.Uninstall == "" && !in.EndUnclear:
		return outcome{ending: staying}
	case !slices.Contains(in.Config.Finalizers, v1alpha1.Finalizer):
		return outcome{ending: released}
	case in.EndUnclear:
		return outcome{ending: undecided}
	case policy == v1alpha1.DeletionPolicyOrphan, keepsAccess:
		return outcome{ending: orphaned, Departure: tenancy.Departure{Orphaned: true}}
	case policy == v1alpha1.DeletionPolicyRetain, record.Orphaned, in.Uninstall == v1alpha1.DeletionPolicyOrphan:
		return outcome{ending: retained, Departure: tenancy.Departure{Orphaned: true, Retained: true}}
	case !deleting:
		return outcome{ending: undecided}
	// After an uninstall nobody would be there to end a grace period.
	case in.Uninstall != "":
		return outcome{ending: deleted}
	}
	period, worthALook := gracePeriod(in, spec.DeletionGracePeriod, p.live, record)
	length, _ := period.Parse() // It parsed for policyOf.
	if length == 0 && !record.CalledOff() && awaitedBy(in, p.live) == "" {
		return outcome{ending: deleted}
	}
	return outcome{afterGracePeriod, countedFromRelease(record.Departure, period, length, in.Now), worthALook}
}

// policyOf is what deleting the UserConfig would do to a namespace with that spec.
func policyOf(config *v1alpha1.UserConfig, spec *v1alpha1.UserConfigSpec, origin v1alpha1.NamespaceOrigin) v1alpha1.DeletionPolicy {
	switch _, err := spec.DeletionGracePeriod.Parse(); {
	// What is in it is evidence, and the responders keep their access.
	case config.Quarantined(), spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan:
		return v1alpha1.DeletionPolicyOrphan
	// The schema admits only what parses. Should that fail, the data stays.
	case err != nil, slices.ContainsFunc(lenient.Lost(config), concernsDeletion):
		return v1alpha1.DeletionPolicyRetain
	default:
		return spec.DeletionPolicyFor(origin)
	}
}

// ownable reports whether objects may have the UserConfig as their owner, which they must not if the spec asks for them to outlive it.
func ownable(config *v1alpha1.UserConfig, spec *v1alpha1.UserConfigSpec, origin v1alpha1.NamespaceOrigin) bool {
	declared, _ := spec.DeletionGracePeriod.Parse()
	return declared == 0 && policyOf(config, spec, origin) == v1alpha1.DeletionPolicyDelete
}

func concernsDeletion(path string) bool {
	return path == "spec" || strings.HasPrefix(path, "spec.deletion") || strings.HasPrefix(path, "spec.namespaces")
}

func deletionActionOf(in Input, end ending, mode Mode) DeletionAction {
	switch {
	case end == staying:
		return Keep
	case in.EndUnclear:
		return Wait
	case !mode.Managed():
		return Release
	case end == undecided:
		return Delete
	// The UserConfig stays to show what holds its namespace up, unless the operator is going too.
	case mode.Deletes() && end != retained && in.Uninstall == "":
		return Wait
	default:
		return Release
	}
}

// deletionAction lets the UserConfig go when each of its namespaces does. If it keeps any, it waits for none: only a UserConfig that is gone can be applied again.
func (t *Tenant) deletionAction() DeletionAction {
	all := t.Namespaces()
	has := func(action DeletionAction) bool {
		return slices.ContainsFunc(all, func(ns *Namespace) bool { return ns.deletionAction == action })
	}
	kept := func(ns *Namespace) bool {
		return ns.deletionAction == Release && ns.Mode.Verdict(object.Ownership) == Remove
	}
	switch {
	case has(Delete):
		return Delete
	case slices.ContainsFunc(all, kept):
		return Release
	case has(Wait):
		return Wait
	default:
		return t.Home.deletionAction
	}
}

// withDeletionOf returns a tenant's spec with the deletion settings of one of its further namespaces.
func withDeletionOf(tenant *v1alpha1.UserConfigSpec, entry tenancy.Entry, origin v1alpha1.NamespaceOrigin) *v1alpha1.UserConfigSpec {
	spec := new(*tenant)
	if origin != v1alpha1.OriginCreated && !spec.DeletionPolicy.Keeps() {
		spec.DeletionPolicy = "" // The tenant's Delete never reaches what was adopted.
	}
	spec.DeletionPolicy = cmp.Or(entry.DeletionPolicy, spec.DeletionPolicy)
	spec.DeletionGracePeriod = cmp.Or(entry.DeletionGracePeriod, spec.DeletionGracePeriod)
	return spec
}
