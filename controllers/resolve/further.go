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
	record, policy := tenancy.Further{Entry: tenancy.Entry{Name: p.short}, Request: p.accepted}, v1alpha1.DeletionPolicy("")
	if p.claim.Held() {
		record.Objects = p.record.Objects
	}
	switch {
	case p.entry != nil:
		last, record.Entry, policy = entryLayer(p.entry), recordOf(p.entry), p.entry.DeletionPolicy
	case p.accepted != nil:
		last, record.Template, s = templateFor(in.Config, p)
		s.due = p.requestDeleted || isPast(p.accepted.Deadline, in.Now)
	default:
		record.Entry, policy = p.record.Entry, lastSaid(in.Config, p)
		record.Entry.Dropped, s.dropped = true, true
	}
	view := withDeletionOf(p.bareView(in.Config), record.Entry, p.claim.Origin)
	view = last.over(beyondHome(&in.Config.Spec), p.name).asSpecOf(view)
	view.Status.Resources = p.known(in.Config)
	if s.dropped && policy == v1alpha1.DeletionPolicyDelete {
		deadline = droppedDeadline(view, p.record, in.Now)
		s.due = isPast(deadline, in.Now)
	}
	if s.due = s.due && !p.terminating(); s.due {
		held = holdsDeletion(in, p)
		s.due = held == "" && t.confirmed(in)
	}

	one := in
	one.Config, one.Namespace, one.Claim = view, p.live, p.claim
	ns := namespaceOf(one, s)
	ns.Short, ns.Record.Further, ns.AwaitsCount = p.short, record, true
	ns.EntryPolicy, ns.RequestMissing, ns.DeletionHeld = policy, p.requestMissing && !p.requestDeleted, held
	if !ns.Record.Orphaned {
		ns.Record.DeleteAfter = earlier(ns.Record.DeleteAfter, deadline)
	}
	return ns
}

// lastSaid returns a dropped entry's own deletionPolicy. It is Delete only if the record and the
// status agree, and no version of the spec went unseen: that one may have taken the Delete back.
func lastSaid(config *v1alpha1.UserConfig, p place) v1alpha1.DeletionPolicy {
	recorded := p.record.Entry.DeletionPolicy
	unseen := p.listed.State != v1alpha1.NamespaceDropped && config.Generation-config.Status.ObservedGeneration > 1
	if recorded == v1alpha1.DeletionPolicyDelete && (p.listed.DeletionPolicy != recorded || unseen) {
		return ""
	}
	return recorded
}

// droppedDeadline counts the grace period from when the drop was first recorded.
func droppedDeadline(view *v1alpha1.UserConfig, previous tenancy.Record, now time.Time) time.Time {
	switch grace, err := view.Spec.DeletionGracePeriod.Parse(); {
	case previous.Entry.Dropped && !previous.DeleteAfter.IsZero():
		return previous.DeleteAfter
	case err != nil, view.Paused(), lenient.Lost(view) != nil:
		return time.Time{}
	case grace == 0:
		return now
	default:
		return now.Add(grace + time.Second - 1).Truncate(time.Second)
	}
}

// holdsDeletion says why a dropped or requested namespace that is due must stay for now.
func holdsDeletion(in Input, p place) string {
	switch adopter := p.live.Annotations[v1alpha1.AnnotationAdopt]; {
	case in.Config.Paused():
		return "the tenant is paused"
	case undecodable(in) != "":
		return "the spec cannot be read in full"
	case p.accepted != nil && in.Config.Spec.Frozen:
		return "the tenant is frozen"
	case p.accepted != nil && tenancy.Declares(in.Config, p.name):
		return "an entry of the tenant declares it"
	case p.accepted == nil && adopter != "" && adopter != in.Config.Name:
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
