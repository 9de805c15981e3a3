package secrets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestSealedSecretsMayArriveAndLeaveWhileTheManagerRuns(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	bystander := fixture.Untouched(e.Tenant(t, fixture.FullSpec).Object)
	x := e.Pick(t).Apply(fixture.FullSpec+fixture.SealedEntry("encryptedData: {a: AgAB}")).Fails(v1alpha1.ReasonComponentMissing, "install Sealed Secrets")
	x.User().May("create deployments.apps")

	for range 2 {
		require.NoError(t, e.InstallCRDs(t.Context(), harness.SealedSecretsCRDs))
		x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "waiting for the Sealed Secrets controller")
		controller, err := e.StartSealedSecrets(t.Context())
		require.NoError(t, err)
		s := &fixture.SecretsEnv{Env: e, Sealer: controller}
		x.Edit(fixture.Secrets(s.Seal(x, "s", "--from-literal", "a=b"))).Ready().Holds("s", data{"a": "b"})

		controller.Kill()
		e.MustKubectl(t, "delete", "crd", "sealedsecrets.bitnami.com")
		x.Fails(v1alpha1.ReasonComponentMissing)
		require.NoError(t, client.IgnoreNotFound(x.API.Delete(t.Context(), x.Child("Secret/s").Blank())))
	}
	x.Edit("secrets: null").Ready()
	bystander()
	require.False(t, e.Manager.Exited())
}

// No controller runs here, so nothing calls the endpoints that these stores name.
func TestEveryProvidersObjectsAreAcceptedByExternalSecretsCRDs(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	entry := func(name, fields string) string {
		return "{name: " + name + ", type: external, externalSecret: {" + fields + "}}"
	}
	x := e.Pick(t).Apply("serviceAccounts: [{name: reader, annotations: {azure.workload.identity/tenant-id: t}}]\n"+fixture.Secrets(
		entry("aks-twice", `provider: azure, endpoint: "https://team.vault.azure.net", tenantId: t, secretPath: api, serviceAccountRef: {name: reader}`),
		entry("gcp", `provider: gcp, secretPath: api, credentials: {secretKey: '{"project_id": "from-key"}'}`),
		entry("regional", `provider: gcp, secretPath: projects/p/locations/europe-west1/secrets/api, credentials: {secretKey: "{}"}`),
		entry("azure", `provider: azure, endpoint: "https://team.vault.azure.cn", tenantId: t, secretPath: api, credentials: {accessKey: id, secretKey: s}`),
		entry("aws", `provider: aws, secretPath: "arn:aws:secretsmanager:us-east-2:1:secret:api", credentials: {accessKey: id, secretKey: s}`),
		entry("vault", `provider: vault, endpoint: "https://vault.example.com", secretPath: api, credentials: {accessKey: id, secretKey: s},
			vault: {mount: teams/kv, version: v1, namespace: eu, caBundle: pem}`),
		entry("irsa", `provider: aws, region: us-east-2, secretPath: api, serviceAccountRef: {name: default, role: "arn:aws:iam::1:role/reader"}`),
		entry("gke", `provider: gcp, project: p, secretPath: api, serviceAccountRef: {name: default, cluster: {name: c, location: europe-west1, project: q}}`),
		entry("gke-plain", `provider: gcp, project: p, secretPath: api, serviceAccountRef: {name: default}`),
		entry("aks", `provider: azure, endpoint: "https://team.vault.azure.net", tenantId: t, secretPath: api, serviceAccountRef: {name: default, audiences: [a]}`),
	)).Fails(v1alpha1.ReasonComponentMissing, "install External Secrets")

	require.NoError(t, e.InstallCRDs(t.Context(), harness.ExternalSecretsCRDs))
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "waiting for the External Secrets controller")
	for name, want := range map[string]map[string]string{
		"gcp":       {"gcpsm.projectID": "from-key", "gcpsm.auth.secretRef.secretAccessKeySecretRef.key": "secretKey"},
		"regional":  {"gcpsm.projectID": "p", "gcpsm.location": "europe-west1"},
		"azure":     {"azurekv.environmentType": "ChinaCloud", "azurekv.tenantId": "t", "azurekv.authSecretRef.clientId.key": "accessKey"},
		"aws":       {"aws.region": "us-east-2", "aws.auth.secretRef.accessKeyIDSecretRef.key": "accessKey"},
		"vault":     {"vault.path": "teams/kv", "vault.version": "v1", "vault.caBundle": "cGVt", "vault.auth.appRole.roleRef.key": "accessKey"},
		"irsa":      {"aws.role": "arn:aws:iam::1:role/reader", "aws.auth": "map[jwt:map[serviceAccountRef:map[name:default]]]"},
		"gke":       {"gcpsm.auth": "map[workloadIdentity:map[clusterLocation:europe-west1 clusterName:c clusterProjectID:q serviceAccountRef:map[name:default]]]"},
		"gke-plain": {"gcpsm.auth": "map[workloadIdentity:map[serviceAccountRef:map[name:default]]]"},
		"aks-twice": {"azurekv.tenantId": "<nil>"},
		"aks":       {"azurekv.tenantId": "t", "azurekv.authType": "WorkloadIdentity", "azurekv.serviceAccountRef": "map[audiences:[a] name:default]", "azurekv.authSecretRef": "<nil>"},
	} {
		store := x.Child("SecretStore/" + name)
		store.Appears()
		for path, value := range want {
			require.Equal(t, value, fixture.Field(store.Get(), "spec.provider."+path), path)
		}
		e.MustKubectl(t, "patch", "secretstore", name, "-n", x.NS, "--subresource=status", "--type=merge", "-p", `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
		x.Child("ExternalSecret/" + name).Appears()
	}
	x.Revisit().Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		for _, resource := range status.Resources {
			require.Empty(c, resource.ServerChanges, "the CRD dropped or added a field of %s/%s", resource.Kind, resource.Name)
		}
	})

	// Narrowing the allowed hosts removes the stores that they no longer cover.
	e.Manager.Kill()
	e.RunManager(t, "--external-secret-hosts=vault.example.com")
	x.Fails(v1alpha1.ReasonSpecInvalid, "--external-secret-hosts").Child("SecretStore/aws").Goes()
	x.Child("ExternalSecret/aws").Get()
	x.Child("SecretStore/vault").Get()

	e.MustKubectl(t, "delete", "crd", "secretstores.external-secrets.io", "externalsecrets.external-secrets.io")
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Contains(c, fixture.ResourceStatus(status, "SecretStore/vault").Message, "install External Secrets")
	})
	x.Edit("secrets: null").Ready()
}
