package resolve

import (
	"encoding/json"
	"time"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/internal/lenient"
)

const (
	// largestTemplate leaves room for the profile and the rest of the record among a namespace's 256 KiB of annotations.
	largestTemplate = 48 << 10
	// unrecordedTemplate stands in the record for a template that it does not hold.
	unrecordedTemplate = "unrecorded"
)

func (t *Tenant) addFurther(in Input, places []place) {
	for _, p := range places {
		t.Further = append(t.Further, t.resolveFurther(in, p))
	}
}

// resolveFurther lays the place's own layer over the tenant's spec, and resolves that view as it would home.
func (t *Tenant) resolveFurther(in Input, p place) Namespace {
	var s standing
	var last layer
	var deadline time.Time
	var held string
	record := tenancy.Further{Entry: tenancy.Entry{Name: p.short}, Request: p.accepted}
	if p.claim.Held() {
		record.Objects = p.record.Objects
	}
	profiles := p.profiles(in)
	switch {
	case p.entry != nil:
		last, record.Entry = entryLayer(p.entry), recordOf(profiles.withDeletion(in.Config), p.entry)
	case p.accepted != nil:
		last, record.Template, s = templateFor(in.Config, p)
		s.due = p.requestDeleted || isPast(p.accepted.Deadline, in.Now)
	default:
		record.Entry = p.record.Entry
		record.Entry.DeletionPolicy, record.Entry.Dropped, s.dropped = lastSaid(in.Config, p), true, true
	}
	if s.profiles = profiles; in.Claim.Held() {
		s.homeAccounts = tenancy.Read(in.Namespace).AccountNamespaces
	}
	view := withDeletionOf(p.bareView(in.Config), record.Entry, p.claim.Origin)
	view = last.settling(userOf(in.Config, in.UsernamePrefix)).over(beyondHome(&in.Config.Spec), p.name).asSpecOf(view)
	view.Status.Resources = p.known(in.Config)
	if s.dropped && record.Entry.DeletionPolicy == v1alpha1.DeletionPolicyDelete {
		deadline, s.due = droppedDeadline(profiles.withDeletion(view), profiles, p.record, in.Now)
	}
	if s.due = s.due && !p.terminating(); s.due {
		held = holdsDeletion(in, p, profiles)
		s.due = held == "" && t.confirmed(in)
	}

	one := in
	one.Config, one.Namespace, one.Claim = view, p.live, p.claim
	ns := namespaceOf(one, s)
	ns.tenant, ns.last = in.Config, last
	ns.Short, ns.Home, ns.Record.Further, ns.AwaitsCount = p.short, in.Config.NamespaceName(), record, true
	ns.EntryPolicy, ns.RequestMissing, ns.DeletionHeld = ns.entryPolicy(), p.requestMissing && !p.requestDeleted, held
	if !ns.Record.Orphaned {
		ns.Record.DeleteAfter = earlier(ns.Record.DeleteAfter, deadline)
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
	if entry.DeletionPolicy == v1alpha1.DeletionPolicyDelete && !entry.Dropped && ns.Mode == Paused && entry != ns.Previous.Entry {
		return ""
	}
	return entry.DeletionPolicy
}

// lastSaid returns a dropped entry's own deletionPolicy. It is Delete only if the record and the
// status agree, and no version of the spec went unseen: that one may have taken the Delete back.
func lastSaid(config *v1alpha1.UserConfig, p place) v1alpha1.DeletionPolicy {
	switch recorded, listed := p.record.Entry.DeletionPolicy, p.listed.DeletionPolicy; {
	case recorded == v1alpha1.DeletionPolicyOrphan, listed == v1alpha1.DeletionPolicyOrphan:
		return v1alpha1.DeletionPolicyOrphan
	case recorded == listed && config.Generation-config.Status.ObservedGeneration <= 1:
		return recorded
	default:
		return ""
	}
}

// droppedDeadline counts the grace period from when the drop was first recorded. With none, there is no deadline to record.
func droppedDeadline(view *v1alpha1.UserConfig, profiles stack, previous tenancy.Record, now time.Time) (deadline time.Time, due bool) {
	grace, err := view.Spec.DeletionGracePeriod.Parse()
	// The edit that dropped the entry may have taken the tenant's grace period with it.
	former, formerErr := previous.Entry.TenantGracePeriod.Parse()
	switch grace = max(grace, former); {
	case previous.Entry.Dropped && !previous.DeleteAfter.IsZero():
		return previous.DeleteAfter, isPast(previous.DeleteAfter, now)
	case err != nil, formerErr != nil, view.Paused(), view.Quarantined(), profiles.incomplete, undecodable(view, profiles) != "":
		return time.Time{}, false
	case grace == 0:
		return time.Time{}, true
	default:
		return now.Add(grace + time.Second - 1).Truncate(time.Second), false
	}
}

// holdsDeletion says why a dropped or requested namespace that is due must stay for now.
func holdsDeletion(in Input, p place, profiles stack) string {
	switch adopter := p.live.Annotations[v1alpha1.AnnotationAdopt]; {
	case in.Config.Quarantined():
		return "the tenant is in quarantine"
	case in.Config.Paused():
		return "the tenant is paused"
	case undecodable(in.Config, profiles) != "":
		return "the spec cannot be read in full"
	case p.accepted != nil && in.Config.Spec.Frozen:
		return "the tenant is frozen"
	case p.accepted != nil && tenancy.Declares(in.Config, p.name):
		return "an entry of the tenant declares it"
	case p.accepted != nil && in.Team.DeclaredElsewhere[p.name]:
		return "another tenant declares it"
	case adopter != "" && adopter != in.Config.Name:
		return "it is annotated for adoption by " + adopter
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
