package v1alpha1

// Policy holds allow-lists. An unset field allows anything, and an empty list nothing.
// {tenant} stands for the UserConfig's name, and {namespace} for the namespace's short name.
type Policy struct {
	// Where images may come from: a registry, a path in one, or one image, such as
	// registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=255
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^([-a-z0-9.]|[{](tenant|namespace)[}])+(:[0-9]+)?((/([-a-z0-9._]|[{](tenant|namespace)[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$') && self.matches('^([^/]*[.:]|localhost(/|$))')",message="must start with a registry's host, in lower case and with no scheme, * or final slash, such as registry.example.com/team or docker.io/library"
	// +listType=set
	// +optional
	Registries []string `json:"registries,omitzero"`

	// The hosts of Ingresses, Gateway API routes and OpenShift Routes. A leading
	// wildcard allows every name below its domain, at any depth, but not the domain itself.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^([*][.])?([-a-z0-9]|[{](tenant|namespace)[}])+([.]([-a-z0-9]|[{](tenant|namespace)[}])+)*$')",message="must be a host name in lower case, which may start with *., such as pay.example.com or *.{tenant}.example.com"
	// +listType=set
	// +optional
	Hostnames []string `json:"hostnames,omitzero"`

	// The StorageClasses of claims. A claim that ends up with no class needs the entry "".
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	StorageClasses []ClassName `json:"storageClasses,omitzero"`

	// The IngressClasses of Ingresses. An Ingress that ends up with no class needs the entry "".
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	IngressClasses []ClassName `json:"ingressClasses,omitzero"`

	// The PriorityClasses of pods. A pod with none, or with the cluster's default class, is always allowed.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	PriorityClasses []ClassName `json:"priorityClasses,omitzero"`

	// The RuntimeClasses of pods. A pod with no class needs the entry "", or an empty list.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	RuntimeClasses []ClassName `json:"runtimeClasses,omitzero"`

	// The DeviceClasses of ResourceClaims and their templates.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	DeviceClasses []ClassName `json:"deviceClasses,omitzero"`

	// The types of Services.
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:items:Enum=ClusterIP;NodePort;LoadBalancer;ExternalName
	// +listType=set
	// +optional
	ServiceTypes []string `json:"serviceTypes,omitzero"`

	// Labels that every pod's nodeSelector must have. Where the API server has
	// MutatingAdmissionPolicy, it adds those that a pod lacks.
	// +kubebuilder:validation:MaxProperties=8
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && k.indexOf('/') <= 253)",message="every key must be a valid label key"
	// +optional
	NodeSelector map[string]NodeLabelValue `json:"nodeSelector,omitzero"`

	// The keys of the taints that pods may tolerate. Those of Kubernetes' own node conditions are always allowed.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=317
	// +kubebuilder:validation:items:Pattern=`^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{](tenant|namespace)[}])+$`
	// +listType=set
	// +optional
	Tolerations []string `json:"tolerations,omitzero"`
}

// ClassName is the name of a class, such as a StorageClass. The empty name stands for no class.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^([-a-z0-9.]|[{](tenant|namespace)[}])*$`
type ClassName string

// NodeLabelValue is the value of a node's label. It may end in {tenant} or {namespace}, after at most ten characters.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{](tenant|namespace)[}])?$`
type NodeLabelValue string

// Exception lifts one rule of the baseline, which holds in every tenant's namespace.
// +kubebuilder:validation:Enum=ExternalIPs;ExternalNames;CatchAllRoutes;Preemption;AllNodes;StaticVolumes;OpenIngress;LongLivedTokens;NoIsolation
type Exception string

// The exceptions.
const (
	// ExceptionExternalIPs allows a Service's externalIPs.
	ExceptionExternalIPs Exception = "ExternalIPs"
	// ExceptionExternalNames allows Services of the type ExternalName.
	ExceptionExternalNames Exception = "ExternalNames"
	// ExceptionCatchAllRoutes allows routes with no host or a wildcard host, and a defaultBackend.
	ExceptionCatchAllRoutes Exception = "CatchAllRoutes"
	// ExceptionPreemption allows the priority classes that can evict pods of the default priority.
	ExceptionPreemption Exception = "Preemption"
	// ExceptionAllNodes allows nodeName, and tolerations of every taint or of the control plane's.
	ExceptionAllNodes Exception = "AllNodes"
	// ExceptionStaticVolumes allows inline network volumes, and claims that pick their volume.
	ExceptionStaticVolumes Exception = "StaticVolumes"
	// ExceptionOpenIngress allows NetworkPolicies that let in more than named peers.
	ExceptionOpenIngress Exception = "OpenIngress"
	// ExceptionLongLivedTokens allows token Secrets, tokens of more than an hour, and service accounts that ask for tokens.
	ExceptionLongLivedTokens Exception = "LongLivedTokens"
	// ExceptionNoIsolation leaves out the default NetworkPolicy.
	ExceptionNoIsolation Exception = "NoIsolation"
	// ExceptionPodSecurity is only ever inherited, and leaves out the default Pod Security level. A spec names a level instead.
	ExceptionPodSecurity Exception = "PodSecurity"
)
