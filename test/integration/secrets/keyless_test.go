package secrets

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestValuesArriveFromVaultAsTheTenantsOwnAccount(t *testing.T) {
	s := fixture.WithSecrets(t)
	x, other := s.Pick(t), s.Pick(t)
	s.PutInVault(x, "api", fixture.Fields{"a": "b"})
	s.TrustAccount(x, "fetcher")
	entry := func(account string) string {
		return fixture.Secrets(s.VaultEntry(x, "api", fmt.Sprintf("vault: {authPath: %s}, serviceAccountRef: {name: %s, role: reader, audiences: [vault]}", x.Name, account)))
	}
	const accounts = "serviceAccounts: [{name: fetcher}, {name: app}]\n"

	x.Apply(accounts+entry("fetcher")).Ready().Holds("api", data{"a": "b"}).StaysQuiet()
	require.Equal(t, "secret/api\n", s.MustKubectl(t, "get", "secrets", "--namespace", x.NS, "-o", "name"), "no key is stored")
	other.Apply(accounts+entry("fetcher")).Fails(v1alpha1.ReasonSecretFailed, "namespace not authorized").Child("Secret/api").IsAbsent()
	x.Edit(entry("app")).Fails(v1alpha1.ReasonSecretFailed, "service account name not authorized")
	x.Edit(entry("absent")).Fails(v1alpha1.ReasonSecretFailed, `"absent" not found`).Holds("api", data{"a": "b"})
	x.Edit(entry("fetcher")).Ready()
}

func TestValuesArriveThroughAClusterSecretStore(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	s.PutInVault(x, "api", fixture.Fields{"a": "one"})
	s.TrustAccount(x, "fetcher")
	entry := fixture.Secrets(fmt.Sprintf("{name: api, type: external, externalSecret: {clusterStoreRef: {name: %s}, secretPath: %[1]s/api, refreshInterval: 1s}}", x.Name))
	x.Apply("serviceAccounts: [{name: fetcher}]\n"+entry).Fails(v1alpha1.ReasonSecretFailed, "ExternalSecret/api", `"`+x.Name+`" not found`)

	// With no namespace, the account is that of whichever tenant fetches.
	s.Object(t, "", "ClusterSecretStore/"+x.Name).Create(fmt.Sprintf(`spec: {provider: {vault: {server: %q, path: secret,
		auth: {kubernetes: {mountPath: %s, role: reader, serviceAccountRef: {name: fetcher, audiences: [vault]}}}}}}`, s.VaultURL, x.Name))
	x.Ready().Holds("api", data{"a": "one"}).Child("SecretStore/api").IsAbsent()
	s.PutInVault(x, "api", fixture.Fields{"a": "two"})
	x.ComesToHold("api", data{"a": "two"})
	x.StaysQuiet()

	x.Edit(fixture.Secrets(s.VaultEntry(x, "api", "credentials: {secretKey: "+s.VaultToken(x)+"}"))).Ready()
	x.Edit(entry).Ready().Holds("api", data{"a": "two"}).Child("SecretStore/api").IsAbsent()
}
