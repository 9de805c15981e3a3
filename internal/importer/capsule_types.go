package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
)

// tenant is a Capsule Tenant, as far as its meaning is known here.
type tenant struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            tenantSpec        `json:"spec"`
	// Status is decoded apart, since its other fields are of no concern.
	Status json.RawMessage `json:"status"`
	status tenantStatus
}

type tenantStatus struct {
	ObservedGeneration int64    `json:"observedGeneration"`
	Namespaces         []string `json:"namespaces"`
	Spaces             []struct {
		Name string `json:"name"`
	} `json:"spaces"`
	Owners     []owner `json:"owners"`
	Promotions []struct {
		owner   `json:",inline"`
		Targets []string `json:"targets"`
	} `json:"promotions"`
	// Classes has, by storage, priority, runtime and device, the names that the Tenant's selectors match.
	Classes map[string][]string `json:"classes"`
}

type tenantOwner struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              owner `json:"spec"`
}

// setting is a field that has no equal. Capsule writes many of them out, empty.
type setting = json.RawMessage

var emptyValue = regexp.MustCompile(`^(null|false|""|\[\]|\{\}|)$`)

type tenantSpec struct {
	Owners      []owner   `json:"owners"`
	Bindings    []binding `json:"additionalRoleBindings"`
	Permissions struct {
		MatchOwners []metav1.LabelSelector `json:"matchOwners"`
		// Those that it has promoted are in the status.
		AllowPromotion bool `json:"allowOwnerPromotion"`
	} `json:"permissions"`
	Rules      []rule           `json:"rules"`
	Namespaces namespaceOptions `json:"namespaceOptions"`
	Quotas     struct {
		Scope string      `json:"scope"`
		Items []quotaSpec `json:"items"`
	} `json:"resourceQuotas"`
	Limits struct {
		Items []limitsSpec `json:"items"`
	} `json:"limitRanges"`
	NetworkPolicies struct {
		Items []networkingv1.NetworkPolicySpec `json:"items"`
	} `json:"networkPolicies"`
	Services        serviceOptions    `json:"serviceOptions"`
	Ingresses       ingressOptions    `json:"ingressOptions"`
	Registries      *allowList        `json:"containerRegistries"`
	StorageClasses  *classList        `json:"storageClasses"`
	PriorityClasses *classList        `json:"priorityClasses"`
	RuntimeClasses  *classList        `json:"runtimeClasses"`
	DeviceClasses   *classList        `json:"deviceClasses"`
	NodeSelector    map[string]string `json:"nodeSelector"`
	Cordoned        bool              `json:"cordoned"`
	// These two lose nothing: an adopted namespace outlives its UserConfig, and members name no namespace.
	PreventDeletion   bool `json:"preventDeletion"`
	ForceTenantPrefix bool `json:"forceTenantPrefix"`

	// Data is only for Capsule's templates.
	Data setting `json:"data"`

	ImagePullPolicies setting `json:"imagePullPolicies"`
	PodOptions        setting `json:"podOptions"`
	GatewayOptions    setting `json:"gatewayOptions"`
}

type binding struct {
	ClusterRole string           `json:"clusterRoleName"`
	Subjects    []rbacv1.Subject `json:"subjects"`
	Labels      setting          `json:"labels"`
	Annotations setting          `json:"annotations"`
}

type rule struct {
	Selector *metav1.LabelSelector `json:"namespaceSelector"`
	// Audience narrows Enforce alone.
	Audience setting `json:"audience"`
	Quotas   []struct {
		quotaSpec `json:",inline"`
		Name      string `json:"name"`
	} `json:"quota"`
	Permissions struct {
		Bindings   []binding `json:"bindings"`
		Promotions setting   `json:"promotions"`
	} `json:"permissions"`
	Enforce enforcement `json:"enforce"`
}

type enforcement struct {
	Action    string `json:"action"`
	Workloads struct {
		Targets    []string     `json:"targets"`
		Registries []expression `json:"registries"`
		Resources  setting      `json:"resources"`
		QoSClasses setting      `json:"qosClasses"`
		Schedulers setting      `json:"schedulers"`
	} `json:"workloads"`
	Services struct {
		Types         []string `json:"types"`
		LoadBalancers setting  `json:"loadBalancers"`
		ExternalIPs   setting  `json:"externalIPs"`
		ExternalNames setting  `json:"externalNames"`
		NodePorts     setting  `json:"nodePorts"`
	} `json:"services"`
	Metadata []metadataRule `json:"metadata"`
	Ingress  struct {
		Types     []string     `json:"types"`
		Hostnames []expression `json:"hostnames"`
	} `json:"ingress"`
}

// expression matches a value that is listed, or that the regular expression matches anywhere.
type expression struct {
	Exact  []string `json:"exact"`
	Regex  string   `json:"exp"`
	Negate bool     `json:"negate"`
	// PullPolicies is only for a registry.
	PullPolicies setting `json:"policy"`
}

type metadataRule struct {
	APIGroups   []string             `json:"apiGroups"`
	Kinds       []string             `json:"kinds"`
	Labels      map[string]valueRule `json:"labels"`
	Annotations map[string]valueRule `json:"annotations"`
}

type valueRule struct {
	Required bool         `json:"required"`
	Values   []expression `json:"values"`
	Default  *string      `json:"default"`
	Managed  *string      `json:"managed"`
}

type metadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

type owner struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// ClusterRoles is nil where Capsule's default holds.
	ClusterRoles  []string `json:"clusterRoles"`
	ProxySettings setting  `json:"proxySettings"`
	Labels        setting  `json:"labels"`
	Annotations   setting  `json:"annotations"`
}

type namespaceOptions struct {
	Metadata     metadata `json:"additionalMetadata"`
	MetadataList []struct {
		metadata `json:",inline"`
		Selector *metav1.LabelSelector `json:"namespaceSelector"`
	} `json:"additionalMetadataList"`
	Quota setting `json:"quota"`
	// These bind only owners who edit a Namespace, which no member can.
	ForbiddenLabels      setting `json:"forbiddenLabels"`
	ForbiddenAnnotations setting `json:"forbiddenAnnotations"`
	RequiredMetadata     setting `json:"requiredMetadata"`

	ManagedMetadataOnly bool `json:"managedMetadataOnly"`
}

type serviceOptions struct {
	// Each type is allowed unless it is false.
	Allowed struct {
		NodePort     *bool `json:"nodePort"`
		LoadBalancer *bool `json:"loadBalancer"`
		ExternalName *bool `json:"externalName"`
	} `json:"allowedServices"`
	ExternalIPs *struct {
		Allowed []string `json:"allowed"`
	} `json:"externalIPs"`
	Metadata             setting `json:"additionalMetadata"`
	ForbiddenLabels      setting `json:"forbiddenLabels"`
	ForbiddenAnnotations setting `json:"forbiddenAnnotations"`
}

type ingressOptions struct {
	Classes        *classList `json:"allowedClasses"`
	Hostnames      *allowList `json:"allowedHostnames"`
	CollisionScope string     `json:"hostnameCollisionScope"`
	AllowWildcards bool       `json:"allowWildcardHostnames"`
}

// allowList admits a value that is listed, or that the expression matches anywhere.
type allowList struct {
	Allowed []string `json:"allowed"`
	Regex   string   `json:"allowedRegex"`
}

// classList also admits the classes that its labels select.
type classList struct {
	allowList            `json:",inline"`
	metav1.LabelSelector `json:",inline"`
	Default              string `json:"default"`
}

// mostUnknown is where the decoder stops listing fields.
const mostUnknown = 100

// decodeTenant also returns the paths of the fields that it does not know.
func decodeTenant(encoded []byte) (t tenant, unknown []string, err error) {
	strict, err := kjson.UnmarshalStrict(encoded, &t, kjson.DisallowUnknownFields)
	if len(strict) >= mostUnknown {
		return t, nil, fmt.Errorf("has %d or more fields that the importer does not know", mostUnknown)
	}
	for _, problem := range strict {
		if field, ok := errors.AsType[kjson.FieldError](problem); ok {
			unknown = append(unknown, field.FieldPath())
		}
	}
	if err != nil || len(t.Status) == 0 {
		return t, unknown, inUsersWords(err, encoded)
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(t.Status, &t.status); err != nil {
		return t, nil, fmt.Errorf("status.%w", inUsersWords(err, t.Status))
	}
	return t, unknown, nil
}

// inUsersWords leaves Go's names out of a decoder's error.
func inUsersWords(err error, encoded []byte) error {
	if timestamp, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%s: %.70q is not a valid time, such as 2026-01-31T12:00:00Z", timeFieldWith(timestamp.Value, encoded), timestamp.Value)
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	wanted := map[reflect.Kind]string{reflect.String: "text; put it in quotes", reflect.Bool: "true or false", reflect.Slice: "a list", reflect.Map: "an object", reflect.Struct: "an object"}[wrong.Type.Kind()]
	if wanted == "" {
		wanted = "a whole number"
	}
	return fmt.Errorf("%s: must be %s", strings.TrimPrefix(wrong.Field, "."), wanted)
}

var timeField = regexp.MustCompile(`"(\w*[tT]ime(?:stamp)?)":\s*("(?:[^"\\]|\\.)*")`)

// timeFieldWith finds the field that holds a value, which the decoder does not name for a time.
func timeFieldWith(value string, encoded []byte) string {
	for _, match := range timeField.FindAllSubmatch(encoded, -1) {
		var held string
		if json.Unmarshal(match[2], &held) == nil && held == value {
			return string(match[1])
		}
	}
	return "a timestamp"
}
