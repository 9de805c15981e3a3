package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantProfile holds defaults for every UserConfig that names it. An edit reaches all of them.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type TenantProfile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What the profile's tenants get.
	// +required
	Spec TenantProfileSpec `json:"spec"`
}

// TenantProfileList is a list of TenantProfiles.
// +kubebuilder:object:root=true
type TenantProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantProfile `json:"items"`
}

// TenantProfileSpec has fields of a UserConfig, in the same shapes.
type TenantProfileSpec struct {
	// Hard limits for each namespace. A tenant's own value for a key wins.
	// +optional
	ResourceQuota Quota `json:"resourceQuota,omitempty"`

	// Bounds and defaults for each container. A tenant's own replaces it.
	// +optional
	LimitRange *LimitRange `json:"limitRange,omitempty"`

	// Traffic to allow, beside a tenant's own rules.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	NetworkPolicy []NetworkRule `json:"networkPolicy,omitzero"`

	// What may run and be exposed in each namespace. A tenant's own field replaces the profile's.
	// +optional
	Policy *Policy `json:"policy,omitempty"`

	// As policy, but the API server only warns.
	// +optional
	PolicyWarn *Policy `json:"policyWarn,omitempty"`

	// Members of every tenant. A tenant's own entry for the same subject wins.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Members []Member `json:"members,omitempty"`

	// Add-ons for every tenant. A tenant's own entry of the same name wins.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	// +optional
	Addons []Addon `json:"addons,omitempty"`

	// Metadata and the Pod Security level for each namespace. A tenant's own values win.
	// +optional
	Namespace *NamespaceSettings `json:"namespace,omitempty"`
}
