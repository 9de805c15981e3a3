package render

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func TestWhatCanBeNeitherDerivedNorHonouredNamesItsField(t *testing.T) {
	for entry, want := range map[string]string{
		`provider: aws, secretPath: a`: "region: is required",
		`provider: aws, secretPath: a, region: us-east-1, endpoint: "https://aws.example.com"`:                        "endpoint: External Secrets can only call",
		`provider: aws, secretPath: a, region: us-east-1, endpoint: "https://secretsmanager.eu-west-1.amazonaws.com"`: `region: the entry names both "us-east-1" and "eu-west-1"`,
		`provider: aws, secretPath: a, endpoint: "http://secretsmanager.eu-west-1.amazonaws.com"`:                     "endpoint: must be https",
		`provider: gcp, secretPath: a`:                                           "project: is required",
		`provider: gcp, secretPath: a/b, project: p`:                             "secretPath: must be",
		`provider: gcp, secretPath: projects/q/secrets/a, project: p`:            "project: the entry names both",
		`provider: gcp, secretPath: a, credentials: {secretKey: not-json}`:       "credentials.secretKey: must be",
		`provider: azure, secretPath: a, endpoint: "https://a.example.com"`:      "tenantId: is required",
		`provider: azure, secretPath: a/b/c, tenantId: t, endpoint: "https://a"`: "secretPath: must be",
		`provider: vault, secretPath: a, endpoint: "https://a.example.com"`:      "secretPath: must be MOUNT/PATH",
		`provider: vault, secretPath: a/b, endpoint: "http://a.example.com"`:     "endpoint: must be https",
		`provider: vault, secretPath: a/b, endpoint: "https://a:port"`:           "endpoint: is not a valid URL",
	} {
		var declared v1alpha1.ExternalSecret
		require.NoError(t, yaml.UnmarshalStrict([]byte("{"+entry+"}"), &declared))
		_, err := sourceFor(&declared, login{}, nil)
		require.ErrorContains(t, err, want, entry)
	}
}

func TestAzuresTenantIsNamedOnce(t *testing.T) {
	declared := v1alpha1.ExternalSecret{Provider: v1alpha1.ProviderAzure, Endpoint: "https://a.example.com", SecretPath: "a", ServiceAccountRef: &v1alpha1.ServiceAccountRef{Name: "reader"}}
	account := login{annotations: map[string]v1alpha1.AnnotationValue{azureTenantAnnotation: "one"}}
	_, err := sourceFor(&declared, account, nil)
	require.NoError(t, err)
	declared.TenantID = "other"
	_, err = sourceFor(&declared, account, nil)
	require.ErrorContains(t, err, "tenantId: differs from the service account's annotation")
}

func TestOnceHostsAreListedOnlyTheyAreAllowed(t *testing.T) {
	hosts := []string{"vault.example.com", "dev.example.com:8200", "[::1]"}
	for address, allowed := range map[string]bool{
		"https://vault.example.com": true, "http://VAULT.example.com:8200/x": true, "http://dev.example.com:8200": true, "http://[::1]:8200": true,
		"https://dev.example.com": false, "https://vault.example.com.example.org": false, "https://example.com": false,
		"https://vault.example.com@example.org": false, "https://example.org/vault.example.com": false,
	} {
		require.Equal(t, allowed, checkAddress(address, hosts) == nil, address)
	}
}

func FuzzAnAllowedEndpointHasTheListedHost(f *testing.F) {
	for _, seed := range []string{"https://vault.example.com:8200/v1", "http://a@b", "https://vault.example.com:", "https://[::1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if checkAddress(address, []string{"vault.example.com"}) == nil {
			parsed, err := url.Parse(address)
			require.NoError(t, err)
			require.Regexp(t, `^[vV][aA][uU][lL][tT]\.(?i:example\.com)$`, parsed.Hostname())
		}
	})
}
