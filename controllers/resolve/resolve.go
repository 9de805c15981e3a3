// Package resolve turns a UserConfig, its profile and the clock into a tenant:
// its namespace, with one merged spec, its grants and a mode. It is pure.
package resolve

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/internal/lenient"
)

// Input is all that a tenant is resolved from. Resolving changes none of it.
type Input struct {
	Config *v1alpha1.UserConfig
	// Profile is nil if the tenant names none, or one that cannot be read.
	Profile *v1alpha1.TenantProfile
	// Namespace is nil while there is none of that name.
	Namespace *corev1.Namespace
	Claim     tenancy.Claim
	// Neighbours holds an entry for each of AccountNamespaces. It is nil where no cluster can be asked.
	Neighbours map[string]Neighbour
	Deletion   Deletion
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
	Fate Fate
	Home Namespace
}

// Namespace is one namespace of a tenant.
type Namespace struct {
	Name string
	// Config is the UserConfig with the merged spec. It is nil for a namespace that has outlived it.
	Config *v1alpha1.UserConfig
	Mode   Mode
	Claim  tenancy.Claim
	// Live is nil while the namespace does not exist.
	Live *corev1.Namespace
	// Previous is the record on it, and Record what that should become, but for the inventory and the add-ons.
	Previous, Record tenancy.Record
	// Grants is the access that the spec gives now.
	Grants Grants
	// Linked says that objects show under the UserConfig, and Owned that they may also be deleted with it.
	Linked, Owned bool
	// ProfileProblem says why the profile could not be used.
	ProfileProblem *kinds.Health
	// Undecodable says which part of the UserConfig or its profile could not be read, if any.
	Undecodable string
	// HeldAddons came from that profile.
	HeldAddons []string
	// Accounts lists the namespaces whose service accounts are members, but are not in order.
	Accounts []Account
	// Now is when this was resolved.
	Now time.Time

	// declared is Grants before expiry, freezing and withholding.
	declared Grants
	// certain, if it is set, is the part of Grants that does not rest on something that could not be read.
	certain *Grants
}

// Config resolves a UserConfig.
func Config(in Input) Tenant {
	previous := tenancy.Read(in.Namespace)
	layered := withProfile(in.Config, in.Profile, previous)
	end, deadline := endingOf(in, previous)
	ns := Namespace{
		Name: in.Config.NamespaceName(), Config: layered.config, Claim: in.Claim, Live: in.Namespace, Previous: previous,
		ProfileProblem: layered.problem, HeldAddons: layered.heldAddons, Undecodable: undecodable(in), Now: in.Now,
	}
	terminating := in.Namespace != nil && in.Namespace.DeletionTimestamp != nil
	free := in.Claim.Verdict != tenancy.Conflict && end == staying && !terminating && !in.Unprotected && ns.Undecodable == ""
	ns.Mode = rank(situation{
		claimed: (in.Claim.Held() || free) && end != released, terminating: terminating, paused: in.Config.Paused(),
		incomplete: layered.incomplete || in.SettingsUnknown || ns.Undecodable != "", ending: end, uninstalling: in.Uninstall != "",
	})
	ns.Linked = ptr.Deref(in.Config.Spec.OwnerReferences, in.OwnerReferences) && ns.Mode.Verdict(kinds.Ownership) != Remove
	ns.Owned = ns.Linked && policyEnding(in.Config, in.Claim.Origin) == deleted

	ns.Record = tenancy.Record{Profile: layered.snapshot, Recreated: previous.Recreated}.HeldBy(in.Config, in.Claim.Origin)
	ns.Record.Departure = tenancy.Departure{Orphaned: end == orphaned, DeleteAfter: deadline}
	if in.Claim.Verdict == tenancy.Create && in.Config.Status.NamespaceOrigin != "" {
		ns.Record.Recreated = in.Now.UTC().Format(time.RFC3339)
	}
	ns.Accounts, ns.Record.AccountNamespaces = judgeAccounts(in, layered.config, previous)

	ns.declared = declaredGrants(layered.config, in.UsernamePrefix)
	if ns.Mode.Verdict(kinds.Access) != Remove {
		ns.Grants = ns.inForce(ns.declared)
		ns.certain = ns.certainGrants(in)
	}
	return Tenant{Fate: fateOf(in, end, ns.Mode), Home: ns}
}

func undecodable(in Input) string {
	switch {
	case lenient.Lost(in.Config) != nil:
		return "The UserConfig " + lenient.Describe(in.Config)
	case in.Profile != nil && lenient.Lost(in.Profile) != nil:
		return "The TenantProfile " + in.Profile.Name + " " + lenient.Describe(in.Profile)
	default:
		return ""
	}
}

// inForce applies all that acts on a grant with no edit to it.
func (ns Namespace) inForce(grants Grants) Grants {
	grants = grants.At(ns.Now).without(func(grant Grant) bool {
		// Once the namespace is orphaned, nobody would end a grant on time.
		return ns.Record.Orphaned && !grant.Until.IsZero() || ns.withholds(grant.Subject)
	})
	if ns.Config.Spec.Frozen {
		return grants.Frozen()
	}
	return grants
}
