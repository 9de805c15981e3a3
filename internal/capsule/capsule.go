// Package capsule names the kinds, labels and status fields of Capsule that moving in goes by.
package capsule

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var groupVersion = schema.GroupVersion{Group: "capsule.clastix.io", Version: "v1beta2"}

// Capsule's kinds.
var (
	Tenant               = groupVersion.WithKind("Tenant")
	TenantOwner          = groupVersion.WithKind("TenantOwner")
	Configuration        = groupVersion.WithKind("CapsuleConfiguration")
	GlobalResourceQuota  = groupVersion.WithKind("GlobalResourceQuota")
	ResourcePool         = groupVersion.WithKind("ResourcePool")
	GlobalTenantResource = groupVersion.WithKind("GlobalTenantResource")
	TenantResource       = groupVersion.WithKind("TenantResource")
)

const (
	// LabelTenant is on a Tenant's Namespaces.
	LabelTenant = "capsule.clastix.io/tenant"
	// LabelTenantOfObject is on what is in them.
	LabelTenantOfObject = "projectcapsule.dev/tenant"
	// LabelCordoned is on a Namespace in which a Tenant's owners cannot write.
	LabelCordoned = "projectcapsule.dev/cordoned"
	// LabelRuleQuota is on a GlobalResourceQuota that comes from a Tenant's rule.
	LabelRuleQuota = "projectcapsule.dev/rule-quota"
	// LabelManagedBy is controller on what Capsule makes of a Tenant's spec or of a pool, and Replications on a replica.
	LabelManagedBy = "projectcapsule.dev/managed-by"
	// LabelCreatedBy is Replications on a replica that Capsule deletes once it is no longer wanted.
	LabelCreatedBy = "projectcapsule.dev/created-by"
	// Replications is a value of those two.
	Replications = "replications"
	// AnnotationReconcile asks for a reconcile of a replication. Capsule removes it at the end of one that began with it.
	AnnotationReconcile = "reconcile.projectcapsule.dev/requestedAt"
	// LabelQuotaIndex is on a ResourceQuota, and says which of a Tenant's resourceQuotas it is.
	LabelQuotaIndex = "capsule.clastix.io/resource-quota"
)

// These two ClusterRoles are about Namespaces, which no member can write.
const (
	NamespaceDeleter     = "capsule-namespace-deleter"
	NamespaceProvisioner = "capsule-namespace-provisioner"
)

// IsAboutNamespaces reports whether a ClusterRole is one of those.
func IsAboutNamespaces(role string) bool {
	return role == NamespaceDeleter || role == NamespaceProvisioner
}

// KeepsOnNamespace reports whether a label or an annotation is one that Capsule keeps on its Tenants' Namespaces.
func KeepsOnNamespace(key string) bool {
	return strings.HasPrefix(key, groupVersion.Group+"/") || key == LabelCordoned || key == "projectcapsule.dev/custom-resources"
}

// IsReference reports whether an owner is one of Capsule's objects.
func IsReference(owner metav1.OwnerReference) bool {
	return strings.HasPrefix(owner.APIVersion, groupVersion.Group+"/")
}

// TenantOf goes by a Namespace's owner, as Capsule does. The label is all that is left once the owner has been removed.
func TenantOf(namespace metav1.Object) string {
	for _, owner := range namespace.GetOwnerReferences() {
		if owner.Kind == Tenant.Kind && IsReference(owner) {
			return owner.Name
		}
	}
	return namespace.GetLabels()[LabelTenant]
}

// Made reports whether an object is one that Capsule makes of a Tenant's spec or of a pool, and takes away with the namespace.
func Made(obj metav1.Object) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return IsReference(owner) && owner.Kind != GlobalTenantResource.Kind && owner.Kind != TenantResource.Kind
	})
}

// ReplicationStatus is that of a GlobalTenantResource or a TenantResource.
type ReplicationStatus struct {
	Items []Replica `json:"processedItems"`
}

// Replica is an object that a replication has made, or has tried to.
type Replica struct {
	ID     `json:",inline"`
	Tenant string `json:"tenant"`
	// Origin is replica for a copy, and otherwise such as 0/raw-1.
	Origin string `json:"origin"`
	Status struct {
		// LastApply is empty for one that it could not apply, and so will not prune.
		LastApply string `json:"lastApply"`
		Created   bool   `json:"created"`
	} `json:"status"`
}

// ID names an object.
type ID struct {
	Group     string `json:"group,omitempty"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Same reports whether two name one object, in whichever version.
func (id ID) Same(other ID) bool {
	other.Version = id.Version
	return id == other
}
