package importer

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func namespaceOfOil(name string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, ownerReferences: [{apiVersion: capsule.clastix.io/v1beta2, kind: Tenant, name: oil, uid: u}]}}\n", name)
}

func oil(spec string) string {
	return "---\n{apiVersion: capsule.clastix.io/v1beta2, kind: Tenant, metadata: {name: oil}, spec: {" + spec + "}}\n"
}

func marked(name, metadata string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, %s}}\n", name, metadata)
}

func importOil(t *testing.T, files string) (Result, error) {
	source, err := ReadFiles([]string{"-"}, strings.NewReader(files))
	if err != nil {
		return Result{}, err
	}
	return source.Capsule(t.Context(), "oil", "oil@example.com")
}

func TestEachFieldIsTakenOrNamed(t *testing.T) {
	const (
		ownPods = "{podSelector: {}}"
		kept    = "templates: [{name: oil-guardrails}]"
		closed  = "networkPolicies: {items: [{podSelector: {}, ingress: [{from: [" + ownPods + "]}"
	)
	for _, c := range []struct {
		tenant, want string
		named        []string
	}{
		{"preventDeletion: true, forceTenantPrefix: true, podOptions: {}, imagePullPolicies: []", "", nil},
		{"owners: [{kind: User, name: ann}, {kind: Group, name: ops, clusterRoles: [view, capsule-namespace-deleter]}, {kind: User, name: bob, clusterRoles: []}]",
			"members: [{kind: User, name: ann, clusterRole: admin}, {kind: Group, name: ops, clusterRole: view}]", nil},
		{"owners: [{kind: ServiceAccount, name: 'system:serviceaccount:ci:bot'}]", "members: [{kind: ServiceAccount, namespace: ci, name: bot, clusterRole: admin}]", nil},
		{"owners: [{kind: Group, name: 'system:serviceaccounts:ci'}]", "", []string{"spec.owners[0]: the Group"}},
		{"owners: [{kind: User, name: ann, proxySettings: [{kind: Nodes}], shoeSize: 9}]", "members: [{kind: User, name: ann, clusterRole: admin}]",
			[]string{"spec.owners[0].shoeSize: is a field that the importer does not know", `proxySettings: [{"kind":"Nodes"}] has no equal. ann loses`}},
		{"additionalRoleBindings: [{clusterRoleName: view, subjects: [{kind: ServiceAccount, name: bot, namespace: ci}]}]",
			"members: [{kind: ServiceAccount, namespace: ci, name: bot, clusterRole: view}]", nil},
		{"Owners: [{kind: User, name: ann}]", "", []string{"spec.Owners: is a field"}},
		{"resourceQuotas: {scope: Namespace, items: [{hard: {pods: 9, limits.cpu: 0.5}}, {hard: {pods: 5}}]}", "resourceQuota: {pods: 5, limits.cpu: '0.5'}", nil},
		{"resourceQuotas: {items: [{hard: {pods: 1k}}]}", "{budget: {pods: 1k}, budgetSharing: Pooled}", nil},
		{"resourceQuotas: {items: [{hard: {pods: 1}, scopes: [BestEffort]}, {hard: {cpu: '1e999999999'}}]}", kept, []string{"items[1]: cpu has the amount"}},
		{"limitRanges: {items: [{limits: [{type: Container, max: {cpu: 2}}, {type: Pod, max: {cpu: 4}}]}, {limits: [{type: Container, max: {cpu: 1}}, {type: PersistentVolumeClaim, max: {storage: 1Gi}}]}]}",
			"limitRange: {limits: [{type: Container, max: {cpu: 1}}], claims: {max: 1Gi}}\n" + kept, nil},
		{closed + "]}]}", "networkPolicy: []", nil},
		{closed + ", {from: [{namespaceSelector: {matchLabels: {capsule.clastix.io/tenant: gas}}, podSelector: {matchLabels: {app: a}}}], ports: [{port: http}]}]}]}",
			"networkPolicy: [allowTrafficFrom: {ports: [{name: http}], workloads: [{namespace: {capsule.clastix.io/tenant: gas}, pod: {app: a}}, {namespace: {userconfig.myoperator.01cloud.io/tenant: gas}, pod: {app: a}}]}]", nil},
		{closed + "], egress: [{to: [" + ownPods + ", {ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}, {ipBlock: {cidr: 10.1.0.0/16}}]}]}]}",
			"networkPolicy: [allowTrafficTo: {cidrs: [0.0.0.0/0], except: [10.0.0.0/8]}, allowTrafficTo: {cidrs: [10.1.0.0/16]}]", []string{"egress to port 53"}},
		{"networkPolicies: {items: [{podSelector: {}}]}", "networkPolicy: []", []string{"own pods is allowed too"}},
		{"networkPolicies: {items: [{podSelector: {matchLabels: {app: db}}}]}", "exceptions: [NoIsolation]\n" + kept, nil},
		{"networkPolicies: {items: [{podSelector: {}, policyTypes: [Egress]}]}", "exceptions: [NoIsolation]\n" + kept, nil},
		{`containerRegistries: {allowed: [quay.io], allowedRegex: '^registry\.example\.com'}, serviceOptions: {externalIPs: {allowed: []}, allowedServices: {nodePort: false}}`,
			"policy: {registries: [quay.io, registry.example.com], serviceTypes: [ClusterIP, ExternalName, LoadBalancer]}", []string{"also matched longer hosts"}},
		{"serviceOptions: {externalIPs: {allowed: [192.0.2.0/24]}}", "", []string{"the baseline refuses every external IP"}},
		{"containerRegistries: {allowed: [quay.io], allowedRegex: 'registry[0-9]+'}", "policyWarn: {registries: [quay.io]}", []string{"allowedRegex: \"registry[0-9]+\" is no plain name or prefix"}},
		{`ingressOptions: {allowedHostnames: {allowedRegex: '^.*\.oil\.example\.com$'}, allowedClasses: {allowed: [public]}}`,
			"policy: {hostnames: ['*.oil.example.com'], ingressClasses: [public]}", []string{"also binds Gateway API routes"}},
		{"namespaceOptions: {managedMetadataOnly: true}", "", []string{"Switch it off before you adopt"}},
		{"networkPolicies: {items: [{podSelector: {}, ingress: [{from: [" + ownPods + "], ports: [{port: 80}]}, {from: [{podSelector: {matchLabels: {app: a}}}]}]}]}",
			"networkPolicy: []", []string{"own pods is allowed too"}},
		{closed + ", {from: [{ipBlock: {cidr: 10.20.30.0/16}}]}]}]}", "networkPolicy: [allowTrafficFrom: {cidrs: [10.20.0.0/16]}]", []string{"10.20.0.0/16"}},
		{"rules: [{quota: [{name: all, hard: {requests.cpu: '6'}}]}, {permissions: {bindings: [{clusterRoleName: view, subjects: [{kind: Group, name: readers}]}]}}]}, " +
			"status: {owners: [{kind: Group, name: 'oidc:sun', clusterRoles: [admin, capsule-namespace-deleter]}]",
			"{budget: {requests.cpu: '6'}, budgetSharing: Pooled, members: [{kind: Group, name: 'oidc:sun', clusterRole: admin}, {kind: Group, name: readers, clusterRole: view}]}", nil},
		{"permissions: {matchOwners: [{matchLabels: {team: oil}}]}", "", []string{"no TenantOwner here matches"}},
		{"rules: [{enforce: {action: allow, workloads: {registries: [{exp: '^quay\\.io/oil/.*'}]}, services: {types: [ClusterIP]}}}]",
			"policy: {registries: [quay.io/oil], serviceTypes: [ClusterIP]}", nil},
		{"rules: [{enforce: {action: deny, workloads: {registries: [{exact: [docker.io/a]}], qosClasses: [BestEffort]}}}]", "",
			[]string{`qosClasses: ["BestEffort"] has no equal`, `the refusal of "docker.io/a" has no equal`}},
		{"rules: [{namespaceSelector: {matchLabels: {env: none}}, quota: [{name: q, hard: {pods: 1}}]}]", "", nil},
		{"storageClasses: {matchLabels: {tier: fast}, default: standard}", "policyWarn: {storageClasses: [standard]}", []string{`default: "standard" has no equal`, "selects classes by the labels tier=fast"}},
		{"cordoned: true, namespaceOptions: {quota: 3}", "frozen: true", []string{"namespaceOptions.quota: 3 has no equal", "spec.cordoned"}},
		{"nodeSelector: {pool: oil}, namespaceOptions: {additionalMetadata: {labels: {tier: gold, pod-security.kubernetes.io/enforce: restricted, who: '{{ tenant.name }}'}}}",
			"namespace: {name: oil-prod, podSecurity: restricted, labels: {tier: gold, who: oil}, annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=oil}}", nil},
	} {
		result, err := importOil(t, oil(c.tenant)+namespaceOfOil("oil-prod"))
		if !assert.NoError(t, err, c.tenant) {
			continue
		}
		want := v1alpha1.UserConfigSpec{
			Identity: v1alpha1.Identity{Username: "oil", Contact: "oil@example.com"}, ClusterRoles: []v1alpha1.TenantRole{},
			DeletionPolicy: v1alpha1.DeletionPolicyRetain, Namespace: &v1alpha1.Namespace{Name: "oil-prod"},
		}
		require.NoError(t, yaml.UnmarshalStrict([]byte(c.want), &want), c.want)
		wanted, _ := yaml.Marshal(want)
		got, _ := yaml.Marshal(result.Config.Spec)
		assert.Equal(t, string(wanted), string(got), c.tenant)
		if assert.Len(t, result.Differences, len(c.named), c.tenant) {
			for i, words := range c.named {
				assert.Contains(t, result.Differences[i], words)
			}
		}
	}
}

func TestWhatCannotBeImportedSaysWhy(t *testing.T) {
	var many strings.Builder
	for i := range 66 {
		many.WriteString(namespaceOfOil(fmt.Sprint("oil-", i)))
	}
	for want, files := range map[string]string{
		"there is no such Tenant":                        namespaceOfOil("oil-prod"),
		"spec.owners.name: must be text":                 oil("owners: [{kind: User, name: 7}]"),
		`creationTimestamp: "today" is not a valid time`: oil("") + marked("oil-prod", "creationTimestamp: today"),
		"the field is repeated":                          oil("cordoned: true, cordoned: false"),
		"is also at":                                     oil("") + oil(""),
		"must have the apiVersion capsule.clastix.io/v1": strings.Replace(oil(""), "v1beta2", "v1beta1", 1),
		`has "oil-prod", but there is no such Namespace`: strings.Replace(oil(""), "spec:", "status: {namespaces: [oil-prod]}, spec:", 1),
		"kube-system is reserved":                        oil("") + namespaceOfOil("kube-system"),
		"has 66 namespaces":                              oil("") + many.String(),
		"a new import would drop":                        oil("") + namespaceOfOil("oil-new") + marked("oil-moved", "annotations: {"+v1alpha1.AnnotationOwner+": oil}"),
		"spec.members[0].kind":                           oil("owners: [{kind: Robot, name: r}]"),
	} {
		_, err := importOil(t, files)
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatOthersStillDoToANamespaceIsNamed(t *testing.T) {
	source, err := ReadFiles([]string{"-"}, strings.NewReader(oil("namespaceOptions: {additionalMetadata: {labels: {tier: gold}}}")+
		marked("top", "labels: {tier: lead, capsule.clastix.io/tenant: oil, projectcapsule.dev/cordoned: 'true', top.tree.hnc.x-k8s.io/depth: '0', kustomize.toolkit.fluxcd.io/name: apps}")+
		marked("low", "labels: {app.kubernetes.io/managed-by: Helm, top.tree.hnc.x-k8s.io/depth: '1', low.tree.hnc.x-k8s.io/depth: '0'}, annotations: {argocd.argoproj.io/tracking-id: x}")))
	require.NoError(t, err)
	says := func(words ...string) func(Result, error) {
		return func(result Result, err error) {
			require.NoError(t, err)
			require.Len(t, result.Differences, len(words))
			for i := range words {
				require.Contains(t, result.Differences[i], words[i])
			}
		}
	}
	says("is cordoned", "Flux can delete it", `changes from "lead"`)(source.Capsule(t.Context(), "oil", "oil@example.com"))
	says("Flux can delete it", "would copy the tenant's, into low")(source.Namespaces(t.Context(), "shop", []string{"top"}, "shop@example.com"))
	says(`replaces "Helm"`, "Argo CD can delete it", "must leave its HNC hierarchy")(source.Namespaces(t.Context(), "shop", []string{"low"}, "shop@example.com"))
}

func TestEveryNamespaceKeepsItsNameUnderAShortOneThatIsAllowed(t *testing.T) {
	files, long := oil(""), strings.Repeat("x", 63)
	for _, name := range []string{"oil-home", "oil--a--b", "a-b", "oil", long, "oil-my-namespace", "oil-ns1"} {
		files += namespaceOfOil(name)
	}
	result, err := importOil(t, files)
	require.NoError(t, err)
	shortNames := map[string]string{result.Config.NamespaceName(): "home"}
	for _, entry := range result.Config.Spec.Namespaces {
		shortNames[entry.Namespace.Name] = entry.Name
	}
	require.Equal(t, map[string]string{"oil": "home", "a-b": "a-b", "oil--a--b": "ns1", "oil-home": "ns2", "oil-my-namespace": "ns3", "oil-ns1": "ns4", long: "ns5"}, shortNames)
}

func TestAnExpressionIsTakenOnlyIfItsEntriesAllowNoMoreThanItDid(t *testing.T) {
	for expression, want := range map[string][]string{
		`^a\.example\.com$`: {"a.example.com"}, `^(a[.]io|b\.io)$`: {"a.io", "b.io"}, `^a\.io$|.*\.b\.io$`: {"a.io", "*.b.io"}, `^.+\.b\.io$`: {"*.b.io"},
		`^a.example.com$`: nil, `a\.io`: nil, `^.*b\.io$`: nil, `^a\.io$|x+`: nil, `^(a\.io)|(b\.io)$`: nil, `(?i)^a\.io$`: nil, `^a\.io$|`: nil,
	} {
		entries, plain := entriesOf(expression, hostnameOf)
		require.Equal(t, want, entries, expression)
		require.Equal(t, want != nil, plain, expression)
		for _, entry := range entries {
			require.Regexp(t, regexp.MustCompile(expression), strings.Replace(entry, "*", "any.thing", 1))
		}
	}
}

func capsuleObject(kind, metadata, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: capsule.clastix.io/v1beta2, kind: %s, metadata: {%s}, spec: {%s}}\n", kind, metadata, spec)
}

func asYAML(t *testing.T, value any) string {
	text, err := yaml.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestAnOwnerComesFromItsTenantOwner(t *testing.T) {
	result, err := importOil(t, oil("permissions: {matchOwners: [{matchLabels: {team: oil}}]}")+namespaceOfOil("oil-prod")+
		capsuleObject("TenantOwner", "name: a, labels: {team: oil}", "kind: Group, name: leads")+
		capsuleObject("TenantOwner", "name: b, labels: {projectcapsule.dev/tenant: oil}", "kind: User, name: bob, clusterRoles: [edit]")+
		capsuleObject("TenantOwner", "name: c, labels: {team: gas}", "kind: User, name: stranger"))
	require.NoError(t, err)
	require.YAMLEq(t, "[{kind: Group, name: leads, clusterRole: admin}, {kind: User, name: bob, clusterRole: edit}]", asYAML(t, result.Config.Spec.Members))
	require.Empty(t, result.Differences)
}

func TestAPoolBecomesTheBudgetAndSaysWhoElseSharedIt(t *testing.T) {
	files := oil("") + namespaceOfOil("oil-dev") + namespaceOfOil("oil-prod") + marked("gas", "labels: {capsule.clastix.io/tenant: gas}")
	result, err := importOil(t, files+capsuleObject("ResourcePool", "name: p", "selectors: [{matchLabels: {capsule.clastix.io/tenant: oil}}], quota: {hard: {pods: 10}}, defaults: {pods: 2}"))
	require.NoError(t, err)
	require.Equal(t, v1alpha1.Quota{"pods": "14"}, result.Config.Spec.Budget)
	result, err = importOil(t, files+capsuleObject("GlobalResourceQuota", "name: q", "namespaceSelectors: [{}], quota: {hard: {pods: 10}}"))
	require.NoError(t, err)
	require.True(t, result.Config.Spec.Pooled())
	require.Contains(t, result.Differences[0], "is shared with gas, and this tenant now has all of pods=10")
}

func TestReplicatedObjectsBecomeTemplatesAndCopiesUnlessAMemberWroteThem(t *testing.T) {
	const resources = `resources: [{namespacedItems: [{apiVersion: v1, kind: Secret, namespace: platform, name: pull}],
		rawItems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: who}, data: {a: "{{ tenant.name }} in {{namespace}}", b: "${HOME}"}}]}]`
	files := oil("") + namespaceOfOil("oil-dev") + namespaceOfOil("oil-prod")
	result, err := importOil(t, files+capsuleObject("GlobalTenantResource", "name: basics", resources))
	require.NoError(t, err)
	require.Empty(t, result.Differences)
	require.Equal(t, []v1alpha1.Copy{{Kind: "Secret", Namespace: "platform", Name: "pull"}}, result.Sources)
	require.Contains(t, asYAML(t, result.Config.Spec), "name: pull")
	require.Len(t, result.Templates, 1)
	require.YAMLEq(t, `[{apiVersion: v1, kind: ConfigMap, metadata: {name: who}, data: {a: "${tenant.name} in ${namespace.name}", b: "$${HOME}"}}]`, asYAML(t, result.Templates[0].Spec.Objects))

	result, err = importOil(t, files+capsuleObject("TenantResource", "name: own, namespace: oil-dev", resources))
	require.NoError(t, err)
	require.Empty(t, result.Templates)
	require.Empty(t, result.Sources, "a member must not get another namespace's Secret shared")
	require.Len(t, result.Differences, 2)
}

func TestAGuardrailThatIsKeptSelectsByBothLabels(t *testing.T) {
	result, err := importOil(t, namespaceOfOil("oil-prod")+
		oil("networkPolicies: {items: [{podSelector: {}, policyTypes: [Egress], egress: [{to: [{namespaceSelector: {matchLabels: {capsule.clastix.io/tenant: oil}}}]}]}]}"))
	require.NoError(t, err)
	require.True(t, result.Templates[0].Spec.Guardrail)
	require.Regexp(t, `(?s)capsule.clastix.io/tenant: oil.*`+v1alpha1.LabelTenant+`: oil`, asYAML(t, result.Templates[0].Spec.Objects))
}

func TestNothingIsCopiedOrGrantedThatCapsuleHeldBack(t *testing.T) {
	const resources = `resources: [{namespacedItems: [{apiVersion: v1, kind: Secret, namespace: oil-prod, name: db}]}]`
	const grant = `resources: [{rawItems: [{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: ClusterRole, name: admin}, subjects: [{kind: User, name: eve}]}]}]`
	files := oil("") + namespaceOfOil("oil-dev") + namespaceOfOil("oil-prod")
	for replication, named := range map[string]string{
		capsuleObject("TenantResource", "name: r, namespace: oil-dev", resources):      "where the status shows it: nowhere",
		capsuleObject("GlobalTenantResource", "name: r", "scope: Tenant, "+resources):  "",
		capsuleObject("GlobalTenantResource", "name: r", "cordoned: true, "+resources): "since it is cordoned",
		capsuleObject("GlobalTenantResource", "name: r", "cordoned: true, "+grant):     "since it is cordoned",
	} {
		result, err := importOil(t, files+replication)
		require.NoError(t, err)
		require.Empty(t, result.Sources, replication)
		require.NotRegexp(t, "copies|eve", asYAML(t, result.Config.Spec))
		require.Contains(t, fmt.Sprint(result.Differences), named)
	}
	applied := "}, status: {processedItems: [{kind: Secret, namespace: oil-dev, name: db, status: {lastApply: '2026-01-01T00:00:00Z'}}]"
	result, err := importOil(t, files+capsuleObject("TenantResource", "name: r, namespace: oil-dev", resources+applied))
	require.NoError(t, err)
	require.Len(t, result.Sources, 1)
	require.Contains(t, result.Differences[0], "a member asked for Secret/db of oil-prod")
	require.Empty(t, result.NoLoss)
}
