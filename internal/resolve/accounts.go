package resolve

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Neighbour is another namespace that has a service account among the members.
type Neighbour struct {
	// Namespace is nil if it does not exist.
	Namespace *corev1.Namespace
	// Owner is the UserConfig that its record names, if that exists.
	Owner *v1alpha1.UserConfig
	// EndUnclear is as in the Input, for that UserConfig.
	EndUnclear bool
}

// Account says what is amiss with the service accounts of one other namespace.
type Account struct {
	Namespace string
	State     AccountState
}

// AccountState is how a service account's namespace stands.
type AccountState int

// The states. In all but the first the account gets no access.
const (
	// NeverSeen is a namespace that does not exist, and was no tenant's while the account was a member.
	NeverSeen AccountState = iota
	// Leaving is a tenant's namespace that is being deleted, is in its grace period, or was retained.
	Leaving
	// Gone is a tenant's namespace that has been deleted.
	Gone
	// Replaced is a namespace that was handed over, or was deleted and made again by someone else.
	Replaced
	// Requested is a namespace that a member asked for. Whoever may ask could have chosen its name.
	Requested
	// InQuarantine is a namespace of a tenant that is in quarantine, or was when it went.
	InQuarantine
)

// AccountNamespaces names the other namespaces whose service accounts are members.
func AccountNamespaces(in Input) []string {
	recorded := tenancy.Read(in.Namespace)
	home := stackOf(in.Config, in.Profiles, recorded)
	lists := [][]v1alpha1.Member{watchedMembers(home.merge(ofHome(&in.Config.Spec), in.Config.NamespaceName()), in.Profiles)}
	if !hasTeam(in) {
		return accountNamespaces(lists[0], in.Config.NamespaceName())
	}
	for _, entry := range in.Config.Spec.Namespaces {
		lists = append(lists, entry.Members, in.Profiles.membersOf(entry.Profiles))
	}
	for _, namespace := range in.Team.Namespaces {
		// Without a profile, each namespace goes by its own record of it.
		if home.problem != nil {
			lists = append(lists, stackOf(in.Config, in.Profiles, tenancy.Read(namespace)).merge(ofHome(&in.Config.Spec), in.Config.NamespaceName()).Members)
		}
	}
	return accountNamespaces(slices.Concat(lists...), "")
}

// watchedMembers adds the responders, and the template's members, which home remembers for the namespaces to come.
func watchedMembers(spec *v1alpha1.UserConfigSpec, profiles *Profiles) []v1alpha1.Member {
	members := slices.Clip(spec.Members)
	if offer := spec.SelfService; offer != nil && offer.Template != nil {
		members = slices.Concat(members, offer.Template.Members, profiles.membersOf(offer.Template.Profiles))
	}
	if spec.Quarantine != nil {
		members = append(members, spec.Quarantine.Responders...)
	}
	return members
}

func accountNamespaces(members []v1alpha1.Member, own string) (names []string) {
	for _, member := range members {
		if member.Kind == rbacv1.ServiceAccountKind && member.Namespace != "" && member.Namespace != own {
			names = append(names, member.Namespace)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// judgeAccounts also returns the identities to record. A binding names a namespace only by its
// name, so the record is what keeps a grant from passing to the next tenant of that name.
func (ns Namespace) judgeAccounts(in Input) (accounts []Account, identities map[string]string) {
	if in.Neighbours == nil {
		return nil, ns.Previous.AccountNamespaces
	}
	identities = map[string]string{}
	for _, name := range accountNamespaces(watchedMembers(ns.Spec, in.Profiles), ns.Name) {
		neighbour, known := in.Neighbours[name], cmp.Or(ns.Previous.AccountNamespaces[name], ns.homeAccounts[name])
		switch {
		case neighbour.Namespace == nil && known == "":
			accounts = append(accounts, Account{name, NeverSeen})
		case neighbour.Namespace == nil:
			accounts, identities[name] = append(accounts, Account{name, Gone}), known
		case known != "" && !continues(known, neighbour.Namespace):
			accounts, identities[name] = append(accounts, Account{name, Replaced}), known
		case tenancy.Read(neighbour.Namespace).Request != nil:
			if accounts = append(accounts, Account{name, Requested}); known != "" {
				identities[name] = known
			}
		case tenancy.Read(neighbour.Namespace).Owner != "":
			if identities[name] = identityOf(neighbour.Namespace); neighbour.leaving(in) {
				accounts = append(accounts, Account{name, Leaving})
			} else if neighbour.quarantined() {
				accounts = append(accounts, Account{name, InQuarantine})
			}
		}
	}
	return accounts, identities
}

// AccountsBy returns what Accounts would be with the input's neighbours.
func (ns Namespace) AccountsBy(in Input) []Account {
	accounts, _ := ns.judgeAccounts(in)
	return accounts
}

// identityOf digests the tenant's name twice: with the namespace's UID, and with the username.
func identityOf(namespace *corev1.Namespace) string {
	record := tenancy.Read(namespace)
	return digestWith(record.Owner, string(namespace.UID)) + "-" + digestWith(record.Owner, record.Username)
}

func digestWith(tenant, detail string) string {
	sum := sha256.Sum256([]byte(tenant + "/" + detail))
	return fmt.Sprintf("%x", sum[:8])
}

// continues holds for a tenant that has changed its username, or its namespace as in a restore, and for one that took the namespace over.
// It does not hold for a handover by annotation.
func continues(known string, namespace *corev1.Namespace) bool {
	record := tenancy.Read(namespace)
	withUID, withUsername, _ := strings.Cut(known, "-")
	return withUsername == digestWith(record.Owner, record.Username) ||
		slices.ContainsFunc(append(record.TakenFrom, tenancy.Former{Tenant: record.Owner}), func(had tenancy.Former) bool {
			return withUID == digestWith(had.Tenant, string(namespace.UID))
		})
}

func (n Neighbour) quarantined() bool {
	return tenancy.Read(n.Namespace).Quarantined || n.Owner != nil && n.Owner.Quarantined()
}

func (n Neighbour) leaving(in Input) bool {
	record := tenancy.Read(n.Namespace)
	if n.Namespace.DeletionTimestamp != nil || record.Scheduled() || record.Retained {
		return true
	}
	if n.Owner == nil || n.Owner.UID != record.OwnerUID {
		return false
	}
	owner, spec := n.Owner, &n.Owner.Spec
	if name := n.Namespace.Name; record.Entry.Name != "" && name != owner.NamespaceName() {
		entry := record.Entry
		if declared := tenancy.EntryFor(owner, name, entry.Name); declared != nil {
			entry = recordOf(spec, declared, stackOf(owner, in.Profiles, record, declared.Profiles...))
		}
		spec = withDeletionOf(spec, entry, record.Origin)
	}
	spec = stackOf(owner, in.Profiles, record).withDeletion(spec)
	end := endingOf(Input{Config: owner, EndUnclear: n.EndUnclear, Uninstall: in.Uninstall, Now: in.Now}, spec, place{record: record, claim: tenancy.Claim{Origin: record.Origin}}).ending
	cleaned := end == undecided && !n.EndUnclear
	return end == deleted || end == afterGracePeriod || end == retained || cleaned
}

func (ns Namespace) withholds(subject rbacv1.Subject) bool {
	return slices.ContainsFunc(ns.Accounts, func(account Account) bool {
		return account.State != NeverSeen && account.Namespace == subject.Namespace
	})
}
