package resolve

import (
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
	for _, one := range ns.profiles.profiles {
		name := "profile " + one.name
		if one.spec.Default {
			name = "default " + name
		}
		if one.recorded {
			name += ", as last applied"
		}
		add(name, one.layer(), one.spec.DeletionPolicy, one.spec.DeletionGracePeriod)
	}
	tenant := &ns.Config.Spec
	if ns.IsHome() {
		add("spec", specLayer(tenant), tenant.DeletionPolicy, tenant.DeletionGracePeriod)
		return origins
	}
	add("spec", beyondHome(tenant), tenant.DeletionPolicy, tenant.DeletionGracePeriod)
	add(ns.LastLayer(), ns.last, ns.Record.Entry.DeletionPolicy, ns.Record.Entry.DeletionGracePeriod)
	return origins
}

// offered resolves the namespace that a request would get. Its name ends in the short name requested.
func offered(in Input) Namespace {
	short := v1alpha1.SiblingsRequested
	claim := tenancy.Claim{Verdict: tenancy.Create, Origin: v1alpha1.OriginCreated}
	return new(Tenant).resolveFurther(in, place{name: in.Config.DerivedNamespace(short), short: short, accepted: &tenancy.Acceptance{}, claim: claim})
}
