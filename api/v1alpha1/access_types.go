package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Identity says who a tenant is.
type Identity struct {
	// The Kubernetes user that gets clusterRoles and permissions. The manager's
	// --username-prefix is put before it. With subject, it is only the tenant's handle.
	// +kubebuilder:validation:MinLength=3
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')",message="must be lower-case letters, digits and inner hyphens, such as payments-lead; to give access to an email address, set identity.subject or add it to members"
	// +required
	Username string `json:"username"`

	// The user or group that gets clusterRoles and permissions in place of username.
	// +optional
	Subject *Subject `json:"subject,omitempty"`

	// An email address for the tenant, recorded on its namespace.
	// +kubebuilder:validation:MaxLength=254
	// +kubebuilder:validation:Format=email
	// +kubebuilder:validation:Pattern=`^\S.*@[^\s<>]+$`
	// +required
	Contact string `json:"contact"`

	// Classes that the tenant belongs to. They become namespace labels and grant nothing.
	// +kubebuilder:validation:MaxItems=6
	// +listType=set
	// +optional
	Groups []Group `json:"groups,omitempty"`

	// Free tags, such as team-a. They become namespace labels and grant nothing.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	// +listType=set
	// +optional
	Labels []string `json:"labels,omitempty"`
}

// Subject is a user or a group.
// +kubebuilder:validation:XValidation:rule="!self.name.startsWith('system:')",message="system: users and groups cannot be a tenant's subject",fieldPath=".name"
// +kubebuilder:validation:XValidation:rule="self.name == self.name.trim()",message="must not start or end with a space",fieldPath=".name"
type Subject struct {
	// The kind of subject.
	// +kubebuilder:validation:Enum=User;Group
	// +required
	Kind string `json:"kind"`

	// The name as the API server knows it, with any prefix of your identity provider.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +required
	Name string `json:"name"`
}

// Group classifies a tenant.
// +kubebuilder:validation:Enum=viewer;developer;tester;admin;operations;security
type Group string

// Permissions grants access to single kinds of resource.
type Permissions struct {
	// One entry for each kind of resource.
	// +kubebuilder:validation:MaxItems=10
	// +listType=map
	// +listMapKey=resource
	// +optional
	Resources []ResourcePermission `json:"resources,omitempty"`
}

// ResourcePermission is a level of access to one kind of resource.
type ResourcePermission struct {
	// The kind of resource.
	// +kubebuilder:validation:Enum=deployment;service;secret;pods;configmap;ingress;statefulset;job;cronjob;persistentvolumeclaim
	// +required
	Resource string `json:"resource"`

	// viewer or R reads, with logs for pods. RU also updates and scales. editor
	// or CRUD also creates and deletes. admin also deletes collections and, for
	// pods, may exec, attach and port-forward.
	// +required
	Level AccessLevel `json:"level"`
}

// AccessLevel is how much may be done with a kind of resource.
// +kubebuilder:validation:Enum=viewer;R;RU;editor;CRUD;admin
type AccessLevel string

// The access levels. LevelR is LevelViewer, and LevelCRUD is LevelEditor, by another name.
const (
	LevelViewer AccessLevel = "viewer"
	LevelR      AccessLevel = "R"
	LevelRU     AccessLevel = "RU"
	LevelEditor AccessLevel = "editor"
	LevelCRUD   AccessLevel = "CRUD"
	LevelAdmin  AccessLevel = "admin"
)

// TenantRole names one of the ClusterRoles zoperator-tenant-<role>.
// +kubebuilder:validation:Enum=viewer;tester;developer;admin;owner
type TenantRole string

// The tenant roles. Each allows all that the one before it does.
const (
	RoleViewer    TenantRole = "viewer"
	RoleTester    TenantRole = "tester"
	RoleDeveloper TenantRole = "developer"
	RoleAdmin     TenantRole = "admin"
	RoleOwner     TenantRole = "owner"
)

// Member is a further subject with a role in the tenant's namespace.
// +kubebuilder:validation:XValidation:rule="!self.name.startsWith('system:')",message="system: users and groups cannot be members",fieldPath=".name"
// +kubebuilder:validation:XValidation:rule="self.kind != 'ServiceAccount' || self.name.matches('^[a-z0-9]+(([.]|-+)[a-z0-9]+)*$')",message="a service account's name must be a DNS subdomain",fieldPath=".name"
// +kubebuilder:validation:XValidation:rule="self.kind == 'ServiceAccount' || !has(self.__namespace__)",message="only a ServiceAccount has a namespace",fieldPath=".namespace"
// +kubebuilder:validation:XValidation:rule="has(self.role) != has(self.clusterRole)",message="a member needs either role or clusterRole, and not both in one entry",fieldPath=".role"
type Member struct {
	// The kind of subject.
	// +kubebuilder:validation:Enum=User;Group;ServiceAccount
	// +required
	Kind string `json:"kind"`

	// The name as the API server knows it, with any prefix of your identity provider.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +required
	Name string `json:"name"`

	// The namespace of a ServiceAccount. The default is the namespace at hand;
	// in the tenant's own spec, such a member counts in home alone.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// viewer reads all but Secrets. tester also runs pods and jobs. developer
	// also writes workloads. admin also has Secrets and service accounts. owner
	// also has Roles, RoleBindings and NetworkPolicies, and turns the guard on.
	// +optional
	Role TenantRole `json:"role,omitempty"`

	// Any ClusterRole, in place of role. It is bound in the tenant's namespaces
	// only, and turns the guard on.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9_.:]*$`
	// +optional
	ClusterRole string `json:"clusterRole,omitempty"`

	// When this access ends, such as 2030-01-01T00:00:00Z. No edit is needed then. Until then it adds to the subject's standing role.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=35
	// +kubebuilder:validation:Pattern=`^2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`
}

// ServiceAccount is a service account in the tenant's namespace.
type ServiceAccount struct {
	// The account's name. The cluster itself makes default, and on OpenShift builder
	// and deployer. Such an account gets the pull secrets, and is never deleted.
	// +required
	Name ObjectName `json:"name"`

	// Secrets that its pods pull images with. Those that others add to the account stay.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	ImagePullSecrets []ObjectName `json:"imagePullSecrets,omitempty"`

	// Annotations for the account, such as a cloud's role. Those that others add stay.
	// +kubebuilder:validation:MaxProperties=8
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$') && !k.contains('userconfig.myoperator.01cloud.io/'))",message="every key must be a valid annotation key, and not one of userconfig.myoperator.01cloud.io"
	// +optional
	Annotations map[string]AnnotationValue `json:"annotations,omitempty"`
}

// ObjectName is the name of an object: a DNS subdomain.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ObjectName string
