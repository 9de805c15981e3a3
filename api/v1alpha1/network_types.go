package v1alpha1

// NetworkRule allows traffic in one direction or both.
// +kubebuilder:validation:XValidation:rule="has(self.allowTrafficFrom) || has(self.allowTrafficTo)",message="a rule needs allowTrafficFrom or allowTrafficTo"
type NetworkRule struct {
	// Who may connect to the tenant's pods.
	// +optional
	AllowTrafficFrom *NetworkPeers `json:"allowTrafficFrom,omitempty"`

	// Where the tenant's pods may connect. The first such rule closes all
	// other egress, but for DNS and the tenant's own pods.
	// +optional
	AllowTrafficTo *NetworkPeers `json:"allowTrafficTo,omitempty"`
}

// Kubernetes 1.31 cannot price == on two CIDRs, so the rule for cidrs uses "in".

// NetworkPeers lists the other ends of allowed traffic. Any one entry admits a peer.
// +kubebuilder:validation:XValidation:rule="(has(self.anywhere) && self.anywhere) != ((has(self.pods) && self.pods.size() > 0) || (has(self.namespaces) && self.namespaces.size() > 0) || (has(self.cidrs) && self.cidrs.size() > 0) || (has(self.siblings) && self.siblings.size() > 0) || (has(self.workloads) && self.workloads.size() > 0))",message="a rule needs a peer in pods, namespaces, workloads, siblings or cidrs; for any peer, set anywhere: true and none of those"
// +kubebuilder:validation:XValidation:rule="!has(self.anywhere) || !self.anywhere || (has(self.ports) && self.ports.size() > 0)",message="is required with anywhere",fieldPath=".ports"
type NetworkPeers struct {
	// Pods of the tenant's own namespace, by label. Listing any narrows the
	// traffic inside the namespace, in this direction, to those listed.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Pods []Selector `json:"pods,omitempty"`

	// Namespaces, by label, with all their pods.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Namespaces []Selector `json:"namespaces,omitempty"`

	// Some pods of some namespaces: both selectors must match.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Workloads []Workload `json:"workloads,omitempty"`

	// Other namespaces of this tenant, with all their pods: the name of an entry
	// of namespaces, home, or requested for all that members have asked for.
	// +kubebuilder:validation:MaxItems=66
	// +kubebuilder:validation:items:MaxLength=60
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]+(-[a-z0-9]+)*$`
	// +listType=set
	// +optional
	Siblings []string `json:"siblings,omitempty"`

	// Address ranges, such as 198.51.100.0/24.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=43
	// +kubebuilder:validation:items:XValidation:rule="isCIDR(self) && cidr(self) in [cidr(self).masked()]",message="must be a CIDR with no host bits set, such as 198.51.100.0/24"
	// +listType=atomic
	// +optional
	CIDRs []string `json:"cidrs,omitempty"`

	// Ranges to leave out of this rule's cidrs. Another rule may still allow them.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=43
	// +kubebuilder:validation:items:XValidation:rule="isCIDR(self) && cidr(self) in [cidr(self).masked()]",message="must be a CIDR with no host bits set, such as 10.0.0.0/8, or 192.0.2.1/32 for one address"
	// +listType=atomic
	// +optional
	Except []string `json:"except,omitempty"`

	// Any pod and any address, in place of the other peers. It needs ports.
	// +optional
	Anywhere bool `json:"anywhere,omitempty"`

	// The destination ports of this rule alone. The default is all.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Ports []NetworkPort `json:"ports,omitempty"`
}

// Workload selects pods in other namespaces.
type Workload struct {
	// The namespaces, by label.
	// +required
	Namespace Selector `json:"namespace"`

	// The pods in those, by label.
	// +required
	Pod Selector `json:"pod"`
}

// Selector holds labels that must all match.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=8
// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && k.indexOf('/') <= 253)",message="every key must be a valid label key"
type Selector map[string]LabelValue

// NetworkPort is a port or a range of ports.
// +kubebuilder:validation:XValidation:rule="!has(self.endPort) || has(self.port) && self.endPort >= self.port",message="must not be below port, and does not go with name",fieldPath=".endPort"
// +kubebuilder:validation:XValidation:rule="has(self.port) != has(self.name)",message="give either port or name",fieldPath=".port"
type NetworkPort struct {
	// The port on the pod, or the first of a range.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int32 `json:"port,omitempty"`

	// The name that the pod's container gives the port, such as metrics, in place of port.
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$`
	// +optional
	Name string `json:"name,omitempty"`

	// The last port of a range.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	EndPort *int32 `json:"endPort,omitempty"`

	// The protocol. The default is TCP.
	// +kubebuilder:validation:Enum=TCP;UDP;SCTP
	// +optional
	Protocol string `json:"protocol,omitempty"`
}
