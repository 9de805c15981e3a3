package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// step returns the blocks of commands under a heading of the guide.
func step(t *testing.T, heading string) (blocks []string) {
	_, section, _ := strings.Cut(page(t, "docs/moving-in.md"), "\n### "+heading)
	section, _, _ = strings.Cut(section, "\n##")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, block[1])
	}
	require.NotEmpty(t, blocks, heading)
	return blocks
}

// rightsOf lists all that the API server lets someone do in a namespace.
func rightsOf(t require.TestingT, in *fixture.Tenant, who fixture.Subject) sets.Set[string] {
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: in.NS}}
	require.NoError(t, who.Create(in.T.Context(), review))
	rights := sets.New[string]()
	for _, rule := range review.Status.ResourceRules {
		for _, verb := range rule.Verbs {
			for _, name := range rule.Resources {
				rights.Insert(fmt.Sprint(verb, " ", name, " ", rule.APIGroups, rule.ResourceNames))
			}
		}
	}
	return rights
}

func binding(clusterRole string, subjects ...string) string {
	return fmt.Sprintf("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}\nsubjects: [%s]\n", clusterRole, strings.Join(subjects, ", "))
}

const pod = `spec: {containers: [{name: app, image: registry.example.com/app, resources: {requests: {cpu: %s}}}], automountServiceAccountToken: false}`

func runPod(in *fixture.Tenant, name, cpu string) fixture.Object {
	running := in.Child("Pod/" + name)
	fixture.Eventually(in.T, func(c *assert.CollectT) {
		require.NoError(c, in.API.Create(in.T.Context(), running.With(fmt.Sprintf(pod, cpu))))
	})
	return running
}

// capsuleTeam is a stand-in Tenant with what Capsule would have made for it. The test plays Capsule's controller.
type capsuleTeam struct {
	*fixture.Tenant
	old        fixture.Object
	namespaces []*fixture.Tenant
}

func newCapsuleTeam(t *testing.T) capsuleTeam {
	e := fixture.Shared(t)
	require.NoError(t, e.Install(t.Context(), "--filename", filepath.Join("testdata", "capsule.yaml")))
	x := e.Pick(t)
	team := capsuleTeam{x.At(x.Name + "-dev"), e.Object(t, "", "Tenant/"+x.Name), []*fixture.Tenant{x.At(x.Name + "-dev"), x.At(x.Name + "-prod")}}
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, e.Client.Create(t.Context(), team.old.With(`spec:
  owners: [{kind: User, name: alice@example.com, clusterRoles: [admin, capsule-namespace-deleter]}]
  additionalRoleBindings: [{clusterRoleName: view, subjects: [{kind: Group, name: auditors}]}]
  resourceQuotas: {scope: Tenant, items: [{hard: {requests.cpu: "4", pods: "10"}}]}
  limitRanges: {items: [{limits: [{type: Container, defaultRequest: {cpu: 100m}}]}]}
  containerRegistries: {allowed: [registry.example.com]}
  networkPolicies: {items: [{podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{namespaceSelector: {matchLabels: {capsule.clastix.io/tenant: `+x.Name+`}}}]}]}]}`)))
	})
	for _, in := range team.namespaces {
		in.Space().Create(team.owned())
		team.bind(in)
		in.Child("ResourceQuota/capsule-0").Create(team.owned() + `spec: {hard: {requests.cpu: "4", pods: "10"}}`).Becomes(fixture.QuotaIsCounted)
	}
	team.old.Patch("status: {namespaces: [" + team.namespaces[0].NS + ", " + team.namespaces[1].NS + "]}")
	return team
}

func (c capsuleTeam) owned() string {
	return fmt.Sprintf("metadata: {labels: {capsule.clastix.io/tenant: %s}, ownerReferences: [{apiVersion: capsule.clastix.io/v1beta2, kind: Tenant, name: %[1]s, uid: %s}]}\n", c.Name, c.old.Get().GetUID())
}

func (c capsuleTeam) bind(in *fixture.Tenant) {
	const alice = "{kind: User, name: alice@example.com}"
	in.Child("RoleBinding/capsule-0").Create(c.owned() + binding("admin", alice))
	in.Child("RoleBinding/capsule-1").Create(c.owned() + binding("capsule-namespace-deleter", alice))
	in.Child("RoleBinding/capsule-2").Create(c.owned() + binding("view", "{kind: Group, name: auditors}"))
}

func TestATeamMovesInFromCapsuleByTheGuideAndBackAgain(t *testing.T) {
	team := newCapsuleTeam(t)
	dev, prod, admin := team.namespaces[0], team.namespaces[1], newTerminal(team.Tenant)
	pods := []fixture.Object{runPod(dev, "small", "100m"), runPod(prod, "large", "3500m")}
	prod.Child("ResourceQuota/capsule-0").ComesToHave("status.used.pods", "1")
	var checks []func()
	var before [][2]sets.Set[string]
	for i, in := range team.namespaces {
		owner, auditor := in.As("alice@example.com").May("delete namespaces"), in.As("ann", "auditors")
		checks = append(checks, in.KeepData(), fixture.Untouched(pods[i]), owner.KeepsAsking("create deployments.apps", nil), auditor.KeepsAsking("list pods", nil))
		before = append(before, [2]sets.Set[string]{rightsOf(t, in, owner), rightsOf(t, in, auditor)})
	}

	named := admin.run(step(t, "1. Import")...)
	require.Contains(t, named, "the pooled quota becomes a budget")
	planned := admin.run(step(t, "2. Adopt")...)
	require.Contains(t, planned, v1alpha1.WarningForeignOwner)
	require.NotContains(t, planned, v1alpha1.WarningShareBelowUse)
	require.NotContains(t, planned, "WorkloadsRefused")
	for _, in := range team.namespaces {
		in.Child("ResourceQuota/zoperator").Becomes(func(c *assert.CollectT, quota *unstructured.Unstructured) {
			status := quota.Object["status"].(fixture.Fields)
			for key, hard := range status["hard"].(fixture.Fields) {
				used := resource.MustParse(status["used"].(fixture.Fields)[key].(string))
				require.False(c, used.IsZero())
				require.Negative(c, used.Cmp(resource.MustParse(hard.(string))), key)
			}
		})
	}

	team.HasNoWarning()
	require.Empty(t, dev.Space().Get().GetOwnerReferences())
	// Whoever skips step 3 is told by the check, which names the namespace.
	deletion := step(t, "4. Delete")[0]
	stops := func() {
		output, _ := admin.try(deletion)
		require.Contains(t, output, prod.NS)
		require.Nil(t, team.old.Get().GetDeletionTimestamp())
	}
	stops()
	admin.run(step(t, "3. Take")...)
	require.Equal(t, "[]", fixture.AsJSON(t, team.old.Get().Object["spec"].(fixture.Fields)["owners"]))
	team.Ready().HasNoWarning()
	stops()
	team.old.Patch("status: {namespaces: null}")
	refusal, err := admin.try(`zoperator import capsule "$TENANT"`)
	require.Error(t, err)
	require.Contains(t, refusal, "a new import would drop")
	admin.run(deletion)
	team.old.Goes()
	for i, in := range team.namespaces {
		for _, ref := range []string{"RoleBinding/capsule-0", "RoleBinding/capsule-1", "RoleBinding/capsule-2", "ResourceQuota/capsule-0"} {
			in.Child(ref).Goes()
		}
		owner := rightsOf(t, in, in.As("alice@example.com").MayNot("delete namespaces"))
		require.Empty(t, owner.Difference(before[i][0]))
		require.Equal(t, []string{"delete namespaces [] []"}, sets.List(before[i][0].Difference(owner)))
		require.Equal(t, before[i][1], rightsOf(t, in, in.As("ann", "auditors")))
	}
	require.Contains(t, named, "except capsule-namespace-deleter")
	require.NotContains(t, admin.run(step(t, "5. Clean up")...), "capsule-")

	back := step(t, "The way back")
	admin.run(back[0])
	require.Contains(t, fixture.Field(team.old.Get(), "spec.owners"), "alice@example.com")
	for _, in := range team.namespaces {
		team.bind(in)
		in.As("alice@example.com").May("delete namespaces")
	}
	admin.run(back[1])
	for _, in := range team.namespaces {
		namespace := in.Space().Get()
		require.Equal(t, team.old.Get().GetUID(), namespace.GetOwnerReferences()[0].UID)
		require.NotContains(t, fmt.Sprint(namespace.GetLabels(), namespace.GetAnnotations()), "userconfig")
		in.Child("ResourceQuota/zoperator").IsAbsent()
	}
	for _, holds := range checks {
		holds()
	}
}

func TestAnExportOfTheClusterImportsAsTheClusterDoes(t *testing.T) {
	team := newCapsuleTeam(t)
	admin := newTerminal(team.Tenant)
	admin.run(`kubectl create clusterrole "$TENANT" --verb=get,list --resource=tenants.capsule.clastix.io,namespaces,resourcequotas,userconfigs,tenantprofiles`,
		`kubectl create clusterrolebinding "$TENANT" --clusterrole="$TENANT" --user="$TENANT-reader"`)
	team.As(team.Name + "-reader").May("list resourcequotas")
	live := admin.run(`zoperator import capsule "$TENANT" --as "$TENANT-reader"`)
	exported := admin.run(`kubectl get tenants.capsule.clastix.io,namespaces,resourcequotas -A -o yaml | zoperator import capsule "$TENANT" -f -`)
	const unsurveyed = "note: No exception is written out, since "
	require.Contains(t, exported, unsurveyed+"files do not show")
	require.Contains(t, live, unsurveyed+"priorityclasses.scheduling.k8s.io is forbidden")
	require.Equal(t, strings.Split(live, unsurveyed)[0], strings.Split(exported, unsurveyed)[0])
	require.True(t, team.Env.Plan(t, team.Env.MustZoperator(t, "import", "capsule", team.Name)).Valid)
	refusal, err := admin.try(`zoperator import capsule "$TENANT" --strict`)
	require.Error(t, err)
	require.Contains(t, refusal, "--strict allows no difference")
}

func TestNamespacesMadeByHandMoveInWithEveryonesRights(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	prod, dev := x.At(x.Name+"-prod"), x.At(x.Name+"-dev")
	prod.Space().Create("metadata: {labels: {tier: gold, pod-security.kubernetes.io/enforce: baseline, field.cattle.io/projectId: p-1}}")
	dev.Space().Create("metadata: {annotations: {hnc.x-k8s.io/subnamespace-of: " + prod.NS + "}}")
	prod.Child("RoleBinding/team").Create(binding("view", "{kind: Group, name: shop}"))
	prod.Child("RoleBinding/it's-the-lead").Create(binding("admin", "{kind: User, name: lead@example.com}"))
	prod.Child("RoleBinding/app").Create(binding("view", "{kind: ServiceAccount, name: app}"))
	dev.Child("RoleBinding/team").Create(binding("edit", "{kind: Group, name: shop}", "{kind: ServiceAccount, name: ci, namespace: "+prod.NS+"}"))
	dev.Child("Role/reader").Create("rules: [{apiGroups: [''], resources: [configmaps], verbs: [get]}]")
	dev.Child("RoleBinding/guest").Create(strings.Replace(binding("reader", "{kind: User, name: guest}"), "ClusterRole", "Role", 1))
	prod.Child("ResourceQuota/wide").Create("spec: {hard: {pods: 9, requests.memory: 1536Mi}}")
	prod.Child("ResourceQuota/narrow").Create("spec: {hard: {pods: 5}}")
	prod.Child("LimitRange/defaults").Create("spec: {limits: [{type: Container, default: {memory: 64Mi}}]}")
	dev.Child("ResourceQuota/batch").Create("spec: {hard: {pods: 2}, scopes: [Terminating]}")
	dev.Child("Deployment/agent").Create(`spec: {selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a}}, spec: {hostPID: true, tolerations: [{operator: Exists}], containers: [{name: c, image: none}]}}}`)
	people := []fixture.Subject{x.As("sam", "shop"), x.As("lead@example.com"), x.As("guest"), x.As("system:serviceaccount:" + prod.NS + ":ci"), x.As("system:serviceaccount:" + prod.NS + ":app")}
	rights := func(t require.TestingT) (all []sets.Set[string]) {
		for _, who := range people {
			all = append(all, rightsOf(t, prod, who), rightsOf(t, dev, who))
		}
		return all
	}
	people[2].In(dev).May("get configmaps")
	before, neverDenied := rights(t), people[0].In(dev).KeepsAsking("create deployments.apps", nil)

	imported, named, exit := e.Zoperator(t, "", "import", "namespaces", x.Name, prod.NS, dev.NS)
	require.Zero(t, exit, named)
	for _, difference := range []string{"HNC deletes it", "RoleBinding/guest in " + dev.NS, "ResourceQuota/batch in " + dev.NS, "is made new and empty"} {
		require.Contains(t, named, difference)
	}
	admin := newTerminal(x)
	var commands []string
	for _, line := range regexp.MustCompile(`(?m)^#   (.*)$`).FindAllStringSubmatch(imported, -1) {
		commands = append(commands, line[1])
	}
	file := fixture.WriteFile(t, "imported.yaml", imported)
	admin.run(commands[0], "zoperator plan --live -f "+file, "kubectl apply -f "+file)
	x.Ready()
	admin.run(commands[1:]...)

	neverDenied()
	fixture.Eventually(t, func(c *assert.CollectT) { require.Equal(c, before, rights(c)) })
	require.Equal(t, "rolebinding.rbac.authorization.k8s.io/app\n", admin.run("kubectl get rolebindings,resourcequotas,limitranges -o name -l '!app.kubernetes.io/managed-by' -n "+prod.NS))
	require.JSONEq(t, `{"hard": {"pods": "5", "requests.memory": "1536Mi"}}`, fixture.AsJSON(t, prod.Child("ResourceQuota/zoperator").Get().Object["spec"]))
	require.Contains(t, fixture.Field(prod.Child("LimitRange/zoperator").Get(), "spec.limits"), "64Mi")
	dev.Child("ResourceQuota/batch").Get()
	dev.Child("ResourceQuota/zoperator").IsAbsent()
	dev.Child("NetworkPolicy/zoperator").IsAbsent()
	prod.Child("NetworkPolicy/zoperator").Get()
	require.Contains(t, named, "gets the exception AllNodes, for Deployment/agent")
	require.Equal(t, []string{"AllNodes", "NoIsolation"}, fixture.Listing(x.HasNoWarning().Status(), dev.NS).Exceptions)
	require.Equal(t, "privileged", dev.Space().Get().GetLabels()["pod-security.kubernetes.io/enforce"])
}
