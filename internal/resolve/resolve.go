// Package resolve turns a UserConfig, its profiles and the clock into a tenant:
// its namespaces, each with one merged spec, its grants and a mode. It is pure.
package resolve

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Input is all that a tenant is resolved from. Resolving changes none of it.
type Input struct {
	Config   *v1alpha1.UserConfig
	Profiles *Profiles
	// Namespace is the home namespace, and nil while there is none of that name.
	Namespace *corev1.Namespace
	Claim     tenancy.Claim
	Team      Team
	// Neighbours holds an entry for each of AccountNamespaces. It is nil where no cluster can be asked.
	Neighbours map[string]Neighbour
	// ClusterRoles is nil there too. No extension is granted then.
	ClusterRoles *ClusterRoles
	// EndUnclear says that the tenant may be going, but that it is not known yet what becomes of its namespaces.
	EndUnclear bool
	// Unused has those of Tenant.WorthALook that were seen to hold nothing.
	Unused map[string]bool
	// Surveys has what was found in the namespaces that were looked into, by their names.
	Surveys map[string]admissionpolicy.Survey
	Uptime  Uptime
	// Nonce is a random value for a quarantine that begins now.
	Nonce string
	// Unprotected says that our finalizer could not be added, so nothing would clean up a namespace that was claimed now.
	Unprotected bool
	// Uninstall is the policy of an uninstall that has begun, if any.
	Uninstall v1alpha1.DeletionPolicy
	Now       time.Time

	UsernamePrefix  string
	OwnerReferences bool
	// SettingsUnknown says that the manager's other flags, and so what it would render, are not known.
	SettingsUnknown bool
}

// Tenant is what a UserConfig comes to at one moment.
type Tenant struct {
	DeletionAction DeletionAction
	Home           Namespace
	// Further has the entries' namespaces in the spec's order, and then the dropped and the requested ones by name.
	Further []Namespace
	Clashes []Clash
	// Offer is the namespace that a request would get, and nil without selfService.
	Offer *Namespace
	// Reservations are the accepted requests that hold a place, and get no namespace in this pass.
	// A namespace is made only for a request that the status lists, so that no race can pass the limit.
	Reservations []v1alpha1.NamespaceStatus
	Answers      []Answer
	// Budget is nil for a tenant that has none.
	Budget *Budget
	// UnknownSiblings are the names in the tenant's own network rules that no entry has.
	UnknownSiblings []string
	// NeedsConfirmation says that something was left undone, since the Team is not Confirmed.
	NeedsConfirmation bool
}

// Namespace is one namespace of a tenant.
type Namespace struct {
	Name string
	// Short is the name of its entry or its request, or home.
	Short string
	// Home names the tenant's home namespace, for a further one.
	Home string
	// Config is the tenant's UserConfig, and Spec all layers merged for this namespace. Both are nil once the namespace has outlived its tenant.
	Config *v1alpha1.UserConfig
	Spec   *v1alpha1.UserConfigSpec
	// Known is what was last seen of its objects, and KnownOrigin its origin in the status.
	Known       []v1alpha1.ResourceStatus
	KnownOrigin v1alpha1.NamespaceOrigin
	Mode        Mode
	Claim       tenancy.Claim
	// Live is nil while the namespace does not exist.
	Live *corev1.Namespace
	// Previous is the record on it, and Record what that should become, but for the inventory, the add-ons and the templates.
	Previous, Record tenancy.Record
	// Grants is the access that the spec gives now.
	Grants Grants
	// ClusterRoles are the input's.
	ClusterRoles *ClusterRoles
	// Linked says that objects show under the UserConfig, and Owned that they may also be deleted with it.
	Linked, Owned bool
	// ProfileProblem says why a profile could not be used.
	ProfileProblem *object.Health
	// Undecodable says which part of the UserConfig or its profiles could not be read, if any.
	Undecodable string
	// HeldAddons came from profiles that are missing.
	HeldAddons []string
	// HomeTemplated is, for a further namespace, that part of home's record.
	HomeTemplated map[object.Ref]tenancy.Templated
	// Accounts lists the namespaces whose service accounts are members, but are not in order.
	Accounts []Account
	// Now is when this was resolved.
	Now time.Time

	// Surveyed says that the record's baseline follows from a survey, and SurveyErr why one failed.
	Surveyed  bool
	SurveyErr error

	// Dropped says that the namespace is kept with no access, since no entry declares it any more or its request has ended.
	Dropped bool
	// EntryPolicy is the deletionPolicy that its entry itself says, or is known to have said last.
	EntryPolicy v1alpha1.DeletionPolicy
	// RequestMissing says that a requested namespace is kept without its request.
	RequestMissing bool
	// TemplateUnknown says that selfService is off, and that the namespace does not record what the template gave it.
	TemplateUnknown bool
	// DeletionHeld says why a namespace that is due is not deleted.
	DeletionHeld string
	// AwaitedBy says how another tenant waits for the namespace, if one does. It is not deleted meanwhile.
	AwaitedBy string
	// Deferred has the caps that only warn, since an earlier release did not enforce them.
	Deferred []DeferredCap
	// Share is nil unless the tenant has a budget.
	Share    *Share
	Siblings Siblings

	// profiles and own are what Spec was merged from.
	profiles stack
	own      ownLayers

	user           rbacv1.Subject
	deletionAction DeletionAction
	worthALook     bool
	ceiling        []v1alpha1.Member
	homeAccounts   map[string]string
	// declared is Grants before expiry, freezing and withholding.
	declared Grants
	// certain, if it is set, is the part of Grants that does not rest on something that could not be read.
	certain *Grants
}

// Config resolves a UserConfig.
func Config(in Input) Tenant {
	tenant := Outline(in)
	for _, ns := range tenant.Namespaces() {
		*ns = ns.InFull(in)
	}
	return tenant
}

// Outline resolves all that spans a tenant's namespaces. It leaves out what InFull adds, which takes most of the time.
func Outline(in Input) Tenant {
	tenant := Tenant{Home: homeOf(in)}
	if !hasTeam(in) {
		tenant.DeletionAction = tenant.Home.deletionAction
		return tenant
	}
	places, clashes := placesOf(in)
	tenant.Clashes = clashes
	waiting, taken := tenant.followRequests(in, places)
	tenant.addFurther(in, places)
	tenant.checkBudget(in)
	tenant.addFurther(in, tenant.acceptRequests(in, waiting, taken))
	tenant.handOutShares(in)
	tenant.introduceSiblings(in)
	// Home holds the requests, without which an undo or a rename would lose their namespaces.
	for _, ns := range tenant.Further {
		switch {
		case ns.Record.Request == nil, ns.Mode.Deletes(), ns.Terminating():
		case in.Unused[tenant.Home.Name]:
			in.Unused = maps.Clone(in.Unused)
			delete(in.Unused, tenant.Home.Name)
			return Outline(in)
		case !ns.worthALook:
			tenant.Home.worthALook = false
		}
	}
	if tenant.DeletionAction = tenant.deletionAction(); in.Config.Spec.SelfService != nil {
		tenant.Offer = new(offered(in).InFull(in))
	}
	return tenant
}

// One resolves a single namespace, as far as its access goes. Of the Team it needs only that Namespace, and for Served all of them.
func One(in Input, name string) (ns Namespace, ofTenant bool) {
	if ns, ofTenant = new(Tenant).outlineOf(in, name); ofTenant {
		ns = ns.InFull(in)
	}
	if ns.Previous.Reads().Namespaces {
		ns.Siblings.Served = servedIn(in)
	}
	return ns, ofTenant
}

func (t *Tenant) outlineOf(in Input, name string) (ns Namespace, ofTenant bool) {
	if name == in.Config.NamespaceName() {
		return homeOf(in), true
	}
	place, found := placeOf(in, name)
	if !found {
		return Namespace{}, false
	}
	return t.resolveFurther(in, place), true
}

func homeOf(in Input) Namespace {
	p := place{name: in.Config.NamespaceName(), short: v1alpha1.HomeName, live: in.Namespace, record: tenancy.Read(in.Namespace), claim: in.Claim}
	p.listed.Origin = in.Config.Status.NamespaceOrigin
	home := namespaceOf(in, p, ofHome(&in.Config.Spec), standing{profiles: stackOf(in.Config, in.Profiles, recordIfHeld(in.Claim, in.Namespace))})
	home.settleCaps(in)
	if offer := in.Config.Spec.SelfService; offer != nil {
		home.Spec = new(*home.Spec)
		home.Spec.ResourceQuota = union(home.Spec.ResourceQuota, requestQuota(offer))
	}
	return home
}

// standing is what holds for one namespace beside its spec. All but profiles is for a further one.
type standing struct {
	profiles stack
	dropped  bool
	// due says that the namespace is to be deleted, though its tenant stays.
	due bool
	// templateUnknown says that selfService is off, and that the record lacks its last template.
	templateUnknown bool
	// ceiling holds that template's members, which by then only limit what the other layers give.
	ceiling []v1alpha1.Member
	// homeAccounts is home's record of AccountNamespaces, so that a new namespace withholds what home does.
	homeAccounts map[string]string
}

// namespaceOf merges the namespace's layers, and finds its mode and its record.
func namespaceOf(in Input, p place, own ownLayers, s standing) Namespace {
	previous, spec := p.record, s.profiles.merge(own, p.name)
	if p.recordWiped {
		previous.Further = tenancy.Read(p.live).Further
	}
	outcome := endingOf(in, spec, p)
	end := outcome.ending
	ns := Namespace{
		Name: p.name, Short: p.short, Config: in.Config, Spec: spec, KnownOrigin: p.listed.Origin, Claim: p.claim, Live: p.live, Previous: previous, Now: in.Now,
		ClusterRoles: in.ClusterRoles, ProfileProblem: s.profiles.problem, HeldAddons: s.profiles.heldAddons(own),
		Undecodable: undecodable(in.Config, s.profiles), profiles: s.profiles, own: own, user: UserOf(in.Config, in.UsernamePrefix),
		AwaitedBy: awaitedBy(in, p.live), Dropped: s.dropped, TemplateUnknown: s.templateUnknown, ceiling: s.ceiling, homeAccounts: s.homeAccounts,
	}
	ns.Claim = ns.claimAfter(in.Surveys)
	free := ns.Claim.Verdict != tenancy.Conflict && end == staying && !p.terminating() && !in.Unprotected && ns.Undecodable == ""
	ns.Mode = rank(situation{
		claimed: (ns.Claim.Held() || free) && end != released, terminating: p.terminating(), paused: in.Config.Paused(),
		incomplete: s.profiles.incomplete || in.SettingsUnknown || ns.Undecodable != "" || s.templateUnknown,
		// A pause still keeps a namespace from being made or adopted.
		quarantined: in.Config.Quarantined() && (ns.Claim.Held() || !in.Config.Paused()),
		ending:      end, uninstalling: in.Uninstall != "", dropped: s.dropped, due: s.due,
	})
	ns.deletionAction, ns.worthALook = deletionActionOf(in, end, ns.Mode), outcome.worthALook && ns.Claim.Held()
	ns.Linked = ptr.Deref(spec.OwnerReferences, in.OwnerReferences) && ns.Mode.Verdict(object.Ownership) != Remove
	ns.Owned = ns.Linked && ownable(in.Config, spec, ns.Claim.Origin)

	ns.Record = tenancy.Record{Recreated: previous.Recreated, Guarded: previous.Guarded, Unknown: previous.Unknown, Departure: outcome.Departure}.HeldBy(in.Config, ns.Claim.Origin)
	ns.Record.TakenFrom = previous.TakenFromAfter(ns.Claim, in.Config, p.short)
	ns.Record.Profile, ns.Record.Profiles = s.profiles.record()
	ns.recordQuarantine(in.Nonce)
	if ns.Claim.Verdict == tenancy.Create && ns.KnownOrigin != "" {
		ns.Record.Recreated = in.Now.UTC().Format(time.RFC3339)
	}
	return ns.withBaseline(in.Surveys)
}

// InFull adds to a namespace of an Outline its grants, and what is known of its objects. A dropped one has no grants but the responders'.
func (ns Namespace) InFull(in Input) Namespace {
	if ns.Known = ns.known(); ns.givesAccess() {
		ns.Accounts, ns.Record.AccountNamespaces = ns.judgeAccounts(in)
	}
	if ns.Dropped {
		if ns.Record.AccountNamespaces = ns.Previous.AccountNamespaces; !ns.OnlyLends() {
			ns.Record.Share = ns.Previous.Share
		}
	}
	if ns.declared = ns.grantsOf(ns.Spec); ns.givesAccess() && ns.Mode.Verdict(object.Access) != Remove {
		ns.Grants = ns.inForce(ns.declared)
		ns.certain, ns.Record.Guarded = ns.certainGrants(in), ns.guarded()
	}
	return ns
}

func (ns Namespace) givesAccess() bool { return !ns.Dropped || ns.Mode.Closes() }

// known goes by the status for home. For a further namespace, that has only the objects that are not in order, and the record the others.
func (ns Namespace) known() (known []v1alpha1.ResourceStatus) {
	in := ""
	if !ns.IsHome() {
		if in = ns.Name; !ns.Claim.Held() {
			return nil
		}
		known = ns.Record.Objects.Known(append(slices.Clone(ns.Previous.Inventory), object.Ref{Kind: object.Namespace, Name: ns.Name}))
		if last := len(known) - 1; last >= 0 && known[last].Kind == object.Namespace.Name() {
			known[last].UID = ns.Live.UID
		}
	}
	for _, resource := range ns.Config.Status.Resources {
		if resource.Namespace == in {
			resource.Namespace = ""
			known = append(slices.DeleteFunc(known, func(other v1alpha1.ResourceStatus) bool {
				return other.Kind == resource.Kind && other.Name == resource.Name && other.Applied == resource.Applied && groupOf(other) == groupOf(resource)
			}), resource)
		}
	}
	return known
}

func groupOf(resource v1alpha1.ResourceStatus) string {
	return schema.FromAPIVersionAndKind(resource.APIVersion, resource.Kind).Group
}

func undecodable(config *v1alpha1.UserConfig, profiles stack) string {
	if lenient.Lost(config) != nil {
		return "The UserConfig " + lenient.Describe(config)
	}
	return profiles.undecodable
}

// inForce applies all that acts on a grant with no edit to it.
func (ns Namespace) inForce(grants Grants) Grants {
	grants = ns.unexpired(grants).without(func(grant Grant) bool { return ns.withholds(grant.Subject) })
	if ns.Spec.Frozen && !ns.Config.Quarantined() {
		grants = grants.Frozen()
	}
	return ns.ClusterRoles.withReads(grants)
}

// unexpired also ends, in a namespace that is orphaned, the grants that nobody would end on time.
func (ns Namespace) unexpired(grants Grants) Grants {
	return grants.without(func(grant Grant) bool {
		return !grant.Until.IsZero() && (ns.Record.Orphaned || !grant.Until.After(ns.Now))
	})
}
