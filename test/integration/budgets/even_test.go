package budgets

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func hard(in *fixture.Tenant, key string) string {
	in.T.Helper()
	amount, _, _ := unstructured.NestedString(in.Child("ResourceQuota/zoperator").Get().Object, "status", "hard", key)
	return amount
}

func shares(key string, namespaces ...*fixture.Tenant) (amounts []string) {
	for _, in := range namespaces {
		amounts = append(amounts, hard(in, key))
	}
	return amounts
}

func TestABudgetIsDividedIntoQuotas(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+`
		budget: {requests.cpu: "12", requests.memory: 48Gi}
		resourceQuota: {pods: 7}
		selfService: {maxNamespaces: 10, template: {resourceQuota: {requests.cpu: 200m, requests.memory: 1Gi}}}
		namespaces: [{name: dev}, {name: staging}, {name: prod, resourceQuota: {requests.cpu: "6", requests.memory: 24Gi}}]`)
	dev, staging, prod := x.Further("dev"), x.Further("staging"), x.Further("prod")
	untouched := fixture.Untouched(dev.Child("ResourceQuota/zoperator"))
	request := x.Ask("pr-1", "lifetime: 1d").Ready()
	require.Equal(t, []string{"1333m", "1334m", "1333m", "6", "200m"}, shares("requests.cpu", x, dev, staging, prod, request.For))
	require.Equal(t, []string{"4778Mi", "4779Mi", "4779Mi", "24Gi", "1Gi"}, shares("requests.memory", x, dev, staging, prod, request.For))
	require.Equal(t, []string{"7", "7"}, shares("pods", dev, request.For))

	pod := "spec: {containers: [{name: c, image: none, resources: {requests: {cpu: 150m, memory: 1Mi}}}]}"
	for _, in := range []*fixture.Tenant{prod, request.For} {
		in.Child("ServiceAccount/default").Appears()
		in.Child("Pod/a").Create(pod)
	}
	require.ErrorContains(t, x.API.Create(t.Context(), request.For.Child("Pod/b").With(pod)), "exceeded quota")
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, map[string]string{"requests.cpu": "12", "requests.memory": "48Gi"}, status.Budget.Hard)
		require.Equal(c, map[string]string{"requests.cpu": "300m", "requests.memory": "2Mi"}, status.Budget.Used)
	})

	// No member's wish moves a share, and a dropped namespace keeps its own.
	request.Delete()
	request.For.Space().Goes()
	x.Edit("namespaces: [{name: dev}, {name: staging}]").Ready()
	untouched()
	prod.Child("Pod/a").Patch("metadata: {finalizers: [example.com/hold]}")
	prod.DeleteNamespace()
	prod.IsListed(v1alpha1.NamespaceTerminating).Revisit().Ready()
	untouched()
	prod.Child("Pod/a").Patch("metadata: {finalizers: null}")
	dev.Child("ResourceQuota/zoperator").ComesToHave("status.hard", "map[pods:7 requests.cpu:3334m requests.memory:12971Mi]")
}

func TestSharesAboveTheBudgetRaiseAndMakeNothing(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+`
		budget: {pods: 10}
		selfService: {maxNamespaces: 2, template: {resourceQuota: {pods: 1}}}
		namespaces: [{name: a, resourceQuota: {pods: 3}}, {name: b, resourceQuota: {pods: 3}}]`)
	a, b, c := x.Further("a"), x.Further("b"), x.Further("c")
	dataSurvives := a.KeepData()
	x.Edit("namespaces: [{name: a, resourceQuota: {pods: 9}}, {name: b, resourceQuota: {pods: 2}}, {name: c}]").
		Fails(v1alpha1.ReasonBudgetExceeded, "pods", "13", "a 9", "selfService 2")
	b.Child("ResourceQuota/zoperator").ComesToHave("status.hard.pods", "2")
	request := x.Ask("pr-1", "")
	request.Is(v1alpha1.ReasonProgressing, "admin")
	x.Revisit()
	require.Equal(t, []string{"2", "3"}, shares("pods", x, a))
	c.Child("ResourceQuota/zoperator").IsAbsent()
	c.Developer().MayNot("list pods").In(a).May("create deployments.apps")
	dataSurvives()

	x.Edit("budget: {pods: 17}").Ready()
	require.Equal(t, []string{"2", "9", "2", "2", "1"}, shares("pods", x, a, b, c, request.Ready().For))
	x.Edit("budget: {services: 8}").Fails(v1alpha1.ReasonSpecInvalid, "spec.selfService.template.resourceQuota", "services")
	x.Edit("budget: null").Ready()
	require.Nil(t, x.Status().Budget)
	c.Child("ResourceQuota/zoperator").IsAbsent()
}

func TestAQuotaGrowsOnlyOnceTheOtherHasShrunk(t *testing.T) {
	const spec = "namespaces: [{name: a, resourceQuota: {pods: %d}}]"
	x := fixture.Shared(t).Tenant(t, "budget: {pods: 10}\n"+fmt.Sprintf(spec, 8))
	a := x.Further("a")
	a.Child("ServiceAccount/default").Appears()
	for _, name := range []string{"a", "b"} {
		a.Child("Pod/" + name).Create("spec: {containers: [{name: c, image: none}]}")
	}
	quota := a.Child("ResourceQuota/zoperator")
	lift := a.Refuse("UPDATE", "resourcequotas/status", "true", func() error { return x.API.Status().Update(t.Context(), quota.Get(), client.DryRunAll) })
	x.Edit(fmt.Sprintf(spec, 1))
	quota.ComesToHave("spec.hard.pods", "1")
	x.Revisit().IsListed(v1alpha1.NamespacePending, "waits for room")
	require.Equal(t, "2", fixture.Field(x.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
	lift()
	x.Ready().Warns(v1alpha1.WarningShareBelowUse, a.NS)
	require.Equal(t, []string{"8", "1"}, shares("pods", x, a), "what runs beyond a share is not free")
	a.Child("Pod/b").Delete()
	x.Child("ResourceQuota/zoperator").ComesToHave("status.hard.pods", "9")
}

func TestADroppedNamespaceWithNoShareIsPointedOut(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "namespaces: [{name: a}]")
	x.Edit("namespaces: null, budget: {pods: 4}").Ready().Warns(v1alpha1.WarningBudgetNotEnforced, x.Further("a").NS)
}

func TestAnOrphanThatTheNextUserConfigDoesNotDeclareIsOutsideItsBudget(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "deletionPolicy: Orphan\nbudget: {services: 4}\nnamespaces: [{name: a}]")
	orphan := x.Further("a")
	x.Delete()
	x.Goes()
	untouched := fixture.Untouched(orphan.Space())
	x.Apply("budget: {services: 4}").Ready().Child("ResourceQuota/zoperator").ComesToHave("status.hard.services", "4")
	orphan.IsListed("").Delete()
	x.Goes()
	untouched()
}

func TestAShareCountsUnderEitherSpellingAndOneOfZeroIsPointedOut(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `
		budget: {requests.cpu: 4}
		limitRange: {limits: [{type: Container, default: {cpu: 100m}}]}
		namespaces: [{name: a, resourceQuota: {cpu: 3}}]`).HasNoWarning()
	require.Contains(t, fixture.AsJSON(t, x.Child("ResourceQuota/zoperator").Get().Object["spec"]), `"requests.cpu":"1"`)
	x.Edit("budget: {requests.cpu: 3}").Warns(v1alpha1.WarningShareIsZero, x.NS+" (requests.cpu)").Ready()
	x.Edit("resourceQuota: {requests.cpu: 0}, namespaces: [{name: a, resourceQuota: {requests.cpu: 3}}]").Ready().HasNoWarning()
}
