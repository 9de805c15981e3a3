package render

import corev1 "k8s.io/api/core/v1"

// The parts of external-secrets.io/v1 that are rendered. Tests check them against its CRDs.

type storeSpec struct {
	Provider provider `json:"provider"`
}

type provider struct {
	AWS   *awsProvider   `json:"aws,omitempty"`
	GCP   *gcpProvider   `json:"gcpsm,omitempty"`
	Azure *azureProvider `json:"azurekv,omitempty"`
	Vault *vaultProvider `json:"vault,omitempty"`
}

type keyRef struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}

type accountRef struct {
	Name      string   `json:"name"`
	Audiences []string `json:"audiences,omitempty"`
}

type awsProvider struct {
	Service string `json:"service"`
	Region  string `json:"region"`
	Role    string `json:"role,omitempty"`
	Auth    struct {
		SecretRef *awsKeys `json:"secretRef,omitempty"`
		JWT       *awsJWT  `json:"jwt,omitempty"`
	} `json:"auth"`
}

type awsKeys struct {
	AccessKeyID     keyRef `json:"accessKeyIDSecretRef"`
	SecretAccessKey keyRef `json:"secretAccessKeySecretRef"`
}

type awsJWT struct {
	Account accountRef `json:"serviceAccountRef"`
}

type gcpProvider struct {
	ProjectID string `json:"projectID"`
	Location  string `json:"location,omitempty"`
	Auth      struct {
		SecretRef        *gcpKey              `json:"secretRef,omitempty"`
		WorkloadIdentity *gcpWorkloadIdentity `json:"workloadIdentity,omitempty"`
	} `json:"auth"`
}

type gcpKey struct {
	ServiceAccountKey keyRef `json:"secretAccessKeySecretRef"`
}

type gcpWorkloadIdentity struct {
	Account  accountRef `json:"serviceAccountRef"`
	Name     string     `json:"clusterName,omitempty"`
	Location string     `json:"clusterLocation,omitempty"`
	Project  string     `json:"clusterProjectID,omitempty"`
}

type azureProvider struct {
	AuthType        string      `json:"authType"`
	EnvironmentType string      `json:"environmentType"`
	VaultURL        string      `json:"vaultUrl"`
	TenantID        string      `json:"tenantId,omitempty"`
	AuthSecretRef   *azureKeys  `json:"authSecretRef,omitempty"`
	Account         *accountRef `json:"serviceAccountRef,omitempty"`
}

type azureKeys struct {
	ClientID     keyRef `json:"clientId"`
	ClientSecret keyRef `json:"clientSecret"`
}

type vaultProvider struct {
	Server    string `json:"server"`
	Path      string `json:"path"`
	Version   string `json:"version"`
	Namespace string `json:"namespace,omitempty"`
	CABundle  []byte `json:"caBundle,omitempty"`
	Auth      struct {
		Token      *keyRef          `json:"tokenSecretRef,omitempty"`
		AppRole    *vaultAppRole    `json:"appRole,omitempty"`
		Kubernetes *vaultKubernetes `json:"kubernetes,omitempty"`
	} `json:"auth"`
}

type vaultKubernetes struct {
	Path    string     `json:"mountPath"`
	Role    string     `json:"role"`
	Account accountRef `json:"serviceAccountRef"`
}

type vaultAppRole struct {
	Path      string `json:"path"`
	RoleRef   keyRef `json:"roleRef"`
	SecretRef keyRef `json:"secretRef"`
}

type externalSecretSpec struct {
	RefreshInterval string     `json:"refreshInterval"`
	RefreshPolicy   string     `json:"refreshPolicy,omitempty"`
	SecretStoreRef  storeRef   `json:"secretStoreRef"`
	Target          target     `json:"target"`
	Data            []data     `json:"data,omitempty"`
	DataFrom        []dataFrom `json:"dataFrom,omitempty"`
}

type storeRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

type target struct {
	Name           string         `json:"name"`
	CreationPolicy string         `json:"creationPolicy"`
	DeletionPolicy string         `json:"deletionPolicy"`
	Template       secretTemplate `json:"template"`
}

type secretTemplate struct {
	Type          corev1.SecretType `json:"type"`
	EngineVersion string            `json:"engineVersion"`
	MergePolicy   string            `json:"mergePolicy"`
	Metadata      templateMetadata  `json:"metadata"`
}

type templateMetadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

type data struct {
	SecretKey string    `json:"secretKey"`
	RemoteRef remoteRef `json:"remoteRef"`
}

type dataFrom struct {
	Extract remoteRef `json:"extract"`
}

type remoteRef struct {
	Key                string `json:"key"`
	Property           string `json:"property,omitempty"`
	ConversionStrategy string `json:"conversionStrategy"`
	DecodingStrategy   string `json:"decodingStrategy"`
	MetadataPolicy     string `json:"metadataPolicy"`
}
