package resolve

import (
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Siblings says which namespaces the siblings of a network rule stand for.
type Siblings struct {
	// Declared has, by short name, home and the entries' namespaces, unless they are in conflict.
	Declared map[string]string
	// Strangers are the requested namespaces that a former tenant of this name has left.
	Strangers []string
	// digest spares a wide team the comparing of all that for each namespace.
	digest [sha256.Size]byte

	// Served is for Namespace.Served, and servedDigest sums it up.
	Served       []Served
	servedDigest [sha256.Size]byte
	// Kept has the Namespaces that outlive a tenant which is going.
	Kept []*corev1.Namespace
}

func (t *Tenant) introduceSiblings(in Input) {
	siblings, own := Siblings{Declared: map[string]string{}}, map[string]bool{}
	for _, ns := range t.Namespaces() {
		if own[ns.Name] = ns.Claim.Verdict != tenancy.Conflict; own[ns.Name] && !ns.Dropped && ns.Record.Request == nil {
			siblings.Declared[ns.Short] = ns.Name
		}
		if !ns.Staying() && ns.Claim.Held() && !ns.Mode.Deletes() && ns.Live.DeletionTimestamp == nil {
			siblings.Kept = append(siblings.Kept, ns.Live)
		}
	}
	for name, namespace := range in.Team.Namespaces {
		if !own[name] && namespace.Labels[v1alpha1.LabelTenant] == in.Config.Name && namespace.Labels[v1alpha1.LabelRequested] != "" {
			siblings.Strangers = append(siblings.Strangers, name)
		}
	}
	slices.Sort(siblings.Strangers)
	if siblings.Served = t.served(in); siblings.Served != nil {
		siblings.servedDigest = sha256.Sum256(fmt.Append(nil, siblings.Served))
	}
	siblings.digest = sha256.Sum256(fmt.Append(nil, siblings.Declared, siblings.Strangers))
	for _, ns := range t.Namespaces() {
		ns.Siblings = siblings
	}
	t.UnknownSiblings = slices.DeleteFunc(ownSiblings(&in.Config.Spec), func(name string) bool {
		return name == v1alpha1.HomeName || name == v1alpha1.SiblingsRequested ||
			slices.ContainsFunc(in.Config.Spec.Namespaces, func(entry v1alpha1.NamespaceEntry) bool { return entry.Name == name })
	})
}

// Sibling returns the namespace that a short name stands for, if any.
func (ns Namespace) Sibling(short string) string {
	if ns.Siblings.Declared == nil && short == v1alpha1.HomeName {
		return ns.Name
	}
	return ns.Siblings.Declared[short]
}

// ownSiblings leaves out a profile's rules, which are written for many tenants.
func ownSiblings(spec *v1alpha1.UserConfigSpec) (names []string) {
	add := func(rules []v1alpha1.NetworkRule) {
		for _, rule := range rules {
			for _, peers := range []*v1alpha1.NetworkPeers{rule.AllowTrafficFrom, rule.AllowTrafficTo} {
				if peers != nil {
					names = append(names, peers.Siblings...)
				}
			}
		}
	}
	add(spec.NetworkPolicy)
	for i := range spec.Namespaces {
		add(spec.Namespaces[i].NetworkPolicy)
	}
	if spec.SelfService != nil {
		add(templateLayer(spec.SelfService.Template).NetworkPolicy)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
