package plan

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func profileYAML(spec string) string {
	return head + "kind: TenantProfile\nmetadata: {name: p}\nspec: {" + spec + "}\n---\n"
}

func TestAReviewerSeesWhatChangesWhoGainsAndWhatGoes(t *testing.T) {
	from := tenantYAML("edited", "resourceQuota: {pods: 5}\nserviceAccounts: [{name: old}]\npermissions: {resources: [{resource: secret, level: RU}]}") +
		tenantYAML("same", "") + tenantYAML("gone", "deletionGracePeriod: 3d") + tenantYAML("kept", "deletionPolicy: Orphan")
	to := tenantYAML("same", "") + tenantYAML("edited", `resourceQuota: {pods: "6"}
		deletionPolicy: Orphan
		permissions: {resources: [{resource: secret, level: R}]}
		members: [{kind: Group, name: devs, role: viewer, expiresAt: "2030-01-01T00:00:00Z"}]`)
	result := planFor(from, to)

	require.Equal(t, `~ Tenant edited (namespace edited-namespace): update
+   spec.deletionPolicy: "Orphan"
~   update ResourceQuota/zoperator
~     spec.hard.pods: "5" -> "6"
~   update RoleBinding/zoperator-viewer
+     subjects[]: {"apiGroup":"rbac.authorization.k8s.io","kind":"Group","name":"devs"}
~   update Role/zoperator-permissions
-     rules[0].verbs[]: "update"
-     rules[0].verbs[]: "patch"
-   delete ServiceAccount/old
+   Group devs gains the role viewer until 2030-01-01T00:00:00Z
-   User user loses update, patch on secrets

- Tenant gone (namespace gone-namespace): delete
-   Access ends at once. THE NAMESPACE AND ALL ITS DATA ARE DELETED after 3d.
!   That is, unless the namespace was adopted: then it stays, with no access. The files cannot tell; --live can.
-   delete Namespace/gone-namespace
-   delete NetworkPolicy/zoperator
-   delete RoleBinding/zoperator-viewer
-   User user loses the role viewer

- Tenant kept (namespace kept-namespace): delete
    The namespace stays and keeps working, but is no longer managed.
    Its members keep their access, except where that was to expire.
    release Namespace/kept-namespace
    release NetworkPolicy/zoperator
    release RoleBinding/zoperator-viewer

Tenants: 0 to create, 1 to update, 2 to delete, 1 unchanged. Warnings: 0.
The files cannot tell if these namespaces were adopted, and so would stay: gone-namespace
THESE NAMESPACES WILL BE DELETED WITH ALL THEIR DATA: gone-namespace
`, result.Text(false))
	require.Contains(t, result.Text(true), "\x1b[31m- Tenant gone")
	require.Contains(t, result.Markdown(), "> [!CAUTION]\n> **THESE NAMESPACES WILL BE DELETED WITH ALL THEIR DATA: gone-namespace**")
}

func TestSpecsThatWillHurtAreWarnedOf(t *testing.T) {
	const closing = "networkPolicy: [{allowTrafficTo: {cidrs: [192.0.2.0/24]}}]"
	const pull = "serviceAccounts: [{name: a, imagePullSecrets: [r]}]\n"
	const aws = "secrets: [{name: s, type: external, externalSecret: {provider: aws, secretPath: a, "
	sealed := "AQ" + strings.Repeat("A", 398) // It has the frame of a ciphertext.
	tenant := func(spec string) string { return tenantYAML("a", spec) }
	for _, c := range []struct{ from, to, code, saying string }{
		{"", tenant("resourceQuota: {limits.cpu: 1, memory: 1Gi}\nlimitRange: {limits: [{type: Container, min: {cpu: 1m, memory: 1Mi}}]}"), "QuotaWithoutDefaults", "on limits.cpu refuses"},
		{"", tenant("resourceQuota: {limits.cpu: 1, cpu: 1, pods: 1}\nlimitRange: {limits: [{type: Container, max: {cpu: 1}}]}"), "", ""},
		{"", tenant(aws + "region: r, credentials: {accessKey: a, secretKey: b}}}]"), "InlineCredentials", "secret s"},
		{"", tenant(aws + "credentialsRef: {name: c}}}]"), "SpecInvalid", "region"},
		{"", tenant(`members: [{kind: User, name: old, role: admin, expiresAt: "2020-01-01T00:00:00Z"}]`), "ExpiredMember", "User old"},
		{"", tenant(pull), "UnprovidedPullSecret", "pulls with r"},
		{"", tenant(pull + "secrets: [{name: r, type: sealed, sealedSecret: {secretType: kubernetes.io/dockerconfigjson, encryptedData: {.dockerconfigjson: " + sealed + "}}}]"), "", ""},
		{profileYAML("") + tenant("profile: p"), profileYAML(closing) + tenant("profile: p"), EgressClosed, "the profile p closes egress"},
		{profileYAML("") + tenant("profile: p\n"+closing), profileYAML(closing) + tenant("profile: p\n"+closing), "", ""},
		{tenant(""), tenant("exceptions: [LongLivedTokens]"), ExceptionAdded, "LongLivedTokens"},
		{profileYAML("") + tenant("profile: p"), profileYAML("exceptions: [LongLivedTokens]") + tenant("profile: p"), ExceptionAdded, "LongLivedTokens"},
		{tenant(""), tenant("selfService: {maxNamespaces: 1, role: viewer, template: {exceptions: [LongLivedTokens]}}"), ExceptionAdded, "in requested namespaces"},
		{tenant("exceptions: [LongLivedTokens]"), tenant(""), "", ""},
		{"", tenant("namespace: {podSecurity: privileged}"), PrivilegedPods, "take over a node"},
		{tenantYAML("a\n  annotations: {userconfig.myoperator.01cloud.io/paused: 'true'}", ""), tenant(""), Resumed, "during the pause"},
		{tenantYAML("z", "namespace: {name: a-namespace}"), tenant(""), "NamespaceConflict", "gets nothing"},
		{"", tenant("profile: p"), "ProfileUnavailable", "no access is granted"},
		{"", tenant("addons: [{name: x, channel: stable}]"), "AddonInvalid", "does not exist"},
		{"", tenant("namespace: {name: kube-system}"), "NamespaceConflict", "reserved"},
		{tenant(""), tenant("") + tenantYAML("0a", "namespace: {name: a-namespace}"), "NamespaceConflict", `belongs to the tenant "a"`},
	} {
		result := planFor(c.from, c.to)
		require.True(t, result.Valid, result.Errors)
		if c.code == "" {
			require.Zero(t, result.Summary.Warnings, c.to)
			continue
		}
		require.Equal(t, 1, result.Summary.Warnings, c.to)
		require.Equal(t, c.code, result.Tenants[0].Warnings[0].Code)
		require.Contains(t, result.Tenants[0].Warnings[0].Message, c.saying)
	}
}

func TestANewTenantsOpeningsAndAnAddonsConfigAreShown(t *testing.T) {
	require.Contains(t, planFor("", tenantYAML("a", "networkPolicy: [{allowTrafficFrom: {cidrs: [0.0.0.0/0]}}]")).Text(false), "0.0.0.0/0")
	hosts := func(line string) string {
		return tenantYAML("a", "addons: [{name: x, channel: c, config: {x: {hosts: "+line+"}}}]")
	}
	require.Contains(t, planFor(hosts("one"), hosts("two")).Text(false), `spec.addons.x.config.x.hosts: "one" -> "two"`)
}

func TestADeletedProfileIsPlannedToTakeOnlyItsMembersAway(t *testing.T) {
	tenant := tenantYAML("a", "profile: p")
	result := planFor(profileYAML("resourceQuota: {pods: 1}, members: [{kind: User, name: b, role: admin}]")+tenant, tenant)
	require.Equal(t, []Object{{Action: Delete, Kind: "TenantProfile", Name: "p"}}, result.Shared)
	require.Contains(t, result.Text(false), "delete RoleBinding/zoperator-admin")
	require.NotContains(t, result.Text(false), "ResourceQuota")
}

func TestTheRemovalOfAnExceptionIsAChange(t *testing.T) {
	require.Contains(t, planFor(tenantYAML("a", "exceptions: [LongLivedTokens]"), tenantYAML("a", "")).Text(false), `exceptions: "LongLivedTokens"`)
}

func TestDeletingADefaultProfileIsWarnedOf(t *testing.T) {
	require.Equal(t, []string{DefaultProfileDeleted}, planFor(profileYAML("default: true"), "").Objections(nil))
	require.Empty(t, planFor(profileYAML(""), "").Objections(nil))
}

func TestNoOutputHoldsASecret(t *testing.T) {
	withSecrets := func(value string) string {
		return tenantYAML("a", fmt.Sprintf(`secrets:
			- {name: s, type: sealed, sealedSecret: {encryptedData: {k: %s}}}
			- {name: e, type: external, externalSecret: {provider: vault, endpoint: "https://v", secretPath: a/b, credentials: {secretKey: %[1]s}}}`, value))
	}
	changed := planFor(withSecrets("hunter1"), withSecrets("hunter2"))
	require.Contains(t, changed.Text(false), "spec.encryptedData.k: (hidden) -> (hidden)")
	results := []*Plan{changed, planFor("", withSecrets("hunter2")), planFor(withSecrets("hunter2"), "")}
	for _, malformed := range []string{"[hunter2]", "*hunter2", "!!int hunter2", "{{hunter2}}", "1234567", "hunter2" + strings.Repeat("x", 20000)} {
		results = append(results, planFor("", withSecrets(malformed)))
		require.False(t, results[len(results)-1].Valid, malformed)
	}
	for _, result := range results {
		encoded, err := json.Marshal(result)
		require.NoError(t, err)
		for _, secret := range []string{"hunter", base64.StdEncoding.EncodeToString([]byte("hunter")), "1234567"} {
			require.NotContains(t, result.Text(false)+result.Markdown()+string(encoded), secret)
		}
	}
}

func BenchmarkTenThousandTenants(b *testing.B) {
	var input strings.Builder
	for i := range 10000 {
		input.WriteString(tenantYAML(fmt.Sprint("t", i), `resourceQuota: {requests.cpu: "2", requests.memory: 4Gi, pods: 20}
			limitRange: {limits: [{type: Container, max: {cpu: "2", memory: 2Gi}, default: {cpu: 500m, memory: 512Mi}}]}
			permissions: {resources: [{resource: deployment, level: editor}]}`))
	}
	for b.Loop() {
		require.Equal(b, 10000, planFor("", input.String()).Summary.Create)
	}
}
