package admissionpolicy

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a kind of object that rules judge.
type Kind struct {
	Group, Name, Resource string
	// Optional says that a cluster may lack it, or serve it in an earlier version than v1.
	Optional bool
}

// The kinds.
var (
	Pod           = Kind{Name: "Pod", Resource: "pods"}
	Service       = Kind{Name: "Service", Resource: "services"}
	Claim         = Kind{Name: "PersistentVolumeClaim", Resource: "persistentvolumeclaims"}
	Secret        = Kind{Name: "Secret", Resource: "secrets"}
	NetworkPolicy = Kind{Group: "networking.k8s.io", Name: "NetworkPolicy", Resource: "networkpolicies"}
	tokenRequest  = Kind{Name: "TokenRequest", Resource: "serviceaccounts/token"}

	// PodKinds has the workloads before what they make.
	PodKinds = []Kind{
		{Group: "apps", Name: "Deployment", Resource: "deployments"},
		{Group: "apps", Name: "StatefulSet", Resource: "statefulsets"},
		{Group: "apps", Name: "DaemonSet", Resource: "daemonsets"},
		{Group: "apps", Name: "ReplicaSet", Resource: "replicasets"},
		{Group: "batch", Name: "CronJob", Resource: "cronjobs"},
		{Group: "batch", Name: "Job", Resource: "jobs"},
		{Name: "ReplicationController", Resource: "replicationcontrollers"},
		Pod,
	}
	// RouteKinds are those that serve host names.
	RouteKinds = []Kind{
		{Group: "networking.k8s.io", Name: "Ingress", Resource: "ingresses"},
		{Group: "gateway.networking.k8s.io", Name: "HTTPRoute", Resource: "httproutes", Optional: true},
		{Group: "gateway.networking.k8s.io", Name: "GRPCRoute", Resource: "grpcroutes", Optional: true},
		{Group: "gateway.networking.k8s.io", Name: "TLSRoute", Resource: "tlsroutes", Optional: true},
		{Group: "route.openshift.io", Name: "Route", Resource: "routes", Optional: true},
	}
	// StoredKinds are all that the baseline judges and a namespace holds.
	StoredKinds = slices.Concat(PodKinds, RouteKinds, []Kind{Service, Claim, NetworkPolicy, Secret})
)

// Versions returns the kind in each version that may serve it, the newest first.
func (k Kind) Versions() (versions []schema.GroupVersionKind) {
	for _, version := range []string{"v1", "v1beta1", "v1alpha3", "v1alpha2"} {
		if versions = append(versions, schema.GroupVersionKind{Group: k.Group, Version: version, Kind: k.Name}); !k.Optional {
			break
		}
	}
	return versions
}

func matchingKinds(kinds []Kind) (rules []admissionv1.NamedRuleWithOperations) {
	for _, kind := range kinds {
		if i := slices.IndexFunc(rules, func(rule admissionv1.NamedRuleWithOperations) bool { return rule.APIGroups[0] == kind.Group }); i >= 0 {
			rules[i].Resources = append(rules[i].Resources, kind.Resource)
		} else {
			rules = append(rules, matching(kind.Group, kind.Resource))
		}
	}
	return rules
}

func namesOf(kinds []Kind) (names []string) {
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}
