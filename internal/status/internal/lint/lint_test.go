package lint

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

func warningsOf(t *testing.T, fields string) []v1alpha1.Warning {
	config := &v1alpha1.UserConfig{}
	require.NoError(t, yaml.UnmarshalStrict([]byte(fields), config))
	config.Name, config.Spec.Identity.Username = "a", "lead"
	tenant := resolve.Config(resolve.Input{
		Config: config, Profiles: resolve.NewProfiles(), Claim: tenancy.Claim{Verdict: tenancy.Create, Origin: v1alpha1.OriginCreated}, Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
	})
	return append(Tenant(config, &tenant), Namespace(&tenant.Home, nil)...)
}

func limit(fields string) string { return "limitRange: {limits: [{type: Container, " + fields + "}]}" }

func from(fields string) string { return "networkPolicy: [{allowTrafficFrom: {" + fields + "}}]" }

func to(fields string) string { return "networkPolicy: [{allowTrafficTo: {" + fields + "}}]" }

func user(name string) string {
	return fmt.Sprintf("members: [{kind: User, name: %q, role: viewer}]", name)
}

func external(fields string) string { return "secrets: [{name: s, externalSecret: {" + fields + "}}]" }

func sealed(value string) string {
	return fmt.Sprintf("secrets: [{name: s, sealedSecret: {encryptedData: {k: %q}}}]", value)
}

var ciphertext = base64.StdEncoding.EncodeToString(append([]byte{2, 0}, make([]byte, 512+16)...))

func TestEachKindOfMistakeDrawsOneWarning(t *testing.T) {
	for reason, specs := range map[string]map[string]string{
		v1alpha1.WarningQuotaKeyUnused: {
			"resourceQuota: {count/nodes: 1}":                "kubectl api-resources",
			"resourceQuota: {counts/pods: 1}":                "count/<plural>",
			"resourceQuota: {requests.kubernetes.io/gpu: 1}": "remove it",
		},
		v1alpha1.WarningQuotaKeyShadowed: {"resourceQuota: {requests.cpu: 8, limits.cpu: 4}, " + limit("default: {cpu: 1}"): "since limits.cpu is 4"},
		v1alpha1.WarningDefaultAboveQuota: {
			"resourceQuota: {limits.memory: 1Gi}, " + limit("default: {memory: 2Gi}"):   "Set a lower default,",
			"budget: {requests.cpu: 1}, " + limit("min: {cpu: 2}"):                      "limits[0].min",
			"resourceQuota: {requests.storage: 1Gi}, limitRange: {claims: {min: 10Gi}}": "no claim",
		},
		v1alpha1.WarningUnitUnlikely: {
			limit("max: {memory: 512m}"):                    "Write 512Mi",
			limit("default: {ephemeral-storage: 64Ki}"):     "64Mi",
			limit("default: {cpu: 500}"):                    "write 500m",
			limit("max: {cpu: 500M}"):                       "write 500m",
			limit("min: {cpu: 100u}"):                       "write 100m",
			"limitRange: {claims: {max: 50}}":               "50Gi",
			"resourceQuota: {requests.storage: 100}":        "100Gi",
			"budget: {requests.hugepages-2Mi: 4}":           "only 4 bytes",
			"resourceQuota: {persistentvolumeclaims: 50Gi}": "requests.storage",
			"deletionGracePeriod: 3m":                       "90d",
		},
		v1alpha1.WarningPeersNotCombined: {to("namespaces: [{a: b}], pods: [{c: d}]"): "allowTrafficTo"},
		v1alpha1.WarningRangeIncludesPods: {
			from("cidrs: ['::/0']"): "::/0", from("cidrs: [0.0.0.0/1], except: [10.1.1.1/32], ports: [{port: 80}]"): "0.0.0.0/1",
			from("cidrs: [0.0.0.0/0], except: [169.254.0.0/16]"): "0.0.0.0/0", to("cidrs: [0.0.0.0/0]"): "allowTrafficTo",
		},
		v1alpha1.WarningMemberRedundant: {
			"clusterRoles: [admin], " + user("lead"): "does not restrict User lead",
			`members: [{kind: Group, name: a, clusterRole: c, expiresAt: "2030-01-01T00:00:00Z"}, {kind: Group, name: a, clusterRole: c}]`: "loses nothing",
		},
		v1alpha1.WarningPermissionRedundant: {"clusterRoles: [developer], permissions: {resources: [{resource: deployment, level: R}, {resource: secret, level: R}]}": "on deployment change"},
		v1alpha1.WarningSubjectUnlikely: {
			user("a@example.com, b@example.com"): "is a list", user("a\u200b"): "invisible", user("zoe\u0308"): "two characters", user("a@example.com,"): "punctuation", user(" a"): "space",
			user("Ann <a@example.com>"): "address alone", "identity: {subject: {kind: Group, name: 'team-*'}}": "wildcard",
		},
		v1alpha1.WarningNotSealed: {
			sealed("hunter2"): "never decrypt", sealed(ciphertext[:300]): "never decrypt", sealed("${SEALED}"): "never decrypt",
			sealed(base64.StdEncoding.EncodeToString([]byte(strings.Repeat("a long password ", 4000)))): "never decrypt",
		},
		v1alpha1.WarningVaultPathAmbiguous: {external("provider: vault, secretPath: /a/b/data/c, vault: {mount: a/b}"): "a/b/data/data/c"},
		v1alpha1.WarningPlaceholderLeft: {
			user("${LEAD}"): "${LEAD}", user("{{ .Values.lead }}"): ".Values", user("<your-email>"): "<your-email>", external("secretPath: 'teams/{tenant}/db'"): "only in policy",
			"serviceAccounts: [{name: a, annotations: {role: 'arn:aws:iam::${ACCOUNT}:role/a'}}]": "serviceAccounts[a].annotations.role",
		},
		v1alpha1.WarningFieldUnused: {
			limit(""): "limits nothing", from("cidrs: [192.0.2.0/24], except: [192.0.0.0/8]"): "allows nothing", from("siblings: [requested]"): "no selfService",
			to("cidrs: [192.0.2.0/24], ports: [{name: https}]"):                                     "port's number",
			"identity: {groups: [admin]}":                                                           "put it in clusterRoles",
			"namespace: {podSecurity: restricted, podSecurityWarn: baseline}":                       "looser",
			"namespace: {annotations: {pod-security.kubernetes.io/enforce: restricted}}":            "only as a label",
			"budgetSharing: Pooled":                                                                 "there is no budget",
			"budget: {pods: 4}, reserved: {services: 1}":                                            "not in the budget",
			"policy: {storageClasses: [a]}, policyWarn: {storageClasses: [a, b]}":                   "still refuses",
			"deletionPolicy: Orphan, deletionGracePeriod: 7d":                                       "never deleted",
			"namespaces: [{name: a, deletionPolicy: Orphan, deletionGracePeriod: 7d}]":              "namespaces[a].deletionGracePeriod",
			external("provider: gcp, credentialsRef: {name: c, accessKeyFrom: id}"):                 "an access key",
			external("provider: vault, vault: {auth: token, authPath: approle}"):                    "vault.authPath",
			external("provider: vault, endpoint: 'http://vault.example.com', vault: {caBundle: a}"): "plain http",
		},
	} {
		for spec, saying := range specs {
			found := warningsOf(t, "spec: {"+spec+"}")
			require.Len(t, found, 1, "%.200s", spec)
			require.Equal(t, reason, found[0].Reason, spec)
			require.Contains(t, found[0].Message, saying)
			require.NotContains(t, found[0].Message, "hunter2")
		}
	}
}

func TestMetadataInTheWrongPlaceIsWarnedOf(t *testing.T) {
	for metadata, saying := range map[string]string{
		"labels: {" + v1alpha1.AnnotationPaused + ": 'true'}":      "as a label",
		"annotations: {" + v1alpha1.AnnotationAdopt + ": a}":       "on the Namespace",
		"annotations: {" + v1alpha1.Domain + "/frozen: 'true'}":    "spec.frozen",
		"annotations: {myoperator.01cloud.io/paused: 'true'}":      v1alpha1.AnnotationPaused,
		"annotations: {" + v1alpha1.AnnotationPaused + ": 'True'}": "is not paused",
	} {
		require.Contains(t, fmt.Sprint(warningsOf(t, "metadata: {"+metadata+"}")), saying)
	}
}

func TestWhatIsSoundDrawsNone(t *testing.T) {
	for _, spec := range []string{
		"",
		"resourceQuota: {requests.nvidia.com/gpu: 1, count/services.serving.knative.dev: 2, count/jobs.batch: 1k, openshift.io/imagestreams: 5, pods: 0, requests.cpu: 4000}",
		"resourceQuota: {nvidia.com/gpu: 1, count/ingress: 1}, budget: {count/jobs: 4}, reserved: {count/jobs.batch: 1}",
		"resourceQuota: {fast.storageclass.storage.k8s.io/requests.storage: 0, fast.storageclass.storage.k8s.io/persistentvolumeclaims: 3, requests.example.com/memory: 8, hugepages-2Mi: 1Gi}",
		"resourceQuota: {cpu: 2, requests.cpu: 2000m, limits.cpu: 200}, " + limit("max: {cpu: 128, memory: '0.5Gi'}, defaultRequest: {cpu: 1}, min: {memory: 1Ki}"),
		from("cidrs: [10.20.0.0/16, 192.168.0.0/16]"), from("cidrs: [0.0.0.0/0], except: [10.0.0.0/8]"), to("cidrs: [0.0.0.0/0], ports: [{port: 443}]"), from("pods: [{a: b}]"),
		`members: [{kind: User, name: lead, role: admin}, {kind: Group, name: "CN=Ops Team,OU=Groups,DC=example", role: viewer}, {kind: User, name: "o'brien@example.com", role: viewer}]`,
		user("https://issuer.example.com#zoë"), user(`CORP\ann$`),
		"identity: {groups: [developer, operations]}, clusterRoles: [admin], frozen: true, selfService: {maxNamespaces: 1, maxLifetime: 30m}, " + from("siblings: [requested]"),
		sealed(ciphertext), sealed(ciphertext[:64] + "\n" + ciphertext[64:] + "\n"),
		external("provider: vault, secretPath: secret/data/data/a"), external("provider: vault, secretPath: kv/data/a, vault: {version: v1}"), external("provider: aws, secretPath: a/data/b"),
		"namespace: {podSecurity: restricted, podSecurityWarn: restricted, annotations: {template: '{{ .Name }}.example.com'}}",
		"policy: {serviceTypes: [], registries: [a.example.com, b.example.com]}, policyWarn: {registries: [a.example.com]}",
		"deletionPolicy: Orphan, deletionGracePeriod: 7d, namespaces: [{name: a, deletionPolicy: Delete}]",
	} {
		require.Empty(t, warningsOf(t, "spec: {"+spec+"}"), "%.200s", spec)
	}
}

func TestManyMistakesOfOneKindLeaveRoomForTheOthers(t *testing.T) {
	found := warningsOf(t, "spec: {resourceQuota: {a/a: 1, a/b: 1, a/c: 1, a/d: 1, a/e: 1, a/f: 1}, "+user("*")+"}")
	require.Len(t, found, mostOfAReason+1)
	require.Contains(t, found[mostOfAReason-1].Message, "(and 2 more like it)")
}
