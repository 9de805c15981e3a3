package v1alpha1

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// UserConfig gives one tenant its namespaces, with access, quota, limits, network
// isolation, service accounts, secrets and add-ons, and keeps them as declared.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=ucfg
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Namespace",type=string,JSONPath=`.status.namespace`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Rollout",type=string,JSONPath=`.status.deploymentStatus`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Frozen",type=string,JSONPath=`.status.conditions[?(@.type=="Frozen")].status`
// +kubebuilder:printcolumn:name="Quarantined",type=string,JSONPath=`.status.conditions[?(@.type=="Quarantined")].status`
// +kubebuilder:printcolumn:name="Asleep",type=string,JSONPath=`.status.conditions[?(@.type=="Asleep")].status`,priority=1
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 53 && !self.metadata.name.contains('.')",message="metadata.name must be a DNS label (no dots) of at most 53 characters"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.namespaces) || self.spec.namespaces.all(n, self.metadata.name.size() + n.name.size() <= 61)",message="each name must fit in 63 characters as <UserConfig name>--<name>",fieldPath=".spec.namespaces"
// +kubebuilder:validation:XValidation:rule="(has(self.spec.__namespace__) && has(self.spec.__namespace__.name) ? self.spec.__namespace__.name : '-') == (has(oldSelf.spec.__namespace__) && has(oldSelf.spec.__namespace__.name) ? oldSelf.spec.__namespace__.name : '-') || has(oldSelf.status) && (has(oldSelf.status.namespaceOrigin) ? has(oldSelf.status.takenOver) && 'home' in oldSelf.status.takenOver && has(self.spec.__namespace__) && has(self.spec.__namespace__.name) && self.spec.__namespace__.name == oldSelf.status.takenOver['home'] : has(oldSelf.spec.takesOverFrom) && oldSelf.status.?observedGeneration.orValue(0) > 0)",message="cannot be added, changed or removed once the UserConfig exists",fieldPath=".spec.namespace.name"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.takesOverFrom) || !(self.metadata.name in self.spec.takesOverFrom)",message="must name other tenants than this one",fieldPath=".spec.takesOverFrom"
type UserConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What the tenant gets.
	// +required
	Spec UserConfigSpec `json:"spec"`

	// How the tenant stands. Written by the operator.
	// +kubebuilder:default={"observedGeneration":-1,"state":"Pending","deploymentStatus":"Deploying"}
	// +optional
	Status UserConfigStatus `json:"status,omitzero"`
}

// UserConfigList is a list of UserConfigs.
// +kubebuilder:object:root=true
type UserConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []UserConfig `json:"items"`
}

// UserConfigSpec declares a tenant. Only identity is required.
type UserConfigSpec struct {
	// Who the tenant is.
	// +required
	Identity Identity `json:"identity"`

	// What the tenant's user may do with single kinds of resource, on top of clusterRoles.
	// +optional
	Permissions *Permissions `json:"permissions,omitempty"`

	// The roles of the tenant's user, bound inside its namespaces only.
	// An empty list means none.
	// +kubebuilder:default={viewer}
	// +kubebuilder:validation:MaxItems=5
	// +listType=set
	// +optional
	ClusterRoles []TenantRole `json:"clusterRoles,omitzero"`

	// Further users, groups and service accounts, each with a role in every namespace of the tenant.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Members []Member `json:"members,omitempty"`

	// Leaves every subject only the reads that it had. Pods keep running.
	// +optional
	Frozen bool `json:"frozen,omitempty"`

	// Ends all access but the responders', and all traffic, in every namespace of the tenant.
	// Pods keep running, and nothing is pruned, rolled or expired until this is removed.
	// +optional
	Quarantine *Quarantine `json:"quarantine,omitempty"`

	// Hard limits for each namespace, by quota key, such as
	// requests.cpu, pods or count/deployments.apps. A key that counts objects takes a whole number of at most 15 digits.
	// +optional
	ResourceQuota Quota `json:"resourceQuota,omitempty"`

	// The part of the budget that is kept for each namespace, and never lent.
	// +optional
	Reserved Quota `json:"reserved,omitempty"`

	// Bounds and defaults for each container.
	// +optional
	LimitRange *LimitRange `json:"limitRange,omitempty"`

	// Traffic to allow. With no rule in a direction, ingress comes only from
	// the same namespace and egress is open. Rules add up.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	NetworkPolicy []NetworkRule `json:"networkPolicy,omitzero"`

	// What may run and be exposed in each namespace. The API server refuses all else.
	// +optional
	Policy *Policy `json:"policy,omitempty"`

	// As policy, but the API server only warns, so that a rule can be tried first.
	// +optional
	PolicyWarn *Policy `json:"policyWarn,omitempty"`

	// The rules of the baseline to lift in each namespace, beside those that the profiles lift.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	Exceptions []Exception `json:"exceptions,omitempty"`

	// Service accounts to keep in the home namespace.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	ServiceAccounts []ServiceAccount `json:"serviceAccounts,omitempty"`

	// Secrets to deliver into the home namespace. The tenant is ready only once they have arrived.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Secrets []Secret `json:"secrets,omitempty"`

	// Secrets and ConfigMaps to copy into the home namespace. A change to a source reaches its copy.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Copies []Copy `json:"copies,omitempty"`

	// Add-ons to run in the home namespace. The tenant is ready only once they are.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	// +optional
	Addons []Addon `json:"addons,omitempty"`

	// TenantTemplates whose objects every namespace of the tenant gets. The tenant is ready only once they are.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Templates []Template `json:"templates,omitempty"`

	// When the home namespace is awake. Outside those hours its pods are stopped.
	// +optional
	Sleep *Sleep `json:"sleep,omitempty"`

	// The TenantProfile whose defaults this tenant shares.
	// +optional
	Profile ObjectName `json:"profile,omitempty"`

	// Further TenantProfiles. Each wins over the default profiles, over profile, and over those before it.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Profiles []ObjectName `json:"profiles,omitempty"`

	// The home namespace's name, metadata and Pod Security level. The level restricted holds in every namespace.
	// +optional
	Namespace *Namespace `json:"namespace,omitempty"`

	CommonMetadata `json:",inline"`

	// Former tenants whose namespaces this one takes, once they have dropped them or are gone. Home and each
	// entry take the namespace of the same short name, unless they name another. Requested namespaces go with home.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=53
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +listType=set
	// +optional
	TakesOverFrom []string `json:"takesOverFrom,omitempty"`

	// Further namespaces, beside the home namespace. Dropping an entry ends all access to its namespace, and keeps the data.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Namespaces []NamespaceEntry `json:"namespaces,omitempty"`

	// Hard limits for all of the tenant's namespaces together, by quota key. They are divided into the namespaces' quotas.
	// +optional
	Budget Quota `json:"budget,omitempty"`

	// Even, the default, divides the budget into fixed shares. Pooled lets each namespace use what the others leave idle.
	// +optional
	BudgetSharing BudgetSharing `json:"budgetSharing,omitempty"`

	// Lets members ask for further namespaces themselves.
	// +optional
	SelfService *SelfService `json:"selfService,omitempty"`

	// Whether managed objects name this UserConfig as their owner, which shows
	// them under it in Argo CD. If unset, the manager's --owner-references decides.
	// +optional
	OwnerReferences *bool `json:"ownerReferences,omitempty"`

	// What deleting this UserConfig does: Delete removes the namespace and all
	// in it after deletionGracePeriod, Retain keeps it and ends access, and Orphan keeps access too. Unless a
	// profile says otherwise, the default is Delete for a namespace that the operator made, and Retain for any other.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// With the policy Delete, how long the namespace outlives this UserConfig,
	// such as 72h or 0s. Access goes at once; applying the UserConfig again in
	// time restores everything. The default is 7d, or 0s for a namespace that is unused.
	// +optional
	DeletionGracePeriod Duration `json:"deletionGracePeriod,omitempty"`
}

// BudgetSharing says how a tenant's namespaces share its budget.
// +kubebuilder:validation:Enum=Even;Pooled
type BudgetSharing string

// The ways to share a budget.
const (
	SharingEven   BudgetSharing = "Even"
	SharingPooled BudgetSharing = "Pooled"
)

// Pooled reports whether the tenant has a budget whose idle room is lent.
func (s *UserConfigSpec) Pooled() bool { return s.BudgetSharing == SharingPooled && len(s.Budget) > 0 }

// DeletionPolicy says what becomes of a namespace when its UserConfig is deleted.
// +kubebuilder:validation:Enum=Delete;Retain;Orphan
type DeletionPolicy string

// The deletion policies.
const (
	DeletionPolicyDelete DeletionPolicy = "Delete"
	DeletionPolicyRetain DeletionPolicy = "Retain"
	DeletionPolicyOrphan DeletionPolicy = "Orphan"
)

// Keeps reports whether the policy is one that deletes nothing.
func (p DeletionPolicy) Keeps() bool { return p == DeletionPolicyRetain || p == DeletionPolicyOrphan }

// DefaultGracePeriod is the deletionGracePeriod of a used namespace for which no layer has one.
const DefaultGracePeriod Duration = "7d"

// NamespaceName returns the name of the tenant's home namespace.
func (u *UserConfig) NamespaceName() string {
	if u.Spec.Namespace != nil && u.Spec.Namespace.Name != "" {
		return u.Spec.Namespace.Name
	}
	if taken := u.Status.TakenOver[HomeName]; taken != "" {
		return taken
	}
	return u.Name + "-namespace"
}

// FormerTenants names those that the tenant takes namespaces over or back from.
func (u *UserConfig) FormerTenants() []string {
	return slices.Concat(u.Spec.TakesOverFrom, u.Status.TakesBackFrom)
}

// SameTakeovers reports whether two statuses agree in takenOver and takesBackFrom.
func (s *UserConfigStatus) SameTakeovers(other *UserConfigStatus) bool {
	return maps.Equal(s.TakenOver, other.TakenOver) && slices.Equal(s.TakesBackFrom, other.TakesBackFrom)
}

// SpecProfiles returns profile, and then profiles.
func (u *UserConfig) SpecProfiles() (names []string) {
	if u.Spec.Profile != "" {
		names = append(names, string(u.Spec.Profile))
	}
	return appendNames(names, u.Spec.Profiles)
}

// NamedProfiles returns those that any layer names, the spec's first.
func (u *UserConfig) NamedProfiles() []string {
	names := u.SpecProfiles()
	for i := range u.Spec.Namespaces {
		names = appendNames(names, u.Spec.Namespaces[i].Profiles)
	}
	if offer := u.Spec.SelfService; offer != nil && offer.Template != nil {
		names = appendNames(names, offer.Template.Profiles)
	}
	return names
}

func appendNames(names []string, more []ObjectName) []string {
	for _, name := range more {
		names = append(names, string(name))
	}
	return names
}

// Paused reports whether an admin has paused the tenant's reconciliation.
func (u *UserConfig) Paused() bool {
	return u.Annotations[AnnotationPaused] == "true"
}

// DeletionPolicyFor returns the policy in force for a namespace of the given origin.
func (s *UserConfigSpec) DeletionPolicyFor(origin NamespaceOrigin) DeletionPolicy {
	switch {
	case s.DeletionPolicy != "":
		return s.DeletionPolicy
	case origin == OriginCreated:
		return DeletionPolicyDelete
	default:
		return DeletionPolicyRetain
	}
}
