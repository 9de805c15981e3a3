package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// source is a provider's settings, and a secret's key there. Every provider
// names its credentials or its account: without them External Secrets would use its own identity.
type source struct {
	provider provider
	key      string
	// address is what the controller will call.
	address string
}

// sourceFor's errors start with the field at fault.
func sourceFor(declared *v1alpha1.ExternalSecret, login login, allowedHosts []string) (source, error) {
	endpoint, err := url.Parse(declared.Endpoint)
	if err != nil {
		return source{}, errors.New("endpoint: is not a valid URL")
	}
	var found source
	switch declared.Provider {
	case v1alpha1.ProviderAWS:
		found, err = awsSource(declared, endpoint, login)
	case v1alpha1.ProviderGCP:
		found, err = gcpSource(declared, endpoint, login)
	case v1alpha1.ProviderAzure:
		found, err = azureSource(declared, endpoint, login)
	case v1alpha1.ProviderVault:
		found, err = vaultSource(declared, login)
	default:
		err = fmt.Errorf("provider: %q is unknown", declared.Provider)
	}
	if err != nil {
		return source{}, err
	}
	return found, checkAddress(cmp.Or(declared.Endpoint, found.address), allowedHosts)
}

// checkAddress takes an allowed host with a port to mean that port only.
func checkAddress(address string, allowedHosts []string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return errors.New("endpoint: is not a valid URL")
	}
	port := cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	host := strings.TrimSuffix(parsed.Host, ":"+port)
	listed := slices.ContainsFunc(allowedHosts, func(allowed string) bool {
		return strings.EqualFold(allowed, host) || strings.EqualFold(allowed, host+":"+port)
	})
	switch {
	case listed:
		return nil
	case len(allowedHosts) > 0:
		return fmt.Errorf("endpoint: the host %q is not among the manager's --external-secret-hosts", parsed.Host)
	case parsed.Scheme != "https":
		return fmt.Errorf("endpoint: must be https, unless the manager's --external-secret-hosts lists %q", parsed.Host)
	default:
		return nil
	}
}

var (
	awsHost = regexp.MustCompile(`^secretsmanager\.([a-z0-9-]+)\.amazonaws\.com(\.cn)?$`)
	awsARN  = regexp.MustCompile(`^arn:[a-z-]+:secretsmanager:([a-z0-9-]+):`)
	gcpHost = regexp.MustCompile(`^secretmanager\.(?:([a-z0-9-]+)\.rep\.)?googleapis\.com$`)
	gcpPath = regexp.MustCompile(`^(?:projects/([^/]+)/(?:locations/([^/]+)/)?secrets/)?([-\w]+)$`)
)

// regionOf reads the region from one of a cloud's own endpoints, the only ones that a store can use.
func regionOf(endpoint *url.URL, own *regexp.Regexp, example string) (string, error) {
	if endpoint.Host == "" {
		return "", nil
	}
	match := own.FindStringSubmatch(strings.ToLower(strings.TrimSuffix(endpoint.Host, ":443")))
	if match == nil || strings.Trim(endpoint.Path, "/") != "" {
		return "", fmt.Errorf("endpoint: External Secrets can only call the provider's own, such as %s; use that or leave it out", example)
	}
	return match[1], nil
}

// agree returns the one value that the sources which have any give for a field.
func agree(field string, values ...string) (string, error) {
	values = slices.Compact(slices.DeleteFunc(values, func(value string) bool { return value == "" }))
	if len(values) > 1 {
		return "", fmt.Errorf("%s: the entry names both %q and %q; keep one", field, values[0], values[1])
	}
	return cmp.Or(values...), nil
}

func awsSource(declared *v1alpha1.ExternalSecret, endpoint *url.URL, login login) (source, error) {
	fromEndpoint, err := regionOf(endpoint, awsHost, "https://secretsmanager.eu-west-1.amazonaws.com")
	if err != nil {
		return source{}, err
	}
	var fromPath string
	if match := awsARN.FindStringSubmatch(declared.SecretPath); match != nil {
		fromPath = match[1]
	}
	region, err := agree("region", declared.Region, fromEndpoint, fromPath)
	if err != nil {
		return source{}, err
	}
	if region == "" {
		return source{}, errors.New("region: is required, unless endpoint or an ARN in secretPath names it")
	}
	aws := &awsProvider{Service: "SecretsManager", Region: region}
	if ref := declared.ServiceAccountRef; ref != nil {
		aws.Role, aws.Auth.JWT = ref.Role, &awsJWT{accountOf(ref)}
	} else {
		aws.Auth.SecretRef = &awsKeys{login.accessKey, login.secretKey}
	}
	address := "https://secretsmanager." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		address += ".cn"
	}
	return source{provider{AWS: aws}, declared.SecretPath, address}, nil
}

func gcpSource(declared *v1alpha1.ExternalSecret, endpoint *url.URL, login login) (source, error) {
	fromEndpoint, err := regionOf(endpoint, gcpHost, "https://secretmanager.googleapis.com")
	if err != nil {
		return source{}, err
	}
	path := gcpPath.FindStringSubmatch(strings.TrimSuffix(declared.SecretPath, "/versions/latest"))
	if path == nil {
		return source{}, errors.New("secretPath: must be a secret's name, or projects/PROJECT/secrets/NAME")
	}
	gcp := &gcpProvider{}
	if ref := declared.ServiceAccountRef; ref != nil {
		cluster := cmp.Or(ref.Cluster, &v1alpha1.GKECluster{})
		gcp.Auth.WorkloadIdentity = &gcpWorkloadIdentity{accountOf(ref), cluster.Name, cluster.Location, cluster.Project}
	} else {
		gcp.Auth.SecretRef = &gcpKey{login.secretKey}
	}
	if gcp.Location, err = agree("region", declared.Region, fromEndpoint, path[2]); err != nil {
		return source{}, err
	}
	if gcp.ProjectID, err = agree("project", declared.Project, path[1]); err != nil {
		return source{}, err
	}
	var key struct {
		ProjectID string `json:"project_id"`
	}
	if declared.Credentials != nil && json.Unmarshal([]byte(declared.Credentials.SecretKey), &key) != nil {
		return source{}, errors.New("credentials.secretKey: must be a service account key in JSON")
	}
	if gcp.ProjectID = cmp.Or(gcp.ProjectID, key.ProjectID); gcp.ProjectID == "" {
		return source{}, errors.New("project: is required, unless secretPath or inline credentials name it")
	}
	address := "https://secretmanager.googleapis.com"
	if gcp.Location != "" {
		address = "https://secretmanager." + gcp.Location + ".rep.googleapis.com"
	}
	return source{provider{GCP: gcp}, path[3], address}, nil
}

const azureTenantAnnotation = "azure.workload.identity/tenant-id"

var azurePath = regexp.MustCompile(`^((secret|cert|key)/)?[-A-Za-z0-9]+$`)

func azureSource(declared *v1alpha1.ExternalSecret, endpoint *url.URL, login login) (source, error) {
	tenantID, annotated := declared.TenantID, string(login.annotations[azureTenantAnnotation])
	switch {
	case tenantID == "" && declared.ServiceAccountRef == nil:
		return source{}, errors.New("tenantId: is required for azure")
	case tenantID != "" && annotated != "" && !strings.EqualFold(tenantID, annotated):
		return source{}, errors.New("tenantId: differs from the service account's annotation " + azureTenantAnnotation + "; remove one of them")
	case annotated != "":
		tenantID = "" // External Secrets refuses to be told twice.
	}
	if !azurePath.MatchString(declared.SecretPath) {
		return source{}, errors.New("secretPath: must be a secret's name, or cert/NAME or key/NAME")
	}
	azure := &azureProvider{AuthType: "ServicePrincipal", EnvironmentType: "PublicCloud", VaultURL: declared.Endpoint, TenantID: tenantID}
	switch host := strings.ToLower(endpoint.Hostname()); {
	case strings.HasSuffix(host, ".vault.azure.cn"):
		azure.EnvironmentType = "ChinaCloud"
	case strings.HasSuffix(host, ".vault.usgovcloudapi.net"):
		azure.EnvironmentType = "USGovernmentCloud"
	}
	if ref := declared.ServiceAccountRef; ref != nil {
		azure.AuthType, azure.Account = "WorkloadIdentity", new(accountOf(ref))
	} else {
		azure.AuthSecretRef = &azureKeys{login.accessKey, login.secretKey}
	}
	return source{provider: provider{Azure: azure}, key: declared.SecretPath}, nil
}

func vaultSource(declared *v1alpha1.ExternalSecret, login login) (source, error) {
	options := cmp.Or(declared.Vault, &v1alpha1.VaultOptions{})
	path := strings.Trim(declared.SecretPath, "/")
	mount := strings.Trim(options.Mount, "/")
	if mount == "" {
		var found bool
		if mount, _, found = strings.Cut(path, "/"); !found {
			return source{}, errors.New("secretPath: must be MOUNT/PATH, such as secret/team/api, unless vault.mount is set")
		}
	}
	vault := &vaultProvider{
		Server: declared.Endpoint, Path: mount, Version: cmp.Or(options.Version, "v2"),
		Namespace: options.Namespace, CABundle: []byte(options.CABundle),
	}
	switch ref := declared.ServiceAccountRef; {
	case ref != nil:
		vault.Auth.Kubernetes = &vaultKubernetes{Path: cmp.Or(options.AuthPath, "kubernetes"), Role: ref.Role, Account: accountOf(ref)}
	case options.Auth == "appRole", options.Auth == "" && login.hasAccessKey:
		vault.Auth.AppRole = &vaultAppRole{Path: cmp.Or(options.AuthPath, "approle"), RoleRef: login.accessKey, SecretRef: login.secretKey}
	default:
		vault.Auth.Token = &login.secretKey
	}
	// External Secrets itself takes the mount, and a data/ after it, off the key.
	return source{provider: provider{Vault: vault}, key: path}, nil
}
