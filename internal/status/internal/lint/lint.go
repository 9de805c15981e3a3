// Package lint finds what is well-formed in a spec, but does nothing or not what it seems to. It is pure.
package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// mostOfAReason keeps one kind of mistake from hiding the others.
const mostOfAReason = 4

type findings []v1alpha1.Warning

func (f *findings) add(reason, format string, args ...any) {
	*f = append(*f, v1alpha1.Warning{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

// Namespace judges one namespace's merged spec. unserved has the count/ keys whose resource the cluster is known to lack.
func Namespace(ns *resolve.Namespace, unserved []string) []v1alpha1.Warning {
	var found findings
	spec := ns.Spec
	found.addQuotaKeys("resourceQuota", spec.ResourceQuota)
	found.addUnservedKeys(unserved)
	found.addDeferred(ns.Deferred)
	found.addQuotaUnits("resourceQuota", spec.ResourceQuota)
	found.addLimitUnits(spec.LimitRange)
	found.addLimits(ns)
	found.addNetwork(spec.NetworkPolicy)
	found.addMembers(ns)
	found.addPermissions(spec)
	found.addSecrets(spec)
	found.addPlaceholders(spec)
	found.addPodSecurity(ns)
	found.addPolicy(ns)
	return found.brief()
}

// Tenant judges what holds for the tenant as a whole.
func Tenant(config *v1alpha1.UserConfig, tenant *resolve.Tenant) []v1alpha1.Warning {
	var found findings
	found.addQuotaKeys("budget", config.Spec.Budget)
	found.addQuotaUnits("budget", config.Spec.Budget)
	if found.addReserves(&config.Spec); tenant.Budget != nil {
		found.addDeferred(tenant.Budget.Deferred)
	}
	found.addGroups(tenant)
	found.addSelfService(tenant)
	found.addRequestedSiblings(config, tenant)
	found.addDeletion(config, &tenant.Home)
	found.addMetadata(config)
	return found.brief()
}

// brief says each thing once, and only the first few of each reason.
func (f findings) brief() (kept []v1alpha1.Warning) {
	counts, last, seen := map[string]int{}, map[string]int{}, map[v1alpha1.Warning]bool{}
	for _, warning := range f {
		if seen[warning] {
			continue
		}
		seen[warning] = true
		if counts[warning.Reason]++; counts[warning.Reason] <= mostOfAReason {
			last[warning.Reason], kept = len(kept), append(kept, warning)
		}
	}
	for reason, count := range counts {
		if count > mostOfAReason {
			kept[last[reason]].Message += fmt.Sprintf(" (and %d more like it)", count-mostOfAReason)
		}
	}
	return kept
}

// few lists the first names, so that the remedy after them still fits in a message.
func few(names []string) string {
	const most = 5
	if len(names) > most {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}
