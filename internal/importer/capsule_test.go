package importer

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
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
			[]string{"spec.owners[0].shoeSize: is a field that the importer does not know", "spec.owners[0].proxySettings: has no equal"}},
		{"additionalRoleBindings: [{clusterRoleName: view, subjects: [{kind: ServiceAccount, name: bot, namespace: ci}]}]",
			"members: [{kind: ServiceAccount, namespace: ci, name: bot, clusterRole: view}]", nil},
		{"Owners: [{kind: User, name: ann}]", "", []string{"spec.Owners: is a field"}},
		{"resourceQuotas: {scope: Namespace, items: [{hard: {pods: 9, limits.cpu: 0.5}}, {hard: {pods: 5}}]}", "resourceQuota: {pods: 5, limits.cpu: '0.5'}", nil},
		{"resourceQuotas: {items: [{hard: {pods: 1k}}]}", "budget: {pods: 1k}", nil},
		{"resourceQuotas: {items: [{hard: {pods: 1}, scopes: [BestEffort]}, {hard: {cpu: '1e999999999'}}]}", "", []string{"items[0]: a quota with scopes", "items[1]: cpu has the amount"}},
		{"limitRanges: {items: [{limits: [{type: Container, max: {cpu: 2}}, {type: Pod, max: {cpu: 4}}]}, {limits: [{type: Container, max: {cpu: 1}}, {type: PersistentVolumeClaim, max: {storage: 1Gi}}]}]}",
			"limitRange: {limits: [{type: Container, max: {cpu: 1}}], claims: {max: 1Gi}}", []string{`items[0]: the type "Pod" has no equal`}},
		{closed + "]}]}", "networkPolicy: []", nil},
		{closed + ", {from: [{namespaceSelector: {matchLabels: {capsule.clastix.io/tenant: gas}}, podSelector: {matchLabels: {app: a}}}], ports: [{port: http}]}]}]}",
			"networkPolicy: [allowTrafficFrom: {ports: [{name: http}], workloads: [{namespace: {capsule.clastix.io/tenant: gas}, pod: {app: a}}, {namespace: {userconfig.myoperator.01cloud.io/tenant: gas}, pod: {app: a}}]}]", nil},
		{closed + "], egress: [{to: [" + ownPods + ", {ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}, {ipBlock: {cidr: 10.1.0.0/16}}]}]}]}",
			"networkPolicy: [allowTrafficTo: {cidrs: [0.0.0.0/0], except: [10.0.0.0/8]}, allowTrafficTo: {cidrs: [10.1.0.0/16]}]", []string{"egress to port 53"}},
		{"networkPolicies: {items: [{podSelector: {}}]}", "networkPolicy: []", []string{"own pods is allowed too"}},
		{"networkPolicies: {items: [{podSelector: {matchLabels: {app: db}}}]}", "", []string{"items[0]: applies only to some pods"}},
		{"networkPolicies: {items: [{podSelector: {}, policyTypes: [Egress]}]}", "", []string{"items[0]: restricts egress alone"}},
		{`containerRegistries: {allowed: [quay.io], allowedRegex: '^registry\.example\.com'}, serviceOptions: {externalIPs: {allowed: []}, allowedServices: {nodePort: false}}`,
			"policy: {registries: [quay.io, registry.example.com], serviceTypes: [ClusterIP, ExternalName, LoadBalancer]}", []string{"also matched longer hosts"}},
		{"serviceOptions: {externalIPs: {allowed: [192.0.2.0/24]}}", "", []string{"the baseline refuses every external IP"}},
		{"containerRegistries: {allowed: [quay.io], allowedRegex: 'registry[0-9]+'}", "policyWarn: {registries: [quay.io]}", []string{"allowedRegex: \"registry[0-9]+\" is no plain name or prefix"}},
		{`ingressOptions: {allowedHostnames: {allowedRegex: '^.*\.oil\.example\.com$'}, allowedClasses: {allowed: [public]}}`,
			"policy: {hostnames: ['*.oil.example.com'], ingressClasses: [public]}", []string{"also binds Gateway API routes"}},
		{"namespaceOptions: {managedMetadataOnly: true}", "", []string{"Switch it off before you adopt"}},
		{"networkPolicies: {items: [{podSelector: {}, ingress: [{from: [" + ownPods + "], ports: [{port: 80}]}, {from: [{podSelector: {matchLabels: {app: a}}}]}]}]}",
			"networkPolicy: []", []string{"own pods is allowed too"}},
		{"networkPolicies: {items: [{podSelector: {}, policyTypes: [Egress], egress: [{to: [{namespaceSelector: {matchLabels: {capsule.clastix.io/tenant: oil}}}]}]}]}",
			"", []string{"restricts egress alone", "which a namespace loses when it moves"}},
		{"storageClasses: {matchLabels: {tier: fast}, default: standard}", "policyWarn: {storageClasses: [standard]}", []string{"storageClasses.default: has no equal", "selects classes by their labels"}},
		{"cordoned: true, namespaceOptions: {quota: 3}", "frozen: true", []string{"namespaceOptions.quota: has no equal", "spec.cordoned"}},
		{"nodeSelector: {pool: oil}, namespaceOptions: {additionalMetadata: {labels: {tier: gold, pod-security.kubernetes.io/enforce: restricted, who: '{{ tenant.name }}'}}}",
			"namespace: {name: oil-prod, podSecurity: restricted, labels: {tier: gold}, annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=oil}}", []string{`"who" cannot be declared`}},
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
	says(`replaces "Helm"`, "Argo CD can delete it", "the bindings of top")(source.Namespaces(t.Context(), "shop", []string{"low"}, "shop@example.com"))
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

func TestEachShareCoversItsUseAndAllFitTheBudget(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		units := map[string]string{"requests.cpu": "m", "requests.memory": "Ki", "pods": ""}
		files := oil("resourceQuotas: {items: [{hard: {requests.cpu: 4, requests.memory: 4Mi, pods: 4000}}]}")
		used := map[string]v1alpha1.Quota{}
		for i := range 2 + random.IntN(5) {
			name := fmt.Sprint("oil-", i)
			used[name] = v1alpha1.Quota{}
			for _, key := range []string{"pods", "requests.cpu", "requests.memory"} {
				used[name][key] = v1alpha1.Quantity(fmt.Sprint(random.IntN(2)*random.IntN(3000), units[key]))
			}
			files += namespaceOfOil(name) + fmt.Sprintf("---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: %s}, status: {used: {pods: '%s', requests.cpu: '%s', requests.memory: '%s'}}}\n",
				name, used[name]["pods"], used[name]["requests.cpu"], used[name]["requests.memory"])
		}
		result, err := importOil(t, files)
		require.NoError(t, err)
		require.Contains(t, result.Differences[0], "becomes a budget")
		for key := range units {
			left := resource.MustParse(string(result.Config.Spec.Budget[key]))
			for _, entry := range result.Config.Spec.Namespaces {
				share := resource.MustParse(string(entry.ResourceQuota[key]))
				require.GreaterOrEqual(t, share.Cmp(resource.MustParse(string(used[entry.Namespace.Name][key]))), 0, "seed %d, %s", seed, key)
				left.Sub(share)
			}
			require.GreaterOrEqual(t, left.Cmp(resource.MustParse(string(used["oil-0"][key]))), 0, "seed %d, %s of home", seed, key)
		}
	}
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
