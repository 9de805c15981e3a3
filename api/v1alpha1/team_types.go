package v1alpha1

import "slices"

// The limits of a Layer are lower than the spec's, since the API server prices each rule 64 times there.

// Layer holds what an entry of namespaces and selfService.template can both lay over the tenant's spec.
type Layer struct {
	// Members here. An entry replaces the standing roles that earlier layers give the same subject. One with expiresAt adds to those.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Members []Member `json:"members,omitempty"`

	// Hard limits here. The value for a key wins over earlier layers'. It is the namespace's share of a budget, or its ceiling in a pooled one.
	// +optional
	ResourceQuota Quota `json:"resourceQuota,omitempty"`

	// The part of the budget that is kept for this namespace, and never lent. The value for a key wins over earlier layers'.
	// +optional
	Reserved Quota `json:"reserved,omitempty"`

	// Bounds and defaults for each container, and bounds for each claim. Each of the two replaces earlier layers'.
	// +optional
	LimitRange *LimitRange `json:"limitRange,omitempty"`

	// Traffic to allow, beside earlier layers' rules.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	NetworkPolicy []NetworkRule `json:"networkPolicy,omitzero"`

	// What may run and be exposed here. A field replaces earlier layers'.
	// +optional
	Policy *Policy `json:"policy,omitempty"`

	// As policy, but the API server only warns.
	// +optional
	PolicyWarn *Policy `json:"policyWarn,omitempty"`

	// The rules of the baseline to lift here, beside those that earlier layers lift.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	Exceptions []Exception `json:"exceptions,omitempty"`

	// Service accounts to keep here. Those of the tenant's spec are in home alone.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	ServiceAccounts []ServiceAccount `json:"serviceAccounts,omitempty"`

	// Secrets and ConfigMaps to copy here, beside the profiles'. Those of the tenant's spec are in home alone.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Copies []Copy `json:"copies,omitempty"`

	// Add-ons to run here, beside the profile's. Those of the tenant's spec are in home alone.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	// +optional
	Addons []Addon `json:"addons,omitempty"`

	// TenantTemplates whose objects this namespace gets, beside earlier layers'. Their scope must be Namespace.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Templates []Template `json:"templates,omitempty"`

	// When this namespace is awake. It replaces earlier layers' schedule. That of the tenant's spec is for home alone.
	// +optional
	Sleep *Sleep `json:"sleep,omitempty"`
}

// NamespaceEntry declares a namespace beside the home namespace.
type NamespaceEntry struct {
	// The short name, such as dev. The namespace is <UserConfig name>--<name>, unless namespace.name is set or it is taken over.
	// +kubebuilder:validation:MaxLength=60
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')",message="must be lower-case letters and digits with single hyphens between them, such as dev or pr-42"
	// +kubebuilder:validation:XValidation:rule="!(self in ['home', 'requested', 'namespace']) && !self.endsWith('-namespace')",message="must not be home, requested or namespace, or end in -namespace"
	// +required
	Name string `json:"name"`

	Layer `json:",inline"`

	// TenantProfiles for this namespace alone. They win over the tenant's spec, each over those before it, and this entry wins over them.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Profiles []ObjectName `json:"profiles,omitempty"`

	// The roles of the tenant's user here, in place of the spec's. An empty list means none.
	// +kubebuilder:validation:MaxItems=5
	// +listType=set
	// +optional
	ClusterRoles []TenantRole `json:"clusterRoles,omitzero"`

	// The permissions of the tenant's user here, in place of the spec's.
	// +optional
	Permissions *Permissions `json:"permissions,omitempty"`

	// Secrets to deliver here. Those of the tenant's spec are in home alone.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	Secrets []Secret `json:"secrets,omitempty"`

	// The namespace's name, metadata and Pod Security level.
	// +optional
	Namespace *EntryNamespace `json:"namespace,omitempty"`

	// What deleting the UserConfig does to this namespace, in place of the spec's.
	// With Delete, dropping this entry deletes the namespace too.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// How long the namespace outlives its deletion, in place of the spec's.
	// +optional
	DeletionGracePeriod Duration `json:"deletionGracePeriod,omitempty"`
}

// EntryNamespace describes a further namespace.
type EntryNamespace struct {
	// The namespace's name. Changing it drops the former namespace, and makes or adopts another.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Name string `json:"name,omitempty"`

	NamespaceSettings `json:",inline"`
}

// SelfService lets members ask for namespaces, each by a TenantNamespace in the home namespace.
type SelfService struct {
	// How many requested namespaces may exist at once. Those that are terminating or in a grace period count.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +required
	MaxNamespaces int32 `json:"maxNamespaces"`

	// The longest lifetime that a request may have, and that of one which names none.
	// +kubebuilder:validation:XValidation:rule="self.matches('[1-9]')",message="must be above zero; leave it out for no limit"
	// +optional
	MaxLifetime Duration `json:"maxLifetime,omitempty"`

	// The least role in the home namespace that may ask. The default is developer.
	// +optional
	Role TenantRole `json:"role,omitempty"`

	// What each requested namespace gets, on top of the tenant's spec.
	// +optional
	Template *NamespaceTemplate `json:"template,omitempty"`
}

// NamespaceTemplate is the last layer of each requested namespace.
type NamespaceTemplate struct {
	Layer `json:",inline"`

	// TenantProfiles for each requested namespace. They win over the tenant's spec, each over those before it, and this template wins over them.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Profiles []ObjectName `json:"profiles,omitempty"`

	// Metadata and the Pod Security level for each requested namespace.
	// +optional
	Namespace *NamespaceSettings `json:"namespace,omitempty"`

	// How long a requested namespace outlives its request or its lifetime, with no access. Without
	// this, one that has a deadline is deleted at once, and any other gets the tenant's period.
	// +optional
	DeletionGracePeriod Duration `json:"deletionGracePeriod,omitempty"`
}

// Two short names that no entry or request can have.
const (
	// HomeName is the short name of the home namespace.
	HomeName = "home"
	// SiblingsRequested stands for all requested namespaces in a network rule's siblings.
	SiblingsRequested = "requested"
)

// DerivedNamespace returns the name that a short name gives to a further namespace.
func (u *UserConfig) DerivedNamespace(short string) string { return u.Name + "--" + short }

// NamespaceOf returns the name of an entry's namespace.
func (u *UserConfig) NamespaceOf(entry *NamespaceEntry) string {
	if entry.Namespace != nil && entry.Namespace.Name != "" {
		return entry.Namespace.Name
	}
	if taken := u.Status.TakenOver[entry.Name]; taken != "" {
		return taken
	}
	return u.DerivedNamespace(entry.Name)
}

// DeclaredNamespaces returns the name of the home namespace, and then of each entry's.
func (u *UserConfig) DeclaredNamespaces() []string {
	names := []string{u.NamespaceName()}
	for i := range u.Spec.Namespaces {
		names = append(names, u.NamespaceOf(&u.Spec.Namespaces[i]))
	}
	return names
}

// KnownNamespaces names those that the tenant declares, and then the others that its status lists.
func (u *UserConfig) KnownNamespaces() []string {
	names := u.DeclaredNamespaces()
	for _, listed := range u.Status.Namespaces {
		if !slices.Contains(names, listed.Namespace) {
			names = append(names, listed.Namespace)
		}
	}
	return names
}

// Layer returns the fields that the spec has in common with every layer. It names none, so that a new one cannot be forgotten.
func (s *UserConfigSpec) Layer() Layer {
	return Layer{s.Members, s.ResourceQuota, s.Reserved, s.LimitRange, s.NetworkPolicy, s.Policy, s.PolicyWarn, s.Exceptions, s.ServiceAccounts, s.Copies, s.Addons, s.Templates, s.Sleep}
}

// SetLayer is the inverse of Layer.
func (s *UserConfigSpec) SetLayer(l Layer) {
	s.Members, s.ResourceQuota, s.Reserved, s.LimitRange, s.NetworkPolicy, s.Policy = l.Members, l.ResourceQuota, l.Reserved, l.LimitRange, l.NetworkPolicy, l.Policy
	s.PolicyWarn, s.Exceptions, s.ServiceAccounts, s.Copies, s.Addons, s.Templates = l.PolicyWarn, l.Exceptions, l.ServiceAccounts, l.Copies, l.Addons, l.Templates
	s.Sleep = l.Sleep
}

// Layer returns the fields that the profile has in common with every layer.
func (s *TenantProfileSpec) Layer() Layer {
	return Layer{s.Members, s.ResourceQuota, s.Reserved, s.LimitRange, s.NetworkPolicy, s.Policy, s.PolicyWarn, s.Exceptions, s.ServiceAccounts, s.Copies, s.Addons, s.Templates, s.Sleep}
}
