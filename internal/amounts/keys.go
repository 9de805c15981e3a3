package amounts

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

// Read returns the key as Kubernetes must be given it. For one that limits nothing and has no one sensible reading, it says what to write.
// The schema admits only good keys among those with no slash.
func Read(key string) (read, remedy string) {
	prefix, name, qualified := strings.Cut(key, "/")
	if first, rest, dotted := strings.Cut(prefix, "."); qualified && (first == "request" || first == "limit") && (!dotted || strings.Contains(rest, ".")) {
		if read, remedy = Read(first + "s" + key[len(first):]); remedy != "" {
			read = key
		}
		return read, remedy
	}
	switch class, _, namesClass := strings.Cut(prefix, ".storageclass"); {
	case !qualified, prefix == "openshift.io", prefix == "requests.deviceclass.resource.kubernetes.io":
		return key, ""
	case prefix == "count":
		return readCount(key, strings.ToLower(name))
	case namesClass:
		return readStorageClass(key, class, name)
	case strings.HasSuffix(prefix, deviceClassSuffix):
		return prefix + "/devices", ""
	case (prefix == "requests" || prefix == "limits") && slices.Contains(compute, name), key == "requests/storage":
		return prefix + "." + name, ""
	case prefix == "requests", prefix == "limits":
		return key, "Write a key such as " + prefix + ".cpu"
	case slices.Contains(countable[prefix], name):
		return "count/" + name + "." + prefix, ""
	case strings.HasSuffix(prefix, "kubernetes.io"):
		return key, "Kubernetes counts no resource of that domain, so remove it"
	case strings.HasPrefix(prefix, "requests."):
		return key, ""
	case !strings.Contains(prefix, "."), strings.HasSuffix(prefix, ".k8s.io"):
		return key, "To count objects, write count/<plural>.<group>"
	default:
		// A device's request is its limit.
		return "requests." + strings.TrimPrefix(key, "limits."), ""
	}
}

func readStorageClass(key, class, name string) (read, remedy string) {
	switch name {
	case "storage":
		return strings.TrimPrefix(class, "requests.") + storageClassSuffix + "/requests.storage", ""
	case "requests.storage", "persistentvolumeclaims":
		return class + storageClassSuffix + "/" + name, ""
	default:
		return key, "Write " + class + storageClassSuffix + "/requests.storage or " + class + storageClassSuffix + "/persistentvolumeclaims"
	}
}

func readCount(key, name string) (read, remedy string) {
	resource, group, _ := strings.Cut(name, ".")
	if name == "events" || name == "events.events.k8s.io" {
		return key, "Kubernetes never counts Events, so remove it"
	}
	// Any other group may be a CRD's, which only the cluster knows.
	bare := strings.TrimPrefix(strings.TrimPrefix(group, "v1"), ".")
	if _, builtIn := countable[bare]; slices.Contains(countable[group], resource) || !builtIn && !slices.Contains([]string{"core", "extensions", "networking", "rbac"}, bare) {
		return "count/" + name, ""
	}
	if like := countKeyLike(resource); like != "" {
		return like, ""
	}
	if group == "" {
		return key, "Write count/<plural>.<group>, as kubectl api-resources lists it"
	}
	return key, ""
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

// Misspelt reports whether Kubernetes would count nothing for the key as it is written, though it has a reading.
func Misspelt(key string) bool {
	read, _ := Read(key)
	return read != key
}

var compute = []string{"cpu", "memory", "ephemeral-storage"}

// Canonical gives one name to the keys that limit the same thing. pods and count/pods differ: only the second counts pods that have ended.
func Canonical(key string) string {
	switch key, _ = Read(key); {
	case slices.Contains(compute, key), strings.HasPrefix(key, "hugepages-"):
		return "requests." + key
	case key != "pods" && slices.Contains(countable[""], key):
		return "count/" + key
	default:
		return key
	}
}

// Merge lets a later layer's key replace an earlier one's in any spelling.
func Merge(earlier, later v1alpha1.Quota) v1alpha1.Quota {
	if len(earlier) == 0 {
		return later
	} else if len(later) == 0 {
		return earlier
	}
	replaced, merged := make(map[string]bool, len(later)), maps.Clone(later)
	for key := range later {
		replaced[Canonical(key)] = true
	}
	for key, amount := range earlier {
		if !replaced[Canonical(key)] {
			merged[key] = amount
		}
	}
	return merged
}

// Respelt returns the quota with each key as it is read, but for those that are to stay. Of two that are read alike the lower holds, as in Kubernetes.
func Respelt(quota v1alpha1.Quota, stays func(key string) bool) v1alpha1.Quota {
	var misspelt []string
	for key := range quota {
		if Misspelt(key) {
			misspelt = append(misspelt, key)
		}
	}
	if slices.Sort(misspelt); misspelt != nil {
		quota = maps.Clone(quota)
	}
	for _, key := range slices.DeleteFunc(misspelt, stays) {
		if read, _ := Read(key); quota[read] == "" || wellFormed.MatchString(string(quota[read])) && wellFormed.MatchString(string(quota[key])) && above(quota[read], quota[key]) {
			quota[read] = quota[key]
		}
		delete(quota, key)
	}
	return quota
}
