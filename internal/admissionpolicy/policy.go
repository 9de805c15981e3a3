// Package admissionpolicy builds the admission policies that take the place of a webhook. A Namespace carries
// its lists and exceptions as annotations, and the policies, which are the same for all, read them. It is pure.
package admissionpolicy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Level is one of the two fields that hold a Policy, or other rules that hold inside a namespace.
type Level struct {
	// Field is its name in the spec.
	Field string
	// Warns says that nothing is refused.
	Warns bool
	// Always says that its admission policy is made before any namespace needs it.
	Always     bool
	key, label string
}

// The levels.
var (
	Deny   = Level{Field: "policy", key: "policy"}
	Warn   = Level{Field: "policyWarn", key: "policy-warn", Warns: true}
	Levels = []Level{Deny, Warn}
	// Guard has no lists, and no field declares it.
	Guard = Level{Field: "guard", key: "guard"}
	// Baseline holds in every tenant's namespace.
	Baseline = Level{Field: "baseline", key: "baseline", Always: true}
	// Quarantine keeps closed what a quarantine has closed.
	Quarantine = Level{Field: "quarantine", key: "quarantine", Always: true, label: v1alpha1.LabelClosed}
	// Applied keeps members from writing the objects that the manager applies server-side.
	Applied = Level{Field: "protection of applied objects", key: "applied", Always: true, label: v1alpha1.LabelBaseline}
	// Kept has all that the manager keeps admission policies for.
	Kept = []Level{Baseline, Deny, Warn, Guard, Quarantine, Applied}
)

// Label is on each Namespace that has this level.
func (l Level) Label() string { return cmp.Or(l.label, v1alpha1.Domain+"/"+l.key) }

// Name is that of the level's admission policy, and of its binding.
func (l Level) Name() string { return "zoperator-" + l.key }

func (l Level) annotation(field string) string { return l.key + "." + v1alpha1.Domain + "/" + field }

// Of returns nil if the spec does not have this level.
func (l Level) Of(spec *v1alpha1.UserConfigSpec) *v1alpha1.Policy {
	switch l {
	case Deny:
		return spec.Policy
	case Warn:
		return spec.PolicyWarn
	default:
		return nil
	}
}

// Merge lays a later layer over an earlier one, field by field. Either may be nil.
func Merge(earlier, later *v1alpha1.Policy) *v1alpha1.Policy {
	if earlier == nil || later == nil {
		return cmp.Or(later, earlier)
	}
	merged := v1alpha1.Policy{
		Registries:      either(earlier.Registries, later.Registries),
		Hostnames:       either(earlier.Hostnames, later.Hostnames),
		StorageClasses:  either(earlier.StorageClasses, later.StorageClasses),
		IngressClasses:  either(earlier.IngressClasses, later.IngressClasses),
		PriorityClasses: either(earlier.PriorityClasses, later.PriorityClasses),
		RuntimeClasses:  either(earlier.RuntimeClasses, later.RuntimeClasses),
		DeviceClasses:   either(earlier.DeviceClasses, later.DeviceClasses),
		ServiceTypes:    either(earlier.ServiceTypes, later.ServiceTypes),
		Tolerations:     either(earlier.Tolerations, later.Tolerations),
		NodeSelector:    later.NodeSelector,
	}
	if later.NodeSelector == nil {
		merged.NodeSelector = earlier.NodeSelector
	}
	return &merged
}

func either[T any](earlier, later []T) []T {
	if later == nil {
		return earlier
	}
	return later
}

// NoClass stands for the entry "" in a list, which would otherwise be lost between commas.
const NoClass = "<none>"

// hubAliases are Docker Hub's names beside docker.io.
var hubAliases = []string{"index.docker.io", "registry-1.docker.io", "registry.hub.docker.com"}

// Lists returns the fields that are set, by name, with the tenant's name and the namespace's short name filled in.
// A nodeSelector's entries are key=value.
func Lists(policy *v1alpha1.Policy, tenant, short string) map[string][]string {
	lists := map[string][]string{}
	if policy == nil {
		return lists
	}
	fill := strings.NewReplacer("{tenant}", tenant, "{namespace}", short)
	addList(lists, "registries", policy.Registries, fill)
	addList(lists, "hostnames", policy.Hostnames, fill)
	addList(lists, "storageClasses", policy.StorageClasses, fill)
	addList(lists, "ingressClasses", policy.IngressClasses, fill)
	addList(lists, "priorityClasses", policy.PriorityClasses, fill)
	addList(lists, "runtimeClasses", policy.RuntimeClasses, fill)
	addList(lists, "deviceClasses", policy.DeviceClasses, fill)
	addList(lists, "serviceTypes", policy.ServiceTypes, fill)
	addList(lists, "tolerations", policy.Tolerations, fill)
	var selector []string
	for _, key := range slices.Sorted(maps.Keys(policy.NodeSelector)) {
		selector = append(selector, key+"="+string(policy.NodeSelector[key]))
	}
	addList(lists, "nodeSelector", selector, fill)
	for i, registry := range lists["registries"] {
		if host, _, _ := strings.Cut(registry, "/"); slices.Contains(hubAliases, host) {
			lists["registries"][i] = "docker.io" + strings.TrimPrefix(registry, host)
		}
		// docker.io/nginx is both an organisation and a way to write the image docker.io/library/nginx.
		if name, onHub := strings.CutPrefix(lists["registries"][i], "docker.io/"); onHub && name != "library" && !strings.Contains(name, "/") {
			lists["registries"] = append(lists["registries"], "docker.io/library/"+name)
		}
	}
	return lists
}

func addList[T ~string](lists map[string][]string, field string, entries []T, fill *strings.Replacer) {
	if entries == nil {
		return
	}
	lists[field] = make([]string, len(entries))
	for i, entry := range entries {
		lists[field][i] = cmp.Or(fill.Replace(string(entry)), NoClass)
	}
}

// Stamp puts a tenant's policy of this level, if it has one, on its Namespace. The schema keeps commas out of the entries.
func (l Level) Stamp(namespace *metav1.ObjectMeta, spec *v1alpha1.UserConfigSpec, tenant, short string) {
	policy := l.Of(spec)
	if policy == nil {
		return
	}
	metav1.SetMetaDataLabel(namespace, l.Label(), "true")
	for field, entries := range Lists(policy, tenant, short) {
		metav1.SetMetaDataAnnotation(namespace, l.annotation(field), strings.Join(entries, ","))
	}
}

// IsOn reports whether a Namespace has a list for the field, though it may be empty.
func (l Level) IsOn(namespace metav1.Object, field string) bool {
	_, found := namespace.GetAnnotations()[l.annotation(field)]
	return found
}

// ListsOn returns the lists that a Namespace has, by field.
func (l Level) ListsOn(namespace metav1.Object) map[string][]string {
	lists := map[string][]string{}
	for key := range namespace.GetAnnotations() {
		if field, is := strings.CutPrefix(key, l.annotation("")); is {
			lists[field] = l.ListOn(namespace, field)
		}
	}
	return lists
}

// ListOn returns the entries of one field, as a Namespace has them.
func (l Level) ListOn(namespace metav1.Object, field string) []string {
	if list := namespace.GetAnnotations()[l.annotation(field)]; list != "" {
		return strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	}
	return nil
}

// Covers reports whether a list has the value, or a wildcard above it.
func Covers(list []string, value string) bool {
	return slices.ContainsFunc(list, func(entry string) bool {
		return entry == value || strings.HasPrefix(entry, "*.") && strings.HasSuffix(value, entry[1:])
	})
}
