package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// TenantTemplate holds objects of any kind, which each tenant that names it gets. An edit reaches all of them.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Scope",type=string,JSONPath=`.spec.scope`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The objects, and what a tenant can set in them.
	// +required
	Spec TenantTemplateSpec `json:"spec"`

	// Whether the template compiles. Written by the operator.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status TenantTemplateStatus `json:"status,omitzero"`
}

// TenantTemplateList is a list of TenantTemplates.
// +kubebuilder:object:root=true
type TenantTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantTemplate `json:"items"`
}

// TenantTemplateSpec holds a template's objects and parameters.
type TenantTemplateSpec struct {
	// Namespace makes the objects in each namespace that has the template. Tenant makes them
	// once for a tenant, and they may be cluster-scoped or in a namespace that is no other tenant's.
	// +kubebuilder:default=Namespace
	// +optional
	Scope TemplateScope `json:"scope,omitempty"`

	// Whether new access waits until the objects are in place and healthy.
	// +optional
	Guardrail bool `json:"guardrail,omitempty"`

	// What a tenant can set. An expression reads one as params.<name>.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	Parameters []TemplateParameter `json:"parameters,omitempty"`

	// Manifests. In a string, ${...} is a CEL expression, and $${ is a literal ${.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +required
	Objects []runtime.RawExtension `json:"objects"`
}

// TemplateScope says how often a template's objects are made.
// +kubebuilder:validation:Enum=Namespace;Tenant
type TemplateScope string

// The scopes.
const (
	ScopeNamespace TemplateScope = "Namespace"
	ScopeTenant    TemplateScope = "Tenant"
)

// TemplateParameter is a value that a tenant can set.
type TemplateParameter struct {
	// The name, such as repos or scrapeInterval.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-zA-Z][a-zA-Z0-9_]*$') && !(self in ['in', 'true', 'false', 'null'])",message="must be a letter followed by letters, digits and underscores, such as scrapeInterval, and none of in, true, false and null"
	// +required
	Name string `json:"name"`

	// What it is for.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Description string `json:"description,omitempty"`

	// The type that a value must have. If unset, that of the default, or any if there is no default.
	// +optional
	Type ParameterType `json:"type,omitempty"`

	// The value where no layer sets one. A parameter with no default is required.
	// +optional
	Default *apiextensionsv1.JSON `json:"default,omitempty"`
}

// ParameterType is a type of JSON value.
// +kubebuilder:validation:Enum=string;integer;number;boolean;list;object
type ParameterType string

// TenantTemplateStatus is how a template stands by itself. What becomes of its objects is in each tenant's status.
type TenantTemplateStatus struct {
	// The generation that this status is about, or -1 before the operator has seen any.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Ready, and Stalled while the template has a mistake.
	// +kubebuilder:validation:MaxItems=4
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Template asks for the objects of a TenantTemplate.
type Template struct {
	// The name of the TenantTemplate.
	// +required
	Name ObjectName `json:"name"`

	// Values for its parameters. Each wins over an earlier layer's value for the same parameter.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Values map[string]apiextensionsv1.JSON `json:"values,omitempty"`
}
