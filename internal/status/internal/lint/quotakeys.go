package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// countable has, by group, the built-in resources that a count/ key can limit.
var countable = map[string][]string{
	"": {
		"configmaps", "endpoints", "limitranges", "persistentvolumeclaims", "pods", "podtemplates",
		"replicationcontrollers", "resourcequotas", "secrets", "serviceaccounts", "services",
	},
	"apps":                      {"controllerrevisions", "daemonsets", "deployments", "replicasets", "statefulsets"},
	"autoscaling":               {"horizontalpodautoscalers"},
	"batch":                     {"cronjobs", "jobs"},
	"networking.k8s.io":         {"ingresses", "networkpolicies"},
	"policy":                    {"poddisruptionbudgets"},
	"rbac.authorization.k8s.io": {"rolebindings", "roles"},
	"coordination.k8s.io":       {"leases"},
	"discovery.k8s.io":          {"endpointslices"},
}

const (
	storageClassSuffix = ".storageclass.storage.k8s.io"
	deviceClassSuffix  = ".deviceclass.resource.k8s.io"
)

func (f *findings) addQuotaKeys(field string, quota v1alpha1.Quota) {
	for _, key := range slices.Sorted(maps.Keys(quota)) {
		if remedy := remedyForKey(key); remedy != "" {
			f.add(v1alpha1.WarningQuotaKeyUnused, "%s has the key %s, which limits nothing. %s", field, key, remedy)
		}
	}
}

func (f *findings) addUnservedKeys(keys []string) {
	for _, key := range keys {
		if remedyForKey(key) == "" {
			f.add(v1alpha1.WarningQuotaKeyUnused, "the quota key %s limits nothing, since the cluster has no such namespaced resource. "+
				"Write count/<plural>.<group> as kubectl api-resources lists it, or install its CRD", key)
		}
	}
}

// remedyForKey is empty for a key that may be counted. The schema admits only good keys among those with no slash.
func remedyForKey(key string) string {
	prefix, name, qualified := strings.Cut(key, "/")
	switch class, _, namesClass := strings.Cut(prefix, ".storageclass"); {
	case !qualified, prefix == "openshift.io":
		return ""
	case prefix == "count":
		return remedyForCount(name)
	case strings.HasSuffix(prefix, storageClassSuffix) && (name == "requests.storage" || name == "persistentvolumeclaims"):
		return ""
	case namesClass:
		return "Write " + class + storageClassSuffix + "/requests.storage or " + class + storageClassSuffix + "/persistentvolumeclaims"
	case strings.HasSuffix(prefix, deviceClassSuffix) && name == "devices", prefix == "requests.deviceclass.resource.kubernetes.io":
		return ""
	case strings.HasSuffix(prefix, deviceClassSuffix):
		return "Write " + prefix + "/devices"
	case prefix == "requests", prefix == "limits":
		return "Write " + prefix + "." + name
	case strings.HasSuffix(prefix, "kubernetes.io"):
		return "Kubernetes counts no resource of that domain, so remove it"
	case strings.HasPrefix(prefix, "requests."):
		return ""
	case !strings.Contains(prefix, "."):
		return "To count objects, write count/<plural>.<group>"
	default:
		return "Write requests." + strings.TrimPrefix(key, "limits.")
	}
}

func remedyForCount(name string) string {
	resource, group, _ := strings.Cut(name, ".")
	if slices.Contains(countable[group], resource) {
		return ""
	}
	if name == "events" || name == "events.events.k8s.io" {
		return "Kubernetes never counts Events, so remove it"
	}
	// Any other group may be a CRD's, which only the cluster knows.
	bare := strings.TrimPrefix(strings.TrimPrefix(group, "v1"), ".")
	if _, builtIn := countable[bare]; !builtIn && !slices.Contains([]string{"core", "extensions", "networking", "rbac"}, bare) {
		if lower := strings.ToLower(name); lower != name {
			return "Write it in lower case, with the plural: count/<plural>.<group>"
		}
		return ""
	}
	if key := countKeyLike(strings.ToLower(resource)); key != "" {
		return "Write " + key
	}
	if group == "" {
		return "Write count/<plural>.<group>, as kubectl api-resources lists it"
	}
	return ""
}

// countKeyLike returns the key for a built-in resource that is named in the plural or the singular.
func countKeyLike(name string) string {
	for group, resources := range countable {
		for _, plural := range []string{name, name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies"} {
			if slices.Contains(resources, plural) {
				return strings.TrimSuffix("count/"+plural+"."+group, ".")
			}
		}
	}
	return ""
}
