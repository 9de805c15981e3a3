package secrets

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestValuesArriveFromVaultByTokenAndFollowRotation(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.PutInVault(x, "api", fixture.Fields{"user": "u", "password": "one"})
	s.PutInVault(x, "single", fixture.Fields{"wanted": "yes", "other": "no"})
	x.Apply(fixture.Secrets(
		s.VaultEntry(x, "api", "refreshInterval: 1s, credentialsRef: {name: login, secretKeyFrom: token}"),
		s.VaultEntry(x, "single", "key: value, property: wanted, credentialsRef: {name: login, secretKeyFrom: token}"),
		s.Seal(x, "login", "--from-literal", "token="+s.VaultToken(x)),
	)).Ready().Holds("api", data{"user": "u", "password": "one"}).Holds("single", data{"value": "yes"})
	x.StaysQuiet()

	s.PutInVault(x, "api", fixture.Fields{"user": "u", "password": "two"})
	x.ComesToHold("api", data{"user": "u", "password": "two"})

	store := x.Child("SecretStore/single")
	fixture.ComesBack(store, func() { store.Patch(`spec: {controller: someone-else, provider: {vault: {path: other}}}`) })
	fetcher := x.Child("ExternalSecret/single")
	fixture.ComesBack(fetcher, func() { fetcher.Patch(`spec: {refreshPolicy: CreatedOnce}`) })
	fixture.ComesBack(fetcher, func() { fetcher.Delete() })
	x.Revisit().Ready()

	x.Edit("secrets: null").Ready().Child("SecretStore/api").IsAbsent()
	x.Child("Secret/api").Goes()
}

func TestAnEntryThatIsNeverRefreshedIsFetchedAgainAfterAnEdit(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.PutInVault(x, "api", fixture.Fields{"a": "one", "b": "two"})
	fields := "refreshInterval: 0s, credentials: {secretKey: " + s.VaultToken(x) + "}, key: value, property: "
	x.Apply(fixture.Secrets(s.VaultEntry(x, "api", fields+"a"))).Ready().Holds("api", data{"value": "one"})
	x.Child("ExternalSecret/api").ComesToHave("spec.refreshPolicy", "OnChange")
	x.Edit(fixture.Secrets(s.VaultEntry(x, "api", fields+"b"))).Ready().Holds("api", data{"value": "two"})
}

func TestAVaultPathWithDataInItIsReadAsItsWarningSays(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	token := s.VaultToken(x)
	s.Vault(t, "sys/policies/acl/"+x.Name, fixture.Fields{"policy": `path "secret/data/*" { capabilities = ["read"] }`})
	s.PutInVault(x, "db", fixture.Fields{"from": "top"})
	s.Vault(t, "secret/data/data/"+x.Name+"/db", fixture.Fields{"data": fixture.Fields{"from": "folder"}})
	entry := func(name, before string) string {
		return strings.Replace(strings.Replace(s.VaultEntry(x, "db", "credentials: {secretKey: "+token+"}"), "secret/", before, 1), "name: db", "name: "+name, 1)
	}
	x.Apply(fixture.Secrets(entry("ambiguous", "secret/data/"), entry("folder", "secret/data/data/"))).Ready().
		Warns(v1alpha1.WarningVaultPathAmbiguous, "the secret ambiguous", "for the folder, write secret/data/data/"+x.Name+"/db").
		Holds("ambiguous", data{"from": "top"}).Holds("folder", data{"from": "folder"})
}

func TestValuesArriveFromVaultByAppRole(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.VaultToken(x)
	s.PutInVault(x, "api", fixture.Fields{"a": "b"})
	s.Vault(t, "sys/auth/"+x.Name, fixture.Fields{"type": "approle"})
	s.Vault(t, "auth/"+x.Name+"/role/app", fixture.Fields{"role_id": "the-role-id", "token_policies": []string{x.Name}})
	s.Vault(t, "auth/"+x.Name+"/role/app/custom-secret-id", fixture.Fields{"secret_id": "the-secret-id"})
	entry := func(secretID string) string {
		return fixture.Secrets(s.VaultEntry(x, "api", fmt.Sprintf("vault: {authPath: %s}, credentials: {accessKey: the-role-id, secretKey: %s}", x.Name, secretID)))
	}

	x.Apply(entry("a-wrong-one")).Fails(v1alpha1.ReasonSecretFailed, "check the endpoint and the credentials", "invalid role or secret ID")
	x.Edit(entry("the-secret-id")).Ready().Holds("api", data{"a": "b"})
}

func TestAWrongCredentialOrPathShowsTheProvidersCauseAndKeepsTheOlderSecret(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.PutInVault(x, "api", fixture.Fields{"a": "b"})
	good := "credentials: {secretKey: " + s.VaultToken(x) + "}"
	x.Apply(fixture.Secrets(s.VaultEntry(x, "api", good))).Ready()

	x.Edit(fixture.Secrets(s.VaultEntry(x, "api", "credentials: {secretKey: a-wrong-token}"))).Fails(v1alpha1.ReasonSecretFailed, "SecretStore/api", "permission denied")
	x.Edit(fixture.Secrets(s.VaultEntry(x, "api", good+", key: k, property: absent"))).Fails(v1alpha1.ReasonSecretFailed, "ExternalSecret/api", `key: "absent"`)
	x.Holds("api", data{"a": "b"})

	// The verdict on the former spec must not be shown as this one's.
	x.Edit(fixture.Secrets(s.VaultEntry(x, "api", good), s.VaultEntry(x, "missing", good))).Reaches(func(_ *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		assert.NotEqual(t, v1alpha1.Failure, fixture.ResourceStatus(status, "ExternalSecret/api").Status)
	})
	x.Fails(v1alpha1.ReasonSecretFailed, "ExternalSecret/missing", "does not exist")
}

func TestCredentialsOfTheTenantsOwnMayArriveLater(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.PutInVault(x, "api", fixture.Fields{"a": "b"})
	x.Apply(fixture.Secrets(s.VaultEntry(x, "api", "credentialsRef: {name: login}"))).Fails(v1alpha1.ReasonSecretFailed, `"login" that credentialsRef names does not exist`)
	x.Child("Secret/login").Create("stringData: {secretKey: " + s.VaultToken(x) + "}")
	x.Ready().Holds("api", data{"a": "b"})
}

func TestValuesArriveFromAWSAndFollowRotation(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.AWS.Store(x.Name+"/json", `{"a": "one"}`)
	s.AWS.Store(x.Name+"/plain", "just text")
	login := "credentials: {accessKey: " + fixture.AWSAccessKey + ", secretKey: signing-key}"
	x.Apply(fixture.Secrets(
		fixture.AWSEntry("json", login+", refreshInterval: 1s, secretPath: "+x.Name+"/json"),
		fixture.AWSEntry("plain", login+", key: text, secretPath: "+x.Name+"/plain"),
	)).Ready().Holds("json", data{"a": "one"}).Holds("plain", data{"text": "just text"})

	s.AWS.Store(x.Name+"/json", `{"a": "two"}`)
	x.ComesToHold("json", data{"a": "two"})

	x.Edit(fixture.Secrets(fixture.AWSEntry("plain", login+", secretPath: "+x.Name+"/plain"))).Fails(v1alpha1.ReasonSecretFailed, "set key if the value is no JSON object", "unmarshal")
	x.Edit(fixture.Secrets(fixture.AWSEntry("plain", "credentials: {accessKey: AKIAWRONG, secretKey: k}, key: text, secretPath: "+x.Name+"/plain")))
	x.Fails(v1alpha1.ReasonSecretFailed, "UnrecognizedClientException")
}

func TestAnEntryCanChangeFromSealedToExternal(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.PutInVault(x, "db", fixture.Fields{"a": "fetched"})
	x.Apply(fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=sealed"))).Ready()
	x.Edit(fixture.Secrets(s.VaultEntry(x, "db", "credentials: {secretKey: "+s.VaultToken(x)+"}"))).Ready().Holds("db", data{"a": "fetched"})
}

func TestAnEndpointThatIsNotAllowedIsRefusedBeforeAnyStoreExists(t *testing.T) {
	s := fixture.WithSecrets(t)
	// Should the guard fail, this is still only a port of the test's own.
	x := s.Pick(t).Apply(fixture.Secrets(fmt.Sprintf(
		`{name: api, type: external, externalSecret: {provider: vault, endpoint: "https://%s", secretPath: a/b, credentials: {secretKey: k}}}`, harness.FreeAddress())))
	x.Fails(v1alpha1.ReasonSpecInvalid, "spec.secrets[api].externalSecret.endpoint", "--external-secret-hosts")
	for _, write := range x.ChildWrites() {
		require.NotContains(t, write.Resource, "secret")
	}
}

func TestNoSecretValueReachesLogsEventsStatusOrMetrics(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.PutInVault(x, "api", fixture.Fields{"a": "marker-from-vault"})
	sealed, token := s.Seal(x, "db", "--from-literal", "a=marker-plaintext", "--namespace", "elsewhere"), s.VaultToken(x)
	ciphertext := regexp.MustCompile(`"a": "([^"]+)"`).FindStringSubmatch(sealed)[1]
	var seen string
	record := func() { seen += s.MustKubectl(t, "get", "userconfig", x.Name, "-o", "jsonpath={.status}") }

	x.Apply(fixture.Secrets(sealed, s.VaultEntry(x, "api", "credentials: {secretKey: "+token+"}"), s.VaultEntry(x, "bad", "credentials: {secretKey: marker-wrong-token}")))
	x.Fails(v1alpha1.ReasonSecretFailed, "1 more").ComesToHold("api", data{"a": "marker-from-vault"})
	record()
	x.RefuseWrites("secrets", "Secret", "stringData: {secretKey: a}", "'refused ' + object.data.secretKey")
	x.Edit(fixture.Secrets(s.VaultEntry(x, "api", "credentials: {secretKey: marker-quoted-token}"))).Fails(v1alpha1.ReasonRequestFailed, "refused [redacted]")
	x.HasEvent(v1alpha1.ReasonRequestFailed, "refused [redacted]")
	record()

	metrics, err := s.Manager.Metrics(t.Context())
	require.NoError(t, err)
	seen += metrics + s.Manager.Log() + s.MustKubectl(t, "get", "events", "--namespace", "default", "-o", "yaml")
	for _, marker := range []string{ciphertext, token, "marker-plaintext", "marker-from-vault", "marker-wrong-token", "marker-quoted-token"} {
		require.NotContains(t, seen, marker)
		require.NotContains(t, seen, base64.StdEncoding.EncodeToString([]byte(marker)))
	}
}
