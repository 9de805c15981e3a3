package resolve

import "github.com/zoperator/zoperator/internal/object"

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

// Verdict is what may be written in one stage. The zero Verdict allows nothing.
type Verdict int

// The verdicts.
const (
	// Hold writes nothing.
	Hold Verdict = iota
	// Tighten lets the baseline begin, makes a missing guardrail or content object, takes access away, and keeps others from deleting an object.
	Tighten
	// Write makes the stage as declared.
	Write
	// Remove takes away all that the stage holds.
	Remove
)

type row struct{ record, guardrail, access, content, ownership, traffic Verdict }

// table alone decides what may be written.
var table = map[Mode]row{
	//           record guardrail access content ownership traffic
	Active:      {Write, Write, Write, Write, Write, Hold},
	Incomplete:  {Write, Tighten, Tighten, Hold, Tighten, Hold},
	Paused:      {Tighten, Hold, Tighten, Hold, Tighten, Hold},
	Terminating: {Hold, Hold, Tighten, Hold, Hold, Hold},
	Undecided:   {Hold, Hold, Tighten, Hold, Hold, Hold},
	Orphaning:   {Write, Write, Write, Tighten, Remove, Hold},
	Releasing:   {Write, Hold, Tighten, Hold, Remove, Hold},
	Retaining:   {Write, Tighten, Remove, Tighten, Remove, Hold},
	LeftBehind:  {Tighten, Hold, Hold, Hold, Remove, Hold},
	Deleting:    {Remove, Hold, Remove, Hold, Hold, Hold},
	Dropped:     {Write, Hold, Remove, Hold, Remove, Hold},
	Quarantined: {Write, Tighten, Write, Hold, Remove, Remove},
	Contained:   {Write, Hold, Write, Hold, Remove, Remove},
}

// Verdict says what may be written in a stage.
func (m Mode) Verdict(stage object.Stage) Verdict {
	switch row := table[m]; stage {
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
	return m == Paused || m.Verdict(object.Guardrail) != Hold || m.Verdict(object.Content) != Hold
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
