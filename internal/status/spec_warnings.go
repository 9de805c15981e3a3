package status

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status/internal/lint"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// SpecWarnings judges a declared namespace's merged spec. The template stands for the requested ones, so members cannot multiply the warnings.
func SpecWarnings(ns *resolve.Namespace, unservedKeys []string) []v1alpha1.Warning {
	if !ns.IsHome() && (ns.Dropped || ns.Record.Request != nil || ns.Claim.Verdict == tenancy.Conflict) {
		return nil
	}
	return lint.Namespace(ns, unservedKeys)
}

// addSpec says once what several namespaces have in common.
func (w *warnings) addSpec(t Team) {
	// Without one of its profiles, a spec would seem to lack what that gives. In a quarantine, it gives nothing.
	if home := t.Tenant.Home; !home.Staying() || home.Mode.LacksSpec() || t.Config.Quarantined() {
		return
	}
	found, places := lint.Tenant(t.Config, &t.Tenant), map[v1alpha1.Warning][]string{}
	add := func(place string, warnings []v1alpha1.Warning) {
		for _, warning := range warnings {
			if places[warning] == nil {
				found = append(found, warning)
			}
			places[warning] = append(places[warning], place)
		}
	}
	add("", t.Reports[0].SpecWarnings)
	for _, report := range t.Reports[1:] {
		add(report.Entry.Namespace, report.SpecWarnings)
	}
	if t.Tenant.Offer != nil {
		add(t.Config.DerivedNamespace("*"), lint.Namespace(t.Tenant.Offer, nil))
	}
	for _, warning := range found {
		switch where := places[warning]; {
		case len(where) == 0 || where[0] == "":
			w.add(warning.Reason, "%s", warning.Message)
		case len(where) == 1:
			w.add(warning.Reason, "in the namespace %s, %s", where[0], warning.Message)
		default:
			w.add(warning.Reason, "in the namespaces %s, %s", shorten(strings.Join(where, ", "), longestList/2), warning.Message)
		}
	}
}

// unservedKeys returns the count/ keys that Kubernetes has taken up, and has found nothing to count for.
func unservedKeys(observed diff.Observed) (keys []string) {
	quota, found := observed.Ours(object.Ref{Kind: object.ResourceQuota, Name: render.GuardrailName}).(*corev1.ResourceQuota)
	if !found {
		return nil
	}
	for key := range quota.Status.Hard {
		_, declared := quota.Spec.Hard[key]
		if _, counted := quota.Status.Used[key]; declared && !counted && strings.HasPrefix(string(key), "count/") {
			keys = append(keys, string(key))
		}
	}
	slices.Sort(keys)
	return keys
}
