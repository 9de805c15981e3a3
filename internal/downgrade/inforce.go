package downgrade

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// inNamespaces judges the namespaces that 0.2.0 would take back. It leaves the others as they are, which matters only in a quarantine.
func inNamespaces(ctx context.Context, api client.Reader, tenants []*v1alpha1.UserConfig) (blockers []Blocker, noGracePeriod []string, _ error) {
	add := func(namespace string, problems ...string) {
		for _, problem := range problems {
			blockers = append(blockers, Blocker{Object: "Namespace/" + namespace, Problem: problem})
		}
	}
	namespaces := map[string]*corev1.Namespace{}
	err := paging.Each(ctx, api, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		namespace.ManagedFields, namespaces[namespace.Name] = nil, namespace
		if record := tenancy.Read(namespace); namespace.DeletionTimestamp == nil && (record.Quarantined || record.QuarantineKey != "") {
			add(namespace.Name, "0.2.0 could neither keep closed nor give back what its quarantine has closed; lift the quarantine, or delete the namespace")
		}
	})
	if err != nil {
		return nil, nil, err
	}
	err = paging.Each(ctx, api, &v1alpha1.TenantNamespaceList{}, func(request *v1alpha1.TenantNamespace) {
		if accepted := tenancy.Read(namespaces[request.Status.Namespace]).Request; accepted != nil && accepted.Request == request.UID && accepted.Lifetime != request.Spec.Lifetime {
			add(request.Status.Namespace, fmt.Sprintf("its request has a lifetime that is not in force, and 0.2.0 would accept even one that has passed; set spec.lifetime back to %q", accepted.Lifetime))
		}
	})
	if err != nil {
		return nil, nil, err
	}
	profiles, err := cluster.ReadProfiles(ctx, api)
	if err != nil {
		return nil, nil, err
	}
	builder := snapshot.Builder{Source: snapshot.Listed{KnownProfiles: profiles}.WithNamespaces(namespaces), Now: time.Now()}
	for _, tenant := range tenants {
		in, _ := builder.Tenant(tenant) // No read of a Listed fails.
		for _, ns := range new(resolve.Outline(in)).Namespaces() {
			if !ns.Claim.Held() || ns.Live.DeletionTimestamp != nil {
				continue
			}
			add(ns.Name, inRecord(tenant, ns.Live)...)
			if ns.Previous.Entry.Dropped {
				continue
			}
			layers := ns.Origins()
			add(ns.Name, slices.Concat(inDefaults(ns), inCaps(ns, layers))...)
			if reliesOnDefaultGracePeriod(ns, layers) {
				noGracePeriod = append(noGracePeriod, ns.Name)
			}
		}
	}
	slices.Sort(noGracePeriod)
	return blockers, noGracePeriod, nil
}

// inRecord finds what is in force though the spec may no longer say so.
func inRecord(tenant *v1alpha1.UserConfig, namespace *corev1.Namespace) (problems []string) {
	record := tenancy.Read(namespace)
	if namespace.Labels[v1alpha1.LabelAsleep] != "" {
		problems = append(problems, "it is asleep, and 0.2.0 would not wake it; remove sleep, and wait until it is awake")
	}
	if applied := slices.IndexFunc(record.Inventory, func(ref object.Ref) bool { return ref.Kind.Applied() }); applied >= 0 {
		problems = append(problems, fmt.Sprintf("0.2.0 would forget %s and all else that a template or an add-on has applied server-side; remove that template or add-on, which deletes them", record.Inventory[applied]))
	}
	switch entry, requested := record.Entry, record.Request != nil; {
	case requested && namespace.Name != tenant.DerivedNamespace(entry.Name):
		problems = append(problems, "it came with a takeover, and 0.2.0 would not find its request; save its data, and delete the request and the namespace")
	case requested && entry.Dropped:
		problems = append(problems, "0.2.0 would delete it at once if its request has ended, and else give access to it; restore it with a request that is accepted, or delete it")
	case entry.Dropped && entry.DeletionPolicy == v1alpha1.DeletionPolicyDelete:
		problems = append(problems, "0.2.0 could delete it before its grace period ends; declare its entry again, or delete it")
	case entry.DeletionPolicy == v1alpha1.DeletionPolicyRetain:
		problems = append(problems, "0.2.0 would take its entry's Retain for Delete; give the entry deletionPolicy Orphan, and declare it again for that if it was dropped")
	}
	return problems
}

// inDefaults finds what the namespace has without a layer that says so.
func inDefaults(ns *resolve.Namespace) (problems []string) {
	if ns.ProfileProblem != nil {
		problems = append(problems, "one of its profiles is unavailable, and 0.2.0 could give the members of that profile their access back; mend what ProfileUnavailable names")
	}
	if ns.Claim.Origin != v1alpha1.OriginAdopted {
		return problems
	}
	isolated := slices.ContainsFunc(ns.Previous.Inventory, func(ref object.Ref) bool { return ref.Kind == object.NetworkPolicy })
	if isolated && ns.Spec.NetworkPolicy == nil && !ns.Previous.Quarantined {
		problems = append(problems, "it was adopted, so 0.2.0 would end its isolation; declare networkPolicy: []")
	}
	if level := ns.Live.Labels[object.PodSecurityEnforce]; level != "" && ns.DeclaredPodSecurity() == "" && !ns.Excepts(v1alpha1.ExceptionPodSecurity) {
		problems = append(problems, "it was adopted, so 0.2.0 would not keep its Pod Security level; declare namespace.podSecurity: "+level)
	}
	return problems
}

// inCaps finds the caps that 0.2.0 would read otherwise. One that is still deferred holds as it did there.
func inCaps(ns *resolve.Namespace, layers []resolve.Origin) (problems []string) {
	add := func(name, problem string) {
		if !slices.Contains(ns.Previous.Deferred.Caps, name) {
			problems = append(problems, problem)
		}
	}
	addKeys := func(layer, field string, quota v1alpha1.Quota) {
		for key := range quota {
			if read, _ := amounts.Read(key); read != key {
				add(field+"."+key, fmt.Sprintf("under 0.2.0 the key %s would limit nothing; write it as %s in the %s of %s", key, read, field, layer))
			}
		}
	}
	if ns.IsHome() {
		addKeys("spec", "budget", ns.Config.Spec.Budget)
	}
	var last resolve.Origin
	var hasLimits, hasClaims bool
	for _, layer := range layers {
		addKeys(layer.Name, "resourceQuota", layer.Spec.ResourceQuota)
		if limits := layer.Spec.LimitRange; limits != nil {
			last, hasLimits, hasClaims = layer, hasLimits || limits.Limits != nil, hasClaims || limits.Claims != nil
		}
	}
	if hasLimits && last.Spec.LimitRange.Limits == nil {
		add("limitRange.limits", "0.2.0 would drop an earlier layer's limitRange.limits; repeat them in "+last.Name)
	}
	if hasClaims && last.Spec.LimitRange.Claims == nil {
		add("limitRange.claims", "0.2.0 would drop an earlier layer's limitRange.claims; repeat them in "+last.Name)
	}
	return problems
}

func reliesOnDefaultGracePeriod(ns *resolve.Namespace, layers []resolve.Origin) bool {
	declared := slices.ContainsFunc(layers, func(layer resolve.Origin) bool { return layer.Spec.DeletionGracePeriod != "" })
	return !declared && ns.Spec.DeletionPolicyFor(ns.Claim.Origin) == v1alpha1.DeletionPolicyDelete
}
