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
	Status          json.RawMessage   `json:"status"`
}

// setting is a field that has no equal. Capsule writes many of them out, empty.
type setting = json.RawMessage

var emptyValue = regexp.MustCompile(`^(null|false|""|\[\]|\{\}|)$`)

type tenantSpec struct {
	Owners   []owner `json:"owners"`
	Bindings []struct {
		ClusterRole string           `json:"clusterRoleName"`
		Subjects    []rbacv1.Subject `json:"subjects"`
		Labels      setting          `json:"labels"`
		Annotations setting          `json:"annotations"`
	} `json:"additionalRoleBindings"`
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
	NodeSelector    map[string]string `json:"nodeSelector"`
	Cordoned        bool              `json:"cordoned"`
	// These two lose nothing: an adopted namespace outlives its UserConfig, and members name no namespace.
	PreventDeletion   bool `json:"preventDeletion"`
	ForceTenantPrefix bool `json:"forceTenantPrefix"`

	ImagePullPolicies setting `json:"imagePullPolicies"`
	RuntimeClasses    setting `json:"runtimeClasses"`
	DeviceClasses     setting `json:"deviceClasses"`
	PodOptions        setting `json:"podOptions"`
	GatewayOptions    setting `json:"gatewayOptions"`
	Permissions       setting `json:"permissions"`
	Rules             setting `json:"rules"`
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
	Metadata struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"additionalMetadata"`
	Quota        setting `json:"quota"`
	MetadataList setting `json:"additionalMetadataList"`
	// These bind only owners who edit a Namespace, which no member can.
	ForbiddenLabels      setting `json:"forbiddenLabels"`
	ForbiddenAnnotations setting `json:"forbiddenAnnotations"`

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
	return t, unknown, inUsersWords(err, encoded)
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
