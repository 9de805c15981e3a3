package resolve

import (
	"encoding/json"
	"slices"

	"k8s.io/utils/ptr"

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
		last, record.Entry = entryLayer(p.entry), recordOf(&in.Config.Spec, p.entry, profiles)
	case p.accepted != nil:
		last, record.Template, s = templateFor(in.Config, p)
		record.Entry.DeletionPolicy, _ = profiles.upperDeletion()
		record.Entry.DeletionGracePeriod = p.templatePeriod(in.Config, profiles)
		end = p.endOfRequest(in, profiles)
	default:
		record.Entry = p.record.Entry
		record.Entry.DeletionPolicy = lastSaid(in.Config, p)
		end = p.endOfEntry(in, record.Entry, profiles)
	}
	if s.profiles = profiles; in.Claim.Held() {
		s.homeAccounts = tenancy.AccountNamespaces(in.Namespace)
	}
	record.Entry.Dropped, s.dropped, s.due = end.dropped, end.dropped, end.due && p.claim.Held() && t.confirmed(in)
	base := withDeletionOf(&in.Config.Spec, record.Entry, p.claim.Origin)
	base.Namespace, base.Namespaces, base.Budget, base.BudgetSharing, base.SelfService = &v1alpha1.Namespace{Name: p.name}, nil, nil, "", nil
	ns := namespaceOf(in, p, ownLayers{base: base, tenant: beyondHome(&in.Config.Spec), last: last, further: true, user: UserOf(in.Config, in.UsernamePrefix)}, s)
	if len(ns.Spec.Templates) > 0 {
		ns.HomeTemplated = recordIfHeld(in.Claim, in.Namespace).Templated
	}
	ns.Home, ns.Record.Further = in.Config.NamespaceName(), record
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
	record := p.record
	if !p.claim.Held() {
		record = deletedDefaults(recordIfHeld(in.Claim, in.Namespace), in.Profiles)
	}
	profiles := stackOf(in.Config, in.Profiles, record, p.upperProfiles(in.Config)...)
	if _, upper := profiles.split(); p.entry == nil && in.Config.Spec.SelfService == nil {
		for i := range upper {
			upper[i].onlyLimits = true // As the members of the template that named it do.
		}
	}
	return profiles
}

// upperProfiles names those of the place's last layer.
func (p place) upperProfiles(config *v1alpha1.UserConfig) []v1alpha1.ObjectName {
	switch {
	case p.entry != nil:
		return p.entry.Profiles
	case p.accepted != nil:
		template, _ := p.template(config)
		return template.Profiles
	default:
		return nil
	}
}

// template goes by the record once selfService is off.
func (p place) template(config *v1alpha1.UserConfig) (template v1alpha1.NamespaceTemplate, known bool) {
	if offer := config.Spec.SelfService; offer != nil {
		return ptr.Deref(offer.Template, template), true
	}
	known = p.record.Template == "" || json.Unmarshal([]byte(p.record.Template), &template) == nil
	return template, known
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
	template, known := p.template(config)
	s.templateUnknown, s.ceiling, template.Members = !known, template.Members, nil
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
