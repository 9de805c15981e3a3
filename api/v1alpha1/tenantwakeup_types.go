package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantWakeup keeps the namespace that it is in awake for a while. Deleting it ends that.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="For",type=string,JSONPath=`.spec.for`
// +kubebuilder:printcolumn:name="Until",type=string,JSONPath=`.status.until`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TenantWakeup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What is asked for.
	// +required
	Spec TenantWakeupSpec `json:"spec"`

	// The answer. Written by the operator.
	// +kubebuilder:default={"observedGeneration":-1,"conditions":{{"type":"Ready","status":"Unknown","reason":"NotObserved","message":"No answer yet. A wakeup counts only in a tenant's namespace","lastTransitionTime":"1970-01-01T00:00:00Z"}}}
	// +optional
	Status TenantWakeupStatus `json:"status,omitzero"`
}

// TenantWakeupList is a list of TenantWakeups.
// +kubebuilder:object:root=true
type TenantWakeupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantWakeup `json:"items"`
}

// TenantWakeupSpec is all that a member can choose.
type TenantWakeupSpec struct {
	// How long after this object's creation the namespace may sleep again, such as 90m or 2h. At most 12h.
	// +kubebuilder:validation:XValidation:rule="!self.contains('d') && (!self.matches('^([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$') || self != '' && duration(self) > duration('0s') && duration(self) <= duration('12h'))",message="must be above zero and at most 12h"
	// +required
	For Duration `json:"for"`
}

// TenantWakeupStatus is the answer to a wakeup.
type TenantWakeupStatus struct {
	// The generation that this status is about, or -1 before the operator has seen any.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// When the wakeup ends, or ended.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`

	// Ready, once the wakeup has taken effect. It stays so after its end.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
