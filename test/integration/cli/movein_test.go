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
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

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

func TestNamespacesMadeByHandMoveInWithEveryonesRights(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	prod, dev := x.At(x.Name+"-prod"), x.At(x.Name+"-dev")
	prod.Space().Create("metadata: {labels: {tier: gold, pod-security.kubernetes.io/enforce: baseline, field.cattle.io/projectId: p-1}}")
	dev.Space().Create("metadata: {annotations: {hnc.x-k8s.io/subnamespace-of: " + prod.NS + "}}")
	// The test plays HNC, which deletes what it has copied once a namespace has no parent.
	require.NoError(t, e.Install(t.Context(), "--filename", filepath.Join("testdata", "hnc.yaml")))
	hierarchy := dev.Child("HierarchyConfiguration/hierarchy").Create("spec: {parent: " + prod.NS + "}")
	inherited := dev.Child("RoleBinding/from-above").Create("metadata: {labels: {hnc.x-k8s.io/inherited-from: " + prod.NS + "}}\n" + binding("view", "{kind: Group, name: auditors}"))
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
	people := []fixture.Subject{x.As("sam", "shop"), x.As("lead@example.com"), x.As("guest"), x.As("ann", "auditors"), x.As("system:serviceaccount:" + prod.NS + ":ci"), x.As("system:serviceaccount:" + prod.NS + ":app")}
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
	for _, difference := range []string{"must leave its HNC hierarchy", "RoleBinding/guest in " + dev.NS, "ResourceQuota/batch in " + dev.NS, "is made new and empty"} {
		require.Contains(t, named, difference)
	}
	admin := newTerminal(x)
	runCommandsIn := func(text string) {
		for _, line := range regexp.MustCompile(`(?m)^#   (.*)$`).FindAllStringSubmatch(text, -1) {
			admin.run(line[1])
		}
	}
	first, last, _ := strings.Cut(imported, "# Once it is ready")
	file, auditorNeverDenied := fixture.WriteFile(t, "imported.yaml", imported), people[3].In(dev).KeepsAsking("list pods", nil)
	runCommandsIn(first)
	require.Equal(t, "<nil>", fixture.Field(hierarchy.Get(), "spec.parent"))
	inherited.Delete()
	admin.run("zoperator plan --live -f "+file, "kubectl apply -f "+file)
	x.Ready()
	runCommandsIn(last)

	neverDenied()
	auditorNeverDenied()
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
