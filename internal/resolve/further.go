package resolve

import (
	"encoding/json"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	// largestTemplate leaves room for the profile and the rest of the record among a namespace's 256 KiB of annotations.
	largestTemplate = 48 << 10
	// unrecordedTemplate stands in the record for a template that it does not hold.
	unrecordedTemplate = "unrecorded"
)

func (t *Tenant) addFurther(in Input, places []place) {
	t.Further = slices.Grow(t.Further, len(places))
	for _, p := range places {
		t.Further = append(t.Further, t.resolveFurther(in, p))
	}
}

// resolveFurther lays the place's own layer over the tenant's spec.
func (t *Tenant) resolveFurther(in Input, p place) Namespace {
	var s standing
	var last layer
	var end placeEnd
	record := tenancy.Further{Entry: tenancy.Entry{Name: p.short}, Request: p.accepted}
	if p.claim.Held() {
		record.Objects = p.record.Objects
	}
	profiles := p.profiles(in)
	switch {
	case p.entry != nil:
		last, record.Entry = entryLayer(p.entry), recordOf(profiles.withDeletion(&in.Config.Spec), p.entry)
	case p.accepted != nil:
		last, record.Template, s = templateFor(in.Config, p)
		record.Entry.DeletionGracePeriod = p.templatePeriod(in.Config)
		end = p.endOfRequest(in, profiles)
	default:
		record.Entry = p.record.Entry
		record.Entry.DeletionPolicy = lastSaid(in.Config, p)
		end = p.endOfEntry(in, record.Entry, profiles)
	}
	if s.profiles = profiles; in.Claim.Held() {
		s.homeAccounts = tenancy.AccountNamespaces(in.Namespace)
	}
	record.Entry.Dropped, s.dropped, s.due = end.dropped, end.dropped, end.due && t.confirmed(in)
	own := withDeletionOf(&in.Config.Spec, record.Entry, p.claim.Origin)
	own.Namespace, own.Namespaces, own.Budget, own.BudgetSharing, own.SelfService = &v1alpha1.Namespace{Name: p.name}, nil, nil, "", nil
	ns := namespaceOf(in, p, last.settling(userOf(in.Config, in.UsernamePrefix)).over(beyondHome(&in.Config.Spec), p.name).into(own), s)
	if len(ns.Spec.Templates) > 0 {
		ns.HomeTemplated = recordIfHeld(in.Claim, in.Namespace).Templated
	}
	ns.Home, ns.Record.Further, ns.last = in.Config.NamespaceName(), record, last
	ns.settleCaps(in)
	ns.EntryPolicy, ns.RequestMissing, ns.DeletionHeld = ns.entryPolicy(), p.requestMissing && !p.requestDeleted && !end.dropped, end.held
	ns.worthALook = ns.worthALook || end.worthALook && t.confirmed(in)
	// A deadline of its own holds if it comes before its tenant's.
	if end.Scheduled() && !ns.Record.Orphaned && (end.CalledOff() || !EndsBefore(ns.Record.DeleteAfter, end.DeleteAfter)) {
		ns.Record.Departure = end.Departure
	}
	return ns
}

// profiles goes by the namespace's own record. One that is new to the tenant gets the deleted default profiles that home keeps.
func (p place) profiles(in Input) stack {
	if !p.claim.Held() {
		return stackOf(in.Config, in.Profiles, deletedDefaults(recordIfHeld(in.Claim, in.Namespace), in.Profiles))
	}
	return stackOf(in.Config, in.Profiles, p.record)
}

// entryPolicy does not vouch for a Delete whose grace period the record lacks, and cannot be given now.
func (ns Namespace) entryPolicy() v1alpha1.DeletionPolicy {
	entry := ns.Record.Entry
	if entry.DeletionPolicy == v1alpha1.DeletionPolicyDelete && !entry.Dropped && ns.Mode.Defers() && entry != ns.Previous.Entry {
		return ""
	}
	return entry.DeletionPolicy
}

// lastSaid returns a dropped entry's own deletionPolicy. It is Delete only if the record and the
// status agree, and no version of the spec went unseen: that one may have taken the Delete back.
func lastSaid(config *v1alpha1.UserConfig, p place) v1alpha1.DeletionPolicy {
	switch recorded, listed := p.record.Entry.DeletionPolicy, p.listed.DeletionPolicy; {
	case listed.Keeps():
		return listed
	// After a restore, the status knows nothing of a namespace that was dropped before.
	case recorded.Keeps(), p.record.Entry.Dropped && p.listed.Name == "":
		return recorded
	case recorded == listed && config.Generation-config.Status.ObservedGeneration <= 1:
		return recorded
	default:
		return ""
	}
}

// templateFor returns a requested namespace's last layer, and the record of it. Once selfService is off,
// the last template's guardrails and content stay. Its members only limit, as no edit could remove one.
func templateFor(config *v1alpha1.UserConfig, p place) (last layer, recorded string, s standing) {
	recorded = p.record.Template
	if offer := config.Spec.SelfService; offer != nil {
		if lenient.Lost(config) == nil {
			recorded = recordTemplate(offer.Template)
		}
		return templateLayer(offer.Template), recorded, s
	}
	var template v1alpha1.NamespaceTemplate
	s.templateUnknown = recorded != "" && json.Unmarshal([]byte(recorded), &template) != nil
	s.ceiling, template.Members = template.Members, nil
	return templateLayer(&template), recorded, s
}

func recordTemplate(template *v1alpha1.NamespaceTemplate) string {
	if template == nil {
		return ""
	}
	// It was decoded from JSON, so it encodes.
	if encoded, _ := json.Marshal(template); len(encoded) <= largestTemplate {
		return string(encoded)
	}
	return unrecordedTemplate
}
