package v1alpha1

// Secret is a Secret to deliver into the tenant's namespace.
// +kubebuilder:validation:XValidation:rule="has(self.sealedSecret) == (self.type == 'sealed')",message="is required for the type sealed, and refused for any other",fieldPath=".sealedSecret"
// +kubebuilder:validation:XValidation:rule="has(self.externalSecret) == (self.type == 'external')",message="is required for the type external, and refused for any other",fieldPath=".externalSecret"
// +kubebuilder:validation:XValidation:rule="self.?externalSecret.?credentialsRef.?name.orValue('-') != self.name",message="a secret cannot be its own credentials",fieldPath=".externalSecret.credentialsRef"
type Secret struct {
	// The name of the Secret.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('zoperator-')",message="names that start with zoperator- are reserved"
	// +required
	Name string `json:"name"`

	// sealed needs the Sealed Secrets controller; external needs External Secrets.
	// +required
	Type SecretSource `json:"type"`

	// The ciphertext, for the type sealed.
	// +optional
	SealedSecret *SealedSecret `json:"sealedSecret,omitempty"`

	// Where to fetch from, for the type external.
	// +optional
	ExternalSecret *ExternalSecret `json:"externalSecret,omitempty"`
}

// SecretSource says where a secret's content comes from.
// +kubebuilder:validation:Enum=sealed;external
type SecretSource string

// The sources of secrets.
const (
	SecretSealed   SecretSource = "sealed"
	SecretExternal SecretSource = "external"
)

// SecretType is the type of a delivered Secret.
// +kubebuilder:validation:Enum=Opaque;kubernetes.io/tls;kubernetes.io/dockerconfigjson;kubernetes.io/basic-auth;kubernetes.io/ssh-auth
type SecretType string

// SealedSecret holds values encrypted for the cluster's Sealed Secrets controller.
// +kubebuilder:validation:XValidation:rule="self.?secretType.orValue('-') != 'kubernetes.io/tls' || ('tls.crt' in self.encryptedData && 'tls.key' in self.encryptedData)",message="the type kubernetes.io/tls needs the keys tls.crt and tls.key",fieldPath=".encryptedData"
// +kubebuilder:validation:XValidation:rule="self.?secretType.orValue('-') != 'kubernetes.io/dockerconfigjson' || '.dockerconfigjson' in self.encryptedData",message="the type kubernetes.io/dockerconfigjson needs the key .dockerconfigjson",fieldPath=".encryptedData"
// +kubebuilder:validation:XValidation:rule="self.?secretType.orValue('-') != 'kubernetes.io/basic-auth' || 'username' in self.encryptedData || 'password' in self.encryptedData",message="the type kubernetes.io/basic-auth needs the key username or password",fieldPath=".encryptedData"
// +kubebuilder:validation:XValidation:rule="self.?secretType.orValue('-') != 'kubernetes.io/ssh-auth' || 'ssh-privatekey' in self.encryptedData",message="the type kubernetes.io/ssh-auth needs the key ssh-privatekey",fieldPath=".encryptedData"
type SealedSecret struct {
	// The ciphertext of each key, from zoperator seal or kubeseal. It must be
	// sealed for the tenant's namespace and this secret's name.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=128
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.size() <= 253 && k.matches('^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$'))",message="every key must be a valid Secret key: letters, digits, '-', '_' and '.'"
	// +required
	EncryptedData map[string]Ciphertext `json:"encryptedData"`

	// The scope that the values were sealed with. The default is strict.
	// +kubebuilder:validation:Enum=strict;namespace-wide;cluster-wide
	// +optional
	Scope string `json:"scope,omitempty"`

	// The type of the Secret. The default is Opaque.
	// +optional
	SecretType SecretType `json:"secretType,omitempty"`
}

// Ciphertext is one sealed value, in base64.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=262144
type Ciphertext string

// ExternalSecret says what to fetch from a secret manager, and how to log in.
// +kubebuilder:validation:XValidation:rule="(has(self.credentials) ? 1 : 0) + (has(self.credentialsRef) ? 1 : 0) + (has(self.serviceAccountRef) ? 1 : 0) + (has(self.clusterStoreRef) ? 1 : 0) == 1",message="set exactly one of credentialsRef, credentials, serviceAccountRef and clusterStoreRef",fieldPath=".credentialsRef"
// +kubebuilder:validation:XValidation:rule="has(self.provider) != has(self.clusterStoreRef)",message="is required without clusterStoreRef, and must be left out with it",fieldPath=".provider"
// +kubebuilder:validation:XValidation:rule="has(self.provider) ? has(self.endpoint) || self.provider in ['aws', 'gcp'] : !has(self.endpoint)",message="is required for vault and azure, and refused with clusterStoreRef",fieldPath=".endpoint"
// +kubebuilder:validation:XValidation:rule="!has(self.credentials) || has(self.credentials.accessKey) || !(self.?provider.orValue('-') in ['aws', 'azure'] || self.?vault.?auth.orValue('-') == 'appRole')",message="is required for aws, azure and Vault's appRole",fieldPath=".credentials.accessKey"
// +kubebuilder:validation:XValidation:rule="!has(self.region) || has(self.provider) && self.provider in ['aws', 'gcp']",message="is only for aws and gcp",fieldPath=".region"
// +kubebuilder:validation:XValidation:rule="!has(self.project) || has(self.provider) && self.provider == 'gcp'",message="is only for gcp",fieldPath=".project"
// +kubebuilder:validation:XValidation:rule="!has(self.tenantId) || has(self.provider) && self.provider == 'azure'",message="is only for azure",fieldPath=".tenantId"
// +kubebuilder:validation:XValidation:rule="!has(self.vault) || has(self.provider) && self.provider == 'vault'",message="is only for vault",fieldPath=".vault"
type ExternalSecret struct {
	// The secret manager. It is required, unless clusterStoreRef is set.
	// +optional
	Provider SecretProvider `json:"provider,omitempty"`

	// The provider's URL. It must be https, unless the manager's
	// --external-secret-hosts lists its host. For aws and gcp it can only be
	// the provider's own, and may be left out.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^https?://[^\s/?#@]+(/[^\s?#]*)?$`
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// The secret at the provider: mount/path for vault, a name or an ARN for aws,
	// a name or projects/P/secrets/S for gcp, a name for azure. With clusterStoreRef, the key as that store takes it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	// +required
	SecretPath string `json:"secretPath"`

	// Stores the fetched value whole under this key. If unset, the value must
	// be a JSON object, and each of its members becomes a key.
	// +optional
	Key SecretKey `json:"key,omitempty"`

	// Fetches only this member of a JSON object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Property string `json:"property,omitempty"`

	// The type of the Secret. The default is Opaque.
	// +optional
	SecretType SecretType `json:"secretType,omitempty"`

	// How often to fetch again. The default is 1h; 0s fetches only when the entry changes.
	// +optional
	RefreshInterval Duration `json:"refreshInterval,omitempty"`

	// A Secret in the tenant's namespace that holds the login, best one of its sealed secrets.
	// +optional
	CredentialsRef *CredentialsRef `json:"credentialsRef,omitempty"`

	// The login in clear text, readable by all who can read this UserConfig. Prefer credentialsRef.
	// +optional
	Credentials *Credentials `json:"credentials,omitempty"`

	// A service account of the tenant's namespace to log in as, with no stored key.
	// +optional
	ServiceAccountRef *ServiceAccountRef `json:"serviceAccountRef,omitempty"`

	// A ClusterSecretStore that an admin has made, in place of the provider and a login.
	// +optional
	ClusterStoreRef *ClusterStoreRef `json:"clusterStoreRef,omitempty"`

	// The region, for aws and for gcp's regional secrets. The default comes from endpoint or secretPath.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Region string `json:"region,omitempty"`

	// The project, for gcp. The default comes from secretPath or from inline credentials.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[-a-z0-9.:]+$`
	// +optional
	Project string `json:"project,omitempty"`

	// The Microsoft Entra tenant, which azure needs with credentials. A service account may have it as an annotation instead.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-A-Za-z0-9.]+$`
	// +optional
	TenantID string `json:"tenantId,omitempty"`

	// Settings for vault.
	// +optional
	Vault *VaultOptions `json:"vault,omitempty"`
}

// SecretProvider is a kind of secret manager.
// +kubebuilder:validation:Enum=aws;gcp;azure;vault
type SecretProvider string

// The secret providers.
const (
	ProviderAWS   SecretProvider = "aws"
	ProviderGCP   SecretProvider = "gcp"
	ProviderAzure SecretProvider = "azure"
	ProviderVault SecretProvider = "vault"
)

// SecretKey is a key of a Secret.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$`
type SecretKey string

// Credentials is a login at a secret manager.
type Credentials struct {
	// The access key id (aws), client id (azure) or AppRole role id (vault).
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	AccessKey string `json:"accessKey,omitempty"`

	// The secret access key (aws), service account key in JSON (gcp), client
	// secret (azure), or token or AppRole secret id (vault).
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	// +required
	SecretKey string `json:"secretKey"`
}

// CredentialsRef names a Secret that holds the two parts of a login.
type CredentialsRef struct {
	// The Secret's name.
	// +required
	Name ObjectName `json:"name"`

	// The key that holds what credentials.accessKey would. The default is accessKey.
	// +optional
	AccessKeyFrom SecretKey `json:"accessKeyFrom,omitempty"`

	// The key that holds what credentials.secretKey would. The default is secretKey.
	// +optional
	SecretKeyFrom SecretKey `json:"secretKeyFrom,omitempty"`
}

// ServiceAccountRef is a login by a service account's token: IRSA for aws,
// workload identity for gcp and azure, and Kubernetes auth for vault.
type ServiceAccountRef struct {
	// The account's name. For a cloud, its annotations name the cloud's role.
	// +required
	Name ObjectName `json:"name"`

	// For vault, the role of its Kubernetes auth, which is required. For aws, the ARN of a further role to assume.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Role string `json:"role,omitempty"`

	// Audiences for the token, such as the one that Vault's role asks for.
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +listType=set
	// +optional
	Audiences []string `json:"audiences,omitempty"`

	// For gcp, the GKE cluster. The default is the one that External Secrets runs in.
	// +optional
	Cluster *GKECluster `json:"cluster,omitempty"`
}

// GKECluster names the cluster whose workload identity pool has the account.
type GKECluster struct {
	// The cluster's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +required
	Name string `json:"name"`

	// Its region or zone.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +required
	Location string `json:"location"`

	// Its project, if that is not the secret's.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Project string `json:"project,omitempty"`
}

// ClusterStoreRef names a ClusterSecretStore.
type ClusterStoreRef struct {
	// The store's name.
	// +required
	Name ObjectName `json:"name"`
}

// VaultOptions holds the settings that only Vault has.
type VaultOptions struct {
	// How to log in with credentials. The default is appRole where the UserConfig shows an
	// access key (inline, sealed, or named by accessKeyFrom), and else token.
	// +kubebuilder:validation:Enum=token;appRole
	// +optional
	Auth string `json:"auth,omitempty"`

	// Where the auth method is mounted. The default is approle, or kubernetes with serviceAccountRef.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	AuthPath string `json:"authPath,omitempty"`

	// Where the KV engine is mounted. The default is the first segment of secretPath.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Mount string `json:"mount,omitempty"`

	// The version of the KV engine. The default is v2.
	// +kubebuilder:validation:Enum=v1;v2
	// +optional
	Version string `json:"version,omitempty"`

	// The Vault namespace.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// The PEM certificates that sign the server's, if not a public authority.
	// +kubebuilder:validation:MaxLength=32768
	// +optional
	CABundle string `json:"caBundle,omitempty"`
}
