package render

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render/addon"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// Names of release 0.1.0, for programs written against it. New code uses package resolve, and Namespace.

// Input is all that a tenant's objects depend on.
type Input struct {
	Tenant  *v1alpha1.UserConfig
	Origin  v1alpha1.NamespaceOrigin
	Now     time.Time
	Options Options
	// Profile is nil if the tenant names none, or one that does not exist.
	Profile *v1alpha1.TenantProfile
	// Addons holds those of AddonNames that exist.
	Addons map[string]*v1alpha1.TenantAddon
	// Previous is the record on the namespace, if any.
	Previous tenancy.Record
	// Renderings saves rendering an add-on again for the same inputs.
	Renderings *addon.Cache
}

// Output is a rendered tenant.
type Output struct {
	Namespace Object
	// Objects are in the order to apply them in.
	Objects []Object
	// Grants is the access that the Roles and RoleBindings among Objects give.
	Grants Grants
	// Spec is the tenant's, merged with its profile.
	Spec *v1alpha1.UserConfigSpec
	// Record is what the namespace is annotated with.
	Record tenancy.Record
	Addons []Addon
	// ProfileProblem says why the profile could not be used.
	ProfileProblem *kinds.Health
	// Unconfined says that the profile's guardrails have never been known, so nothing may be granted.
	Unconfined bool
}

// Refs names the objects inside the namespace.
func (o Output) Refs() []kinds.Ref {
	refs := make([]kinds.Ref, len(o.Objects))
	for i, object := range o.Objects {
		refs[i] = object.Ref
	}
	return refs
}

// resolved reads the spec alone, as 0.1.0 did, with no regard for a pause or a deletion.
func (in Input) resolved() resolve.Namespace {
	config, recorded := *in.Tenant, &corev1.Namespace{}
	config.DeletionTimestamp, config.Annotations = nil, map[string]string{kinds.ArgoTrackingID: in.Tenant.Annotations[kinds.ArgoTrackingID]}
	in.Previous.WriteTo(recorded)
	// 0.1.0 took the profile for the tenant's, whatever its name.
	profile := in.Profile
	if profile != nil && config.Spec.Profile != "" {
		profile = new(*profile)
		profile.Name = string(config.Spec.Profile)
	}
	return resolve.Config(resolve.Input{
		Config: &config, Profiles: resolve.NewProfiles(profile), Namespace: recorded, Claim: tenancy.Claim{Verdict: tenancy.Keep, Origin: in.Origin},
		Now: in.Now, UsernamePrefix: in.Options.UsernamePrefix, OwnerReferences: in.Options.OwnerReferences, Team: resolve.Team{Eventual: true},
	}).Home
}

// Tenant renders all of a tenant.
func Tenant(in Input) Output {
	ns := in.resolved()
	desired := Namespace(ns, Sources{Addons: in.Addons, Renderings: in.Renderings, ExternalSecretHosts: in.Options.ExternalSecretHosts})
	out := Output{
		Namespace: desired.Namespace, Objects: desired.Objects, Addons: desired.Addons, Grants: released(ns.Grants),
		Spec: &ns.Config.Spec, Record: ns.Record, Unconfined: ns.Mode == resolve.Incomplete,
	}
	if problem := ns.ProfileProblem; problem != nil {
		out.ProfileProblem = new(*problem)
		_, out.ProfileProblem.Message, _ = strings.Cut(problem.Message, ": ") // It had no profile's name before it.
	}
	out.Record.Addons, out.Record.Inventory = desired.AddonRecord(), out.Refs()
	out.Record.WriteTo(out.Namespace.Body)
	return out
}

// Restrict applies only expiry and freezing to the access that a paused tenant
// has now. It renders no namespace, and reports whether anything changed.
func Restrict(in Input, present Grants) (out Output, changed bool) {
	ns, before := in.resolved(), present.current()
	after := before.Within(ns.DuringPause(before))
	lost := func(grant resolve.Grant) bool { return !slices.Contains(after.List, grant) }
	changed = slices.ContainsFunc(before.List, lost) || !equality.Semantic.DeepEqual(before.Rules, after.Rules)
	return Output{Grants: released(after), Objects: Access(ns, after)}, changed
}

// AddonNames lists the TenantAddons that a tenant and its profile, which may be nil, ask for.
func AddonNames(tenant *v1alpha1.UserConfig, profile *v1alpha1.TenantProfile) (names []string) {
	for _, entry := range (Input{Tenant: tenant, Profile: profile}).resolved().Config.Spec.Addons {
		names = append(names, string(entry.Name))
	}
	return names
}

// Grants is who may do what in a tenant's namespace.
type Grants struct {
	// Rules are what RolePermissions allows.
	Rules []rbacv1.PolicyRule
	List  []Grant
}

// Grant gives one subject one role.
type Grant struct {
	Subject rbacv1.Subject
	Role    v1alpha1.TenantRole
	// Until is zero for a grant that does not expire.
	Until time.Time
}

// EndOfTime is later than any expiresAt.
var EndOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// The roles that are Roles in the namespace.
const (
	RolePermissions = resolve.RolePermissions
	RoleFrozenAdmin = resolve.RoleFrozenAdmin
)

func released(grants resolve.Grants) Grants {
	converted := Grants{Rules: grants.Rules}
	for _, grant := range grants.List {
		converted.List = append(converted.List, Grant(grant))
	}
	return converted
}

func (g Grants) current() resolve.Grants {
	converted := resolve.Grants{Rules: g.Rules}
	for _, grant := range g.List {
		converted.List = append(converted.List, resolve.Grant(grant))
	}
	return converted
}

// GrantsOf reads back the grants that a tenant's Roles and RoleBindings give.
func GrantsOf(objects []kinds.Object) Grants { return released(GrantsIn(objects...)) }

// RulesOf returns the rules of a role that is a Role in the namespace, and nil for a ClusterRole.
func (g Grants) RulesOf(role v1alpha1.TenantRole) []rbacv1.PolicyRule {
	return g.current().RulesOf(role)
}

// At returns the grants that have not expired by then.
func (g Grants) At(now time.Time) Grants { return released(g.current().At(now)) }

// NextExpiry returns when the first grant ends, or zero if none does.
func (g Grants) NextExpiry() time.Time { return g.current().NextExpiry() }

// Frozen returns only the reads.
func (g Grants) Frozen() Grants { return released(g.current().Frozen()) }
