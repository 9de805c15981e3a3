package v1alpha1

// Namespace describes a tenant's namespace.
type Namespace struct {
	// The namespace's name. The default is <UserConfig name>-namespace. It
	// cannot be added, changed or removed later, except while the tenant waits to take over its first home, or to name the home that it took over.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Name string `json:"name,omitempty"`

	NamespaceSettings `json:",inline"`
}

// NamespaceSettings is the metadata and the Pod Security level of a namespace.
type NamespaceSettings struct {
	// Labels for the namespace. The keys of Pod Security and of the operator are refused.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && k.indexOf('/') <= 253)",message="every key must be a valid label key"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.startsWith('pod-security.kubernetes.io/'))",message="Pod Security's keys are refused: set podSecurity instead"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.contains('userconfig.myoperator.01cloud.io/') && !(k in ['app.kubernetes.io/managed-by', 'kubernetes.io/metadata.name']))",message="the keys of userconfig.myoperator.01cloud.io, app.kubernetes.io/managed-by and kubernetes.io/metadata.name are reserved"
	// +optional
	Labels map[string]LabelValue `json:"labels,omitempty"`

	// Annotations for the namespace. The operator's keys are refused.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && k.indexOf('/') <= 253)",message="every key must be a valid annotation key"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.contains('userconfig.myoperator.01cloud.io/'))",message="the keys of userconfig.myoperator.01cloud.io are reserved"
	// +kubebuilder:validation:XValidation:rule="self.map(k, bytes(self[k]).size()).sum() <= 32768",message="the values may hold 32 KiB in all"
	// +optional
	Annotations map[string]AnnotationValue `json:"annotations,omitempty"`

	// The Pod Security level to enforce. The default is baseline; an adopted
	// namespace that is restricted stays so while this is unset.
	// +kubebuilder:validation:Enum=privileged;baseline;restricted
	// +optional
	PodSecurity string `json:"podSecurity,omitempty"`

	// A Pod Security level that the API server only warns of, so that a stricter one can be tried first.
	// +kubebuilder:validation:Enum=privileged;baseline;restricted
	// +optional
	PodSecurityWarn string `json:"podSecurityWarn,omitempty"`
}

// CommonMetadata is for every Namespace of a tenant.
type CommonMetadata struct {
	// Labels for every Namespace of the tenant, such as a cost center. Those of namespace.labels win.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && k.indexOf('/') <= 253)",message="every key must be a valid label key"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.startsWith('pod-security.kubernetes.io/'))",message="Pod Security's keys are refused: set namespace.podSecurity instead"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.contains('userconfig.myoperator.01cloud.io/') && !(k in ['app.kubernetes.io/managed-by', 'kubernetes.io/metadata.name']))",message="the keys of userconfig.myoperator.01cloud.io, app.kubernetes.io/managed-by and kubernetes.io/metadata.name are reserved"
	// +optional
	CommonLabels map[string]LabelValue `json:"commonLabels,omitempty"`

	// Annotations for every Namespace of the tenant. Those of namespace.annotations win.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && k.indexOf('/') <= 253)",message="every key must be a valid annotation key"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.contains('userconfig.myoperator.01cloud.io/'))",message="the keys of userconfig.myoperator.01cloud.io are reserved"
	// +kubebuilder:validation:XValidation:rule="self.map(k, bytes(self[k]).size()).sum() <= 16384",message="the values may hold 16 KiB in all"
	// +optional
	CommonAnnotations map[string]AnnotationValue `json:"commonAnnotations,omitempty"`
}

// LabelValue is the value of a label.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`
type LabelValue string

// AnnotationValue is the value of an annotation.
// +kubebuilder:validation:MaxLength=8192
type AnnotationValue string

// NamespaceOrigin says how a tenant came by its namespace.
// +kubebuilder:validation:Enum=Created;Adopted;Inherited
type NamespaceOrigin string

// The origins of a namespace.
const (
	// OriginCreated is a namespace that the operator made for this tenant.
	OriginCreated NamespaceOrigin = "Created"
	// OriginAdopted is a namespace that someone else made.
	OriginAdopted NamespaceOrigin = "Adopted"
	// OriginInherited is a namespace that the operator made for a former tenant, or in place
	// of an adopted one that was lost. It outlives its tenant by default.
	OriginInherited NamespaceOrigin = "Inherited"
)
