package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantNamespace asks for the namespace <tenant>--<name>. It counts only in the home
// namespace of a tenant that has selfService. Deleting it deletes that namespace: at once if it has a deadline, and else after a grace period.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=tns
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.status.namespace`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 60 && !self.metadata.name.contains('.') && !self.metadata.name.contains('--')",message="metadata.name must have at most 60 characters, no dot and no --, such as pr-42"
// +kubebuilder:validation:XValidation:rule="!(self.metadata.name in ['home', 'requested', 'namespace']) && !self.metadata.name.endsWith('-namespace')",message="metadata.name must not be home, requested or namespace, or end in -namespace"
type TenantNamespace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What is asked for.
	// +optional
	Spec TenantNamespaceSpec `json:"spec,omitzero"`

	// The answer. Written by the operator.
	// +kubebuilder:default={"observedGeneration":-1,"conditions":{{"type":"Ready","status":"Unknown","reason":"NotObserved","message":"No answer yet. A request counts only in the home namespace of a tenant that has selfService","lastTransitionTime":"1970-01-01T00:00:00Z"}}}
	// +optional
	Status TenantNamespaceStatus `json:"status,omitzero"`
}

// TenantNamespaceList is a list of TenantNamespaces.
// +kubebuilder:object:root=true
type TenantNamespaceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantNamespace `json:"items"`
}

// TenantNamespaceSpec is all that a member can choose.
type TenantNamespaceSpec struct {
	// How long after this request's creation the namespace is deleted, such as 48h. It is
	// at most, and by default, the tenant's maxLifetime. With neither, the namespace stays.
	// +kubebuilder:validation:XValidation:rule="self.matches('[1-9]')",message="must be above zero; leave it out for the longest that is allowed"
	// +optional
	Lifetime Duration `json:"lifetime,omitempty"`
}

// TenantNamespaceStatus is the answer to a request.
type TenantNamespaceStatus struct {
	// The generation that this status is about, or -1 before the operator has seen any.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// The namespace, while the request has one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// When the namespace is deleted with all in it, or was.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// Ready, and while they are true Reconciling and Stalled.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
