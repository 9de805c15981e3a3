package v1alpha1

// The rules about amounts are in config/crd/amounts.yaml. Before 1.34, the API server
// prices each look at an int-or-string as if it were 3 MiB long, and refuses the CRD.

// Quota maps quota keys to hard limits.
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))",message="every key must be a quota key",messageExpression="self.filter(k, !(k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0] + ' is not a quota key, such as requests.cpu, limits.memory, pods or count/jobs.batch'"
type Quota map[string]Quantity

// LimitRange bounds and defaults the resources of each container, and bounds the size of each claim.
// +kubebuilder:validation:XValidation:rule="has(self.limits) || has(self.claims)",message="is required unless claims is set",fieldPath=".limits"
type LimitRange struct {
	// One entry, of type Container, with min <= defaultRequest <= default <= max.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1
	// +listType=atomic
	// +optional
	Limits []Limit `json:"limits,omitempty"`

	// The size that each PersistentVolumeClaim may have.
	// +optional
	Claims *ClaimLimits `json:"claims,omitempty"`
}

// ClaimLimits bounds the storage that a claim requests.
// +kubebuilder:validation:MinProperties=1
type ClaimLimits struct {
	// The least, such as 1Gi.
	// +optional
	Min Quantity `json:"min,omitempty"`

	// The most, such as 50Gi.
	// +optional
	Max Quantity `json:"max,omitempty"`
}

// Limit holds amounts in the order min <= defaultRequest <= default <= max.
type Limit struct {
	// What the limit applies to.
	// +kubebuilder:validation:Enum=Container
	// +required
	Type string `json:"type"`

	// The least that a container may request.
	// +optional
	Min ComputeResources `json:"min,omitempty"`

	// The highest limit that a container may have.
	// +optional
	Max ComputeResources `json:"max,omitempty"`

	// The limit of a container that sets none. If unset, max.
	// +optional
	Default ComputeResources `json:"default,omitempty"`

	// The request of a container that sets none. If unset, default, or else min.
	// +optional
	DefaultRequest ComputeResources `json:"defaultRequest,omitempty"`
}

// ComputeResources maps cpu, memory and ephemeral-storage to amounts.
// +kubebuilder:validation:MaxProperties=3
// +kubebuilder:validation:XValidation:rule="self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])",message="only cpu, memory and ephemeral-storage can be limited"
type ComputeResources map[string]Quantity
