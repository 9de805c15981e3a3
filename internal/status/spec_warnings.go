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

// addSpec says once what several namespaces have in common. The template stands for the requested ones, so members cannot multiply the warnings.
func (w *warnings) addSpec(t Team) {
	// Without one of its profiles, a spec would seem to lack what that gives. In a quarantine, it gives nothing.
	if home := t.Tenant.Home; !home.Staying() || home.Mode.LacksSpec() || t.Config.Quarantined() {
		return
	}
	found, places := lint.Tenant(t.Config, &t.Tenant), map[v1alpha1.Warning][]string{}
	judge := func(ns *resolve.Namespace, place string, unserved []string) {
		for _, warning := range lint.Namespace(ns, unserved) {
			if places[warning] == nil {
				found = append(found, warning)
			}
			places[warning] = append(places[warning], place)
		}
	}
	for i, ns := range t.Tenant.Namespaces() {
		if ns.IsHome() {
			judge(ns, "", t.Reports[i].UnservedKeys)
		} else if !ns.Dropped && ns.Record.Request == nil && ns.Claim.Verdict != tenancy.Conflict {
			judge(ns, ns.Name, t.Reports[i].UnservedKeys)
		}
	}
	if t.Tenant.Offer != nil {
		judge(t.Tenant.Offer, t.Config.DerivedNamespace("*"), nil)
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
