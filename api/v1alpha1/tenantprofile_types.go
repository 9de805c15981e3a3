package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantProfile holds defaults for every UserConfig that names it, or for all. An edit reaches all of them.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Default",type=boolean,JSONPath=`.spec.default`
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
	// Gives this profile to every tenant, under those that it names. To withdraw it, set this to false. Until then, it cannot be deleted.
	// +optional
	Default bool `json:"default,omitempty"`

	// Hard limits for each namespace. A tenant's own value for a key wins.
	// +optional
	ResourceQuota Quota `json:"resourceQuota,omitempty"`

	// The part of a tenant's budget that is kept for each of its namespaces. A tenant's own value for a key wins.
	// +optional
	Reserved Quota `json:"reserved,omitempty"`

	// Bounds and defaults for each container, and bounds for each claim. A tenant's own limits or claims replace the profile's.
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

	// The rules of the baseline to lift in each namespace. Layers add up.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	Exceptions []Exception `json:"exceptions,omitempty"`

	// Members of every tenant. A tenant's own entry for the same subject wins, but a grant with expiresAt adds to a standing role.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Members []Member `json:"members,omitempty"`

	// Service accounts to keep in each namespace. A tenant's own entry of the same name wins.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	ServiceAccounts []ServiceAccount `json:"serviceAccounts,omitempty"`

	// Secrets and ConfigMaps to copy into each namespace. A tenant's own copy of the same kind and name wins.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Copies []Copy `json:"copies,omitempty"`

	// Add-ons for every tenant. A tenant's own entry of the same name wins.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	// +optional
	Addons []Addon `json:"addons,omitempty"`

	// TenantTemplates for every tenant. A tenant's own value for a parameter wins.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Templates []Template `json:"templates,omitempty"`

	// When each namespace is awake. A later layer's schedule replaces the profile's.
	// +optional
	Sleep *Sleep `json:"sleep,omitempty"`

	// Metadata and the Pod Security level for each namespace. A tenant's own values win.
	// +optional
	Namespace *NamespaceSettings `json:"namespace,omitempty"`

	CommonMetadata `json:",inline"`

	// Retain or Orphan keeps a tenant's namespaces when its UserConfig is deleted. A tenant's own policy wins.
	// +kubebuilder:validation:XValidation:rule="self != 'Delete'",message="a profile can only say Retain or Orphan; set Delete on the UserConfig"
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// How long a namespace outlives its UserConfig, such as 72h or 7d. A tenant's own wins.
	// +optional
	DeletionGracePeriod Duration `json:"deletionGracePeriod,omitempty"`
}
