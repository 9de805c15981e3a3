package resolve

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// Neighbour is another namespace that has a service account among the members.
type Neighbour struct {
	// Namespace is nil if it does not exist.
	Namespace *corev1.Namespace
	// Owner is the UserConfig that its record names, if that exists.
	Owner    *v1alpha1.UserConfig
	Deletion Deletion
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
	// Leaving is a tenant's namespace that is being deleted, or is in its grace period.
	Leaving
	// Gone is a tenant's namespace that has been deleted.
	Gone
	// Replaced is a namespace that was handed over, or was deleted and made again by someone else.
	Replaced
)

// AccountNamespaces names the other namespaces whose service accounts are members.
func AccountNamespaces(in Input) []string {
	home := withProfile(in.Config, in.Profile, tenancy.Read(in.Namespace))
	if !hasTeam(in) {
		return accountNamespaces(home.config.Spec.Members, in.Config.NamespaceName())
	}
	lists := [][]v1alpha1.Member{home.config.Spec.Members}
	for _, entry := range in.Config.Spec.Namespaces {
		lists = append(lists, entry.Members)
	}
	if offer := in.Config.Spec.SelfService; offer != nil {
		lists = append(lists, templateLayer(offer.Template).Members)
	}
	// Without the profile, each namespace goes by its own record of it.
	for _, namespace := range in.Team.Namespaces {
		if home.problem != nil {
			lists = append(lists, withProfile(in.Config, in.Profile, tenancy.Read(namespace)).config.Spec.Members)
		}
	}
	return accountNamespaces(slices.Concat(lists...), "")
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
func judgeAccounts(in Input, config *v1alpha1.UserConfig, previous tenancy.Record) (accounts []Account, identities map[string]string) {
	if in.Neighbours == nil {
		return nil, previous.AccountNamespaces
	}
	identities = map[string]string{}
	for _, name := range accountNamespaces(config.Spec.Members, config.NamespaceName()) {
		neighbour, known := in.Neighbours[name], previous.AccountNamespaces[name]
		present := identityOf(neighbour.Namespace)
		switch {
		case neighbour.Namespace == nil && known == "":
			accounts = append(accounts, Account{name, NeverSeen})
		case neighbour.Namespace == nil:
			accounts, identities[name] = append(accounts, Account{name, Gone}), known
		case known != "" && !continues(known, present):
			accounts, identities[name] = append(accounts, Account{name, Replaced}), known
		case tenancy.Read(neighbour.Namespace).Owner != "":
			if identities[name] = present; neighbour.leaving(in) {
				accounts = append(accounts, Account{name, Leaving})
			}
		}
	}
	return accounts, identities
}

// AccountsBy returns what Accounts would be with the input's neighbours.
func (ns Namespace) AccountsBy(in Input) []Account {
	accounts, _ := judgeAccounts(in, ns.Config, ns.Previous)
	return accounts
}

// identityOf digests the tenant's name twice: with the namespace's UID, and with the username.
func identityOf(namespace *corev1.Namespace) string {
	if namespace == nil {
		return ""
	}
	record := tenancy.Read(namespace)
	uid, tenant := sha256.Sum256([]byte(record.Owner+"/"+string(namespace.UID))), sha256.Sum256([]byte(record.Owner+"/"+record.Username))
	return fmt.Sprintf("%x-%x", uid[:8], tenant[:8])
}

// continues holds for a tenant that has changed its username, or its namespace as in a restore, but not for a handover.
func continues(former, present string) bool {
	formerUID, formerTenant, _ := strings.Cut(former, "-")
	uid, tenant, _ := strings.Cut(present, "-")
	return formerUID == uid || formerTenant == tenant
}

func (n Neighbour) leaving(in Input) bool {
	record := tenancy.Read(n.Namespace)
	if n.Namespace.DeletionTimestamp != nil || !record.DeleteAfter.IsZero() {
		return true
	}
	if n.Owner == nil || n.Owner.UID != record.OwnerUID {
		return false
	}
	owner := n.Owner
	if name := n.Namespace.Name; record.Entry.Name != "" && name != owner.NamespaceName() {
		entry := record.Entry
		if declared := entryFor(owner, name, entry.Name); declared != nil {
			entry = recordOf(declared)
		}
		owner = withDeletionOf(owner, entry, record.Origin)
	}
	end, _ := endingOf(Input{Config: owner, Claim: tenancy.Claim{Origin: record.Origin}, Deletion: n.Deletion, Uninstall: in.Uninstall, Now: in.Now}, record)
	cleaned := end == undecided && !n.Deletion.Unclear
	return end == deleted || end == afterGracePeriod || cleaned
}

func (ns Namespace) withholds(subject rbacv1.Subject) bool {
	return slices.ContainsFunc(ns.Accounts, func(account Account) bool {
		return account.State != NeverSeen && account.Namespace == subject.Namespace
	})
}
