package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// UserConfigStatus is how a tenant stands.
type UserConfigStatus struct {
	// Pending until the tenant is first ready and while it is being deleted,
	// Error while anything has failed, and else Active.
	// +optional
	State State `json:"state,omitempty"`

	// How the rollout of observedGeneration stands: Deploying, Success or Failure.
	// +optional
	DeploymentStatus DeploymentStatus `json:"deploymentStatus,omitempty"`

	// The generation that this status is about, or -1 before the operator has seen any.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// When this status last changed.
	// +optional
	LastUpdated *metav1.Time `json:"lastUpdated,omitempty"`

	// When the tenant was first ready.
	// +optional
	FirstReady *metav1.Time `json:"firstReady,omitempty"`

	// The tenant's home namespace, once it has one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// How the tenant came by its namespace, which decides the default deletionPolicy.
	// +optional
	NamespaceOrigin NamespaceOrigin `json:"namespaceOrigin,omitempty"`

	// The namespaces that home and the entries have, or wait for, through takesOverFrom, by their short names.
	// +kubebuilder:validation:MaxProperties=65
	// +optional
	TakenOver map[string]string `json:"takenOver,omitempty"`

	// The tenants that took over namespaces which this one declares again, as after a revert. It takes those back.
	// +kubebuilder:validation:MaxItems=65
	// +listType=atomic
	// +optional
	TakesBackFrom []string `json:"takesBackFrom,omitempty"`

	// Ready, and while they are true Reconciling, Stalled, Paused, Frozen, Quarantined and Asleep.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// What is accepted but does nothing, or may surprise. A warning never makes a tenant unready.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Warnings []Warning `json:"warnings,omitempty"`

	// Each namespace of the tenant, with home first.
	// +kubebuilder:validation:MaxItems=512
	// +listType=atomic
	// +optional
	Namespaces []NamespaceStatus `json:"namespaces,omitempty"`

	// The budget, and how much of it all namespaces use together.
	// +optional
	Budget *BudgetStatus `json:"budget,omitempty"`

	// Each add-on of the home namespace, with its version.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	Addons []AddonStatus `json:"addons,omitempty"`

	// Every managed object of the home namespace, sorted by kind and name, and then the unhealthy ones of the other namespaces.
	// +kubebuilder:validation:MaxItems=4096
	// +listType=atomic
	// +optional
	Resources []ResourceStatus `json:"resources,omitempty"`
}

// State sums up a tenant.
// +kubebuilder:validation:Enum=Pending;Active;Error
type State string

// The states of a tenant.
const (
	StatePending State = "Pending"
	StateActive  State = "Active"
	StateError   State = "Error"
)

// DeploymentStatus is how a rollout, or one object in it, stands.
// +kubebuilder:validation:Enum=Deploying;Success;Failure
type DeploymentStatus string

// The stages of a rollout.
const (
	Deploying DeploymentStatus = "Deploying"
	Success   DeploymentStatus = "Success"
	Failure   DeploymentStatus = "Failure"
)

// Warning is something about a tenant that its admin should know.
type Warning struct {
	// What kind of warning it is, such as ForeignOwner.
	// +kubebuilder:validation:MaxLength=63
	// +required
	Reason string `json:"reason"`

	// What is the matter, and what to do about it.
	// +kubebuilder:validation:MaxLength=2048
	// +required
	Message string `json:"message"`
}

// NamespaceStatus is how one of a tenant's namespaces stands.
type NamespaceStatus struct {
	// The short name, or home.
	// +kubebuilder:validation:MaxLength=63
	// +required
	Name string `json:"name"`

	// The namespace's name.
	// +kubebuilder:validation:MaxLength=63
	// +required
	Namespace string `json:"namespace"`

	// Pending until it is ready, Error while anything in it has failed, Dropped once
	// no entry declares it, Terminating while it is being deleted, and else Active.
	// +required
	State NamespaceState `json:"state"`

	// What it waits for or why it failed.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Message string `json:"message,omitempty"`

	// Whether a TenantNamespace asked for it. A request is listed here before its namespace is made.
	// +optional
	Requested bool `json:"requested,omitempty"`

	// Whether the guard is on, which keeps those with more than the role admin inside the namespace.
	// +optional
	Guarded bool `json:"guarded,omitempty"`

	// The rules of the baseline that are lifted in it, by the spec or by inheritance.
	// +listType=atomic
	// +optional
	Exceptions []string `json:"exceptions,omitempty"`

	// Set while it is asleep.
	// +optional
	Sleep *SleepStatus `json:"sleep,omitempty"`

	// When the namespace is due to be deleted.
	// +optional
	DeleteAfter *metav1.Time `json:"deleteAfter,omitempty"`

	// Why a namespace that is due to be deleted is still there. It goes as soon as this no longer holds.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	DeletionHeld string `json:"deletionHeld,omitempty"`

	// What its entry itself last said, which decides what dropping the entry does.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// How the tenant came by a further namespace.
	// +optional
	Origin NamespaceOrigin `json:"origin,omitempty"`

	// The UID of a further namespace, while it is the tenant's.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +optional
	UID types.UID `json:"uid,omitempty"`
}

// NamespaceState sums up one namespace.
// +kubebuilder:validation:Enum=Pending;Active;Error;Dropped;Terminating
type NamespaceState string

// The states of a namespace.
const (
	NamespacePending     NamespaceState = "Pending"
	NamespaceActive      NamespaceState = "Active"
	NamespaceError       NamespaceState = "Error"
	NamespaceDropped     NamespaceState = "Dropped"
	NamespaceTerminating NamespaceState = "Terminating"
)

// BudgetStatus is a budget and its use.
type BudgetStatus struct {
	// The budget, by quota key.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Hard map[string]string `json:"hard,omitempty"`

	// The sum of what the namespaces' quotas count as used. It may lag them by five seconds.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Used map[string]string `json:"used,omitempty"`

	// How much more the budget would need for what runs, for the reserves and shares, and in a pooled one for the pods that were refused.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Short map[string]string `json:"short,omitempty"`

	// Each namespace's part. It may lag by five seconds, and is left out if the namespaces times the keys are above 1,024.
	// +kubebuilder:validation:MaxItems=1024
	// +listType=atomic
	// +optional
	Namespaces []ShareStatus `json:"namespaces,omitempty"`
}

// ShareStatus is one namespace's part of a budget.
type ShareStatus struct {
	// The namespace's name.
	// +kubebuilder:validation:MaxLength=63
	// +required
	Namespace string `json:"namespace"`

	// The limits that its quota enforces.
	// +optional
	Hard map[string]string `json:"hard,omitempty"`

	// What its quota counts as used.
	// +optional
	Used map[string]string `json:"used,omitempty"`

	// What is kept for it.
	// +optional
	Reserved map[string]string `json:"reserved,omitempty"`
}

// AddonStatus is how one add-on stands.
type AddonStatus struct {
	// The name of the TenantAddon.
	// +kubebuilder:validation:MaxLength=253
	// +required
	Name string `json:"name"`

	// The version that is running or rolling out. It stays as it was while a new one cannot be rendered.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Version string `json:"version,omitempty"`

	// Deploying, Success or Failure.
	// +required
	Status DeploymentStatus `json:"status"`

	// What the add-on waits for or why it failed.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Message string `json:"message,omitempty"`
}

// ResourceStatus is how one managed object stands.
type ResourceStatus struct {
	// The object's API version.
	// +kubebuilder:validation:MaxLength=317
	// +required
	APIVersion string `json:"apiVersion"`

	// The object's kind.
	// +kubebuilder:validation:MaxLength=63
	// +required
	Kind string `json:"kind"`

	// The object's name. A template of scope Tenant can put a namespace and a slash before it, or -/ for a cluster-scoped object.
	// +kubebuilder:validation:MaxLength=317
	// +required
	Name string `json:"name"`

	// The object's namespace, unless that is the home namespace.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Deploying, Success or Failure.
	// +required
	Status DeploymentStatus `json:"status"`

	// What the object waits for or why it failed, and what to do.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Message string `json:"message,omitempty"`

	// Whether it is applied server-side, as the objects of templates are.
	// +optional
	Applied bool `json:"applied,omitempty"`

	// The object's UID, by which the operator knows it even with its metadata wiped.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +optional
	UID types.UID `json:"uid,omitempty"`

	// A digest of what the API server changed when it last stored the object,
	// by defaults or admission. While it holds, the difference is not drift.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	ServerChanges string `json:"serverChanges,omitempty"`
}
