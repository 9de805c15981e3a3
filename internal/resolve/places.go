package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// place is a namespace that is the tenant's, or that it wants. A further one has an entry, an acceptance, or, if it was dropped, neither.
type place struct {
	name, short string
	entry       *v1alpha1.NamespaceEntry
	accepted    *tenancy.Acceptance
	// live is nil while there is no such namespace.
	live   *corev1.Namespace
	record tenancy.Record
	// recordWiped says that the status stands in for a part of the record.
	recordWiped bool
	// listed is what the status said of it.
	listed v1alpha1.NamespaceStatus
	claim  tenancy.Claim
	// requestMissing says that its request is not there, and requestDeleted that someone deleted it on purpose.
	requestMissing, requestDeleted bool
	// requestStands says that its request was seen.
	requestStands bool
}

// Clash is an entry that gets no namespace, since the tenant has that one in another way.
type Clash struct {
	Short, Namespace, Objection string
}

func placesOf(in Input) (places []place, clashes []Clash) {
	byName := map[string]int{}
	places = make([]place, 0, max(len(in.Config.Spec.Namespaces), len(in.Team.Namespaces)))
	for _, name := range slices.Concat(in.Config.DeclaredNamespaces()[1:], slices.Sorted(maps.Keys(in.Team.Namespaces))) {
		if _, seen := byName[name]; seen || name == in.Config.NamespaceName() {
			continue
		}
		if found, ok := placeOf(in, name); ok {
			byName[name], places = len(places), append(places, found)
		}
	}
	for i := range in.Config.Spec.Namespaces {
		entry := &in.Config.Spec.Namespaces[i]
		clash := Clash{Short: entry.Name, Namespace: in.Config.NamespaceOf(entry)}
		switch at, found := byName[clash.Namespace]; {
		case !found:
			clash.Objection = "is the home namespace; give the entry another namespace.name"
		case places[at].entry == entry:
			continue
		case places[at].entry != nil:
			clash.Objection = fmt.Sprintf("is also that of the entry %q; give one of them another name", places[at].short)
		default:
			clash.Objection = fmt.Sprintf("was made for a member's request; to keep it for good, annotate it %s=%s", v1alpha1.AnnotationAdopt, in.Config.Name)
		}
		clashes = append(clashes, clash)
	}
	return places, clashes
}

func placeOf(in Input, name string) (p place, ofTenant bool) {
	p = newPlace(in, name)
	p.entry = tenancy.EntryFor(in.Config, name, p.record.Entry.Name)
	var adopter string
	if p.live != nil {
		adopter = p.live.Annotations[v1alpha1.AnnotationAdopt]
	}
	invited := adopter == in.Config.Name
	requested := p.claim.Held() && p.record.Request != nil
	retained := p.claim.Held() && (tenancy.Retains(in.Config, p.record) || p.listed.UID == p.live.UID)
	switch {
	case p.entry == nil && p.claim.TakesOver && in.Claim.Held() && tenancy.FollowsHome(in.Config, p.live):
		p.short, p.accepted, p.claim.Origin = p.record.Entry.Name, p.record.Request, v1alpha1.OriginCreated
	case p.entry == nil && !retained:
		return place{}, false
	// Dropping it voids the request, and frees it for the other tenant.
	case requested && !invited && adopter != "":
		p.entry, p.short = nil, p.record.Entry.Name
	case p.entry == nil, requested && !invited:
		if p.entry, p.short, p.accepted = nil, p.record.Entry.Name, p.record.Request; p.accepted != nil {
			p.postponeLifetime(in)
		}
	case requested:
		p.short, p.claim.Origin = p.entry.Name, v1alpha1.OriginInherited
	default:
		p.short = p.entry.Name
	}
	return p, true
}

func newPlace(in Input, name string) place {
	p := place{name: name, live: in.Team.Namespaces[name], listed: tenancy.Listed(in.Config, name)}
	p.record = tenancy.Read(p.live)
	p.claim = tenancy.DecideAt(in.Config, p.listed, p.live, p.record, in.Team.OperatorNamespace)
	p.claim = p.claim.Beside(in.Team.Others[name], p.live)
	if p.claim.Held() && p.record.Entry.Name == "" && p.listed.UID == p.live.UID {
		p.record.Further, p.recordWiped = recordFromStatus(p.listed), true
	}
	return p
}

// recordFromStatus stands in for a record that was wiped. Its acceptance has no UIDs, so a missing request deletes nothing.
func recordFromStatus(listed v1alpha1.NamespaceStatus) tenancy.Further {
	further := tenancy.Further{Entry: tenancy.Entry{Name: listed.Name}}
	if listed.DeletionPolicy.Keeps() {
		further.Entry.DeletionPolicy = listed.DeletionPolicy
	}
	if listed.Requested {
		further.Request, further.Template = &tenancy.Acceptance{}, unrecordedTemplate
		if listed.DeleteAfter != nil {
			further.Request.Deadline = listed.DeleteAfter.UTC()
		}
	}
	return further
}

func recordOf(spec *v1alpha1.UserConfigSpec, entry *v1alpha1.NamespaceEntry, profiles stack) tenancy.Entry {
	policy, grace := profiles.upperDeletion()
	record := tenancy.Entry{Name: entry.Name, DeletionPolicy: cmp.Or(entry.DeletionPolicy, policy), DeletionGracePeriod: cmp.Or(entry.DeletionGracePeriod, grace)}
	if record.DeletionPolicy == v1alpha1.DeletionPolicyDelete && record.DeletionGracePeriod == "" {
		record.TenantGracePeriod = profiles.withDeletion(spec).DeletionGracePeriod
	}
	return record
}

func (p place) terminating() bool { return p.live != nil && p.live.DeletionTimestamp != nil }

// answersRequest holds if the place has the name that its request gave it, under this tenant or a former one.
func (p place) answersRequest(config *v1alpha1.UserConfig) bool {
	return p.name == config.DerivedNamespace(p.short) || p.claim.TakesOver || p.record.TakenFrom != nil
}
