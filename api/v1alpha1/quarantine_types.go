package v1alpha1

// Quarantine contains a tenant during an incident.
type Quarantine struct {
	// Why, such as the number of the incident. The status repeats it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	// +required
	Reason string `json:"reason"`

	// The only subjects with access, in every namespace of the tenant. A freeze does not limit them.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Responders []Member `json:"responders,omitempty"`

	// Written by zoperator quarantine. While it is true, only that command can lift the quarantine.
	// +optional
	SetByCommand bool `json:"setByCommand,omitempty"`
}

// Quarantined reports whether spec.quarantine is set.
func (u *UserConfig) Quarantined() bool { return u.Spec.Quarantine != nil }
