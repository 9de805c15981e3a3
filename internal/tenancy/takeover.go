package tenancy

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// Records lists the namespaces whose records name a tenant, as their owner or as a former one.
type Records func(tenant string) []*corev1.Namespace

// WithTakeovers returns the tenant's status with takenOver and takesBackFrom as they should be.
func WithTakeovers(tenant *v1alpha1.UserConfig, records Records) v1alpha1.UserConfigStatus {
	next := *tenant
	next.Status.TakenOver = takenOver(tenant, records)
	var formers []string
	for _, namespace := range records(tenant.Name) {
		if owner := ownerOf(namespace); owner != tenant.Name && hadBefore(tenant, namespace) && Declares(&next, namespace.Name) {
			formers = append(formers, owner)
		}
	}
	// Requested namespaces follow only once home is back.
	for _, former := range tenant.Status.TakesBackFrom {
		if slices.ContainsFunc(records(former), func(namespace *corev1.Namespace) bool {
			return ownerOf(namespace) == former && FollowsHome(&next, namespace)
		}) {
			formers = append(formers, former)
		}
	}
	next.Status.TakesBackFrom = slices.Compact(slices.Sorted(slices.Values(formers)))
	return next.Status
}

func ownerOf(namespace *corev1.Namespace) string {
	return namespace.Annotations[v1alpha1.AnnotationOwner]
}

// takenOver keeps a name once the tenant has had that namespace. Otherwise the records decide, so a UserConfig that is made anew finds its own again.
func takenOver(tenant *v1alpha1.UserConfig, records Records) (taken map[string]string) {
	// With no status, a UserConfig gives the names that are spelt out or derived.
	plain := &v1alpha1.UserConfig{ObjectMeta: tenant.ObjectMeta, Spec: tenant.Spec}
	var candidates map[string]string
	settle := func(short, derived, present string) {
		if listed := Listed(tenant, present); listed.Origin == "" {
			if candidates == nil {
				candidates = candidatesFor(plain, records)
			}
			present = cmp.Or(candidates[short], derived)
		}
		if present != derived {
			if taken == nil {
				taken = map[string]string{}
			}
			taken[short] = present
		}
	}
	if home := tenant.Spec.Namespace; home == nil || home.Name == "" {
		settle(v1alpha1.HomeName, plain.NamespaceName(), tenant.NamespaceName())
	}
	for i := range tenant.Spec.Namespaces {
		if entry := &tenant.Spec.Namespaces[i]; entry.Namespace == nil || entry.Namespace.Name == "" {
			settle(entry.Name, plain.NamespaceOf(entry), tenant.NamespaceOf(entry))
		}
	}
	return taken
}

// candidatesFor picks a namespace for each short name. The first that fits wins.
func candidatesFor(plain *v1alpha1.UserConfig, records Records) map[string]string {
	candidates := map[string]string{}
	consider := func(tenant string, fits func(namespace *corev1.Namespace, usual bool) bool) {
		for _, namespace := range slices.SortedFunc(slices.Values(records(tenant)), latestFirst) {
			further := readFurther(namespace)
			short, usual := v1alpha1.HomeName, plain.NamespaceName()
			if further.Entry.Name != "" {
				short, usual = further.Entry.Name, plain.DerivedNamespace(further.Entry.Name)
			}
			namedOtherwise := namespace.Name != usual && Declares(plain, namespace.Name)
			going := namespace.DeletionTimestamp != nil && ownerOf(namespace) != plain.Name
			if candidates[short] == "" && further.Request == nil && !namedOtherwise && !going && object.Namespace.Marked(namespace) && fits(namespace, namespace.Name == usual) {
				candidates[short] = namespace.Name
			}
		}
	}
	consider(plain.Name, func(namespace *corev1.Namespace, usual bool) bool {
		return ownerOf(namespace) == plain.Name && (usual || TakenFrom(namespace) != nil)
	})
	consider(plain.Name, func(namespace *corev1.Namespace, _ bool) bool {
		return ownerOf(namespace) != plain.Name && hadBefore(plain, namespace)
	})
	for _, former := range plain.Spec.TakesOverFrom {
		consider(former, func(namespace *corev1.Namespace, _ bool) bool {
			return ownerOf(namespace) == former && takesOver(plain, namespace)
		})
	}
	// One that a rival was quicker to take is a conflict, where an empty one in its place would go unnoticed.
	for _, former := range plain.Spec.TakesOverFrom {
		consider(former, func(namespace *corev1.Namespace, _ bool) bool {
			return ownerOf(namespace) != former && TakenFrom(namespace)[0].Tenant == former
		})
	}
	return candidates
}

// latestFirst decides between the namespaces that one short name has had.
func latestFirst(a, b *corev1.Namespace) int {
	dropped := map[bool]int{true: 1}
	return cmp.Or(dropped[readFurther(a).Entry.Dropped]-dropped[readFurther(b).Entry.Dropped], b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

// LeftBehind names, sorted, the namespaces of the tenant's former tenants for which unwanted holds.
func LeftBehind(tenant *v1alpha1.UserConfig, records Records, unwanted func(*corev1.Namespace) bool) (names []string) {
	for _, former := range tenant.Spec.TakesOverFrom {
		for _, namespace := range records(former) {
			if ownerOf(namespace) == former && namespace.DeletionTimestamp == nil && unwanted(namespace) {
				names = append(names, namespace.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}
