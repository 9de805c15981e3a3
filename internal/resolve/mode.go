package resolve

import (
	"cmp"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// Mode is the situation that a namespace is in. The zero Mode allows nothing.
type Mode int

// The modes.
const (
	// Unmanaged is a namespace that is not this tenant's, or that the manager has no say in now.
	Unmanaged Mode = iota
	// Active is the usual mode.
	Active
	// Incomplete lacks a profile that was never applied to it, or part of its spec, so its guardrails are unknown.
	Incomplete
	// Paused has been paused by an admin.
	Paused
	// Terminating is being deleted by someone else.
	Terminating
	// Undecided belongs to a tenant that is going, but it is not yet certain what becomes of the namespace.
	Undecided
	// Orphaning is about to outlive its tenant, and gets its spec applied a last time.
	Orphaning
	// Releasing is about to outlive its tenant as it is, since the spec is paused or not known in full.
	Releasing
	// Retaining is about to outlive its tenant with no access, for good or until a deadline.
	Retaining
	// LeftBehind has outlived its tenant, for good or until a deadline.
	LeftBehind
	// Deleting is to be deleted by the manager, with all in it.
	Deleting
	// Dropped has no entry or request any more, or is retained with a spec that cannot be applied. It keeps all but its access.
	Dropped
	// Quarantined gives access only to the responders, and allows no traffic. All else stays as it is.
	Quarantined
	// Contained is in quarantine too, but has no spec to be compared with: it is dropped, or about to outlive its tenant.
	Contained
)

// Verdict is what may be written in one group. The zero Verdict allows nothing.
type Verdict int

// The verdicts.
const (
	// Hold writes nothing.
	Hold Verdict = iota
	// Tighten lets the baseline begin, makes a missing guardrail or content object, takes access away, and keeps others from deleting an object.
	Tighten
	// Write makes the group as declared.
	Write
	// Remove takes away all that the group holds.
	Remove
)

type verdicts struct{ record, guardrail, access, content, ownership, traffic Verdict }

type row struct {
	verdicts
	// defers says that the spec is compared with what exists, though its edits wait.
	defers bool
	// lends says that a pooled budget may lower the quota, though guardrails are held.
	lends bool
	// lacksSpec says that what the namespace is to have is not known in full.
	lacksSpec bool
	// waitsFor is what ends the mode, where an admin can end it, and reason that of a tenant with a write that is held.
	waitsFor, reason string
}

// table alone decides what may be written. Other code asks it through the methods of Mode, and compares no modes.
var table = map[Mode]row{
	//                               record guardrail access content ownership traffic
	Active:      {verdicts: verdicts{Write, Write, Write, Write, Write, Hold}},
	Incomplete:  {verdicts: verdicts{Write, Tighten, Tighten, Hold, Tighten, Hold}, lacksSpec: true, waitsFor: "the profile"},
	Paused:      {verdicts: verdicts{Tighten, Hold, Tighten, Hold, Tighten, Hold}, defers: true, waitsFor: "the tenant to be resumed", reason: v1alpha1.ReasonPaused},
	Terminating: {verdicts: verdicts{Hold, Hold, Tighten, Hold, Hold, Hold}},
	Undecided:   {verdicts: verdicts{Hold, Hold, Tighten, Hold, Hold, Hold}},
	Orphaning:   {verdicts: verdicts{Write, Write, Write, Tighten, Remove, Hold}},
	Releasing:   {verdicts: verdicts{Write, Hold, Tighten, Hold, Remove, Hold}},
	Retaining:   {verdicts: verdicts{Write, Tighten, Remove, Tighten, Remove, Hold}},
	LeftBehind:  {verdicts: verdicts{Tighten, Hold, Hold, Hold, Remove, Hold}},
	Deleting:    {verdicts: verdicts{Remove, Hold, Remove, Hold, Hold, Hold}},
	Dropped:     {verdicts: verdicts{Write, Hold, Remove, Hold, Remove, Hold}, lends: true},
	Quarantined: {verdicts: verdicts{Write, Tighten, Write, Hold, Remove, Remove}, waitsFor: "the quarantine to be lifted", reason: v1alpha1.ReasonQuarantined},
	Contained:   {verdicts: verdicts{Write, Hold, Write, Hold, Remove, Remove}},
}

// Verdict says what may be written in a group.
func (m Mode) Verdict(group object.WriteGroup) Verdict {
	switch row := table[m]; group {
	case object.Record:
		return row.record
	case object.Guardrail:
		return row.guardrail
	case object.Access:
		return row.access
	case object.Content:
		return row.content
	case object.Ownership:
		return row.ownership
	case object.Traffic:
		return row.traffic
	default:
		return Hold
	}
}

// Compared reports whether guardrails and content are compared with the spec.
// In the other modes they are neither written nor reported, so nothing renders them.
func (m Mode) Compared() bool {
	return m.Defers() || m.Verdict(object.Guardrail) != Hold || m.Verdict(object.Content) != Hold
}

// Managed reports whether anything at all may be written.
func (m Mode) Managed() bool { return table[m].verdicts != verdicts{} }

// WritesAll reports whether the whole spec is applied.
func (m Mode) WritesAll() bool { return table[m].content == Write }

// Deletes reports whether the namespace is deleted now.
func (m Mode) Deletes() bool { return table[m].record == Remove }

// Retains reports whether the namespace stays, and loses its access.
func (m Mode) Retains() bool { return table[m].record == Write && table[m].access == Remove }

// Closes reports whether the namespace allows no traffic, as in a quarantine.
func (m Mode) Closes() bool { return table[m].traffic == Remove }

// Defers reports whether edits wait, as in a pause.
func (m Mode) Defers() bool { return table[m].defers }

// Lends reports whether a pooled budget may lower a quota that is otherwise held.
func (m Mode) Lends() bool { return table[m].lends }

// LacksSpec reports whether what the namespace is to have is not known in full.
func (m Mode) LacksSpec() bool { return table[m].lacksSpec }

// HeldReason is that of a tenant which waits for a write that the mode holds.
func (m Mode) HeldReason() string { return cmp.Or(table[m].reason, v1alpha1.ReasonProgressing) }

// WhyHeld words why the mode holds a write back.
func (ns Namespace) WhyHeld() string {
	switch row := table[ns.Mode]; {
	case row.lacksSpec && ns.Undecodable != "":
		return "waiting for the spec to be corrected"
	case row.lacksSpec && ns.TemplateUnknown:
		return "waiting for selfService.template, which the namespace does not record"
	case row.waitsFor != "":
		return "waiting for " + row.waitsFor
	default:
		return "left as it is, since the tenant is going"
	}
}

// Terminating reports whether someone else is deleting the tenant's namespace.
func (ns Namespace) Terminating() bool {
	return ns.Mode.Managed() && !ns.Mode.Deletes() && ns.Live != nil && ns.Live.DeletionTimestamp != nil
}

// situation holds the facts that modes follow from. Several can be true at once.
type situation struct {
	// claimed says that the namespace is the tenant's, or is free to become it.
	claimed     bool
	terminating bool
	paused      bool
	quarantined bool
	incomplete  bool
	ending      ending
	// uninstalling says that the tenant ends because the operator does.
	uninstalling bool
	dropped, due bool
}

func (s situation) endsAccess() bool { return s.ending == afterGracePeriod || s.ending == retained }

// rank picks the mode that wins. Deleting a UserConfig ends its pause; an uninstall does not. Neither ends a quarantine.
func rank(s situation) Mode {
	switch {
	case !s.claimed:
		return Unmanaged
	case s.ending == deleted, s.endsAccess() && s.terminating:
		return Deleting
	case s.terminating:
		return Terminating
	case s.ending == undecided:
		return Undecided
	case s.quarantined && (s.dropped || s.ending != staying):
		return Contained
	case s.quarantined:
		return Quarantined
	case s.ending != staying:
		return rankLeaving(s)
	case s.paused:
		return Paused
	case s.due:
		return Deleting
	case s.dropped:
		return Dropped
	case s.incomplete:
		return Incomplete
	default:
		return Active
	}
}

// rankLeaving is for a namespace that outlives its tenant.
func rankLeaving(s situation) Mode {
	switch asItIs := s.incomplete || s.paused && s.uninstalling; {
	case s.dropped, s.ending == retained && asItIs:
		return Dropped
	case s.endsAccess():
		return Retaining
	case asItIs:
		return Releasing
	default:
		return Orphaning
	}
}
