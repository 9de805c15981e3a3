package v1alpha1

import "cmp"

// Copy keeps a copy of a Secret or a ConfigMap in the tenant's namespace. The source must have the label LabelShareable.
type Copy struct {
	// The kind of the source and of the copy.
	// +kubebuilder:validation:Enum=Secret;ConfigMap
	// +required
	Kind string `json:"kind"`

	// The source's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +required
	Namespace string `json:"namespace"`

	// The source's name. It must have the label userconfig.myoperator.01cloud.io/shareable: "true".
	// +required
	Name ObjectName `json:"name"`

	// The copy's name. The default is the source's.
	// +optional
	As ObjectName `json:"as,omitempty"`
}

// Target returns the name of the copy.
func (c Copy) Target() string { return string(cmp.Or(c.As, c.Name)) }
