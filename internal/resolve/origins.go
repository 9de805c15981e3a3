package resolve

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Origin is one layer of a namespace, as the part of a spec that reaches it.
type Origin struct {
	// Name says where it is written, such as "profile gold" or "spec.namespaces[dev]".
	Name string
	Spec v1alpha1.UserConfigSpec
}

// Origins returns the layers that the namespace's spec was merged from, the lowest first.
func (ns Namespace) Origins() (origins []Origin) {
	add := func(name string, l layer, policy v1alpha1.DeletionPolicy, grace v1alpha1.Duration) {
		spec := *l.into(&v1alpha1.UserConfigSpec{})
		spec.DeletionPolicy, spec.DeletionGracePeriod = policy, grace
		origins = append(origins, Origin{name, spec})
	}
	addProfiles := func(profiles []stacked, user rbacv1.Subject) {
		for _, one := range profiles {
			name := "profile " + one.name
			if one.spec.Default {
				name = "default " + name
			}
			if one.recorded {
				name += ", as last applied"
			}
			add(name, one.layer(user), one.spec.DeletionPolicy, one.spec.DeletionGracePeriod)
		}
	}
	lower, upper := ns.profiles.split()
	addProfiles(lower, rbacv1.Subject{})
	if add("spec", ns.own.tenant, ns.Config.Spec.DeletionPolicy, ns.Config.Spec.DeletionGracePeriod); ns.IsHome() {
		return origins
	}
	addProfiles(upper, ns.user)
	// The record has the upper profiles' deletion settings as the entry's own.
	entry := ns.Record.Entry
	policy, grace := ns.profiles.upperDeletion()
	add(ns.LastLayer(), ns.own.last, unless(entry.DeletionPolicy, policy), unless(entry.DeletionGracePeriod, grace))
	return origins
}

func unless[T ~string](value, same T) T {
	if value == same {
		return ""
	}
	return value
}

// offered resolves the namespace that a request would get. Its name ends in the short name requested.
func offered(in Input) Namespace {
	short := v1alpha1.SiblingsRequested
	claim := tenancy.Claim{Verdict: tenancy.Create, Origin: v1alpha1.OriginCreated}
	return new(Tenant).resolveFurther(in, place{name: in.Config.DerivedNamespace(short), short: short, accepted: &tenancy.Acceptance{}, claim: claim})
}
