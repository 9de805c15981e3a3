package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
	byName := map[string]place{}
	for _, name := range slices.Concat(in.Config.DeclaredNamespaces()[1:], slices.Sorted(maps.Keys(in.Team.Namespaces))) {
		if _, seen := byName[name]; seen || name == in.Config.NamespaceName() {
			continue
		}
		if found, ok := placeOf(in, name); ok {
			byName[name], places = found, append(places, found)
		}
	}
	for i := range in.Config.Spec.Namespaces {
		entry := &in.Config.Spec.Namespaces[i]
		clash := Clash{Short: entry.Name, Namespace: in.Config.NamespaceOf(entry)}
		switch holder, found := byName[clash.Namespace]; {
		case holder.entry == entry:
			continue
		case !found:
			clash.Objection = "is the home namespace; give the entry another namespace.name"
		case holder.entry != nil:
			clash.Objection = fmt.Sprintf("is also that of the entry %q; give one of them another name", holder.short)
		default:
			clash.Objection = fmt.Sprintf("was made for a member's request; to keep it for good, annotate it %s=%s", v1alpha1.AnnotationAdopt, in.Config.Name)
		}
		clashes = append(clashes, clash)
	}
	return places, clashes
}

func placeOf(in Input, name string) (p place, ofTenant bool) {
	p = newPlace(in, name)
	p.entry = entryFor(in.Config, name, p.record.Entry.Name)
	var adopter string
	if p.live != nil {
		adopter = p.live.Annotations[v1alpha1.AnnotationAdopt]
	}
	invited := adopter == in.Config.Name
	requested := p.claim.Held() && p.record.Request != nil
	retained := p.claim.Held() && (tenancy.Retains(in.Config, p.record) || p.listed.UID == p.live.UID)
	switch {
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
	if former := p.claim.FormerOwner; former != "" && tenancy.BarsHandover(in.Team.FormerOwners[former], p.live) {
		p.claim = tenancy.StillOwned(former)
	}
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

// entryFor returns the entry that names the namespace, or nil. Of several, the one that has it already keeps it.
func entryFor(config *v1alpha1.UserConfig, namespace, recorded string) (found *v1alpha1.NamespaceEntry) {
	for i := range config.Spec.Namespaces {
		entry := &config.Spec.Namespaces[i]
		// The first test spares most entries the making of a name.
		if (entry.Namespace != nil || strings.HasSuffix(namespace, entry.Name)) && config.NamespaceOf(entry) == namespace && (found == nil || entry.Name == recorded) {
			found = entry
		}
	}
	return found
}

func recordOf(spec *v1alpha1.UserConfigSpec, entry *v1alpha1.NamespaceEntry) tenancy.Entry {
	record := tenancy.Entry{Name: entry.Name, DeletionPolicy: entry.DeletionPolicy, DeletionGracePeriod: entry.DeletionGracePeriod}
	if entry.DeletionPolicy == v1alpha1.DeletionPolicyDelete && entry.DeletionGracePeriod == "" {
		record.TenantGracePeriod = spec.DeletionGracePeriod
	}
	return record
}

func (p place) terminating() bool { return p.live != nil && p.live.DeletionTimestamp != nil }
